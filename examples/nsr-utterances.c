/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* nsr-utterances FILE: collects each utterance as a recogniser takes it, 16 kHz mono and at most
 * 30 s long. It needs the plugin at run time, and links to nothing of it. */
#include <gst/app/app.h>

/* The mix to mono comes after detection, where it cannot hide a sound. The rate is changed before,
 * since a resampler would move the edges that the meta marks. */
#define PIPELINE                                                                                   \
  "filesrc name=source ! decodebin ! audioconvert ! audioresample ! audio/x-raw,rate=16000 ! "     \
  "nsrdetect action=drop max-region=30000000000 ! "                                                \
  "audioconvert ! audio/x-raw,format=S16LE,channels=2 ! appsink name=sink sync=false"

static void
recognise (guint64 index, GstClockTime start, const gint16 *samples, gsize frames)
{
  gint peak = 0;
  for (gsize i = 0; i < frames; i++)
    peak = MAX (peak, ABS (samples[i]));
  g_print ("utterance %" G_GUINT64_FORMAT " at %.3f s: %zu frames, peak %d\n", index,
           (gdouble) start / GST_SECOND, frames, peak);
}

/* In place. Channels in opposite phase would cancel, so one of them is turned over. */
static void
mix_to_mono (gint16 *samples, gsize frames)
{
  gint64 agreement = 0;
  for (gsize i = 0; i < frames; i++)
    agreement += (gint64) samples[2 * i] * samples[2 * i + 1];
  const gint sign = agreement < 0 ? -1 : 1;
  for (gsize i = 0; i < frames; i++)
    samples[i] = (gint16) ((samples[2 * i] + sign * samples[2 * i + 1]) / 2);
}

static void
collect (GByteArray *samples, GstBuffer *buffer)
{
  GstCustomMeta *meta = gst_buffer_get_custom_meta (buffer, "GstNsrRegionMeta");
  if (!meta)
    return;

  GstMapInfo map;
  gst_buffer_map (buffer, &map, GST_MAP_READ);
  g_byte_array_append (samples, map.data, map.size);
  gst_buffer_unmap (buffer, &map);

  guint64 index, start;
  gboolean last;
  gst_structure_get (gst_custom_meta_get_structure (meta), "index", G_TYPE_UINT64, &index, "start",
                     G_TYPE_UINT64, &start, "last", G_TYPE_BOOLEAN, &last, NULL);
  if (last) {
    const gsize frames = samples->len / (2 * sizeof (gint16));
    mix_to_mono ((gint16 *) samples->data, frames);
    recognise (index, start, (gint16 *) samples->data, frames);
    g_byte_array_set_size (samples, 0);
  }
}

static GstFlowReturn
on_sample (GstAppSink *sink, gpointer samples)
{
  g_autoptr (GstSample) sample = gst_app_sink_pull_sample (sink);
  if (sample)
    collect (samples, gst_sample_get_buffer (sample));
  return GST_FLOW_OK;
}

int
main (int argc, char **argv)
{
  gst_init (&argc, &argv);
  if (argc != 2) {
    g_printerr ("usage: nsr-utterances FILE\n");
    return 2;
  }

  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) pipeline = gst_parse_launch (PIPELINE, &error);
  if (!error) {
    g_autoptr (GByteArray) samples = g_byte_array_new ();
    g_autoptr (GstElement) source = gst_bin_get_by_name (GST_BIN (pipeline), "source");
    g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
    GstAppSinkCallbacks callbacks = {.new_sample = on_sample};
    g_object_set (source, "location", argv[1], NULL);
    gst_app_sink_set_callbacks (GST_APP_SINK (sink), &callbacks, samples, NULL);

    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
    g_autoptr (GstMessage) end =
        gst_bus_timed_pop_filtered (bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
    if (GST_MESSAGE_TYPE (end) == GST_MESSAGE_ERROR)
      gst_message_parse_error (end, &error, NULL);
    gst_element_set_state (pipeline, GST_STATE_NULL);
  }
  if (error)
    g_printerr ("%s\n", error->message);
  return error ? 1 : 0;
}
