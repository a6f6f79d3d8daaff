/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* NsrRegionBatch. A GPU finds the covers of all clips at once, and the rule makes regions of them
 * here. On the CPU, and for settings that the GPU declines, each clip goes through a detector. */
#include "nsr/backend.h"
#include "nsr/clips.h"
#include "nsr/detector.h"
#include "nsr/error.h"
#include "nsr/rule/rule.h"
#include "nsr/settings.h"
#include "nsr/threads.h"

/* The network takes about as long over a byte as the level over this many. */
#define SPEECH_COST 64

/* The regions of consecutive clips. */
typedef struct {
  GArray *regions;
  GArray *ends; /* of each clip's, as gsize */
} Found;

typedef struct {
  const NsrRegionBatch *batch;
  NsrDetector *detector;
  NsrClips clips;
  gpointer stream;
  Found found;
  GError *error;
} Worker;

struct NsrRegionBatch {
  NsrSettings settings;
  gchar *model;
  GArray *workers; /* the first one's `found` ends up with all clips */

  gboolean gpu_is_open;
  NsrClipSource *covers; /* NULL if the GPU declines */
  NsrClipSource *grid;   /* if cuts need one that `covers` does not give */
  NsrRule rule;
};

#define WORKER(batch, index) (&g_array_index ((batch)->workers, Worker, index))

static void
add_region (Found *found, guint64 start, guint64 end)
{
  const NsrRegion region = {start, end};

  g_array_append_val (found->regions, region);
}

static void
end_clip (Found *found)
{
  const gsize end = found->regions->len;

  g_array_append_val (found->ends, end);
}

static void
empty_found (Found *found)
{
  g_array_set_size (found->regions, 0);
  g_array_set_size (found->ends, 0);
}

static void
append_found (Found *found, const Found *more)
{
  for (guint i = 0; i < more->ends->len; i++) {
    const gsize end = found->regions->len + g_array_index (more->ends, gsize, i);

    g_array_append_val (found->ends, end);
  }
  g_array_append_vals (found->regions, more->regions->data, more->regions->len);
}

static void
clear_worker (gpointer data)
{
  Worker *worker = data;

  nsr_detector_free (worker->detector);
  g_array_unref (worker->found.regions);
  g_array_unref (worker->found.ends);
}

static gboolean
add_worker (NsrRegionBatch *batch, GError **error)
{
  Worker worker = {.batch = batch, .detector = nsr_detector_new (&batch->settings, error)};

  if (!worker.detector)
    return FALSE;
  worker.found = (Found){g_array_new (FALSE, FALSE, sizeof (NsrRegion)),
                         g_array_new (FALSE, FALSE, sizeof (gsize))};
  g_array_append_val (batch->workers, worker);
  return TRUE;
}

static gboolean
detect_clip (Worker *worker, gsize index, guint64 offset, GError **error)
{
  const NsrSettings *settings = &worker->batch->settings;
  const NsrClips *clips = &worker->clips;
  gconstpointer planes[NSR_MAX_CHANNELS];
  NsrAudio audio = {.format = settings->format, .channels = settings->channels};
  const gsize frame_size = nsr_audio_frame_size (&audio);
  const guint8 *data = (const guint8 *) clips->data + offset * frame_size;
  g_autofree guint8 *copy = NULL;
  g_autoptr (GBytes) owner = NULL;
  NsrEvent event;

  if (clips->memory == NSR_MEMORY_GPU) {
    const gsize size =
        nsr_clips_extent (clips, index, settings->channels) * nsr_sample_size (audio.format);

    copy = nsr_try_alloc (size, "a copy of a clip", error);
    if (!copy ||
        !nsr_hip_backend.download (settings->device, copy, data, size, worker->stream, error))
      return FALSE;
    data = copy;
  }
  nsr_clips_describe (clips, index, data, planes, &audio);
  /* The clip outlives the detector's use of it, so the detector need not copy what it replays. */
  audio.owner = owner = g_bytes_new_static (NULL, 0);

  nsr_detector_reset (worker->detector);
  if (!nsr_detector_feed_audio (worker->detector, &audio, error) ||
      !nsr_detector_drain (worker->detector, error))
    return FALSE;
  while (nsr_detector_next_event (worker->detector, &event))
    if (event.type == NSR_EVENT_REGION)
      add_region (&worker->found, event.start, event.end);
  return TRUE;
}

static gpointer
run_worker (gpointer data)
{
  Worker *worker = data;
  const NsrClips *clips = &worker->clips;
  guint64 offset = 0;

  empty_found (&worker->found);
  for (gsize i = 0; i < clips->count; offset += nsr_clips_step (clips, i++)) {
    if (nsr_clips_length (clips, i) > 0 && !detect_clip (worker, i, offset, &worker->error))
      break;
    end_clip (&worker->found);
  }
  return NULL;
}

