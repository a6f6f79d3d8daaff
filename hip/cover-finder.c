/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The level's covers in each clip of a batch. Kernels write cells and runs of hits straight to
 * pinned memory. A threshold that depends on the audio is worked out here, between two of them. */
#include "hip/offset-remover.h"
#include "hip/table.h"
#include "nsr/decibels.h"
#include "nsr/level/tracker.h"
#include "nsr/limit.h"
#include "nsr/queue.h"
#include "nsr/settings.h"

/* Bounds the pinned memory, which grows with the clips of a portion. */
#define PORTION_SIZE (1U << 30)
/* As the shift of an NsrCellArray, it gives each clip one value. */
#define WHOLE_CLIP 63
#define TILES_AHEAD 16

typedef struct {
  gsize covers, cells;
} Ends;

typedef struct {
  NsrClipSource parent;
  NsrScratch scratch;
  NsrSettings settings;
  NsrSlicing slicing;
  gdouble ratio; /* of the set threshold to the reference */
  guint cell_shift;
  gboolean needs_cells;
  NsrGpuBuffer pinned;
  NsrOffsetRemover remover;
  NsrTracker fresh_tracker;

  /* Of all clips, and where each one's end. */
  NsrQueue covers, cells, ends;
} Finder;

/* One portion, on its way through the kernels. */
typedef struct {
  const Finder *finder;
  NsrPortion portion;
  NsrLauncher launcher;
  NsrRunJob job;
  NsrCellArray cells;
  NsrTally *tallies; /* a copy */
} Work;

static gboolean
by_peak (const Finder *self)
{
  return self->settings.reference == NSR_REFERENCE_PEAK;
}

/* Finds room for all that travels between the kernels and the host. */
static gboolean
place_results (Finder *self, Work *work, GError **error)
{
  NsrRunJob *job = &work->job;
  const gsize clips = work->portion.clips.count, tiles = job->tiling.tiles;
  const gsize n_cells =
      self->needs_cells ? nsr_portion_count (&work->portion, self->cell_shift) : 0;
  const gsize n_limits = by_peak (self) ? clips : n_cells;
  gsize size = 0;
  const gsize counts = nsr_reserve (&size, tiles * sizeof (guint));
  const gsize runs = nsr_reserve (&size, tiles * job->room * sizeof (NsrRun));
  const gsize cells = nsr_reserve (&size, n_cells * sizeof (gdouble));
  const gsize limits = nsr_reserve (&size, n_limits * sizeof (gdouble));
  const gsize tallies = nsr_reserve (&size, by_peak (self) ? clips * sizeof (NsrTally) : 0);

  if (!nsr_gpu_buffer_grow (&self->pinned, self->scratch.gpu, NSR_MEMORY_HOST, size, error))
    return FALSE;
  job->counts = (gpointer) (self->pinned.data + counts);
  job->runs = (gpointer) (self->pinned.data + runs);
  job->limits = (NsrCellArray){by_peak (self) ? WHOLE_CLIP : self->cell_shift,
                               (gpointer) (self->pinned.data + limits)};
  work->cells = (NsrCellArray){self->cell_shift, (gpointer) (self->pinned.data + cells)};
  work->tallies = (gpointer) (self->pinned.data + tallies);
  return TRUE;
}

static gboolean
stage_portion (Finder *self, Work *work, gpointer stream, GError **error)
{
  NsrSlicing slicing = self->slicing;
  gsize energies;

  slicing.pitch = nsr_portion_count (&work->portion, nsr_slicing_as_stored (slicing).shift);
  energies =
      nsr_reserve (&work->portion.size, slicing.pitch * self->settings.channels * sizeof (gdouble));
  if (!nsr_scratch_claim (&self->scratch, work->portion.size, stream, error) ||
      !nsr_scratch_stage (&self->scratch, &work->portion, stream, &work->launcher, error))
    return FALSE;
  slicing.energies = (gpointer) (self->scratch.memory.data + energies);
  work->launcher.slicing = slicing;
  work->launcher.audio.chosen = self->settings.channel + 1;
  if (nsr_settings_is_automatic (&self->settings) &&
      !nsr_offsets_remove (&self->remover, &work->portion, &work->launcher, error))
    return FALSE;
  work->job = nsr_run_job_new (&work->launcher, self->parent.look_back + self->parent.bridge);
  return place_results (self, work, error);
}

static gboolean
launch_sums (const Finder *self, const Work *work, GError **error)
{
  NsrLauncher summing = work->launcher;

  summing.slicing = nsr_slicing_as_stored (summing.slicing);
  return nsr_launch_energies (&summing, 0, NULL, error) &&
         (!self->needs_cells || nsr_launch_cells (&summing, work->cells, error));
}

/* The set threshold as the energy of a window. */
static gdouble
threshold_for (const Finder *self, gdouble reference_energy)
{
  return reference_energy * self->ratio;
}

