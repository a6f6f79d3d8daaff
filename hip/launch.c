/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "hip/launch.h"

#include "nsr/error.h"

enum {
  PROCESSOR_TILES = 4,   /* that keep a multiprocessor busy */
  ENERGY_GRIDS = 8,      /* times that energy tiles should fill the GPU, so that it drains evenly */
  INWARD_PASS_SHIFT = 4, /* how finely the order of tiles goes from a clip's ends inwards */
  MAX_COLUMNS = 1 << 20, /* of one launch; AMD GPUs take less than 2^32 threads in a row */
};

#define ENCODING(format, size, bits, number) [NSR_FORMAT_##format] = {size, bits, number},

static const NsrEncoding encodings[] = {NSR_ENCODINGS (ENCODING)};

static guint
floor_log2 (guint value)
{
  return g_bit_storage (value) - 1;
}

static guint64
divide_up (guint64 value, guint64 divisor)
{
  /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): every tile has a segment */
  return (value + divisor - 1) / divisor;
}

NsrJob
nsr_job_new (NsrFormat format, guint channels, guint window, guint max_segment)
{
  return (NsrJob){
      .channels = channels,
      .window = window,
      .segment_shift = floor_log2 (MIN (window, MIN (max_segment, NSR_MAX_SEGMENT))),
      .encoding = encodings[format],
  };
}

guint
nsr_job_stored_shift (const NsrJob *job)
{
  return MAX (job->segment_shift, floor_log2 (NSR_MIN_STORED));
}

static guint
full_grid (const NsrLauncher *launcher)
{
  return launcher->gpu->processors * PROCESSOR_TILES;
}

static gboolean
launch (const NsrLauncher *launcher, guint kernel, guint columns, guint rows, gpointer argument,
        GError **error)
{
  return (kernel == NSR_KERNEL_search ? nsr_gpu_launch_early : nsr_gpu_launch) (
      launcher->gpu, kernel, columns, rows, argument, launcher->stream, error);
}

static gboolean
launch_tiles (const NsrLauncher *launcher, guint kernel, NsrJob *job, gboolean inwards,
              GError **error)
{
  const guint64 segments =
      divide_up (job->length, 1U << job->segment_shift) - (job->from >> job->segment_shift);
  const guint64 tiles_per_clip = MAX (divide_up (segments, job->tile_segments), 1);
  const guint64 tiles =
      job->offsets ? launcher->frames / (job->tile_segments << job->segment_shift) + job->clips
                   : tiles_per_clip * job->clips;
  guint columns;

  if (tiles > G_MAXINT32)
    return NSR_REFUSE (error, "The batch is too large for one call on the GPU");
  job->tiles = tiles;
  job->tiles_per_clip = tiles_per_clip;
  job->pass_shift = inwards && tiles > full_grid (launcher) ? INWARD_PASS_SHIFT : 0;
  columns = divide_up (tiles, 1U << job->pass_shift);
  for (job->first_column = 0; job->first_column < columns; job->first_column += MAX_COLUMNS)
    if (!launch (launcher, kernel, MIN (columns - job->first_column, MAX_COLUMNS),
                 1U << job->pass_shift, job, error))
      return FALSE;
  return TRUE;
}

/* Doubles `segments`, up to `most`, while that leaves about `tiles` tiles or more. */
static guint
grow_tile (const NsrLauncher *launcher, const NsrJob *job, guint segments, guint most, guint tiles)
{
  const guint64 share = MIN (launcher->frames / tiles, launcher->longest) >> job->segment_shift;

  while (segments < share && 2 * segments <= most)
    segments *= 2;
  return segments;
}

