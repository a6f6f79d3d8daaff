/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A stream on a GPU. While one intake, a stretch of frames, is analysed, the next is uploaded.
 * Kernels write their results straight to pinned host memory. */
#include "hip/feeder.h"
#include "hip/launch.h"
#include "hip/table.h"

/* Bounds on one analysis. Less would leave the link idle; more would only take memory. */
#define MIN_INTAKE_SIZE (2U << 20)
#define MAX_INTAKE_SIZE (8U << 20)
#define MAX_INTAKE_SLICES (1U << 15)

/* The least bytes in an analysis with which a GPU beats a CPU thread. See docs/gpu.md. */
#define PAYING_SIZE (512U << 10)

typedef struct {
  NsrEngine base;
  NsrGpu *gpu;
  gsize frame_size;
  gsize intake; /* the most frames in an analysis */
  gsize gather; /* the least, but for a flush */
  NsrFeeder feeder;
  gpointer stream;

  /* The analysis under way, or the last one. Its frames count from `origin`. */
  NsrLauncher launcher;
  NsrRunJob job;
  guint64 origin;
  gboolean running;
  gboolean stale; /* what the GPU holds is of the stream before a reset */

  NsrTally *tally; /* in GPU memory, and followed by the energies */

  /* In pinned memory, one after the other. */
  gdouble *peak;
  NsrCellArray cells, limits;
  NsrRun *runs;
  guint *counts;
} Engine;

static gboolean
launch_runs (Engine *self, gdouble limit, GError **error)
{
  NsrRunJob *job = &self->job;

  *job = nsr_run_job_new (&self->launcher, self->base.reach);
  job->limit = limit;
  job->limits = self->limits;
  job->counts = self->counts;
  job->runs = self->runs;
  return nsr_launch_tiles (&self->launcher, NSR_KERNEL_runs, &job->tiling, FALSE, error);
}

static void
report_cells (Engine *self)
{
  NsrEngine *base = &self->base;
  const NsrGpuAudio *audio = &self->launcher.audio;
  const gsize count = (audio->length >> self->cells.shift) - (audio->from >> self->cells.shift);
  const gboolean adaptive = base->seek == NSR_SEEK_ADAPTIVE_HITS;
  gdouble *limits = self->limits.values;

  limits[0] = base->limit;
  if (count > 0)
    base->listener.on_cells (base->listener.data, self->cells.values, count,
                             adaptive ? limits + 1 : NULL);
  if (adaptive)
    base->limit = limits[count];
}

static void
report_runs (const Engine *self)
{
  const NsrListener *listener = &self->base.listener;
  const NsrTiling *tiling = &self->job.tiling;
  const guint shift = tiling->slicing.shift;

  for (gsize tile = 0; tile < tiling->tiles; tile++) {
    const guint64 slice = (tiling->audio.from >> shift) + tile * tiling->tile_slices;
    const guint64 start = self->origin + (slice << shift);
    const NsrRun *runs = self->runs + tile * self->job.room;

    for (guint i = 0; i < self->counts[tile]; i++)
      listener->on_hits (listener->data, start + runs[i].first, start + runs[i].last);
  }
}

/* Waits for the analysis under way, and reports it. */
static gboolean
collect (Engine *self, GError **error)
{
  const NsrRuntime *runtime = self->gpu->runtime;

  if (!self->running)
    return TRUE;
  if (!NSR_CALL (runtime, error, stream_sync, self->stream))
    return FALSE;
  if (self->base.seek == NSR_SEEK_PEAK) {
    self->base.peak = *self->peak;
  } else {
    report_cells (self);
    if (self->base.seek == NSR_SEEK_ADAPTIVE_HITS &&
        !(launch_runs (self, 0, error) && NSR_CALL (runtime, error, stream_sync, self->stream)))
      return FALSE;
    report_runs (self);
  }
  self->base.analysed = self->origin + self->launcher.audio.length;
  self->running = FALSE;
  return TRUE;
}

