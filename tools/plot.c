/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* gst-nsr plot */
#include <cairo-svg.h>
#include <errno.h>

#include "chart.h"
#include "commands.h"
#include "console.h"
#include "output.h"

static gboolean
add_audio (gpointer data, const Stream *stream, GstBuffer *buffer, GError **error)
{
  Chart *chart = data;
  envelope_add (&chart->envelope, stream, buffer);
  return TRUE;
}

static void
add_region (gpointer data, const GstStructure *message)
{
  Chart *chart = data;
  const Region region = {message_seconds (message, "start"), message_seconds (message, "end")};
  g_array_append_val (chart->regions, region);
}

static cairo_status_t
write_bytes (gpointer file, const guchar *bytes, guint size)
{
  return fwrite (bytes, 1, size, file) == size ? CAIRO_STATUS_SUCCESS : CAIRO_STATUS_WRITE_ERROR;
}

static gboolean
write_picture (const Chart *chart, Output *output, gboolean svg, GError **error)
{
  FILE *file = output_file (output);
  cairo_surface_t *surface =
      svg ? cairo_svg_surface_create_for_stream (write_bytes, file, CHART_WIDTH, CHART_HEIGHT)
          : cairo_image_surface_create (CAIRO_FORMAT_RGB24, CHART_WIDTH, CHART_HEIGHT);
  cairo_t *cr = cairo_create (surface);
  chart_draw (chart, cr);
  cairo_status_t status = cairo_status (cr);
  cairo_destroy (cr);
  if (!status && !svg)
    status = cairo_surface_write_to_png_stream (surface, write_bytes, file);
  cairo_surface_finish (surface);
  if (!status)
    status = cairo_surface_status (surface);
  cairo_surface_destroy (surface);

  if (ferror (file))
    return output_fail (output, g_strerror (errno), error);
  return !status || output_fail (output, cairo_status_to_string (status), error);
}

gboolean
run_plot (Job *job, GError **error)
{
  g_autoptr (Output) output = output_open (job->output, error);
  g_autofree gchar *name = g_path_get_basename (job->input);
  g_autofree gchar *title = printable (name);
  g_autoptr (GArray) regions = g_array_new (FALSE, FALSE, sizeof (Region));
  g_autofree Chart *chart = g_new0 (Chart, 1);
  chart->title = title;
  chart->regions = regions;
  if (!output ||
      !analyse (job, &(Consumer){add_audio, add_region, chart}, &chart->summary, error) ||
      !write_picture (chart, output, g_str_equal (job->format, "svg"), error) ||
      !output_close (output, error) || !outputs_commit (&output, 1, error))
    return FALSE;
  summary_advise (&chart->summary, job);
  return TRUE;
}