gboolean
nsr_launch_energies (const NsrLauncher *launcher, NsrJob *job, GError **error)
{
  const guint vectors = (1U << job->segment_shift) / NSR_VECTOR_SAMPLES (job->encoding.size);
  const guint lanes = MIN (vectors / NSR_THREAD_ROWS, NSR_THREADS / job->channels);
  /* A tile must find its place first, which weighs most where many then have nothing to do. */
  const guint rounds = job->limit > 0 ? 4 : 2;
  guint at_once;

  job->lane_shift = floor_log2 (MAX (lanes, 1));
  at_once = NSR_THREADS / (job->channels << job->lane_shift);
  job->tile_segments =
      grow_tile (launcher, job, at_once, at_once * rounds, ENERGY_GRIDS * full_grid (launcher));
  return launch_tiles (launcher, launcher->format, job, job->limit > 0, error);
}

gboolean
nsr_launch_cells (const NsrLauncher *launcher, NsrJob *job, GError **error)
{
  const guint64 cells = (job->length >> job->cell_shift) - (job->from >> job->cell_shift);

  return cells == 0 ||
         launch (launcher, NSR_KERNEL_cells, divide_up (cells, NSR_THREADS), 1, job, error);
}

/* Large tiles waste least where bounds settle most segments. Small ones spread the work where they
 * do not. So tiles are as large as still fills the GPU. */
static void
size_search_tiles (const NsrLauncher *launcher, NsrJob *job, guint most, guint tiles)
{
  most = MIN (most, 1U << floor_log2 (NSR_MAX_ENTRIES / job->channels));
  job->lane_shift = floor_log2 (divide_up (1U << job->segment_shift, NSR_LANE_FRAMES));
  job->tile_segments =
      grow_tile (launcher, job, MIN ((guint) NSR_THREADS >> job->lane_shift, most), most, tiles);
}

gboolean
nsr_launch_peak (const NsrLauncher *launcher, NsrJob *job, GError **error)
{
  size_search_tiles (launcher, job, NSR_MAX_ENTRIES, full_grid (launcher));
  job->goals = NSR_GOAL_PEAK;
  return launch_tiles (launcher, NSR_KERNEL_search, job, FALSE, error);
}

/* A clip in one tile needs no second kernel, which is worth a less full GPU. */
gboolean
nsr_launch_spans (const NsrLauncher *launcher, NsrJob *job, GError **error)
{
  size_search_tiles (launcher, job, NSR_MAX_ENTRIES, launcher->gpu->processors);
  if (job->limit == 0 && launcher->longest <= job->tile_segments << job->segment_shift) {
    job->goals = NSR_GOAL_PEAK | NSR_GOAL_SPANS;
    return launch_tiles (launcher, NSR_KERNEL_search, job, FALSE, error);
  }
  if (job->limit == 0 && !nsr_launch_peak (launcher, job, error))
    return FALSE;
  size_search_tiles (launcher, job, NSR_MAX_ENTRIES, full_grid (launcher));
  job->goals = NSR_GOAL_SPANS;
  return launch_tiles (launcher, NSR_KERNEL_search, job, TRUE, error);
}

/* The host reads the runs of each tile, so here fewer tiles are better. */
gboolean
nsr_launch_runs (const NsrLauncher *launcher, NsrJob *job, GError **error)
{
  size_search_tiles (launcher, job, NSR_THREADS, divide_up (launcher->gpu->processors, 2));
  return launch_tiles (launcher, NSR_KERNEL_runs, job, FALSE, error);
}

gboolean
nsr_launch_offsets (const NsrLauncher *launcher, NsrU64 *offsets, const guint64 *lengths,
                    gsize count, GError **error)
{
  NsrOffsets part = {.count = 1};
  guint64 offset = 0;

  part.destination = offsets;
  for (gsize i = 0; i < count; i++) {
    offset += lengths[i];
    part.values[part.count++] = offset;
    if (part.count < NSR_INLINE_OFFSETS && i + 1 < count)
      continue;
    if (!launch (launcher, NSR_KERNEL_offsets, 1, 1, &part, error))
      return FALSE;
    part.destination += part.count;
    part.count = 0;
  }
  return TRUE;
}
