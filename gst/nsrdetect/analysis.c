/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis.h"

#include "buffers.h"

void
gst_nsr_analysis_init (GstNsrAnalysis *analysis, GstElement *element,
                       const GstNsrTimeline *timeline, GstNsrOutput *output)
{
  analysis->element = element;
  analysis->timeline = timeline;
  analysis->hold.output = output;
}

void
gst_nsr_analysis_reset (GstNsrAnalysis *analysis)
{
  if (analysis->detector)
    nsr_detector_reset (analysis->detector);
  gst_nsr_queue_clear (&analysis->hold.queue);
  analysis->hold.region = NULL;
  analysis->totals.frames += analysis->frames;
  analysis->frames = analysis->detector_bytes = 0;
}

void
gst_nsr_analysis_clear (GstNsrAnalysis *analysis)
{
  g_clear_pointer (&analysis->detector, nsr_detector_free);
  gst_nsr_analysis_reset (analysis);
  analysis->threshold_db = NSR_DEFAULT_THRESHOLD_DB;
  analysis->next_index = 0;
  analysis->totals = (GstNsrTotals){0};
}

static void
publish_threshold (GstNsrAnalysis *analysis)
{
  atomic_store_explicit (&analysis->threshold_db, nsr_detector_get_threshold (analysis->detector),
                         memory_order_relaxed);
}

static GstClockTime
get_latency (const GstNsrAnalysis *analysis)
{
  if (!analysis->holds)
    return 0;
  if (analysis->delay == NSR_UNBOUNDED)
    return GST_CLOCK_TIME_NONE;
  /* A frame waits for its own length, too. The result is GST_CLOCK_TIME_NONE on overflow. */
  return gst_util_uint64_scale_ceil (analysis->delay + 1, GST_SECOND, analysis->settings.rate);
}

static const gchar *
name_unbounded_setting (const GstNsrProperties *properties)
{
  if (properties->reference == NSR_REFERENCE_PEAK)
    return "reference=peak";
  if (properties->action == GST_NSR_ACTION_TRIM)
    return "action=trim";
  if (properties->min_silence < 0)
    return "min-silence=-1";
  return "So long a min-silence, min-sound, pad-before or max-region";
}

static gboolean
update_latency (GstNsrAnalysis *analysis, GError **error)
{
  analysis->delay = nsr_detector_get_delay (analysis->detector);

  const GstClockTime latency = get_latency (analysis);

  /* Clocks compare times as signed numbers. */
  if (analysis->live &&
      (latency > G_MAXINT64 || analysis->properties.reference == NSR_REFERENCE_PEAK)) {
    g_set_error (error, NSR_ERROR, NSR_ERROR_INVALID,
                 "%s holds audio without bound, so it cannot be used on live input",
                 name_unbounded_setting (&analysis->properties));
    return FALSE;
  }

  GST_OBJECT_LOCK (analysis->element);
  const gboolean changed = latency != analysis->latency;
  analysis->latency = latency;
  GST_OBJECT_UNLOCK (analysis->element);
  if (changed && analysis->live)
    gst_element_post_message (analysis->element,
                              gst_message_new_latency (GST_OBJECT (analysis->element)));
  return TRUE;
}

gboolean
gst_nsr_analysis_configure (GstNsrAnalysis *analysis, const GstAudioInfo *info, gboolean live,
                            GError **error)
{
  const GstNsrProperties *properties = &analysis->properties;
  GstNsrOutput *output = analysis->hold.output;
  NsrSettings settings;

  if (!gst_nsr_properties_to_settings (properties, info, live, &settings, error))
    return FALSE;
  if (!analysis->detector) {
    analysis->detector = nsr_detector_new (&settings, error);
    if (!analysis->detector)
      return FALSE;
  } else if (!nsr_detector_configure (analysis->detector, &settings, error)) {
    return FALSE;
  }
  analysis->settings = settings;
  analysis->live = live;
  analysis->holds = properties->action != GST_NSR_ACTION_PASS || properties->attach_meta;
  output->policy = *gst_nsr_action_get_policy (properties->action);
  output->attach_meta = properties->attach_meta;
  publish_threshold (analysis);
  return update_latency (analysis, error);
}

gboolean
gst_nsr_analysis_adjust (GstNsrAnalysis *analysis, GError **error)
{
  const GstNsrProperties *properties = &analysis->properties;
  const guint64 alarm = gst_nsr_limit_to_frames (properties->alarm_time, analysis->settings.rate);

  if (!nsr_detector_adjust (analysis->detector, properties->threshold, properties->auto_threshold,
                            alarm, error))
    return FALSE;
  publish_threshold (analysis);
  return update_latency (analysis, error);
}

static void
post (GstNsrAnalysis *analysis, GstStructure *contents)
{
  /* Audio that a flush is discarding must not be reported. */
  if (analysis->properties.post_messages && analysis->hold.output->flow != GST_FLOW_FLUSHING)
    gst_element_post_message (analysis->element,
                              gst_message_new_element (GST_OBJECT (analysis->element), contents));
  else
    gst_structure_free (contents);
}

static void
open_region (GstNsrAnalysis *analysis, guint64 start)
{
  gst_nsr_hold_release_to_edge (&analysis->hold, start);
  analysis->region = (GstNsrRegion){
      .index = analysis->next_index++,
      .start = gst_nsr_timeline_get_stream_time (analysis->timeline, start),
  };
  analysis->output_start = gst_nsr_output_get_region_start (analysis->hold.output, start);
  analysis->hold.region = &analysis->region;
  post (analysis, gst_nsr_message_start (analysis->timeline, analysis->region.index, start));
}

