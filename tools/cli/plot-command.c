/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* gst-nsr plot */
#include "commands.h"
#include "console.h"
#include "corpus/manifest.h"
#include "plot/plot.h"

gboolean
run_plot (const Job *job, GError **error)
{
  g_autoptr (OutputSet) files = output_set_new (job->output, FALSE, job->existing);
  g_autofree gchar *name = g_path_get_basename (job->input);
  g_autofree gchar *title = printable (name);
  const MediaInput input = job_input (&job, NULL);
  const PlotOutput output = {.files = files,
                             .format = job->format,
                             .title = title,
                             .from = job->options->from,
                             .to = job->options->to};
  MediaReport report;
  return plot_draw (&input, &output, &report, error) && manifest_add_picture (job, error);
}
