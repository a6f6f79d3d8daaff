/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* nsr-batch [--backend=cpu|hip] FILE FRAMES_PER_CLIP: cuts raw mono F32 into clips, of which the
 * last may be shorter, and prints where the sound of each begins and how long it is. The settings
 * are RPP's defaults. The time that the detection took goes to stderr. */
#include <nsr/nsr.h>
#include <stdlib.h>

static gboolean
print_spans (NsrBackend backend, const gchar *path, guint64 clip_frames, GError **error)
{
  g_autofree gchar *data = NULL;
  gsize size;
  if (!g_file_get_contents (path, &data, &size, error))
    return FALSE;
  if (size % sizeof (gfloat) != 0) {
    g_set_error (error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s ends in part of a sample", path);
    return FALSE;
  }

  const guint64 frames = size / sizeof (gfloat);
  const gsize count = (frames + clip_frames - 1) / clip_frames;
  g_autofree guint64 *lengths = g_new (guint64, count);
  g_autofree NsrSpan *spans = g_new (NsrSpan, count);
  const NsrClips clips = {.data = data, .count = count, .lengths = lengths};
  for (gsize i = 0; i < count; i++)
    lengths[i] = MIN (clip_frames, frames - i * clip_frames);

  NsrBatchSettings settings;
  nsr_batch_settings_init (&settings);
  settings.backend = backend;
  g_autoptr (NsrBatch) batch = nsr_batch_new (&settings, error);
  g_autoptr (GTimer) timer = g_timer_new ();
  if (!batch || !nsr_batch_run (batch, &clips, spans, NSR_MEMORY_HOST, NULL, error))
    return FALSE;
  g_timer_stop (timer);

  for (gsize i = 0; i < count; i++)
    g_print ("%" G_GUINT64_FORMAT "\t%" G_GUINT64_FORMAT "\n", spans[i].begin, spans[i].length);
  g_printerr ("%.6f s\n", g_timer_elapsed (timer, NULL));
  return TRUE;
}

int
main (int argc, char **argv)
{
  const gboolean hip = argc == 4 && g_str_equal (argv[1], "--backend=hip");
  const gboolean cpu = argc == 3 || (argc == 4 && g_str_equal (argv[1], "--backend=cpu"));
  if (!hip && !cpu) {
    g_printerr ("usage: nsr-batch [--backend=cpu|hip] FILE FRAMES_PER_CLIP\n");
    return 2;
  }

  g_autoptr (GError) error = NULL;
  guint64 clip_frames;
  if (g_ascii_string_to_unsigned (argv[argc - 1], 10, 1, NSR_MAX_FRAMES, &clip_frames, &error) &&
      print_spans (hip ? NSR_BACKEND_HIP : NSR_BACKEND_CPU, argv[argc - 2], clip_frames, &error))
    return EXIT_SUCCESS;
  g_printerr ("nsr-batch: %s\n", error->message);
  return EXIT_FAILURE;
}
