/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "hip/launch.h"

#include "nsr/error.h"

enum {
  PROCESSOR_TILES = 4,   /* that keep a multiprocessor busy */
  ENERGY_LOADS = 8,      /* times that energy tiles should fill the GPU, so that it drains evenly */
  INWARD_PASS_SHIFT = 4, /* how finely the order of tiles goes from a clip's ends inwards */
  MAX_COLUMNS = 1 << 20, /* of one launch; AMD GPUs take less than 2^32 threads in a row */
};

#define ENCODING(format, size, bits, number) [NSR_FORMAT_##format] = {size, bits, number},

NsrEncoding
nsr_encoding_of (NsrFormat format)
{
  static const NsrEncoding encodings[] = {NSR_ENCODINGS (ENCODING)};

  return encodings[format];
}

static guint
floor_log2 (guint value)
{
  return g_bit_storage (value) - 1;
}

static guint64
divide_up (guint64 value, guint64 divisor)
{
  /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): every tile has a slice */
  return (value + divisor - 1) / divisor;
}

NsrSlicing
nsr_slicing_new (guint window, guint max_slice)
{
  return (NsrSlicing){.window = window,
                      .shift = floor_log2 (MIN (window, MIN (max_slice, NSR_MAX_SLICE)))};
}

NsrSlicing
nsr_slicing_as_stored (NsrSlicing slicing)
{
  slicing.shift = MAX (slicing.shift, floor_log2 (NSR_MIN_STORED));
  return slicing;
}

/* Clips of different lengths get as many tiles as the longest, unless many would be spare: a block
 * then finds its clip without a search. */
NsrTiling
nsr_tiling_new (const NsrLauncher *launcher, guint tile_slices)
{
  const NsrGpuAudio *audio = &launcher->audio;
  const guint shift = launcher->slicing.shift;
  const guint64 slices = divide_up (audio->length, 1U << shift) - (audio->from >> shift);
  const guint64 per_clip = MAX (divide_up (slices, tile_slices), 1);
  const guint64 packed = launcher->frames / (tile_slices << shift) + audio->clips;
  const gboolean even = !audio->preceding || per_clip <= (packed + packed / 4) / audio->clips;
  const guint64 tiles = even ? per_clip * audio->clips : packed;

  return (NsrTiling){.audio = *audio,
                     .slicing = launcher->slicing,
                     .tile_slices = tile_slices,
                     .tiles_per_clip = even ? per_clip : 0,
                     .tiles = tiles <= G_MAXINT32 ? tiles : 0};
}

guint
nsr_tiling_get_first (const NsrTiling *tiling, gsize clip, guint64 preceding)
{
  if (tiling->tiles_per_clip)
    return clip * tiling->tiles_per_clip;
  return preceding / (tiling->tile_slices << tiling->slicing.shift) + clip;
}

static gboolean
is_aligned (gconstpointer data, guint size)
{
  return size % 2 == 0 && GPOINTER_TO_SIZE (data) % size == 0;
}

gboolean
nsr_suits_mono_kernels (NsrFormat format, guint channels, gconstpointer data, guint window)
{
  return (format == NSR_FORMAT_S16 || format == NSR_FORMAT_F32) && channels == 1 &&
         is_aligned (data, nsr_format_size (format)) && window >= NSR_MAX_SLICE;
}

guint
nsr_launcher_get_full_load (const NsrLauncher *launcher)
{
  return launcher->gpu->processors * PROCESSOR_TILES;
}

guint
nsr_launcher_grow_tile (const NsrLauncher *launcher, guint slices, guint most, guint tiles)
{
  const guint64 share =
      divide_up (MIN (launcher->frames / tiles, launcher->longest), 1U << launcher->slicing.shift);

  while (slices < share && 2 * slices <= most)
    slices *= 2;
  return slices;
}

/* Large tiles waste least where bounds settle most slices. Small ones spread the work where they do
 * not. So tiles are as large as still fills the GPU. */
guint
nsr_launcher_size_search (const NsrLauncher *launcher, guint threads, guint tiles)
{
  const guint most = 1U << floor_log2 (threads * NSR_SHARE / launcher->audio.channels);
  const guint groups = threads / divide_up (1U << launcher->slicing.shift, NSR_LANE_FRAMES);

  return nsr_launcher_grow_tile (launcher, MIN (MAX (groups, NSR_SHARE), most), most, tiles);
}

