/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A stream on a GPU. While one chunk of frames is analysed, the next is uploaded. Kernels write
 * their results straight to pinned host memory. */
#include "hip/backend.h"
#include "hip/feeder.h"
#include "hip/launch.h"

/* Bounds on one analysis. Less would leave the link idle; more would only take memory. */
#define MIN_CHUNK_SIZE (2U << 20)
#define MAX_CHUNK_SIZE (8U << 20)
#define MAX_CHUNK_SEGMENTS (1U << 15)

/* The least bytes in an analysis with which a GPU beats a CPU thread. See docs/gpu.md. */
#define PAYING_SIZE (512U << 10)

typedef struct {
  NsrEngine base;
  NsrGpu *gpu;
  NsrFormat format;
  gsize frame_size;
  gsize chunk; /* the most frames in an analysis */
  gsize batch; /* the least, but for a flush */
  NsrFeeder feeder;
  gpointer stream;

  /* The analysis under way, or the last one. Its frames count from `origin`. */
  NsrJob job;
  guint64 origin;
  gboolean running;
  gboolean stale; /* what the GPU holds is of the stream before a reset */

  gdouble *results; /* pinned: the peak, and then what the job points to */
  gdouble *cell_limits;
} Engine;

static NsrLauncher
launcher_for (const Engine *self, const NsrJob *job)
{
  const guint64 frames = job->length - job->from;

  return (NsrLauncher){self->gpu, self->stream, self->format, frames, frames};
}

static gboolean
launch_runs (Engine *self, gdouble limit, GError **error)
{
  const NsrLauncher launcher = launcher_for (self, &self->job);

  self->job.limit = limit;
  self->job.reach = self->base.reach;
  return nsr_launch_runs (&launcher, &self->job, error);
}

static void
report_cells (Engine *self)
{
  NsrEngine *base = &self->base;
  const NsrJob *job = &self->job;
  const gsize count = (job->length >> job->cell_shift) - (job->from >> job->cell_shift);
  const gboolean adaptive = base->seek == NSR_SEEK_ADAPTIVE_HITS;

  self->cell_limits[0] = base->limit;
  if (count > 0)
    base->listener.on_cells (base->listener.data, job->cell_energies, count,
                             adaptive ? self->cell_limits + 1 : NULL);
  if (adaptive)
    base->limit = self->cell_limits[count];
}

static void
report_runs (const Engine *self)
{
  const NsrListener *listener = &self->base.listener;
  const NsrJob *job = &self->job;
  const guint64 first_segment = job->from >> job->segment_shift;

  for (gsize tile = 0; tile < job->tiles; tile++) {
    const gsize segment = tile * job->tile_segments;
    const guint64 start = self->origin + ((first_segment + segment) << job->segment_shift);
    const NsrRun *runs = job->runs + segment;

    for (guint i = 0; i < job->run_counts[tile]; i++)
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
    self->base.peak = self->results[0];
  } else {
    report_cells (self);
    if (self->base.seek == NSR_SEEK_ADAPTIVE_HITS &&
        !(launch_runs (self, 0, error) && NSR_CALL (runtime, error, stream_sync, self->stream)))
      return FALSE;
    report_runs (self);
  }
  self->base.analysed = self->origin + self->job.length;
  self->running = FALSE;
  return TRUE;
}

