/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gpu-check/trials.h"

#include <string.h>

#include "gpu-check/seeded-audio.h"

#define FIXED_THRESHOLD_DB (-40.0)
#define FEED_SIZE (4U << 20)

/* One backend at work. `found` receives what it finds, as guint64. */
typedef struct {
  const Trial *trial;
  NsrClips clips;
  NsrBatch *spans;
  NsrRegionBatch *regions;
  NsrDetector *detector;
  GArray *found;
} Side;

static gsize
frame_size (const Trial *trial)
{
  return nsr_format_size (trial->format) * trial->channels;
}

static void
side_clear (Side *side)
{
  nsr_batch_free (side->spans);
  nsr_region_batch_free (side->regions);
  nsr_detector_free (side->detector);
  g_clear_pointer (&side->found, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Side, side_clear)

static gboolean
open_side (Side *side, NsrBackend backend, guint device, GError **error)
{
  const Trial *trial = side->trial;
  NsrBatchSettings for_spans;
  NsrSettings settings;

  side->found = g_array_new (FALSE, FALSE, sizeof (guint64));
  if (trial->work == WORK_SPANS) {
    nsr_batch_settings_init (&for_spans);
    for_spans.format = trial->format;
    for_spans.channels = trial->channels;
    for_spans.reference_power = trial->threshold == THRESHOLD_FIXED;
    for_spans.backend = backend;
    for_spans.device = device;
    return (side->spans = nsr_batch_new (&for_spans, error)) != NULL;
  }
  nsr_settings_init (&settings, trial->format, trial->channels, SEEDED_RATE);
  if (trial->threshold != THRESHOLD_AUTOMATIC)
    settings.threshold_db = FIXED_THRESHOLD_DB;
  if (trial->threshold == THRESHOLD_BY_PEAK)
    settings.reference = NSR_REFERENCE_PEAK;
  settings.backend = backend;
  settings.device = device;
  if (trial->work == WORK_REGIONS)
    return (side->regions = nsr_region_batch_new (&settings, error)) != NULL;
  settings.batch = FEED_SIZE / frame_size (trial);
  return (side->detector = nsr_detector_new (&settings, error)) != NULL;
}

static gboolean
find_spans (Side *side, GError **error)
{
  g_array_set_size (side->found, 2 * side->clips.count);
  return nsr_batch_run (side->spans, &side->clips, (gpointer) side->found->data, NSR_MEMORY_HOST,
                        NULL, error);
}

static gboolean
find_regions (Side *side, GError **error)
{
  if (!nsr_region_batch_run (side->regions, &side->clips, NULL, error))
    return FALSE;
  for (gsize clip = 0; clip < side->clips.count; clip++) {
    gsize count;
    const NsrRegion *regions = nsr_region_batch_get (side->regions, clip, &count);

    g_array_append_vals (side->found, &(guint64){count}, 1);
    g_array_append_vals (side->found, regions, 2 * count);
  }
  return TRUE;
}

static gboolean
follow_stream (Side *side, GError **error)
{
  const gsize size = frame_size (side->trial), frames = side->trial->frames;
  const guint8 *data = side->clips.data;
  NsrEvent event;

  nsr_detector_reset (side->detector);
  for (gsize done = 0; done < frames; done += FEED_SIZE / size)
    if (!nsr_detector_feed (side->detector, data + done * size,
                            MIN (FEED_SIZE / size, frames - done), error))
      return FALSE;
  if (!nsr_detector_drain (side->detector, error))
    return FALSE;
  while (nsr_detector_next_event (side->detector, &event))
    g_array_append_vals (side->found, (guint64[]){event.start, event.end}, 2);
  return TRUE;
}

/* `speed` receives the best of `repeats` times, for `size` bytes. */
static gboolean
time_side (Side *side, guint repeats, gsize size, gdouble *speed, GError **error)
{
  static gboolean (*const works[]) (Side *, GError **) = {
      [WORK_SPANS] = find_spans, [WORK_REGIONS] = find_regions, [WORK_STREAM] = follow_stream};
  gint64 best = G_MAXINT64;

  for (guint i = 0; i < repeats; i++) {
    const gint64 start = g_get_monotonic_time ();
    gint64 time;

    g_array_set_size (side->found, 0);
    if (!works[side->trial->work](side, error))
      return FALSE;
    time = g_get_monotonic_time () - start;
    best = MIN (best, time);
  }
  *speed = (gdouble) size / (gdouble) MAX (best, 1) / 1e3;
  return TRUE;
}

static gboolean
compare (const Trial *trial, const NsrClips *on_host, const NsrClips *for_gpu, gsize size,
         guint device, guint repeats, Outcome *outcome, GError **error)
{
  g_auto (Side) cpu = {.trial = trial, .clips = *on_host};
  g_auto (Side) gpu = {.trial = trial, .clips = *for_gpu};

  if (!open_side (&cpu, NSR_BACKEND_CPU, 0, error) ||
      !open_side (&gpu, NSR_BACKEND_HIP, device, error) ||
      !time_side (&cpu, repeats, size, &outcome->cpu_speed, error) ||
      !time_side (&gpu, repeats, size, &outcome->gpu_speed, error))
    return FALSE;
  outcome->agrees = cpu.found->len == gpu.found->len &&
                    (cpu.found->len == 0 || memcmp (cpu.found->data, gpu.found->data,
                                                    cpu.found->len * sizeof (guint64)) == 0);
  return TRUE;
}

gboolean
trial_run (const Trial *trial, guint device, guint repeats, Outcome *outcome, GError **error)
{
  const gboolean streams = trial->work == WORK_STREAM;
  const gsize skew = trial->uneven;
  g_autofree guint64 *lengths = g_new (guint64, trial->clips);
  g_autofree guint8 *audio = NULL;
  NsrClips on_host = {.count = trial->clips, .lengths = lengths, .layout = trial->layout}, for_gpu;
  gsize frames = 0, size;
  guint8 *copy;
  gboolean ok;

  for (gsize i = 0; i < trial->clips; i++)
    frames += lengths[i] = trial->frames - (trial->uneven ? i * 7919 % (trial->frames / 2) : 0);
  size = frames * frame_size (trial);
  audio = g_malloc0 (skew + size);
  seeded_audio_fill (audio + skew, frames * trial->channels, trial->format);
  copy = streams ? nsr_pinned_alloc (device, skew + size, error)
                 : nsr_gpu_memory_new (device, audio, skew + size, error);
  if (!copy)
    return FALSE;
  if (streams)
    memcpy (copy, audio, skew + size);

  on_host.data = audio + skew;
  for_gpu = on_host;
  for_gpu.data = copy + skew;
  for_gpu.memory = streams ? NSR_MEMORY_HOST : NSR_MEMORY_GPU;
  ok = compare (trial, &on_host, &for_gpu, size, device, repeats, outcome, error);
  (streams ? nsr_pinned_free : nsr_gpu_memory_free) (device, copy);
  return ok;
}
