/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis.h"

#include <gst/pbutils/pbutils.h>

#include "console.h"
#include "decoder.h"
#include "elements.h"
#include "error.h"
#include "settings.h"

#define PROGRESS_INTERVAL (100 * GST_MSECOND)

typedef struct {
  const Consumer *consumer;
  Summary *summary;
  Stream stream;
  /* The first of these ends the analysis: an error or EOS message. */
  GAsyncQueue *endings;
  gboolean consumer_failed;
  gchar *missing_decoder;
} Analysis;

guint64
message_field (const GstStructure *message, const gchar *name)
{
  return g_value_get_uint64 (gst_structure_get_value (message, name));
}

gdouble
message_seconds (const GstStructure *message, const gchar *name)
{
  return (gdouble) message_field (message, name) / GST_SECOND;
}

static void
read_summary (Analysis *self, const GstStructure *message)
{
  Summary *summary = self->summary;
  const gint rate = MAX (GST_AUDIO_INFO_RATE (&self->stream.info), 1);
  summary->regions = message_field (message, "regions");
  summary->seconds = (gdouble) message_field (message, "frames") / rate;
  summary->sound_seconds = (gdouble) message_field (message, "sound-frames") / rate;
  gst_structure_get_double (message, "peak-db", &summary->peak_db);
  gst_structure_get_double (message, "floor-db", &summary->floor_db);
  gst_structure_get_double (message, "suggested-threshold", &summary->suggested_threshold_db);
  g_object_get (self->stream.detector, "effective-threshold", &summary->threshold_db,
                "auto-threshold", &summary->auto_threshold, NULL);
}

/* Those for video and subtitles are not missed. */
static void
note_missing_decoder (Analysis *self, GstMessage *message)
{
  g_autoptr (GstCaps) caps = NULL;
  if (!gst_structure_get (gst_message_get_structure (message), "detail", GST_TYPE_CAPS, &caps,
                          NULL))
    return;
  const guint kind = gst_pb_utils_get_caps_description_flags (caps);
  if (!self->missing_decoder && (kind & (GST_PBUTILS_CAPS_DESCRIPTION_FLAG_AUDIO |
                                         GST_PBUTILS_CAPS_DESCRIPTION_FLAG_CONTAINER)))
    self->missing_decoder = gst_pb_utils_get_codec_description (caps);
}

static GstBusSyncReply
on_message (GstBus *bus, GstMessage *message, gpointer data)
{
  Analysis *self = data;
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    g_async_queue_push (self->endings, gst_message_ref (message));
  else if (gst_is_missing_plugin_message (message))
    note_missing_decoder (self, message);
  else if (gst_message_has_name (message, "nsr-summary"))
    read_summary (self, gst_message_get_structure (message));
  else if (gst_message_has_name (message, "nsr-region") && self->consumer->region)
    self->consumer->region (self->consumer->data, gst_message_get_structure (message));
  gst_message_unref (message);
  return GST_BUS_DROP;
}

static GstFlowReturn
on_buffer (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  Analysis *self = gst_pad_get_element_private (pad);
  const Consumer *consumer = self->consumer;
  g_autoptr (GError) error = NULL;
  /* The element still drains after a flow error. */
  if (consumer->audio && !self->consumer_failed && gst_buffer_get_size (buffer) > 0 &&
      !consumer->audio (consumer->data, &self->stream, buffer, &error)) {
    self->consumer_failed = TRUE;
    g_async_queue_push (self->endings, gst_message_new_error (NULL, error, NULL));
  }
  gst_buffer_unref (buffer);
  return self->consumer_failed ? GST_FLOW_ERROR : GST_FLOW_OK;
}

static gboolean
on_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  Analysis *self = gst_pad_get_element_private (pad);
  GstCaps *caps;
  GstTagList *tags;
  switch (GST_EVENT_TYPE (event)) {
  case GST_EVENT_CAPS:
    gst_event_parse_caps (event, &caps);
    gst_audio_info_from_caps (&self->stream.info, caps);
    break;
  case GST_EVENT_SEGMENT:
    gst_event_copy_segment (event, &self->stream.segment);
    break;
  case GST_EVENT_TAG:
    gst_event_parse_tag (event, &tags);
    gst_tag_list_insert (self->stream.tags, tags, GST_TAG_MERGE_KEEP);
    break;
  case GST_EVENT_EOS:
    g_async_queue_push (self->endings, gst_message_new_eos (NULL));
    break;
  default:
    break;
  }
  gst_event_unref (event);
  return TRUE;
}