static gboolean
run_detectors (NsrRegionBatch *batch, const NsrClips *clips, gpointer stream, gboolean on_cpu,
               GError **error)
{
  const NsrSettings *settings = &batch->settings;
  const gsize frame_size = nsr_sample_size (settings->format) * settings->channels;
  const guint64 frames = nsr_clips_total (clips).frames;
  const guint64 work = MIN (frames * frame_size, NSR_MAX_FRAMES / SPEECH_COST) *
                       (settings->detector == NSR_DETECTOR_SPEECH ? SPEECH_COST : 1);
  const guint threads = nsr_threads_count (on_cpu ? settings->threads : 1, work);
  const guint count = MIN (threads, clips->count);
  NsrClips rest = *clips;
  gboolean ok = TRUE;

  while (batch->workers->len < count)
    if (!add_worker (batch, error))
      return FALSE;
  for (guint i = 0; i < count; i++) {
    WORKER (batch, i)->clips =
        nsr_clips_take (&rest, i + 1 < count ? frames / count : G_MAXUINT64, frame_size);
    WORKER (batch, i)->stream = stream;
  }
  nsr_threads_run (run_worker, batch->workers->data, sizeof (Worker), count);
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

static void
apply_rule (NsrRegionBatch *batch, gsize clip, guint64 length, Found *found)
{
  const NsrClipFindings findings = batch->covers->get (batch->covers, clip);
  const NsrClipFindings grid = batch->grid ? batch->grid->get (batch->grid, clip) : findings;
  NsrRule *rule = &batch->rule;

  nsr_rule_start (rule, &batch->settings, batch->covers->look_back);
  nsr_rule_add_cells (rule, grid.cells, grid.n_cells);
  for (gsize i = 0; i < findings.n_covers; i++)
    nsr_rule_add_cover (rule, findings.covers[i].start, findings.covers[i].end);
  nsr_rule_advance (rule, length);
  nsr_rule_finish (rule);
  for (const NsrDecision *decision; (decision = nsr_rule_peek (rule)); nsr_rule_take (rule))
    if (decision->type == NSR_EVENT_REGION)
      add_region (found, decision->start, decision->end);
  end_clip (found);
}

static void
free_clip_source (NsrClipSource *source)
{
  source->free (source);
}

static gboolean
open_gpu (NsrRegionBatch *batch, GError **error)
{
  const NsrSettings *settings = &batch->settings, for_grid = nsr_settings_for_grid (settings);
  const gboolean by_speech = settings->detector == NSR_DETECTOR_SPEECH;
  GError *failure = NULL;

  batch->covers = nsr_hip_backend.new_clip_source[settings->detector](settings, &failure);
  if (batch->covers && by_speech && settings->max_region > 0) {
    batch->grid = nsr_hip_backend.new_clip_source[NSR_DETECTOR_LEVEL](&for_grid, &failure);
    if (batch->grid)
      batch->grid->bridge = NSR_MAX_FRAMES;
    else
      g_clear_pointer (&batch->covers, free_clip_source);
  }
  if (failure) {
    g_propagate_error (error, failure);
    return FALSE;
  }
  if (batch->covers) {
    nsr_rule_start (&batch->rule, settings, batch->covers->look_back);
    batch->covers->bridge = nsr_rule_bridge (&batch->rule);
  }
  return batch->gpu_is_open = TRUE;
}

gboolean
nsr_region_batch_run (NsrRegionBatch *batch, const NsrClips *clips, gpointer stream, GError **error)
{
  const NsrSettings *settings = &batch->settings;
  Found *found = &WORKER (batch, 0)->found;
  const NsrBackendTable *backend;

  empty_found (found);
  if (!nsr_clips_check (clips, nsr_sample_size (settings->format) * settings->channels, error))
    return FALSE;
  backend = nsr_backend_choose (settings->backend, clips->memory, error);
  if (!backend || clips->count == 0)
    return backend != NULL;
  if (backend == &nsr_cpu_backend)
    return run_detectors (batch, clips, stream, TRUE, error);
  if (!batch->gpu_is_open && !open_gpu (batch, error))
    return FALSE;
  if (!batch->covers)
    return run_detectors (batch, clips, stream, FALSE, error);

  if (!batch->covers->run (batch->covers, clips, stream, error) ||
      (batch->grid && !batch->grid->run (batch->grid, clips, stream, error)))
    return FALSE;
  for (gsize i = 0; i < clips->count; i++)
    apply_rule (batch, i, nsr_clips_length (clips, i), found);
  return TRUE;
}

const NsrRegion *
nsr_region_batch_get (const NsrRegionBatch *batch, gsize clip, gsize *count)
{
  const Found *found = &WORKER (batch, 0)->found;
  gsize first;

  *count = 0;
  if (clip >= found->ends->len)
    return NULL;
  first = clip > 0 ? g_array_index (found->ends, gsize, clip - 1) : 0;
  *count = g_array_index (found->ends, gsize, clip) - first;
  return *count > 0 ? &g_array_index (found->regions, NsrRegion, first) : NULL;
}

NsrRegionBatch *
nsr_region_batch_new (const NsrSettings *settings, GError **error)
{
  g_autoptr (NsrRegionBatch) batch = g_new0 (NsrRegionBatch, 1);

  batch->settings = *settings;
  batch->settings.model = batch->model = g_strdup (settings->model);
  batch->settings.alarm = batch->settings.batch = 0;
  batch->workers = g_array_new (FALSE, FALSE, sizeof (Worker));
  g_array_set_clear_func (batch->workers, clear_worker);
  if (settings->peak_only) {
    (void) NSR_REFUSE (error, "peak-only finds no regions");
    return NULL;
  }
  return add_worker (batch, error) ? g_steal_pointer (&batch) : NULL;
}

void
nsr_region_batch_free (NsrRegionBatch *batch)
{
  if (!batch)
    return;
  g_clear_pointer (&batch->covers, free_clip_source);
  g_clear_pointer (&batch->grid, free_clip_source);
  nsr_rule_clear (&batch->rule);
  g_array_unref (batch->workers);
  g_free (batch->model);
  g_free (batch);
}