static gboolean
launch_analysis (Engine *self, gboolean history_moved, GError **error)
{
  const NsrSeek seek = self->base.seek;
  NsrJob summing = self->job;
  NsrLauncher launcher;

  summing.segment_shift = nsr_job_stored_shift (&summing);
  summing.limit = 0;
  summing.from = history_moved ? 0 : self->job.from;
  launcher = launcher_for (self, &summing);
  if (!nsr_launch_energies (&launcher, &summing, error))
    return FALSE;
  if (seek == NSR_SEEK_PEAK)
    return nsr_launch_peak (&launcher, &self->job, error) &&
           NSR_CALL (self->gpu->runtime, error, download, self->results, &self->job.findings->peak,
                     sizeof (gdouble), self->stream);

  summing.from = self->job.from;
  return nsr_launch_cells (&launcher, &summing, error) &&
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
  self->job.from = feeder->held - feeder->pending;
  self->job.length = feeder->held;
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
    self->stale = !(
        NSR_CALL (runtime, error, stream_sync, self->stream) &&
        NSR_CALL (runtime, error, fill, self->job.findings, 0, sizeof (NsrFindings), self->stream));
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

  if (feeder->pending + frames < self->batch && frames_behind (self) + frames <= engine->lag &&
      nsr_feeder_gather (feeder, data, frames))
    return TRUE;

  ok = enter (self, &visit, error);
  while (ok && frames > 0) {
    const gsize part = MIN (frames, self->chunk - feeder->pending);

    ok = nsr_feeder_gather (feeder, data, part) || nsr_feeder_send (feeder, data, part, error);
    ok = ok && (feeder->pending < self->batch || submit (self, error));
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
    runtime->stream_sync (self->stream);
  nsr_feeder_clear (&self->feeder);
  NSR_RELEASE (runtime, pinned_free, &self->results);
  NSR_RELEASE (runtime, device_free, &self->job.findings);
  NSR_RELEASE (runtime, stream_free, &self->stream);
  nsr_gpu_leave (&visit, FALSE, NULL);
  nsr_gpu_close (self->gpu);
  g_free (self);
}

static gboolean
allocate (Engine *self, const NsrShape *shape, GError **error)
{
  const NsrRuntime *runtime = self->gpu->runtime;
  NsrJob *job = &self->job;
  /* A chunk's ends may each lie inside a cell and a segment, and its last tile may be short. */
  const gsize cells = self->chunk / shape->cell + 2;
  const gsize segments = (self->chunk >> job->segment_shift) + 2 + NSR_THREADS;
  const gsize history = shape->window + (2U << job->segment_shift);

  if (!NSR_CALL (runtime, error, stream_new, &self->stream, NSR_STREAM_NON_BLOCKING) ||
      !nsr_feeder_init (&self->feeder, self->gpu, shape->format, shape->channels, history,
                        shape->cell, self->chunk, error))
    return FALSE;
  job->data = self->feeder.audio;
  job->pitch = (self->feeder.capacity >> nsr_job_stored_shift (job)) + 1;
  if (!NSR_CALL (runtime, error, device_alloc, (gpointer *) &job->findings,
                 sizeof (NsrFindings) + job->pitch * shape->channels * sizeof (gdouble)) ||
      !nsr_gpu_pin (self->gpu, (gpointer *) &self->results,
                    (1 + 2 * cells) * sizeof (gdouble) +
                        segments * (sizeof (NsrRun) + sizeof (guint)),
                    error))
    return FALSE;
  job->energies = (gpointer) (job->findings + 1);
  job->cell_energies = self->results + 1;
  job->cell_limits = self->cell_limits = job->cell_energies + cells;
  job->runs = (gpointer) (self->cell_limits + cells);
  job->run_counts = (gpointer) (job->runs + segments);
  return TRUE;
}

static gsize
chunk_frames (const NsrJob *job, guint64 batch)
{
  const gsize frame_size = job->encoding.size * job->channels;
  const gsize frames = CLAMP (batch, MIN_CHUNK_SIZE / frame_size, MAX_CHUNK_SIZE / frame_size);

  return MIN (frames, MAX_CHUNK_SEGMENTS << job->segment_shift);
}

NsrEngine *
nsr_hip_engine_new (const NsrShape *shape, guint device, guint64 batch, GError **error)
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
  self->format = shape->format;
  self->frame_size = nsr_format_size (shape->format) * shape->channels;
  self->job = nsr_job_new (shape->format, shape->channels, shape->window, shape->cell);
  self->job.clips = 1;
  self->job.cell_shift = g_bit_nth_lsf (shape->cell, -1);
  self->chunk = chunk_frames (&self->job, batch);
  self->batch = MIN (batch, self->chunk);
  self->base.lag = 2 * self->batch;
  self->stale = TRUE;

  ok = nsr_gpu_enter (gpu, &visit, error) && allocate (self, shape, error);
  if (nsr_gpu_leave (&visit, ok, error))
    return &self->base;
  engine_free (&self->base);
  return NULL;
}

gboolean
nsr_hip_engine_pays (const NsrShape *shape, guint64 batch)
{
  const NsrJob job = nsr_job_new (shape->format, shape->channels, shape->window, shape->cell);

  return MIN (batch, chunk_frames (&job, batch)) * job.encoding.size * job.channels >= PAYING_SIZE;
}
