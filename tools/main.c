/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* gst-nsr: lists, removes or draws the silence of files, with the nsrdetect element. */
#include <locale.h>

#include "console.h"
#include "output.h"

#define EXIT_USAGE 2

GST_PLUGIN_STATIC_DECLARE (nsrdetect);

/* The element is linked in, so the tool runs from any prefix. GStreamer has already loaded an
 * installed copy only if it had to scan plugins without its helper process. */
static void
register_element (void)
{
  g_autoptr (GstPlugin) installed = gst_registry_find_plugin (gst_registry_get (), "nsrdetect");
  if (!installed || !gst_plugin_is_loaded (installed))
    GST_PLUGIN_STATIC_REGISTER (nsrdetect);
}

static gint
complain (const GError *error, gint status)
{
  g_autofree gchar *message = printable (error->message);
  fprintf (stderr, "gst-nsr: %s%s\n", message, status == EXIT_USAGE ? " (see gst-nsr --help)" : "");
  return status;
}

static void
run_job (gpointer data, gpointer status)
{
  Job *job = data;
  g_autoptr (GError) error = NULL;
  if (!job->options->command->run (job, &error)) {
    console_note (job, "%s", error->message);
    g_atomic_int_set ((gint *) status, EXIT_FAILURE);
  }
  console_finish (job);
}

static gint
run (gint argc, gchar **argv)
{
  g_autoptr (GError) error = NULL;
  g_auto (Options) options = {0};
  if (!options_parse (&options, argc, argv, &error))
    return complain (error, EXIT_USAGE);
  g_autoptr (GArray) jobs = jobs_plan (&options, &error);
  if (!jobs)
    return complain (error, EXIT_USAGE);

  if (options.command->writes_files)
    outputs_init (&options);
  console_open (jobs->len);
  gint status = EXIT_SUCCESS;
  GThreadPool *pool = g_thread_pool_new (run_job, &status, options.jobs, FALSE, NULL);
  for (guint i = 0; i < jobs->len; i++)
    g_thread_pool_push (pool, &g_array_index (jobs, Job, i), NULL);
  g_thread_pool_free (pool, FALSE, TRUE);
  return console_close (&error) ? status : complain (error, EXIT_FAILURE);
}

gint
main (gint argc, gchar **argv)
{
  /* Numbers keep their decimal point in every locale. */
  setlocale (LC_CTYPE, "");
  g_set_prgname ("gst-nsr");
  gst_init (NULL, NULL);
  register_element ();
  const gint status = run (argc, argv);
  /* It lets tracers report, and otherwise only takes time. */
  if (g_getenv ("GST_TRACERS"))
    gst_deinit ();
  return status;
}
