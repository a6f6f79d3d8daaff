/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "encoder.h"

#include "elements.h"
#include "error.h"
#include "flac-quirks.h"

struct Encoder {
  Output *output;
  GstAudioInfo info;
  gboolean flac;
  GstElement *pipeline;
  GstBus *bus;
  GstPad *input;
};

static gchar *
describe_pipeline (gboolean flac, const GstAudioInfo *info, gint fd)
{
  /* Opus takes only a few rates. Any other becomes its highest, to keep the whole band. */
  g_autofree gchar *encoding =
      flac ? g_strdup ("flacenc name=first streamable-subset=false")
           : g_strdup_printf ("audioresample name=first ! audio/x-raw,rate={%d,48000} ! "
                              "opusenc bitrate=%d ! oggmux",
                              info->rate, 32000 * (MIN (info->channels, 8) + 1));
  return g_strdup_printf ("%s ! fdsink fd=%d sync=false async=false", encoding, fd);
}

/* Each format has its own speaker positions for a number of channels. Channels at others keep
 * their samples and order and take those positions, where audioconvert would mix them. */
static GstCaps *
choose_caps (GstPad *input, const GstAudioInfo *info)
{
  g_autoptr (GstCaps) caps = gst_audio_info_to_caps (info);
  g_autoptr (GstCaps) accepted = gst_pad_query_caps (input, NULL);
  if (!gst_caps_can_intersect (caps, accepted))
    gst_structure_remove_field (gst_caps_get_structure (caps, 0), "channel-mask");
  if (!gst_caps_can_intersect (caps, accepted))
    return NULL;
  return gst_caps_fixate (gst_caps_intersect (caps, accepted));
}

static gboolean
fail_from_message (const Encoder *self, GstMessage *message, GError **error)
{
  g_autofree gchar *cause = message ? describe_error (message) : g_strdup ("the encoder stopped");
  return output_fail (self->output, cause, error);
}

static gboolean
fail_from_bus (const Encoder *self, GError **error)
{
  g_autoptr (GstMessage) message = gst_bus_pop_filtered (self->bus, GST_MESSAGE_ERROR);
  return fail_from_message (self, message, error);
}

static gboolean
start (Encoder *self, GstCaps *caps, const GstTagList *tags)
{
  GstSegment segment;
  gst_segment_init (&segment, GST_FORMAT_TIME);
  /* Free-form comments hold such things as cue sheets, which no longer fit. */
  g_autoptr (GstTagList) kept = gst_tag_list_copy (tags);
  gst_tag_list_remove_tag (kept, GST_TAG_EXTENDED_COMMENT);
  return gst_element_set_state (self->pipeline, GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE &&
         gst_pad_send_event (self->input, gst_event_new_stream_start ("gst-nsr")) &&
         gst_pad_send_event (self->input, gst_event_new_caps (caps)) &&
         gst_pad_send_event (self->input, gst_event_new_segment (&segment)) &&
         gst_pad_send_event (self->input, gst_event_new_tag (g_steal_pointer (&kept)));
}

Encoder *
encoder_new (Output *output, const gchar *format, const GstAudioInfo *info, const GstTagList *tags,
             GError **error)
{
  g_autoptr (Encoder) self = g_new0 (Encoder, 1);
  self->info = *info;
  self->flac = g_str_equal (format, "flac");
  g_autofree gchar *description =
      describe_pipeline (self->flac, info, fileno (output_file (output)));
  self->output = output;
  self->pipeline = gst_parse_launch_full (description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);
  if (!self->pipeline) {
    g_prefix_error (error, "cannot write %s with this GStreamer: ", format);
    return NULL;
  }
  gst_object_ref_sink (self->pipeline);
  self->bus = gst_element_get_bus (self->pipeline);
  g_autoptr (GstElement) first = gst_bin_get_by_name (GST_BIN (self->pipeline), "first");
  self->input = gst_element_get_static_pad (first, "sink");

  g_autoptr (GstCaps) caps = choose_caps (self->input, info);
  if (!caps) {
    fail (error, "%s cannot hold %d-bit %s audio, %d ch at %d Hz; write .wav instead",
          self->flac ? "FLAC" : "Opus", GST_AUDIO_INFO_DEPTH (info),
          GST_AUDIO_INFO_IS_FLOAT (info) ? "float" : "integer", info->channels, info->rate);
    return NULL;
  }
  if (!start (self, caps, tags)) {
    fail_from_bus (self, error);
    return NULL;
  }
  return g_steal_pointer (&self);
}

gboolean
encoder_write (Encoder *self, GstBuffer *samples, GstClockTime time, GError **error)
{
  GstBuffer *stamped = gst_buffer_copy_region (samples, GST_BUFFER_COPY_MEMORY, 0, -1);
  GST_BUFFER_PTS (stamped) = time;
  if (self->flac)
    stamped = flac_quirks_reorder (stamped, &self->info);
  return gst_pad_chain (self->input, stamped) == GST_FLOW_OK || fail_from_bus (self, error);
}

gboolean
encoder_finish (Encoder *self, GError **error)
{
  if (!gst_pad_send_event (self->input, gst_event_new_eos ()))
    return fail_from_bus (self, error);
  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (self->bus, GST_CLOCK_TIME_NONE,
                                                               GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  return GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS || fail_from_message (self, message, error);
}

void
encoder_free (Encoder *self)
{
  if (self->pipeline)
    gst_element_set_state (self->pipeline, GST_STATE_NULL);
  gst_clear_object (&self->input);
  gst_clear_object (&self->bus);
  gst_clear_object (&self->pipeline);
  g_free (self);
}
