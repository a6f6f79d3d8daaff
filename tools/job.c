/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "job.h"

#include <errno.h>

#include "error.h"

/* The one of the command's formats that `path` ends in, or NULL. */
static const gchar *
format_of (const Options *options, const gchar *path)
{
  const gchar *dot = strrchr (path, '.');
  for (const gchar *const *format = options->command->formats; dot && *format; format++) {
    if (g_ascii_strcasecmp (dot + 1, *format) == 0)
      return *format;
  }
  return NULL;
}

static gboolean
name_file (Job *job, GError **error)
{
  const Options *options = job->options;
  job->output = g_strdup (options->output);
  job->format = format_of (options, job->output);
  if (!job->format) {
    g_autofree gchar *formats = g_strjoinv (", .", (gchar **) options->command->formats);
    return fail (error, "-o %s must end in .%s, or / for a folder", job->output, formats);
  }
  if (options->format && !g_str_equal (options->format, job->format))
    return fail (error, "-o %s does not fit --format=%s", job->output, options->format);
  return TRUE;
}

static void
name_in_folder (Job *job)
{
  const gchar *own_format = format_of (job->options, job->input);
  if (own_format && !job->options->format)
    job->format = own_format;

  g_autofree gchar *stem =
      g_path_get_basename (g_str_equal (job->input, "-") ? "stdin" : job->input);
  gchar *dot = strrchr (stem, '.');
  if (dot && dot != stem)
    *dot = '\0';
  g_autofree gchar *name = g_strconcat (stem, ".", job->format, NULL);
  job->output = g_build_filename (job->options->output, name, NULL);
}

static gboolean
name_all_in_folder (GArray *jobs, const gchar *folder, GError **error)
{
  g_autoptr (GHashTable) inputs_by_output = g_hash_table_new (g_str_hash, g_str_equal);
  for (guint i = 0; i < jobs->len; i++) {
    Job *job = &g_array_index (jobs, Job, i);
    name_in_folder (job);
    const gchar *rival = g_hash_table_lookup (inputs_by_output, job->output);
    if (rival)
      return fail (error, "%s and %s clash: both would be written to %s", rival, job->input,
                   job->output);
    g_hash_table_insert (inputs_by_output, job->output, (gpointer) job->input);
  }
  if (g_mkdir_with_parents (folder, 0777) != 0)
    return fail (error, "cannot make the folder %s: %s", folder, g_strerror (errno));
  return TRUE;
}

static gboolean
name_outputs (GArray *jobs, const Options *options, GError **error)
{
  const gchar *output = options->output;
  if (g_str_has_suffix (output, "/") || g_file_test (output, G_FILE_TEST_IS_DIR))
    return name_all_in_folder (jobs, output, error);
  if (jobs->len == 1)
    return name_file (&g_array_index (jobs, Job, 0), error);
  if (format_of (options, output))
    return fail (error, "with several inputs -o names a folder, but %s looks like a file", output);
  return name_all_in_folder (jobs, output, error);
}

static void
clear_job (gpointer job)
{
  g_free (((Job *) job)->output);
}

GArray *
jobs_plan (const Options *options, GError **error)
{
  g_autoptr (GArray) jobs = g_array_new (FALSE, FALSE, sizeof (Job));
  g_array_set_clear_func (jobs, clear_job);
  for (guint i = 0; options->inputs[i]; i++) {
    const Job job = {.options = options,
                     .index = i,
                     .input = options->inputs[i],
                     .format = options->format ? options->format : options->command->formats[0]};
    g_array_append_val (jobs, job);
  }
  if (options->command->writes_files && !name_outputs (jobs, options, error))
    return NULL;
  return g_steal_pointer (&jobs);
}

gchar *
job_piece_name (const Job *job, guint index)
{
  const gchar *dot = strrchr (job->output, '.');
  return g_strdup_printf ("%.*s-%03u%s", (gint) (dot - job->output), job->output, index, dot);
}