static void
close_region (GstNsrAnalysis *analysis, guint64 start, guint64 end)
{
  gst_nsr_hold_release_to_edge (&analysis->hold, end);
  analysis->hold.region = NULL;
  analysis->totals.regions++;
  analysis->totals.sound_frames += end - start;
  post (analysis, gst_nsr_message_region (analysis->timeline, analysis->region.index, start, end,
                                          analysis->output_start));
}

static inline void
follow_decisions (GstNsrAnalysis *analysis)
{
  NsrEvent event;

  while (G_UNLIKELY (nsr_detector_next_event (analysis->detector, &event))) {
    if (event.type == NSR_EVENT_START)
      open_region (analysis, event.start);
    else if (event.type == NSR_EVENT_REGION)
      close_region (analysis, event.start, event.end);
    else
      post (analysis, gst_nsr_message_alarm (analysis->timeline, event.start));
  }
}

static inline gboolean
holds_too_much (const GstNsrAnalysis *analysis)
{
  /* The detector and the queue share the buffers that both hold. */
  return MAX (analysis->hold.queue.bytes, analysis->detector_bytes) >
         analysis->properties.max_hold_bytes;
}

static gboolean
release (GstNsrAnalysis *analysis, GError **error)
{
  if (analysis->properties.auto_threshold)
    publish_threshold (analysis);
  follow_decisions (analysis);

  const guint64 decided = nsr_detector_get_decided (analysis->detector);
  const gboolean hurries = analysis->live && analysis->frames > analysis->delay;

  gst_nsr_hold_release (&analysis->hold, decided, hurries ? analysis->frames - analysis->delay : 0);
  if (G_UNLIKELY (holds_too_much (analysis)))
    gst_nsr_hold_release (&analysis->hold, decided, decided);
  gst_nsr_output_mark_time (analysis->hold.output, analysis->live);

  if (G_UNLIKELY (holds_too_much (analysis))) {
    g_set_error (error, NSR_ERROR, NSR_ERROR_NO_MEMORY,
                 "Holding back more audio would pass max-hold-bytes (%" G_GUINT64_FORMAT ")",
                 analysis->properties.max_hold_bytes);
    return FALSE;
  }
  return TRUE;
}

static gboolean
refuse_unreadable (GError **error)
{
  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
               "A buffer cannot be mapped for reading");
  return FALSE;
}

static gboolean
feed_to_keep (NsrDetector *detector, GstBuffer *buffer, GError **error)
{
  g_autoptr (GBytes) bytes = gst_nsr_buffer_to_bytes (buffer);

  return bytes ? nsr_detector_feed_bytes (detector, bytes, error) : refuse_unreadable (error);
}

static inline gboolean
feed_once (NsrDetector *detector, GstBuffer *buffer, gsize frames, GError **error)
{
  /* Mapping the buffer would also reference its memory, at the cost of two atomic operations. */
  const gboolean merged = gst_buffer_n_memory (buffer) > 1;
  GstMemory *memory =
      merged ? gst_buffer_get_all_memory (buffer) : gst_buffer_peek_memory (buffer, 0);
  GstMapInfo map;
  gboolean ok;

  if (G_LIKELY (memory && gst_memory_map (memory, &map, GST_MAP_READ))) {
    ok = nsr_detector_feed (detector, map.data, frames, error);
    gst_memory_unmap (memory, &map);
  } else {
    ok = refuse_unreadable (error);
  }
  if (merged && memory)
    gst_memory_unref (memory);
  return ok;
}

gboolean
gst_nsr_analysis_add_buffer (GstNsrAnalysis *analysis, GstBuffer *buffer, gsize frames, gsize size,
                             GError **error)
{
  const gboolean detector_keeps = analysis->settings.reference == NSR_REFERENCE_PEAK;
  const guint64 start = analysis->frames;
  gboolean ok;

  if (GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP)) {
    ok = nsr_detector_feed_silence (analysis->detector, frames, error);
  } else if (detector_keeps) {
    if (gst_nsr_buffer_is_borrowed (buffer))
      buffer = gst_nsr_buffer_detach (buffer);
    analysis->detector_bytes += MAX (size, GST_NSR_MIN_ITEM_BYTES);
    ok = feed_to_keep (analysis->detector, buffer, error);
  } else {
    ok = feed_once (analysis->detector, buffer, frames, error);
  }
  analysis->frames += frames;

  if (analysis->holds)
    gst_nsr_queue_push (&analysis->hold.queue,
                        (GstNsrItem){buffer, NULL, start, analysis->frames, size});
  else
    gst_buffer_unref (buffer);
  ok = ok && release (analysis, error);
  gst_nsr_hold_return_borrowed (&analysis->hold);
  return ok;
}

gboolean
gst_nsr_analysis_add_hole (GstNsrAnalysis *analysis, guint64 frames, GError **error)
{
  if (!nsr_detector_feed_silence (analysis->detector, frames, error))
    return FALSE;
  analysis->frames += frames;
  return release (analysis, error);
}

gboolean
gst_nsr_analysis_add_event (GstNsrAnalysis *analysis, GstEvent *event, GError **error)
{
  gst_nsr_queue_push (&analysis->hold.queue,
                      (GstNsrItem){NULL, event, analysis->frames, analysis->frames, 0});
  return release (analysis, error);
}

gboolean
gst_nsr_analysis_finish (GstNsrAnalysis *analysis, GError **error)
{
  if (!nsr_detector_drain (analysis->detector, error))
    return FALSE;
  publish_threshold (analysis);
  follow_decisions (analysis);
  gst_nsr_hold_release_to_edge (&analysis->hold, analysis->frames);
  gst_nsr_analysis_reset (analysis);
  return TRUE;
}

void
gst_nsr_analysis_post_summary (GstNsrAnalysis *analysis)
{
  post (analysis, gst_nsr_message_summary (&analysis->totals, analysis->detector));
}
