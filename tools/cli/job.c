/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "job.h"

#include "console.h"

gboolean
job_reads_pipe (const Job *job)
{
  return job->size < 0 && !job->walk_errno &&
         (g_str_equal (job->input, "-") || g_file_test (job->input, G_FILE_TEST_EXISTS));
}

gchar *
job_output_path (const Job *job, guint index)
{
  return job->options->command->id == COMMAND_SPLIT ? output_piece_path (job->output, index)
                                                    : g_strdup (job->output);
}

static void
print_note (gpointer state, const gchar *text)
{
  console_note (*(const Job **) state, "%s", text);
}

static void
show_progress (gpointer state, GstClockTime position, gdouble done)
{
  console_progress (*(const Job **) state, position, done);
}

MediaInput
job_input (const Job **state, void (*region) (gpointer, const GstStructure *))
{
  const Job *job = *state;
  return (MediaInput){.path = job->input,
                      .track = job->options->track,
                      .settings = job->options->settings,
                      .threads = job->threads,
                      .region = region,
                      .note = print_note,
                      .progress = show_progress,
                      .data = state};
}