static gdouble
limit_for (const Finder *self, gdouble reference_energy)
{
  return NSR_LIMIT (threshold_for (self, reference_energy), self->slicing.window);
}

static gboolean
find_peak_limits (Finder *self, Work *work, GError **error)
{
  const NsrLauncher *launcher = &work->launcher;
  const NsrRuntime *runtime = launcher->gpu->runtime;
  const gsize clips = work->portion.clips.count;

  self->scratch.clear_tallies = 0;
  if (!nsr_launch_peaks (launcher, (gpointer) self->scratch.memory.data, 0, error) ||
      !NSR_CALL (runtime, error, download, work->tallies, self->scratch.memory.data,
                 clips * sizeof (NsrTally), launcher->stream) ||
      !NSR_CALL (runtime, error, stream_sync, launcher->stream))
    return FALSE;
  for (gsize i = 0; i < clips; i++)
    work->job.limits.values[i] = limit_for (self, NSR_LOAD (gdouble, &work->tallies[i].peak));
  return TRUE;
}

static void
track_clip (gconstpointer data, gsize clip, guint64 preceding, guint64 length)
{
  const Work *work = data;
  const Finder *self = work->finder;
  const gdouble lowest = threshold_for (self, self->slicing.window);
  const gsize first = (preceding >> self->cell_shift) + clip, count = length >> self->cell_shift;
  const gdouble *cells = work->cells.values + first;
  gdouble *limits = work->job.limits.values + first;
  NsrTracker tracker = self->fresh_tracker;

  nsr_tracker_open (&tracker, cells, MIN (count, tracker.opening_cells));
  limits[0] = nsr_tracker_get_limit (&tracker, lowest);
  nsr_tracker_add_cells (&tracker, cells, count, lowest, limits + 1);
}

static gboolean
find_automatic_limits (const Finder *self, Work *work, GError **error)
{
  if (!NSR_CALL (self->scratch.gpu->runtime, error, stream_sync, work->launcher.stream))
    return FALSE;
  nsr_portion_for_each_clip (&work->portion, self->settings.threads, track_clip, work);
  return TRUE;
}

static gboolean
find_limits (Finder *self, Work *work, GError **error)
{
  if (by_peak (self))
    return find_peak_limits (self, work, error);
  if (nsr_settings_is_automatic (&self->settings))
    return find_automatic_limits (self, work, error);
  work->job.limit = limit_for (self, self->slicing.window);
  return TRUE;
}

/* Adds the covers in tiles `first` up to `end`, which are those of one clip. */
static void
collect_covers (Finder *self, const NsrRunJob *job, guint first, guint end)
{
  const guint64 tile_frames = job->tiling.tile_slices << self->slicing.shift;
  NsrRegion cover = {0, 0};

  for (guint tile = first; tile < end; tile++) {
    const guint64 start = (tile - first) * tile_frames;
    const NsrRun *runs = job->runs + (gsize) tile * job->room;

    /* What the GPU has written is in none of the processor's caches. */
    __builtin_prefetch (job->runs +
                        (gsize) MIN (tile + TILES_AHEAD, job->tiling.tiles) * job->room);
    for (guint i = 0; i < job->counts[tile]; i++) {
      const gboolean opens = cover.end == 0 || start + runs[i].first + 1 - cover.end > job->reach;

      if (opens && cover.end > 0)
        NSR_QUEUE_PUSH (&self->covers, NsrRegion, cover);
      if (opens)
        cover.start = NSR_COVER_START (start + runs[i].first, self->slicing.window);
      cover.end = start + runs[i].last + 1;
    }
  }
  if (cover.end > 0)
    NSR_QUEUE_PUSH (&self->covers, NsrRegion, cover);
}

static void
collect (Finder *self, const Work *work)
{
  const NsrClips *clips = &work->portion.clips;
  const NsrTiling *tiling = &work->job.tiling;
  guint64 preceding = 0;

  for (gsize i = 0; i < clips->count; i++) {
    const guint64 length = nsr_clips_length (clips, i);
    const gsize n_cells = self->settings.max_region > 0 ? length >> self->cell_shift : 0;

    collect_covers (self, &work->job, nsr_tiling_get_first (tiling, i, preceding),
                    nsr_tiling_get_first (tiling, i + 1, preceding + length));
    if (n_cells > 0)
      memcpy (nsr_queue_reserve (&self->cells, n_cells),
              work->cells.values + (preceding >> self->cell_shift) + i, n_cells * sizeof (gdouble));
    self->cells.end += n_cells;
    NSR_QUEUE_PUSH (&self->ends, Ends, ((Ends){self->covers.end, self->cells.end}));
    preceding += length;
  }
}

