/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "bench/pump.h"

typedef struct {
  GstElement *element;
  GstPad *input, *end;
} Lane;

static GstFlowReturn
discard_buffer (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  gst_buffer_unref (buffer);
  return GST_FLOW_OK;
}

static gboolean
discard_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  gst_event_unref (event);
  return TRUE;
}

static GstElement *
make_element (const gchar *description)
{
  g_auto (GStrv) words = g_strsplit_set (description, " =", -1);
  GstElement *element = gst_element_factory_make (words[0], NULL);

  if (!element)
    g_error ("There is no element %s", words[0]);
  for (gchar **name = words + 1; name[0] && name[1]; name += 2)
    gst_util_set_object_arg (G_OBJECT (element), name[0], name[1]);
  return element;
}

static Lane
open_lane (const gchar *description, const GstAudioInfo *info)
{
  g_autoptr (GstCaps) caps = gst_audio_info_to_caps (info);
  Lane lane = {make_element (description), NULL, gst_pad_new (NULL, GST_PAD_SINK)};
  GstSegment segment;

  lane.input = lane.element->sinkpads->data;
  gst_pad_set_chain_function (lane.end, discard_buffer);
  gst_pad_set_event_function (lane.end, discard_event);
  gst_pad_set_active (lane.end, TRUE);
  gst_pad_link (lane.element->srcpads->data, lane.end);
  gst_element_set_state (lane.element, GST_STATE_PLAYING);
  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_pad_send_event (lane.input, gst_event_new_stream_start ("bench"));
  gst_pad_send_event (lane.input, gst_event_new_caps (caps));
  gst_pad_send_event (lane.input, gst_event_new_segment (&segment));
  return lane;
}

static void
close_lane (const Lane *lane)
{
  gst_element_set_state (lane->element, GST_STATE_NULL);
  gst_object_unref (lane->element);
  gst_object_unref (lane->end);
}

static GstBuffer *
wrap_buffer (const Pump *pump, gsize size, gsize lane_start, gsize index)
{
  GstBuffer *buffer = gst_buffer_new_wrapped_full (0, pump->data + (lane_start + index) * size,
                                                   size, 0, size, NULL, NULL);

  GST_BUFFER_PTS (buffer) = GST_FRAMES_TO_CLOCK_TIME (index * pump->buffer_frames, PUMP_RATE);
  GST_BUFFER_DURATION (buffer) = GST_FRAMES_TO_CLOCK_TIME (pump->buffer_frames, PUMP_RATE);
  return buffer;
}

/* Gives each lane its next buffer, `turns` times. */
static void
push (const Lane *lanes, guint n_lanes, GstBuffer **buffers, gsize turns)
{
  for (gsize turn = 0; turn < turns; turn++)
    for (guint i = 0; i < n_lanes; i++)
      if (gst_pad_chain (lanes[i].input, *buffers++) != GST_FLOW_OK)
        g_error ("%s refused a buffer", GST_OBJECT_NAME (lanes[i].element));
}

gdouble
pump_time (const Pump *pump)
{
  const guint n_lanes = MAX (pump->copies, 1);
  g_autofree Lane *lanes = g_new (Lane, n_lanes);
  g_autofree GstBuffer **buffers = NULL;
  GstClockTime elapsed;
  GstAudioInfo info;
  gsize size, turns;

  gst_audio_info_set_format (&info, pump->format, PUMP_RATE, (gint) pump->channels, NULL);
  size = pump->buffer_frames * info.bpf;
  turns = pump->size / size / n_lanes;
  buffers = g_new0 (GstBuffer *, turns * n_lanes);
  for (gsize i = 0; i < turns * n_lanes; i++)
    buffers[i] = wrap_buffer (pump, size, i % n_lanes * turns, i / n_lanes);
  for (guint i = 0; i < n_lanes; i++)
    lanes[i] = open_lane (pump->element, &info);
  push (lanes, n_lanes, buffers, 1);

  elapsed = gst_util_get_timestamp ();
  push (lanes, n_lanes, buffers + n_lanes, turns - 1);
  for (guint i = 0; i < n_lanes; i++)
    gst_pad_send_event (lanes[i].input, gst_event_new_eos ());
  elapsed = gst_util_get_timestamp () - elapsed;

  for (guint i = 0; i < n_lanes; i++)
    close_lane (&lanes[i]);
  return (gdouble) elapsed /
         (gdouble) ((turns - 1) * n_lanes * pump->buffer_frames * pump->channels);
}
