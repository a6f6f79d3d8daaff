/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* NsrRegionBatch. A backend's clip source finds the covers of whole clips, and the rule makes
 * regions of them. With settings that it declines, each clip goes through the front as a stream. */
#include "nsr/backend.h"
#include "nsr/clips.h"
#include "nsr/error.h"
#include "nsr/front.h"
#include "nsr/rule/rule.h"
#include "nsr/settings.h"
#include "nsr/threads.h"

/* The network takes about as long over a byte as the level over this many. */
#define SPEECH_COST 64

/* The regions of consecutive clips. */
typedef struct {
  NsrQueue regions;
  NsrQueue ends; /* of each clip's, as gsize */
} Found;

/* What a backend offers for the settings. */
typedef struct {
  gboolean is_open;
  NsrClipSource *covers; /* NULL if the backend declines */
  NsrClipSource *grid;   /* if cuts need one that `covers` does not give */
} ClipSources;

/* All that one thread needs. */
typedef struct {
  const NsrSettings *settings;
  ClipSources on_cpu, on_gpu;
  NsrFront front;
  NsrRule rule;

  const NsrBackendTable *backend;
  NsrClips clips;
  gpointer stream;
  Found found;
  GError *error;
} Worker;

struct NsrRegionBatch {
  NsrSettings settings;
  gchar *model;
  GPtrArray *workers; /* the first one's `found` ends up with all clips */
};

#define WORKER(batch, index) ((Worker *) g_ptr_array_index ((batch)->workers, index))

static void
empty_found (Found *found)
{
  nsr_queue_empty (&found->regions);
  nsr_queue_empty (&found->ends);
}

static void
append_found (Found *found, const Found *more)
{
  const gsize before = nsr_queue_length (&found->regions);

  for (gsize i = 0; i < nsr_queue_length (&more->ends); i++)
    NSR_QUEUE_PUSH (&found->ends, gsize, before + *NSR_QUEUE_AT (&more->ends, gsize, i));
  for (gsize i = 0; i < nsr_queue_length (&more->regions); i++)
    NSR_QUEUE_PUSH (&found->regions, NsrRegion, *NSR_QUEUE_AT (&more->regions, NsrRegion, i));
}

static void
on_cells (gpointer worker, const gdouble *energies, gsize count)
{
  nsr_rule_add_cells (&((Worker *) worker)->rule, energies, count);
}

static void
on_silent_cells (gpointer worker, guint64 count)
{
  nsr_rule_add_silent_cells (&((Worker *) worker)->rule, count);
}

static void
ignore_last_cell (gpointer worker, gdouble energy)
{
}

static void
on_cover (gpointer worker, guint64 start, guint64 end)
{
  nsr_rule_add_cover (&((Worker *) worker)->rule, start, end);
}

/* Takes the regions of a clip whose covers the rule has. */
static void
end_clip (Worker *worker, guint64 length)
{
  NsrRule *rule = &worker->rule;

  nsr_rule_advance (rule, length);
  nsr_rule_finish (rule);
  for (const NsrDecision *decision; (decision = nsr_rule_peek (rule)); nsr_rule_take (rule)) {
    const NsrRegion region = {decision->start, decision->end};

    if (decision->type == NSR_EVENT_REGION)
      NSR_QUEUE_PUSH (&worker->found.regions, NsrRegion, region);
  }
  NSR_QUEUE_PUSH (&worker->found.ends, gsize, nsr_queue_length (&worker->found.regions));
}

static gboolean
feed_sources (gpointer data, const NsrAudio *audio, GError **error)
{
  Worker *worker = data;

  if (!nsr_front_feed_sources (&worker->front, audio, error))
    return FALSE;
  nsr_rule_advance (&worker->rule, worker->front.source->analysed);
  return TRUE;
}

static gboolean
stream_clip (Worker *worker, gsize index, guint64 offset, GError **error)
{
  const NsrSettings *settings = worker->settings;
  const NsrClips *clips = &worker->clips;
  gconstpointer planes[NSR_MAX_CHANNELS];
  NsrAudio audio = {.format = settings->format, .channels = settings->channels};
  const guint8 *data = (const guint8 *) clips->data + offset * nsr_audio_frame_size (&audio);
  g_autofree guint8 *copy = NULL;
  g_autoptr (GBytes) owner = NULL;

  if (clips->memory == NSR_MEMORY_GPU) {
    const gsize size =
        nsr_clips_extent (clips, index, settings->channels) * nsr_sample_size (audio.format);

    copy = nsr_try_alloc (size, "a copy of a clip", error);
    if (!copy ||
        !worker->backend->download (settings->device, copy, data, size, worker->stream, error))
      return FALSE;
    data = copy;
  }
  nsr_clips_describe (clips, index, data, planes, &audio);
  /* The clip outlives the level's use of it, so the level need not copy what it replays. */
  if (settings->reference == NSR_REFERENCE_PEAK)
    owner = g_bytes_new_static (NULL, 0);
  audio.owner = owner;

  nsr_front_reset (&worker->front, nsr_rule_bridge (&worker->rule));
  return nsr_filter_run (worker->front.filter, &audio, feed_sources, worker, error) &&
         nsr_front_finish (&worker->front, error);
}