static gboolean
launch_analysis (Engine *self, gboolean history_moved, GError **error)
{
  const NsrSeek seek = self->base.seek;
  const NsrLauncher *launcher = &self->launcher;
  NsrLauncher summing = *launcher;

  summing.slicing = nsr_slicing_as_stored (summing.slicing);
  if (history_moved) {
    summing.audio.from = 0;
    summing.frames = summing.longest = summing.audio.length;
  }
  if (!nsr_launch_energies (&summing, 0, NULL, error))
    return FALSE;
  if (seek == NSR_SEEK_PEAK)
    return nsr_launch_peaks (launcher, self->tally, 0, error) &&
           NSR_CALL (self->gpu->runtime, error, download, self->peak, &self->tally->peak,
                     sizeof (gdouble), self->stream);

  summing.audio.from = launcher->audio.from;
  return nsr_launch_cells (&summing, self->cells, error) &&
         (seek == NSR_SEEK_ADAPTIVE_HITS || launch_runs (self, self->base.limit, error));
}

/* Starts the analysis of the pending frames. They travel while the last one is collected. */
static gboolean
submit (Engine *self, GError **error)
{
  NsrFeeder *feeder = &self->feeder;
  gboolean history_moved;

  if (!nsr_feeder_send_gathered (feeder, error) || !collect (self, error))
    return FALSE;
  history_moved = self->origin != feeder->origin;
  self->origin = feeder->origin;
  self->launcher.audio.from = feeder->held - feeder->pending;
  self->launcher.audio.length = feeder->held;
  self->launcher.frames = self->launcher.longest = feeder->pending;
  self->running = TRUE;
  return nsr_feeder_hand_over (feeder, self->stream, error) &&
         launch_analysis (self, history_moved, error) &&
         nsr_feeder_make_room (feeder, self->stream, error);
}

static gboolean
enter (Engine *self, NsrVisit *visit, GError **error)
{
  const NsrRuntime *runtime = self->gpu->runtime;

  if (!nsr_gpu_enter (self->gpu, visit, error))
    return FALSE;
  if (self->stale)
    self->stale =
        !(NSR_CALL (runtime, error, stream_sync, self->stream) &&
          NSR_CALL (runtime, error, fill, self->tally, 0, sizeof (NsrTally), self->stream));
  return !self->stale;
}

static guint64
frames_behind (const Engine *self)
{
  return self->feeder.origin + self->feeder.held - self->base.analysed;
}

static gboolean
engine_feed (NsrEngine *engine, const guint8 *data, gsize frames, GError **error)
{
  Engine *self = (Engine *) engine;
  NsrFeeder *feeder = &self->feeder;
  NsrVisit visit;
  gboolean ok;

  if (feeder->pending + frames < self->gather && frames_behind (self) + frames <= engine->lag &&
      nsr_feeder_gather (feeder, data, frames))
    return TRUE;

  ok = enter (self, &visit, error);
  while (ok && frames > 0) {
    const gsize part = MIN (frames, self->intake - feeder->pending);

    ok = nsr_feeder_gather (feeder, data, part) || nsr_feeder_send (feeder, data, part, error);
    ok = ok && (feeder->pending < self->gather || submit (self, error));
    data = data ? data + part * self->frame_size : NULL;
    frames -= part;
  }
  ok = ok && (frames_behind (self) <= engine->lag || collect (self, error));
  ok = nsr_feeder_release (feeder, ok ? error : NULL) && ok;
  return nsr_gpu_leave (&visit, ok, error);
}

static gboolean
engine_flush (NsrEngine *engine, GError **error)
{
  Engine *self = (Engine *) engine;
  NsrVisit visit;
  gboolean ok;

  if (frames_behind (self) == 0)
    return TRUE;
  ok = enter (self, &visit, error) && (self->feeder.pending == 0 || submit (self, error)) &&
       collect (self, error);
  return nsr_gpu_leave (&visit, ok, error);
}

static void
engine_reset (NsrEngine *engine)
{
  Engine *self = (Engine *) engine;

  nsr_feeder_rewind (&self->feeder);
  engine->analysed = self->origin = 0;
  engine->peak = 0;
  self->running = FALSE;
  self->stale = TRUE;
}

