/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "hip/launch.h"

#include "nsr/error.h"

enum {
  THREAD_VECTORS = 8,    /* loads that keep memory busy when each thread has them in flight */
  PROCESSOR_TILES = 4,   /* that keep a multiprocessor busy */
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
  return NSR_CALL (launcher->gpu->runtime, error, launch, launcher->gpu->kernels[kernel], columns,
                   rows, 1, NSR_THREADS, 1, 1, 0, launcher->stream, &argument, NULL);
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

gboolean
nsr_launch_energies (const NsrLauncher *launcher, NsrJob *job, GError **error)
{
  const guint vectors = (1U << job->segment_shift) / NSR_VECTOR_SAMPLES (job->encoding.size);
  const guint lanes = MIN (vectors / THREAD_VECTORS, NSR_THREADS / job->channels);

  job->lanes = 1U << floor_log2 (MAX (lanes, 1));
  job->tile_segments = NSR_THREADS / (job->channels * job->lanes);
  return launch_tiles (launcher, launcher->format, job, job->limit > 0, error);
}

gboolean
nsr_launch_cells (const NsrLauncher *launcher, NsrJob *job, GError **error)
{
  const guint64 cells = (job->length >> job->cell_shift) - (job->from >> job->cell_shift);

  return cells == 0 ||
         launch (launcher, NSR_KERNEL_CELLS, divide_up (cells, NSR_THREADS), 1, job, error);
}

/* Large tiles waste least where bounds settle most segments. Small ones spread the work where they
 * do not. So tiles are as large as still fills the GPU. */
gboolean
nsr_launch_search (const NsrLauncher *launcher, NsrKernel kernel, NsrJob *job, GError **error)
{
  const gboolean runs = kernel == NSR_KERNEL_RUNS;
  /* The host reads the runs of each tile, so there fewer are better. */
  const guint enough = runs ? divide_up (launcher->gpu->processors, 2) : full_grid (launcher);
  const guint64 share = (launcher->frames >> job->segment_shift) / enough;
  const guint most = runs ? NSR_THREADS : NSR_THREADS * NSR_THREAD_SEGMENTS;

  job->lanes = divide_up (1U << job->segment_shift, NSR_LANE_FRAMES);
  job->tile_segments = NSR_THREADS / job->lanes;
  while (job->tile_segments < MIN (share, most))
    job->tile_segments *= 2;
  return launch_tiles (launcher, kernel, job, kernel == NSR_KERNEL_SPANS, error);
}

gboolean
nsr_launch_offsets (const NsrLauncher *launcher, NsrU64 *offsets, const guint64 *lengths,
                    gsize count, GError **error)
{
  NsrOffsets part = {offsets, 1, {0}};
  guint64 offset = 0;

  for (gsize i = 0; i < count; i++) {
    offset += lengths[i];
    part.values[part.count++] = offset;
    if (part.count < NSR_INLINE_OFFSETS && i + 1 < count)
      continue;
    if (!launch (launcher, NSR_KERNEL_OFFSETS, 1, 1, &part, error))
      return FALSE;
    part.destination += part.count;
    part.count = 0;
  }
  return TRUE;
}
