/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* nsr-dead-air SECONDS [SOURCE]: says when a live source has been silent for that long, or has
 * sent nothing, and when its sound is back. The default SOURCE is the microphone. Write another as
 * for gst-launch, up to its decoder:
 *
 *   nsr-dead-air 120 'souphttpsrc location=http://radio.example/live is-live=true timeout=0 !
 *                     decodebin' */
#include <gst/gst.h>

static void
print_event (const gchar *what, GstMessage *message)
{
  GstClockTime start;
  gst_structure_get_clock_time (gst_message_get_structure (message), "start", &start);
  g_print ("%s %.1f s\n", what, (gdouble) start / GST_SECOND);
}

static void
watch (GstBus *bus, GError **error)
{
  gboolean alarmed = FALSE;
  for (;;) {
    g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
        bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_ELEMENT | GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
      gst_message_parse_error (message, error, NULL);
    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
      g_print ("the feed has ended\n");
    if (GST_MESSAGE_TYPE (message) != GST_MESSAGE_ELEMENT)
      return;

    if (gst_message_has_name (message, "nsr-alarm")) {
      print_event ("dead air since", message);
      alarmed = TRUE;
    } else if (alarmed && gst_message_has_name (message, "nsr-start")) {
      print_event ("sound is back at", message);
      alarmed = FALSE;
    }
  }
}

int
main (int argc, char **argv)
{
  gst_init (&argc, &argv);
  const gdouble seconds = argc > 1 ? g_ascii_strtod (argv[1], NULL) : 0;
  if (argc > 3 || !(seconds > 0)) {
    g_printerr ("usage: nsr-dead-air SECONDS [SOURCE]\n");
    return 2;
  }

  /* Without joining or padding, the first sound after an alarm starts a region. With async=false
   * the pipeline plays, and the alarm runs, even if no buffer ever comes. */
  g_autofree gchar *description = g_strdup_printf (
      "%s ! audioconvert ! nsrdetect alarm-time=%.0f min-silence=0 pad-before=0 pad-after=0 "
      "attach-meta=false ! fakesink async=false",
      argc > 2 ? argv[2] : "autoaudiosrc", seconds * GST_SECOND);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) pipeline = gst_parse_launch (description, &error);
  if (!error) {
    g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    watch (bus, &error);
    gst_element_set_state (pipeline, GST_STATE_NULL);
  }
  if (error)
    g_printerr ("%s\n", error->message);
  return error ? 1 : 0;
}