static void
engine_free (NsrEngine *engine)
{
  Engine *self = (Engine *) engine;
  const NsrRuntime *runtime = self->gpu->runtime;
  NsrVisit visit;

  nsr_gpu_enter (self->gpu, &visit, NULL);
  if (self->stream)
    NSR_CALL (runtime, NULL, stream_sync, self->stream);
  nsr_feeder_clear (&self->feeder);
  NSR_RELEASE (runtime, pinned_free, &self->peak);
  NSR_RELEASE (runtime, device_free, &self->tally);
  NSR_RELEASE (runtime, stream_free, &self->stream);
  nsr_gpu_leave (&visit, FALSE, NULL);
  nsr_gpu_close (self->gpu);
  g_free (self);
}

static gboolean
allocate (Engine *self, const NsrShape *shape, GError **error)
{
  const NsrRuntime *runtime = self->gpu->runtime;
  NsrSlicing *slicing = &self->launcher.slicing;
  const guint cell_shift = g_bit_nth_lsf (shape->cell, -1);
  /* An intake's ends may each lie inside a cell and a slice, and its last tile may be short. */
  const gsize cells = self->intake / shape->cell + 2;
  const gsize slices = (self->intake >> slicing->shift) + 2 + NSR_THREADS;
  const gsize history = shape->window + (2U << slicing->shift);

  if (!NSR_CALL (runtime, error, stream_new, &self->stream, NSR_STREAM_NON_BLOCKING) ||
      !nsr_feeder_init (&self->feeder, self->gpu, shape->format, shape->channels, history,
                        shape->cell, self->intake, error))
    return FALSE;
  self->launcher.stream = self->stream;
  self->launcher.audio.data = self->feeder.audio;
  slicing->pitch = (self->feeder.capacity >> nsr_slicing_as_stored (*slicing).shift) + 1;
  if (!NSR_CALL (runtime, error, device_alloc, (gpointer *) &self->tally,
                 sizeof (NsrTally) + slicing->pitch * shape->channels * sizeof (gdouble)) ||
      !nsr_gpu_pin (
          self->gpu, (gpointer *) &self->peak,
          (1 + 2 * cells) * sizeof (gdouble) + slices * (sizeof (NsrRun) + sizeof (guint)), error))
    return FALSE;
  slicing->energies = (gpointer) (self->tally + 1);
  self->cells = (NsrCellArray){cell_shift, self->peak + 1};
  self->limits = (NsrCellArray){cell_shift, self->cells.values + cells};
  self->runs = (gpointer) (self->limits.values + cells);
  self->counts = (gpointer) (self->runs + slices);
  return TRUE;
}

static gsize
frame_size_of (const NsrShape *shape)
{
  return nsr_format_size (shape->format) * shape->channels;
}

static gsize
intake_frames (const NsrShape *shape, guint64 gather)
{
  const gsize frame_size = frame_size_of (shape);
  const gsize frames = CLAMP (gather, MIN_INTAKE_SIZE / frame_size, MAX_INTAKE_SIZE / frame_size);

  return MIN (frames, MAX_INTAKE_SLICES << nsr_slicing_new (shape->window, shape->cell).shift);
}

NsrEngine *
nsr_hip_engine_new (const NsrShape *shape, guint device, guint64 gather, GError **error)
{
  NsrGpu *gpu = nsr_gpu_open (device, error);
  NsrVisit visit;
  Engine *self;
  gboolean ok;

  if (!gpu)
    return NULL;
  self = g_new0 (Engine, 1);
  self->base = (NsrEngine){
      .feed = engine_feed, .flush = engine_flush, .reset = engine_reset, .free = engine_free};
  self->gpu = gpu;
  self->frame_size = frame_size_of (shape);
  self->launcher = (NsrLauncher){
      .gpu = gpu,
      .format = shape->format,
      .audio = {.clips = 1,
                .channels = shape->channels,
                .encoding = nsr_encoding_of (shape->format)},
      .slicing = nsr_slicing_new (shape->window, shape->cell),
  };
  self->intake = intake_frames (shape, gather);
  self->gather = MIN (gather, self->intake);
  self->base.lag = 2 * self->gather;
  self->stale = TRUE;

  ok = nsr_gpu_enter (gpu, &visit, error) && allocate (self, shape, error);
  if (nsr_gpu_leave (&visit, ok, error))
    return &self->base;
  engine_free (&self->base);
  return NULL;
}

gboolean
nsr_hip_engine_pays (const NsrShape *shape, guint64 gather)
{
  return MIN (gather, intake_frames (shape, gather)) * frame_size_of (shape) >= PAYING_SIZE;
}
