/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "harness.h"

#include "fail.h"

struct Harness {
  GstElement *element;
  GstPad *feed, *drain;
  Listener listener;
  const BlockFormat *format;
  gboolean ended;
  GError *error; /* the first */
};

guint64
message_get_number (const GstStructure *message, const gchar *field)
{
  return g_value_get_uint64 (gst_structure_get_value (message, field));
}

static void
take_error (Harness *self, GstMessage *message)
{
  g_autoptr (GError) cause = NULL;
  gst_message_parse_error (message, &cause, NULL);
  fail (&self->error, "%s", cause->message);
}

static GstBusSyncReply
on_message (GstBus *bus, GstMessage *message, gpointer data)
{
  Harness *self = data;
  const Listener *listener = &self->listener;
  if (!self->error && GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    take_error (self, message);
  if (!self->error && GST_MESSAGE_TYPE (message) == GST_MESSAGE_ELEMENT && listener->message)
    listener->message (listener->data, gst_message_get_structure (message), &self->error);
  gst_message_unref (message);
  return GST_BUS_DROP;
}

static GstFlowReturn
on_buffer (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  Harness *self = gst_pad_get_element_private (pad);
  g_auto (Block)
      block = {buffer, self->format, gst_buffer_get_size (buffer) / self->format->frame_size,
               GST_BUFFER_PTS (buffer)};
  if (!self->error && self->listener.audio && block.frames > 0)
    self->listener.audio (self->listener.data, &block, &self->error);
  return self->error ? GST_FLOW_ERROR : GST_FLOW_OK;
}

static gboolean
on_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  Harness *self = gst_pad_get_element_private (pad);
  self->ended |= GST_EVENT_TYPE (event) == GST_EVENT_EOS;
  gst_event_unref (event);
  return TRUE;
}

/* Without a template a pad would offer only its current caps, and a change would lose audio. */
static GstPad *
new_pad (Harness *self, GstPadDirection direction)
{
  static GstStaticPadTemplate templates[] = {
      GST_STATIC_PAD_TEMPLATE ("feed", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY),
      GST_STATIC_PAD_TEMPLATE ("drain", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY),
  };
  GstPad *pad = gst_object_ref_sink (
      gst_pad_new_from_static_template (&templates[direction == GST_PAD_SINK], NULL));
  gst_pad_set_element_private (pad, self);
  return pad;
}

static void
link_pads (Harness *self)
{
  self->feed = new_pad (self, GST_PAD_SRC);
  self->drain = new_pad (self, GST_PAD_SINK);
  gst_pad_set_chain_function (self->drain, on_buffer);
  gst_pad_set_event_function (self->drain, on_event);
  gst_pad_set_active (self->feed, TRUE);
  gst_pad_set_active (self->drain, TRUE);
  gst_pad_link_full (self->feed, GST_BASE_TRANSFORM_SINK_PAD (self->element),
                     GST_PAD_LINK_CHECK_NOTHING);
  gst_pad_link_full (GST_BASE_TRANSFORM_SRC_PAD (self->element), self->drain,
                     GST_PAD_LINK_CHECK_NOTHING);
}

/* `refusal` is for an element that has failed without saying why. */
static gboolean
check (Harness *self, gboolean success, const gchar *refusal, GError **error)
{
  if (!success && !self->error)
    fail (&self->error, "the element %s", refusal);
  if (self->error)
    g_propagate_error (error, g_error_copy (self->error));
  return !self->error;
}

Harness *
harness_new (const GstStructure *settings, const gchar *action, const Listener *listener,
             GError **error)
{
  g_autoptr (Harness) self = g_new0 (Harness, 1);
  self->listener = *listener;
  self->element = gst_object_ref_sink (gst_element_factory_make ("nsrdetect", NULL));
  GObject *object = G_OBJECT (self->element);
  for (gint i = 0; i < gst_structure_n_fields (settings); i++) {
    const gchar *name = gst_structure_nth_field_name (settings, i);
    g_object_set_property (object, name, gst_structure_get_value (settings, name));
  }
  gst_util_set_object_arg (object, "action", action);
  g_object_set (object, "attach-meta", FALSE, NULL);

  /* Nothing waits on this bus, so it needs no file descriptors. */
  g_autoptr (GstBus) bus =
      gst_object_ref_sink (g_object_new (GST_TYPE_BUS, "enable-async", FALSE, NULL));
  gst_bus_set_sync_handler (bus, on_message, self, NULL);
  gst_element_set_bus (self->element, bus);
  link_pads (self);
  const gboolean started =
      gst_element_set_state (self->element, GST_STATE_PAUSED) != GST_STATE_CHANGE_FAILURE &&
      gst_pad_push_event (self->feed, gst_event_new_stream_start ("input"));
  return check (self, started, "did not start", error) ? g_steal_pointer (&self) : NULL;
}

void
harness_free (Harness *self)
{
  self->listener = (Listener){0};
  gst_element_set_state (self->element, GST_STATE_NULL);
  gst_object_unref (self->element);
  gst_object_unref (self->feed);
  gst_object_unref (self->drain);
  g_clear_error (&self->error);
  g_free (self);
}

/* The element first sends what it holds of the former format. */
static void
change_format (Harness *self, const BlockFormat *format)
{
  GstAudioInfo info;
  gst_audio_info_set_format (&info, format->sample, format->rate, format->layout.nb_channels, NULL);
  g_autoptr (GstCaps) caps = gst_audio_info_to_caps (&info);
  gst_pad_push_event (self->feed, gst_event_new_caps (caps));
  if (!self->format) {
    GstSegment segment;
    gst_segment_init (&segment, GST_FORMAT_TIME);
    gst_pad_push_event (self->feed, gst_event_new_segment (&segment));
  }
  self->format = format;
}

Flow
harness_push (gpointer harness, const Block *block, GError **error)
{
  Harness *self = harness;
  if (block->format != self->format)
    change_format (self, block->format);
  const GstFlowReturn flow = gst_pad_push (self->feed, gst_buffer_ref (block->samples));
  if (!check (self, flow == GST_FLOW_OK || flow == GST_FLOW_EOS, "refused the audio", error))
    return FLOW_FAILED;
  return flow == GST_FLOW_EOS || self->ended ? FLOW_ENOUGH : FLOW_ON;
}

gboolean
harness_finish (Harness *self, GError **error)
{
  if (!self->ended)
    gst_pad_push_event (self->feed, gst_event_new_eos ());
  return check (self, self->ended, "did not finish", error);
}

GstElement *
harness_get_element (const Harness *self)
{
  return self->element;
}

gdouble
harness_read (const Harness *self, const gchar *property)
{
  gdouble value;
  g_object_get (self->element, property, &value, NULL);
  return value;
}
