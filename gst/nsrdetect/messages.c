/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "messages.h"

#include "properties.h"

static void
set_count (GstStructure *fields, const gchar *name, guint64 value)
{
  gst_structure_set (fields, name, G_TYPE_UINT64, value, NULL);
}

static GstStructure *
describe_place (const gchar *name, const GstNsrPlace *start, const gchar *level, gdouble level_db)
{
  return gst_structure_new (name, "start", G_TYPE_UINT64, start->stream_time, "running-time",
                            G_TYPE_UINT64, start->running_time, level, G_TYPE_DOUBLE, level_db,
                            NULL);
}

GstMessage *
gst_nsr_message_new_start (GstElement *element, guint64 index, const GstNsrPlace *start,
                           gdouble level_db)
{
  GstStructure *fields = describe_place ("nsr-start", start, "level-db", level_db);

  set_count (fields, "index", index);
  set_count (fields, "start-frame", start->frame);
  return gst_message_new_element (GST_OBJECT (element), fields);
}

void
gst_nsr_message_parse_start (GstMessage *message, guint64 *index, GstClockTime *start)
{
  gst_structure_get (gst_message_get_structure (message), "index", G_TYPE_UINT64, index, "start",
                     G_TYPE_UINT64, start, NULL);
}

GstMessage *
gst_nsr_message_new_region (GstElement *element, guint64 index, const GstNsrPlace *start,
                            const GstNsrPlace *end, gdouble peak_db)
{
  GstStructure *fields = describe_place ("nsr-region", start, "peak-db", peak_db);

  set_count (fields, "index", index);
  set_count (fields, "start-frame", start->frame);
  set_count (fields, "end-frame", end->frame);
  set_count (fields, "end", end->stream_time);
  return gst_message_new_element (GST_OBJECT (element), fields);
}

void
gst_nsr_message_set_output_start (GstMessage *message, GstClockTime output_start)
{
  set_count (gst_message_writable_structure (message), "output-start", output_start);
}

GstMessage *
gst_nsr_message_new_alarm (GstElement *element, const GstNsrPlace *start, gdouble level_db)
{
  return gst_message_new_element (GST_OBJECT (element),
                                  describe_place ("nsr-alarm", start, "level-db", level_db));
}

GstMessage *
gst_nsr_message_new_summary (GstElement *element, guint64 frames, const GstNsrTotals *totals,
                             const NsrDetector *detector)
{
  static const gchar *const fits[] = {
      [NSR_FIT_UNKNOWN] = "unknown",
      [NSR_FIT_GOOD] = "good",
      [NSR_FIT_TOO_LOW] = "too-low",
      [NSR_FIT_TOO_HIGH] = "too-high",
  };
  GstStructure *fields = gst_structure_new_empty ("nsr-summary");
  NsrLevels levels;

  nsr_detector_get_levels (detector, &levels);
  set_count (fields, "regions", totals->regions);
  set_count (fields, "frames", frames);
  set_count (fields, "sound-frames", totals->frames);
  gst_structure_set (fields, "backend", G_TYPE_STRING,
                     gst_nsr_backend_get_name (nsr_detector_get_backend (detector)), "peak-db",
                     G_TYPE_DOUBLE, levels.peak_db, "floor-db", G_TYPE_DOUBLE, levels.floor_db,
                     "suggested-threshold", G_TYPE_DOUBLE, levels.suggested_threshold_db,
                     "threshold-fit", G_TYPE_STRING, fits[levels.threshold_fit], NULL);
  return gst_message_new_element (GST_OBJECT (element), fields);
}

void
gst_nsr_post_error (GstElement *element, const GError *error)
{
  static const GstResourceError codes[] = {
      [NSR_ERROR_INVALID] = GST_RESOURCE_ERROR_SETTINGS,
      [NSR_ERROR_NO_MEMORY] = GST_RESOURCE_ERROR_NO_SPACE_LEFT,
      [NSR_ERROR_NO_GPU] = GST_RESOURCE_ERROR_NOT_FOUND,
      [NSR_ERROR_GPU] = GST_RESOURCE_ERROR_FAILED,
      [NSR_ERROR_MODEL] = GST_RESOURCE_ERROR_OPEN_READ,
  };
  const gboolean ours = error->domain == NSR_ERROR;

  gst_element_message_full (element, GST_MESSAGE_ERROR, ours ? GST_RESOURCE_ERROR : error->domain,
                            ours ? (gint) codes[error->code] : error->code,
                            g_strdup (error->message), NULL, __FILE__, GST_FUNCTION, __LINE__);
}