static gboolean
launch_search (Finder *self, Work *work, GError **error)
{
  const NsrLauncher *launcher = &work->launcher;
  NsrKernel kernel = launcher->format == NSR_FORMAT_F32 ? NSR_KERNEL_runs_F32 : NSR_KERNEL_runs_S16;

  if (self->needs_cells || by_peak (self) || self->slicing.window / NSR_MAX_SLICE >= NSR_MAX_LEAD ||
      !nsr_suits_mono_kernels (launcher->format, self->settings.channels, launcher->audio.data,
                               self->slicing.window))
    kernel = NSR_KERNEL_runs;
  return (kernel != NSR_KERNEL_runs || launch_sums (self, work, error)) &&
         find_limits (self, work, error) &&
         nsr_launch_tiles (launcher, kernel, &work->job.tiling, FALSE, error);
}

static gboolean
analyse_portion (Finder *self, NsrClips *rest, gpointer stream, GError **error)
{
  Work work = {.finder = self,
               .portion = nsr_scratch_take_portion (&self->scratch, rest, PORTION_SIZE)};
  const gboolean ok =
      stage_portion (self, &work, stream, error) && launch_search (self, &work, error);

  if (!nsr_scratch_release (&self->scratch, ok, FALSE, stream, error))
    return FALSE;
  collect (self, &work);
  return TRUE;
}

static gboolean
find_covers (NsrClipSource *source, const NsrClips *clips, gpointer stream, GError **error)
{
  Finder *self = (Finder *) source;
  const NsrGpu *gpu = self->scratch.gpu;
  NsrVisit visit;
  gboolean ok;

  nsr_queue_empty (&self->covers);
  nsr_queue_empty (&self->cells);
  nsr_queue_empty (&self->ends);
  ok = nsr_gpu_enter (gpu, &visit, error) &&
       (clips->memory == NSR_MEMORY_HOST || !clips->data ||
        nsr_gpu_check_memory (gpu, clips->data, "clips", error));
  for (NsrClips rest = *clips; ok && rest.count > 0;)
    ok = analyse_portion (self, &rest, stream, error);
  return nsr_gpu_leave (&visit, ok, error);
}

static NsrClipFindings
get_findings (NsrClipSource *source, gsize clip)
{
  const Finder *self = (const Finder *) source;
  const Ends first = clip > 0 ? *NSR_QUEUE_AT (&self->ends, Ends, clip - 1) : (Ends){0, 0};
  const Ends end = *NSR_QUEUE_AT (&self->ends, Ends, clip);

  return (NsrClipFindings){end.covers > 0 ? NSR_QUEUE_AT (&self->covers, NsrRegion, first.covers)
                                          : NULL,
                           end.covers - first.covers,
                           end.cells > 0 ? NSR_QUEUE_AT (&self->cells, gdouble, first.cells) : NULL,
                           end.cells - first.cells};
}

static void
free_finder (NsrClipSource *source)
{
  Finder *self = (Finder *) source;
  NsrVisit visit;

  if (self->scratch.gpu) {
    nsr_gpu_enter (self->scratch.gpu, &visit, NULL);
    nsr_gpu_buffer_clear (&self->pinned, self->scratch.gpu);
    nsr_offset_remover_clear (&self->remover, self->scratch.gpu);
    nsr_gpu_leave (&visit, FALSE, NULL);
  }
  nsr_scratch_clear (&self->scratch);
  nsr_queue_clear (&self->covers);
  nsr_queue_clear (&self->cells);
  nsr_queue_clear (&self->ends);
  g_free (self);
}

NsrClipSource *
nsr_hip_cover_finder_new (const NsrSettings *settings, GError **error)
{
  const NsrShape shape = nsr_settings_get_shape (settings);
  Finder *self;

  if (settings->highpass > 0)
    return NULL;
  self = g_new0 (Finder, 1);
  self->parent =
      (NsrClipSource){find_covers, get_findings, free_finder, .look_back = shape.window - 1};
  self->settings = *settings;
  self->ratio = nsr_power_from_db (nsr_settings_get_fixed_threshold (settings));
  nsr_tracker_start (&self->fresh_tracker, settings->rate, shape.cell, shape.window,
                     settings->live);
  self->needs_cells = settings->max_region > 0 || nsr_settings_is_automatic (settings);
  self->cell_shift = g_bit_nth_lsf (shape.cell, -1);
  self->remover = (NsrOffsetRemover){
      self->cell_shift, (guint64) self->fresh_tracker.opening_cells << self->cell_shift,
      .threads = settings->threads};
  self->slicing = nsr_slicing_new (shape.window, self->needs_cells ? shape.cell : NSR_MAX_SLICE);
  self->covers = NSR_QUEUE_OF (NsrRegion);
  self->cells = NSR_QUEUE_OF (gdouble);
  self->ends = NSR_QUEUE_OF (Ends);
  if (nsr_scratch_init (&self->scratch, settings->device, settings->format, settings->channels,
                        error))
    return &self->parent;
  free_finder (&self->parent);
  return NULL;
}
