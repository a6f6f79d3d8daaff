/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* bench-batch [PEER...]: times the batch call on the CPU beside reads of the same audio, and prints
 * Markdown. PEER is a command that is given a file of mono F32 clips, their length and the
 * reference power, and prints its nanoseconds a sample. */
#include <glib/gstdio.h>
#include <math.h>

#include "bench/audio.h"

#define RUNS 7

typedef struct {
  Audio audio;
  gsize clips, frames;
  NsrFormat format;
  gdouble reference_power;
  guint threads;
  gboolean regions; /* all of them, at the defaults, rather than one span */
} Row;

static void
require (const GError *error)
{
  if (error)
    g_error ("%s", error->message);
}

static gdouble
time_batch (const Row *row, const Signal *signal)
{
  const NsrClips clips = {.data = signal->data, .count = row->clips, .stride = row->frames};
  g_autofree NsrSpan *spans = g_new (NsrSpan, row->clips);
  g_autoptr (NsrBatch) batch = NULL;
  g_autoptr (NsrRegionBatch) region_batch = NULL;
  NsrBatchSettings settings;
  NsrSettings region_settings;
  GError *error = NULL;
  gdouble best = INFINITY;

  nsr_batch_settings_init (&settings);
  nsr_settings_init (&region_settings, row->format, 1, AUDIO_RATE);
  settings.format = row->format;
  settings.reference_power = row->reference_power;
  settings.threads = region_settings.threads = row->threads;
  if (row->regions)
    region_batch = nsr_region_batch_new (&region_settings, &error);
  else
    batch = nsr_batch_new (&settings, &error);
  for (guint run = 0; run < RUNS && !error; run++) {
    const gint64 start = g_get_monotonic_time ();

    if (row->regions)
      nsr_region_batch_run (region_batch, &clips, NULL, &error);
    else
      nsr_batch_run (batch, &clips, spans, NSR_MEMORY_HOST, NULL, &error);
    best = fmin (best, (gdouble) (g_get_monotonic_time () - start));
  }
  require (error);
  return 1e3 * best / (gdouble) signal->frames;
}

static gdouble
time_peer (const Row *row, const Signal *signal, gchar **peer)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autofree gchar *frames = g_strdup_printf ("%" G_GSIZE_FORMAT, row->frames);
  g_autofree gchar *power = g_strdup_printf ("%g", row->reference_power);
  g_autofree gchar *path = NULL, *output = NULL;
  g_auto (GStrv) command = NULL;
  GError *error = NULL;

  g_close (g_file_open_tmp (NULL, &path, &error), NULL);
  require (error);
  g_file_set_contents_full (path, (const gchar *) signal->data,
                            (gssize) (signal->frames * signal->frame_size),
                            G_FILE_SET_CONTENTS_NONE, 0600, &error);
  require (error);
  for (; *peer; peer++)
    g_strv_builder_add (builder, *peer);
  g_strv_builder_add (builder, path);
  g_strv_builder_add (builder, frames);
  g_strv_builder_add (builder, power);
  command = g_strv_builder_end (builder);
  g_spawn_sync (NULL, command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, NULL, NULL, &error);
  g_unlink (path);
  require (error);
  return g_ascii_strtod (output, NULL);
}

static void
measure (const Row *row, gchar **peer)
{
  g_autoptr (Signal) signal = audio_new (row->audio, row->format, 1, row->clips * row->frames,
                                         MIN (row->frames, 1 << 20), 0);
  const gdouble ours = time_batch (row, signal);

  g_print ("| %" G_GSIZE_FORMAT " x %" G_GSIZE_FORMAT " %s, %s%s%s%s | %.3f | %.0f%% | %.0f%% |",
           row->clips, row->frames, row->format == NSR_FORMAT_F32 ? "F32" : "S16",
           audio_name (row->audio), row->reference_power > 0 ? ", fixed reference" : "",
           row->threads == 1 ? "" : ", all threads", row->regions ? ", all regions" : "", ours,
           100 * audio_time_read (signal, READ_PLAIN) / ours,
           100 * audio_time_read (signal, READ_PREFETCHING) / ours);
  if (*peer && row->format == NSR_FORMAT_F32 && row->threads == 1 && !row->regions) {
    const gdouble theirs = time_peer (row, signal, peer);

    g_print (" %.2f | %.1fx |\n", theirs, theirs / ours);
  } else {
    g_print (" | |\n");
  }
}

int
main (int argc, char **argv)
{
  static const Row rows[] = {
      {AUDIO_SPEECH, 128, 256000, NSR_FORMAT_F32, 0, 1, FALSE},
      {AUDIO_SPEECH, 128, 256000, NSR_FORMAT_F32, 1, 1, FALSE},
      {AUDIO_SPEECH, 128, 256000, NSR_FORMAT_F32, 0, 0, FALSE},
      {AUDIO_SPEECH, 256, 256000, NSR_FORMAT_S16, 0, 1, FALSE},
      {AUDIO_SPEECH, 2048, 16000, NSR_FORMAT_F32, 0, 1, FALSE},
      {AUDIO_SPEECH, 1, 57600000, NSR_FORMAT_F32, 0, 1, FALSE},
      {AUDIO_SPEECH, 1, 57600000, NSR_FORMAT_F32, 0, 0, FALSE},
      {AUDIO_SPEECH, 128, 256000, NSR_FORMAT_F32, 0, 1, TRUE},
      {AUDIO_SPEECH, 2048, 16000, NSR_FORMAT_F32, 0, 1, TRUE},
      {AUDIO_MUSIC, 128, 256000, NSR_FORMAT_F32, 0, 1, FALSE},
      {AUDIO_BURST, 128, 256000, NSR_FORMAT_F32, 0, 1, FALSE},
      {AUDIO_TONE, 128, 256000, NSR_FORMAT_F32, 0, 1, FALSE},
      {AUDIO_HOVERING, 128, 256000, NSR_FORMAT_F32, 0, 1, FALSE},
      {AUDIO_UNDER, 128, 256000, NSR_FORMAT_F32, 0, 1, FALSE},
  };

  g_print ("| Clips x frames | ns a sample | Of a plain read | Of the limit | DALI | Ratio |\n"
           "|---|--:|--:|--:|--:|--:|\n");
  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++)
    measure (&rows[i], argv + 1);
  return 0;
}
