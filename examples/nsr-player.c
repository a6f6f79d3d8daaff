/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* nsr-player FILE|URI: plays a podcast without its pauses. While it plays, type one of these lines:
 *
 *   pass, skip      hear the pauses, or skip them again
 *   seek SECONDS    go to that time in the file
 *   rate FACTOR     play faster or slower
 *   quit
 *
 * Each line, also an empty one, is answered with the position and the time saved. */
#include <gst/gst.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
  GMainLoop *loop;
  GstElement *playbin;
  GstElement *detector;
  gdouble rate;
  GError *error;
} Player;

static gdouble
get_position (const Player *player)
{
  gint64 position = 0;
  gst_element_query_position (player->playbin, GST_FORMAT_TIME, &position);
  return (gdouble) position / GST_SECOND;
}

static void
print_status (const Player *player)
{
  gint64 duration = 0;
  guint64 saved;
  gst_element_query_duration (player->playbin, GST_FORMAT_TIME, &duration);
  g_object_get (player->detector, "time-saved", &saved, NULL);
  g_print ("at %.1f of %.1f s, %.1f s saved\n", get_position (player),
           (gdouble) duration / GST_SECOND, (gdouble) saved / GST_SECOND);
}

static gboolean
seek (Player *player, gdouble seconds, gdouble rate)
{
  if (!(seconds >= 0 && seconds < G_MAXINT && rate > 0 && rate <= 16) ||
      !gst_element_seek (player->playbin, rate, GST_FORMAT_TIME,
                         GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE, GST_SEEK_TYPE_SET,
                         (gint64) (seconds * GST_SECOND), GST_SEEK_TYPE_SET, -1))
    return FALSE;
  player->rate = rate;
  gst_element_get_state (player->playbin, NULL, NULL, 10 * GST_SECOND);
  return TRUE;
}

static gboolean
obey (Player *player, const gchar *line)
{
  if (g_str_has_prefix (line, "seek "))
    return seek (player, g_ascii_strtod (line + strlen ("seek "), NULL), player->rate);
  if (g_str_has_prefix (line, "rate "))
    return seek (player, get_position (player), g_ascii_strtod (line + strlen ("rate "), NULL));

  if (g_str_equal (line, "pass") || g_str_equal (line, "skip"))
    gst_util_set_object_arg (G_OBJECT (player->detector), "action", line);
  else if (g_str_equal (line, "quit"))
    g_main_loop_quit (player->loop);
  else if (*line)
    return FALSE;
  return TRUE;
}

static gboolean
on_line (GIOChannel *keyboard, GIOCondition condition, gpointer player)
{
  g_autofree gchar *line = NULL;
  if (g_io_channel_read_line (keyboard, &line, NULL, NULL, NULL) != G_IO_STATUS_NORMAL)
    return G_SOURCE_REMOVE;
  if (obey (player, g_strstrip (line)))
    print_status (player);
  else
    g_printerr ("cannot %s\n", line);
  return G_SOURCE_CONTINUE;
}

static gboolean
on_message (GstBus *bus, GstMessage *message, gpointer data)
{
  Player *player = data;
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
    print_status (player);
  else if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, &player->error, NULL);
  else
    return G_SOURCE_CONTINUE;
  g_main_loop_quit (player->loop);
  return G_SOURCE_REMOVE;
}

static void
play (Player *player, const gchar *uri)
{
  g_autoptr (GstElement) filter = gst_parse_bin_from_description (
      "nsrdetect name=detector action=skip ! audioconvert ! scaletempo", TRUE, &player->error);
  g_autoptr (GstElement) playbin = gst_element_factory_make ("playbin", NULL);
  if (player->error)
    return;

  g_autoptr (GstElement) detector = gst_bin_get_by_name (GST_BIN (filter), "detector");
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  g_autoptr (GIOChannel) keyboard = g_io_channel_unix_new (STDIN_FILENO);
  g_autoptr (GstBus) bus = gst_element_get_bus (playbin);
  *player = (Player){.loop = loop, .playbin = playbin, .detector = detector, .rate = 1};
  g_object_set (playbin, "uri", uri, "audio-filter", gst_object_ref_sink (filter), NULL);
  /* A picture would not skip with the sound. */
  gst_util_set_object_arg (G_OBJECT (playbin), "flags", "audio+soft-volume");
  gst_bus_add_watch (bus, on_message, player);
  g_io_add_watch (keyboard, G_IO_IN | G_IO_HUP, on_line, player);

  gst_element_set_state (playbin, GST_STATE_PLAYING);
  gst_element_get_state (playbin, NULL, NULL, GST_CLOCK_TIME_NONE);
  g_main_loop_run (loop);
  gst_element_set_state (playbin, GST_STATE_NULL);
}

int
main (int argc, char **argv)
{
  gst_init (&argc, &argv);
  if (argc != 2) {
    g_printerr ("usage: nsr-player FILE|URI\n");
    return 2;
  }

  Player player = {0};
  g_autofree gchar *uri = g_file_test (argv[1], G_FILE_TEST_EXISTS) || !gst_uri_is_valid (argv[1])
                              ? gst_filename_to_uri (argv[1], &player.error)
                              : g_strdup (argv[1]);
  if (uri)
    play (&player, uri);
  if (!player.error)
    return EXIT_SUCCESS;
  g_printerr ("%s\n", player.error->message);
  g_error_free (player.error);
  return EXIT_FAILURE;
}
