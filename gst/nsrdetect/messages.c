/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "messages.h"

#include "properties.h"

static void
set_count (GstStructure *message, const gchar *field, guint64 value)
{
  gst_structure_set (message, field, G_TYPE_UINT64, value, NULL);
}

static GstStructure *
message_at (const gchar *name, const GstNsrTimeline *timeline, guint64 start)
{
  GstStructure *message = gst_structure_new_empty (name);

  set_count (message, "start", gst_nsr_timeline_get_stream_time (timeline, start));
  set_count (message, "running-time", gst_nsr_timeline_get_running_time (timeline, start));
  return message;
}

GstStructure *
gst_nsr_message_start (const GstNsrTimeline *timeline, guint64 index, guint64 start)
{
  GstStructure *message = message_at ("nsr-start", timeline, start);

  set_count (message, "index", index);
  set_count (message, "start-frame", gst_nsr_timeline_get_stream_frame (timeline, start));
  return message;
}

GstStructure *
gst_nsr_message_region (const GstNsrTimeline *timeline, guint64 index, guint64 start, guint64 end,
                        GstClockTime output_start)
{
  GstStructure *message = gst_nsr_message_start (timeline, index, start);

  gst_structure_set_name (message, "nsr-region");
  set_count (message, "end-frame", gst_nsr_timeline_get_stream_frame (timeline, end));
  set_count (message, "end", gst_nsr_timeline_get_stream_time (timeline, end));
  set_count (message, "output-start", output_start);
  return message;
}

GstStructure *
gst_nsr_message_alarm (const GstNsrTimeline *timeline, guint64 start)
{
  return message_at ("nsr-alarm", timeline, start);
}

GstStructure *
gst_nsr_message_summary (const GstNsrTotals *totals, const NsrDetector *detector)
{
  GstStructure *message = gst_structure_new_empty ("nsr-summary");
  NsrLevels levels;

  nsr_detector_get_levels (detector, &levels);
  set_count (message, "regions", totals->regions);
  set_count (message, "frames", totals->frames);
  set_count (message, "sound-frames", totals->sound_frames);
  gst_structure_set (message, "backend", G_TYPE_STRING,
                     gst_nsr_backend_get_name (nsr_detector_get_backend (detector)), "peak-db",
                     G_TYPE_DOUBLE, levels.peak_db, "floor-db", G_TYPE_DOUBLE, levels.floor_db,
                     "suggested-threshold", G_TYPE_DOUBLE, levels.suggested_threshold_db, NULL);
  return message;
}

void
gst_nsr_post_error (GstElement *element, const GError *error)
{
  static const GstResourceError codes[] = {
      [NSR_ERROR_INVALID] = GST_RESOURCE_ERROR_SETTINGS,
      [NSR_ERROR_NO_MEMORY] = GST_RESOURCE_ERROR_NO_SPACE_LEFT,
      [NSR_ERROR_NO_GPU] = GST_RESOURCE_ERROR_NOT_FOUND,
      [NSR_ERROR_GPU] = GST_RESOURCE_ERROR_FAILED,
  };
  const gboolean ours = error->domain == NSR_ERROR;

  gst_element_message_full (element, GST_MESSAGE_ERROR, ours ? GST_RESOURCE_ERROR : error->domain,
                            ours ? (gint) codes[error->code] : error->code,
                            g_strdup (error->message), NULL, __FILE__, GST_FUNCTION, __LINE__);
}