static gboolean
run_front (Worker *worker, GError **error)
{
  const NsrClips *clips = &worker->clips;
  guint64 offset = 0;

  for (gsize i = 0; i < clips->count; offset += nsr_clips_step (clips, i++)) {
    nsr_rule_start (&worker->rule, worker->settings, worker->front.source->look_back);
    if (nsr_clips_length (clips, i) > 0 && !stream_clip (worker, i, offset, error))
      return FALSE;
    end_clip (worker, nsr_clips_length (clips, i));
  }
  return TRUE;
}

static gboolean
run_clip_sources (Worker *worker, const ClipSources *sources, GError **error)
{
  NsrClipSource *covers = sources->covers, *grid = sources->grid;
  const NsrClips *clips = &worker->clips;

  if (!covers->run (covers, clips, worker->stream, error) ||
      (grid && !grid->run (grid, clips, worker->stream, error)))
    return FALSE;
  for (gsize clip = 0; clip < clips->count; clip++) {
    const NsrClipFindings findings = covers->get (covers, clip);
    const NsrClipFindings cells = grid ? grid->get (grid, clip) : findings;

    nsr_rule_start (&worker->rule, worker->settings, covers->look_back);
    nsr_rule_add_cells (&worker->rule, cells.cells, cells.n_cells);
    for (gsize i = 0; i < findings.n_covers; i++)
      nsr_rule_add_cover (&worker->rule, findings.covers[i].start, findings.covers[i].end);
    end_clip (worker, nsr_clips_length (clips, clip));
  }
  return TRUE;
}

static void
close_clip_sources (ClipSources *sources)
{
  if (sources->covers)
    sources->covers->free (sources->covers);
  if (sources->grid)
    sources->grid->free (sources->grid);
  *sources = (ClipSources){0};
}

static gboolean
open_clip_sources (Worker *worker, ClipSources *sources, GError **error)
{
  const NsrSettings *settings = worker->settings, for_grid = nsr_settings_for_grid (settings);
  const NsrBackendTable *backend = worker->backend;
  GError *failure = NULL;

  if (backend->new_clip_source[settings->detector])
    sources->covers = backend->new_clip_source[settings->detector](settings, &failure);
  if (sources->covers && settings->detector == NSR_DETECTOR_SPEECH && settings->max_region > 0) {
    sources->grid = backend->new_clip_source[NSR_DETECTOR_LEVEL](&for_grid, &failure);
    if (sources->grid)
      sources->grid->bridge = NSR_MAX_FRAMES;
    else
      close_clip_sources (sources);
  }
  if (failure) {
    g_propagate_error (error, failure);
    return FALSE;
  }
  if (sources->covers) {
    nsr_rule_start (&worker->rule, settings, sources->covers->look_back);
    sources->covers->bridge = nsr_rule_bridge (&worker->rule);
  }
  return sources->is_open = TRUE;
}

static gpointer
run_worker (gpointer data)
{
  Worker *worker = *(Worker **) data;
  ClipSources *sources = worker->backend == &nsr_cpu_backend ? &worker->on_cpu : &worker->on_gpu;

  empty_found (&worker->found);
  if (worker->clips.count == 0 ||
      (!sources->is_open && !open_clip_sources (worker, sources, &worker->error)))
    return NULL;
  if (sources->covers)
    run_clip_sources (worker, sources, &worker->error);
  else
    run_front (worker, &worker->error);
  return NULL;
}

static void
free_worker (gpointer data)
{
  Worker *worker = data;

  close_clip_sources (&worker->on_cpu);
  close_clip_sources (&worker->on_gpu);
  nsr_front_clear (&worker->front);
  nsr_rule_clear (&worker->rule);
  nsr_queue_clear (&worker->found.regions);
  nsr_queue_clear (&worker->found.ends);
  g_free (worker);
}

