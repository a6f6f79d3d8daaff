/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "plot.h"

#include <cairo-svg.h>
#include <errno.h>

#include "chart.h"
#include "fail.h"
#include "media/detection.h"

typedef struct {
  const PlotOutput *output;
  Chart chart;
} Plot;

/* What is shown goes through the element in short steps, after each of which it tells its level.
 * The rest goes through too, since the regions and the threshold depend on it. */
static Flow
feed (gpointer data, Harness *harness, const Block *block, GError **error)
{
  Plot *self = data;
  Envelope *envelope = &self->chart.envelope;
  const gint64 from = block_count_before (block, self->output->from);
  const gint64 to = block_count_before (block, self->output->to);
  Flow flow = FLOW_ON;
  for (gint64 first = 0, end; flow == FLOW_ON && first < block->frames; first = end) {
    const gboolean shown = first >= from && first < to;
    end = shown          ? MIN (first + envelope_get_step (envelope, block->format->rate), to)
          : first < from ? from
                         : block->frames;
    g_auto (Block) step = block_slice (block, first, end);
    flow = harness_push (harness, &step, error);
    if (shown)
      envelope_add (envelope, &step, harness_read (harness, "level"),
                    harness_read (harness, "effective-threshold"));
  }
  return flow;
}

static gboolean
add_region (gpointer data, const GstStructure *message, GError **error)
{
  Plot *self = data;
  if (gst_structure_has_name (message, "nsr-region")) {
    const Region region = {(gdouble) message_get_number (message, "start") / GST_SECOND,
                           (gdouble) message_get_number (message, "end") / GST_SECOND};
    g_array_append_val (self->chart.regions, region);
  }
  return TRUE;
}

static cairo_status_t
write_bytes (gpointer file, const guchar *bytes, guint size)
{
  return fwrite (bytes, 1, size, file) == size ? CAIRO_STATUS_SUCCESS : CAIRO_STATUS_WRITE_ERROR;
}

static gboolean
write_picture (const Chart *chart, OutputFile *output, gboolean svg, GError **error)
{
  FILE *file = output_file_stream (output);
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
    return output_file_fail (output, g_strerror (errno), error);
  return !status || output_file_fail (output, cairo_status_to_string (status), error);
}

gboolean
plot_draw (const MediaInput *input, const PlotOutput *output, MediaReport *report, GError **error)
{
  g_autoptr (Detection) detection = detection_open (input, report, error);
  OutputFile *file = detection ? output_set_open (output->files, error) : NULL;
  if (!file)
    return FALSE;
  g_autoptr (GArray) regions = g_array_new (FALSE, FALSE, sizeof (Region));
  g_autofree Plot *self = g_new0 (Plot, 1);
  Chart *chart = &self->chart;
  self->output = output;
  chart->title = output->title;
  chart->envelope.start_seconds = (gdouble) output->from / GST_SECOND;
  chart->regions = regions;
  chart->report = report;
  chart->findings = &detection->findings;

  if (!detection_run (detection,
                      &(DetectionPass){"pass", {.message = add_region, .data = self}, feed}, error))
    return FALSE;
  if (chart->envelope.end_seconds <= chart->envelope.start_seconds)
    return fail (error, "has no audio between --from and --to: it ends at %.2f s",
                 (gdouble) report->duration / GST_SECOND);
  if (!write_picture (chart, file, g_str_equal (output->format, "svg"), error) ||
      !output_file_close (file, error) || !output_set_commit (output->files, error))
    return FALSE;
  detection_advise (detection);
  return TRUE;
}