/* A bare pad in place of a sink needs no preroll, so audio flows as soon as the pipeline pauses. */
static GstPad *
new_end_pad (Analysis *self)
{
  /* Without a template it would offer only its current caps, and a change would lose audio. */
  static GstStaticPadTemplate template =
      GST_STATIC_PAD_TEMPLATE ("end", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);
  GstPad *pad = gst_object_ref_sink (gst_pad_new_from_static_template (&template, NULL));
  gst_pad_set_element_private (pad, self);
  gst_pad_set_chain_function (pad, on_buffer);
  gst_pad_set_event_function (pad, on_event);
  gst_pad_set_active (pad, TRUE);
  gst_pad_link_full (GST_BASE_TRANSFORM_SRC_PAD (self->stream.detector), pad,
                     GST_PAD_LINK_CHECK_NOTHING);
  return pad;
}

static GstMessage *
await_ending (Analysis *self, const Job *job)
{
  GstPad *input = GST_BASE_TRANSFORM_SINK_PAD (self->stream.detector);
  GstMessage *ending;
  while (!(ending = g_async_queue_timeout_pop (self->endings, PROGRESS_INTERVAL / GST_USECOND))) {
    gint64 position = -1, duration = -1;
    gst_pad_peer_query_position (input, GST_FORMAT_TIME, &position);
    gst_pad_peer_query_duration (input, GST_FORMAT_TIME, &duration);
    console_progress (job, position, duration);
  }
  return ending;
}

static gboolean
explain (const Analysis *self, GstMessage *message, GError **error)
{
  g_autoptr (GError) cause = NULL;
  gst_message_parse_error (message, &cause, NULL);
  g_autofree gchar *text = describe_error (message);
  if (GST_MESSAGE_SRC (message) == GST_OBJECT (self->stream.detector))
    return fail (error, "%s", text);
  if (g_error_matches (cause, GST_CORE_ERROR, GST_CORE_ERROR_MISSING_PLUGIN))
    return self->missing_decoder
               ? fail (error, "no decoder for %s is installed", self->missing_decoder)
               : fail (error, "has no audio track");
  if (g_error_matches (cause, GST_STREAM_ERROR, GST_STREAM_ERROR_TYPE_NOT_FOUND) ||
      g_error_matches (cause, GST_STREAM_ERROR, GST_STREAM_ERROR_WRONG_TYPE))
    return fail (error, "is not audio in a known format: %s", text);
  if (cause->domain == GST_STREAM_ERROR)
    return fail (error, "is corrupt or cannot be decoded: %s", text);
  return fail (error, "%s", text);
}

static gboolean
run_pipeline (Analysis *self, GstElement *pipeline, const Job *job, GError **error)
{
  g_autoptr (GstPad) end G_GNUC_UNUSED = new_end_pad (self);
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  gst_bus_set_sync_handler (bus, on_message, self, NULL);

  /* The detector is not linked yet, so the pipeline might start it after audio has reached it. */
  const gboolean started =
      gst_element_set_state (self->stream.detector, GST_STATE_PAUSED) != GST_STATE_CHANGE_FAILURE &&
      gst_element_set_state (pipeline, GST_STATE_PAUSED) != GST_STATE_CHANGE_FAILURE;
  g_autoptr (GstMessage) ending =
      started ? await_ending (self, job) : g_async_queue_try_pop (self->endings);
  gst_element_set_state (pipeline, GST_STATE_NULL);

  if (!ending)
    return fail (error, "GStreamer's pipeline did not start");
  if (GST_MESSAGE_TYPE (ending) == GST_MESSAGE_ERROR)
    return explain (self, ending, error);
  return self->summary->seconds > 0 || fail (error, "holds no audio");
}

gboolean
analyse (const Job *job, const Consumer *consumer, Summary *summary, GError **error)
{
  g_autoptr (GAsyncQueue) endings = g_async_queue_new_full ((GDestroyNotify) gst_message_unref);
  g_autoptr (GstTagList) tags = gst_tag_list_new_empty ();
  GstElement *detector = settings_make_detector (job->options->settings);
  gst_util_set_object_arg (G_OBJECT (detector), "action", job->options->command->action);
  g_object_set (detector, "attach-meta", FALSE, NULL);
  *summary = (Summary){0};
  Analysis self = {.consumer = consumer,
                   .summary = summary,
                   .stream = {.detector = detector, .tags = tags},
                   .endings = endings};

  g_autoptr (GstElement) pipeline = gst_object_ref_sink (gst_pipeline_new (NULL));
  gst_bin_add (GST_BIN (pipeline), detector);
  const gboolean analysed =
      decoder_attach (pipeline, job->input, GST_BASE_TRANSFORM_SINK_PAD (detector),
                      &self.stream.lossy, error) &&
      run_pipeline (&self, pipeline, job, error);
  g_free (self.missing_decoder);
  return analysed;
}