/* Opening the front also finds out whether the model and the GPU can be had. */
static gboolean
add_worker (NsrRegionBatch *batch, GError **error)
{
  static const NsrFrontListener listener = {{on_cells, on_silent_cells, ignore_last_cell},
                                            on_cover};
  Worker *worker = g_new0 (Worker, 1);

  worker->settings = &batch->settings;
  worker->found = (Found){NSR_QUEUE_OF (NsrRegion), NSR_QUEUE_OF (gsize)};
  if (!nsr_front_open (&worker->front, &batch->settings, &listener, worker, error)) {
    free_worker (worker);
    return FALSE;
  }
  g_ptr_array_add (batch->workers, worker);
  return TRUE;
}

static gboolean
run_workers (NsrRegionBatch *batch, const NsrBackendTable *backend, const NsrClips *clips,
             gpointer stream, GError **error)
{
  const NsrSettings *settings = &batch->settings;
  const gsize frame_size = nsr_sample_size (settings->format) * settings->channels;
  const guint64 frames = nsr_clips_total (clips).frames;
  const guint64 work = MIN (frames * frame_size, NSR_MAX_FRAMES / SPEECH_COST) *
                       (settings->detector == NSR_DETECTOR_SPEECH ? SPEECH_COST : 1);
  const gboolean shares = backend == &nsr_cpu_backend && clips->count > 1;
  const guint threads = shares ? nsr_threads_count (settings->threads, work) : 1;
  const guint count = CLAMP (clips->count, 1, threads);
  NsrClips rest = *clips;
  gboolean ok = TRUE;

  while (batch->workers->len < count)
    if (!add_worker (batch, error))
      return FALSE;
  for (guint i = 0; i < count; i++) {
    Worker *worker = WORKER (batch, i);

    worker->backend = backend;
    worker->clips = i + 1 < count ? nsr_clips_take (&rest, frames / count, frame_size) : rest;
    worker->stream = stream;
  }
  nsr_threads_run (run_worker, batch->workers->pdata, sizeof (Worker *), count);
  for (guint i = 0; i < count; i++) {
    Worker *worker = WORKER (batch, i);

    if (worker->error) {
      g_propagate_error (ok ? error : NULL, g_steal_pointer (&worker->error));
      ok = FALSE;
    } else if (i > 0) {
      append_found (&WORKER (batch, 0)->found, &worker->found);
    }
  }
  return ok;
}

gboolean
nsr_region_batch_run (NsrRegionBatch *batch, const NsrClips *clips, gpointer stream, GError **error)
{
  const NsrSettings *settings = &batch->settings;
  const NsrBackendTable *backend;

  empty_found (&WORKER (batch, 0)->found);
  if (!nsr_clips_check (clips, nsr_sample_size (settings->format) * settings->channels, error))
    return FALSE;
  backend = nsr_backend_choose (settings->backend, clips->memory, error);
  return backend && run_workers (batch, backend, clips, stream, error);
}

const NsrRegion *
nsr_region_batch_get (const NsrRegionBatch *batch, gsize clip, gsize *count)
{
  const Found *found = &WORKER (batch, 0)->found;
  gsize first;

  *count = 0;
  if (clip >= nsr_queue_length (&found->ends))
    return NULL;
  first = clip > 0 ? *NSR_QUEUE_AT (&found->ends, gsize, clip - 1) : 0;
  *count = *NSR_QUEUE_AT (&found->ends, gsize, clip) - first;
  return *count > 0 ? NSR_QUEUE_AT (&found->regions, NsrRegion, first) : NULL;
}

NsrRegionBatch *
nsr_region_batch_new (const NsrSettings *settings, GError **error)
{
  g_autoptr (NsrRegionBatch) batch = g_new0 (NsrRegionBatch, 1);

  batch->settings = *settings;
  batch->settings.model = batch->model = g_strdup (settings->model);
  batch->settings.alarm = batch->settings.batch = 0;
  batch->workers = g_ptr_array_new_with_free_func (free_worker);
  if (settings->peak_only) {
    (void) NSR_REFUSE (error, "peak-only finds no regions");
    return NULL;
  }
  if (!nsr_settings_check (&batch->settings, error) || !add_worker (batch, error))
    return NULL;
  return g_steal_pointer (&batch);
}

void
nsr_region_batch_free (NsrRegionBatch *batch)
{
  if (!batch)
    return;
  g_ptr_array_unref (batch->workers);
  g_free (batch->model);
  g_free (batch);
}
