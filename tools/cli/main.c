/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* gst-nsr: lists, removes or draws the silence of files, with the nsrdetect element. */
#include <fcntl.h>
#include <locale.h>
#include <nsr/nsr.h>
#include <unistd.h>

#include "console.h"
#include "corpus/manifest.h"
#include "corpus/plan.h"
#include "corpus/resume.h"
#include "fail.h"
#include "lists/cut-list.h"

#define EXIT_USAGE 2

GST_PLUGIN_STATIC_DECLARE (nsrdetect);

static gint
complain (const GError *error, gint status)
{
  g_autofree gchar *message = printable (error->message);
  fprintf (stderr, "gst-nsr: %s%s\n", message, status == EXIT_USAGE ? " (see gst-nsr --help)" : "");
  return status;
}

/* A missing model is told once, and not for every input. While `*holder` lives, the weights stay
 * loaded for the jobs to share. */
static gboolean
load_speech_model (const GstStructure *properties, NsrDetector **holder)
{
  NsrSettings settings;
  nsr_settings_init (&settings, NSR_FORMAT_F32, 1, 16000);
  settings.detector = NSR_DETECTOR_SPEECH;
  settings.model = gst_structure_get_string (properties, "model");
  g_autoptr (GError) error = NULL;
  *holder = nsr_detector_new (&settings, &error);
  /* Its second line is a command to paste. */
  g_auto (GStrv) lines = error ? g_strsplit (error->message, "\n", 2) : NULL;
  for (gchar **line = lines; line && *line; line++) {
    g_autofree gchar *text = printable (*line);
    fprintf (stderr, "%s%s\n", line == lines ? "gst-nsr: " : "", text);
  }
  return *holder != NULL;
}

static gboolean
run_command (const Job *job, GError **error)
{
  if (job->walk_errno)
    return fail (error, "cannot be read: %s", g_strerror (job->walk_errno));
  return job->options->command->run (job, error);
}

static void
run_job (gpointer data, gpointer status)
{
  const Job *job = data;
  g_autoptr (GError) cause = NULL;
  if (!run_command (job, &cause)) {
    g_autoptr (GError) error = NULL;
    const gboolean silent = g_error_matches (cause, MEDIA_ERROR, MEDIA_ERROR_SILENT);
    console_note (job, "%s", cause->message);
    if (!manifest_add_failure (job, silent, cause->message, &error) &&
        !g_str_equal (error->message, cause->message))
      console_note (job, "%s", error->message);
    /* A silent input never gets an output, so no resumed run could succeed if it counted. */
    if (error || !(silent && job->options->skip_existing))
      g_atomic_int_set ((gint *) status, EXIT_FAILURE);
  }
  console_finish (job);
}

static gint
run_jobs (GPtrArray *jobs, const Options *options)
{
  const guint at_once = CLAMP (jobs->len, 1, (guint) options->jobs);
  for (guint i = 0; i < jobs->len; i++) {
    Job *job = jobs->pdata[i];
    job->index = i;
    job->threads = MAX (g_get_num_processors () / at_once, 1);
  }

  gint status = EXIT_SUCCESS;
  console_open (jobs);
  GThreadPool *pool = g_thread_pool_new (run_job, &status, at_once, FALSE, NULL);
  for (guint i = 0; i < jobs->len; i++)
    g_thread_pool_push (pool, jobs->pdata[i], NULL);
  g_thread_pool_free (pool, FALSE, TRUE);
  g_autoptr (GError) error = NULL;
  return console_close (&error) ? status : complain (error, EXIT_FAILURE);
}

static gint
run (gint argc, gchar **argv)
{
  g_autoptr (GError) error = NULL;
  g_auto (Options) options = {0};
  if (!options_parse (&options, argc, argv, &error))
    return complain (error, EXIT_USAGE);
  if (options.output)
    output_sets_init ();
  g_autoptr (NsrDetector) model_holder = NULL;
  if (options_detect_speech (&options) && !load_speech_model (options.settings, &model_holder))
    return EXIT_FAILURE;
  g_autoptr (GPtrArray) jobs = plan_jobs (&options, &error);
  if (!jobs || !cut_list_check (jobs, &error))
    return complain (error, EXIT_USAGE);

  const guint planned = jobs->len;
  if (!resume_jobs (jobs, &options, &error))
    return complain (error, EXIT_USAGE);
  if (jobs->len < planned) {
    printf ("%u of %u inputs were done already\n", planned - jobs->len, planned);
    fflush (stdout);
  }
  return run_jobs (jobs, &options);
}

/* An output file would take the number of a closed stream, and get what is printed to it. */
static void
fill_closed_streams (void)
{
  gint fd;
  do
    fd = open ("/dev/null", O_RDONLY);
  while (fd >= 0 && fd <= STDERR_FILENO);
  if (fd >= 0)
    close (fd);
}

gint
main (gint argc, gchar **argv)
{
  fill_closed_streams ();
  /* All that is printed is UTF-8, and numbers keep their decimal point, in every locale. */
  if (!setlocale (LC_CTYPE, "C.UTF-8"))
    setlocale (LC_CTYPE, "");
  g_set_prgname ("gst-nsr");
  /* The one element in use is linked in, and the registry takes time to read. */
  g_setenv ("GST_REGISTRY_DISABLE", "yes", TRUE);
  gst_init (NULL, NULL);
  GST_PLUGIN_STATIC_REGISTER (nsrdetect);
  media_init ();
  return run (argc, argv);
}
