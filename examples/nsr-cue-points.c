/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* nsr-cue-points FILE NEW.wav: copies a recording, with a cue point where each region starts. */
#include <gst/gst.h>

#define PIPELINE                                                                                   \
  "filesrc name=source ! decodebin ! audioconvert ! nsrdetect attach-meta=false ! "                \
  "wavenc name=writer ! filesink name=target"

typedef struct {
  GstToc *toc;
  GstElement *writer;
} Cues;

/* Runs in the streaming thread, so the summary is here before EOS makes wavenc finish the file. */
static void
on_message (GstBus *bus, GstMessage *message, Cues *cues)
{
  if (gst_message_has_name (message, "nsr-region")) {
    guint64 index, start, end;
    gst_structure_get (gst_message_get_structure (message), "index", G_TYPE_UINT64, &index, "start",
                       G_TYPE_UINT64, &start, "end", G_TYPE_UINT64, &end, NULL);
    g_autofree gchar *id = g_strdup_printf ("%" G_GUINT64_FORMAT, index + 1);
    GstTocEntry *entry = gst_toc_entry_new (GST_TOC_ENTRY_TYPE_TRACK, id);
    gst_toc_entry_set_start_stop_times (entry, (gint64) start, (gint64) end);
    gst_toc_append_entry (cues->toc, entry);
  }
  /* wavenc crashes on an empty table. */
  if (gst_message_has_name (message, "nsr-summary") && gst_toc_get_entries (cues->toc))
    gst_toc_setter_set_toc (GST_TOC_SETTER (cues->writer), cues->toc);
}

static void
set_location (GstElement *pipeline, const gchar *name, const gchar *path)
{
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (pipeline), name);
  g_object_set (element, "location", path, NULL);
}

int
main (int argc, char **argv)
{
  gst_init (&argc, &argv);
  if (argc != 3 || g_file_test (argv[2], G_FILE_TEST_EXISTS)) {
    g_printerr ("usage: nsr-cue-points FILE NEW.wav, which must not exist yet\n");
    return 2;
  }

  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) pipeline = gst_parse_launch (PIPELINE, &error);
  if (!error) {
    g_autoptr (GstToc) toc = gst_toc_new (GST_TOC_SCOPE_GLOBAL);
    g_autoptr (GstElement) writer = gst_bin_get_by_name (GST_BIN (pipeline), "writer");
    g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
    Cues cues = {toc, writer};
    set_location (pipeline, "source", argv[1]);
    set_location (pipeline, "target", argv[2]);
    gst_bus_enable_sync_message_emission (bus);
    g_signal_connect (bus, "sync-message::element", G_CALLBACK (on_message), &cues);

    gst_element_set_state (pipeline, GST_STATE_PLAYING);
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