gboolean
nsr_launch_tiles (const NsrLauncher *launcher, NsrKernel kernel, NsrTiling *tiling,
                  gboolean inwards, GError **error)
{
  /* Only a kernel that follows one of ours can gain by starting early. */
  const gboolean follows = kernel >= NSR_KERNEL_cells && kernel <= NSR_KERNEL_small_spans;
  guint columns;

  if (tiling->tiles == 0)
    return NSR_REFUSE (error, "The batch is too large for one call on the GPU");
  tiling->audio.aligned = is_aligned (tiling->audio.data, tiling->audio.encoding.size);
  if (inwards && tiling->tiles > nsr_launcher_get_full_load (launcher))
    tiling->pass_shift = INWARD_PASS_SHIFT;
  columns = divide_up (tiling->tiles, 1U << tiling->pass_shift);
  for (tiling->first_column = 0; tiling->first_column < columns;
       tiling->first_column += MAX_COLUMNS)
    if (!(follows ? nsr_gpu_launch_early : nsr_gpu_launch) (
            launcher->gpu, kernel, MIN (columns - tiling->first_column, MAX_COLUMNS),
            1U << tiling->pass_shift, tiling, launcher->stream, error))
      return FALSE;
  return TRUE;
}

gboolean
nsr_launch_energies (const NsrLauncher *launcher, gdouble limit, NsrTally *tallies, GError **error)
{
  const NsrGpuAudio *audio = &launcher->audio;
  const guint interleaved = audio->planar ? 1 : audio->channels;
  const guint vectors = (1U << launcher->slicing.shift) / NSR_VECTOR_SAMPLES (audio->encoding.size);
  const guint lane_shift =
      floor_log2 (MAX (MIN (vectors / NSR_THREAD_ROWS, NSR_THREADS / interleaved), 1));
  const guint at_once = NSR_THREADS / (interleaved << lane_shift);
  /* A tile must find its place first, which weighs most where many then have nothing to do. */
  const guint rounds = limit > 0 ? 4 : 2;
  const guint slices = nsr_launcher_grow_tile (
      launcher, at_once, at_once * rounds, ENERGY_LOADS * nsr_launcher_get_full_load (launcher));
  NsrEnergyJob job = {nsr_tiling_new (launcher, slices), lane_shift, limit, tallies};

  job.tiling.audio.chosen = 0;
  return nsr_launch_tiles (launcher, (NsrKernel) launcher->format, &job.tiling, limit > 0, error);
}

gboolean
nsr_launch_cells (const NsrLauncher *launcher, NsrCellArray energies, GError **error)
{
  NsrLauncher by_cells = *launcher;
  NsrCellJob job = {.energies = energies};

  by_cells.audio.from = launcher->audio.from >> energies.shift << energies.shift;
  job.tiling =
      nsr_tiling_new (&by_cells, NSR_THREADS << (energies.shift - launcher->slicing.shift));
  return by_cells.audio.length - by_cells.audio.from < 1U << energies.shift ||
         nsr_launch_tiles (launcher, NSR_KERNEL_cells, &job.tiling, FALSE, error);
}

gboolean
nsr_launch_peaks (const NsrLauncher *launcher, NsrTally *tallies, gdouble inverse_ratio,
                  GError **error)
{
  const guint slices =
      nsr_launcher_size_search (launcher, NSR_THREADS, nsr_launcher_get_full_load (launcher));
  NsrPeakJob job = {nsr_tiling_new (launcher, slices), tallies, inverse_ratio};

  return nsr_launch_tiles (launcher, NSR_KERNEL_peaks, &job.tiling, FALSE, error);
}

/* The host reads the runs of each tile, so here fewer tiles are better. */
NsrRunJob
nsr_run_job_new (const NsrLauncher *launcher, guint64 reach)
{
  const guint wanted = divide_up (launcher->gpu->processors, 2);
  const guint slices = MIN (nsr_launcher_size_search (launcher, NSR_THREADS, wanted), NSR_THREADS);

  return (NsrRunJob){.tiling = nsr_tiling_new (launcher, slices),
                     .reach = reach,
                     .room = MIN (slices, (slices << launcher->slicing.shift) / reach + 1)};
}

gboolean
nsr_launch_preceding (const NsrLauncher *launcher, NsrU64 *preceding, const guint64 *lengths,
                      gsize count, GError **error)
{
  guint64 sum = 0;

  for (gsize i = 0; i <= count;) {
    NsrPrecedingJob job = {.base = sum};

    job.destination = preceding + i;
    for (; i <= count && job.count < NSR_INLINE_STEPS && sum - job.base <= G_MAXUINT32; i++) {
      job.steps[job.count++] = sum - job.base;
      sum += i < count ? lengths[i] : 0;
    }
    if (!nsr_gpu_launch (launcher->gpu, NSR_KERNEL_preceding, 1, 1, &job, launcher->stream, error))
      return FALSE;
  }
  return TRUE;
}
