/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "plot.h"

#include <cairo-svg.h>
#include <errno.h>
#include <nsr/nsr.h>

#include "chart.h"
#include "fail.h"
#include "media/input-scan.h"

typedef struct {
  const PlotOutput *output;
  const InputScan *scan;
  Chart chart;
  gboolean measuring; /* the element has told a level */
  Harness *stand_in;  /* tells the levels until then */
} Plot;

/* A fixed threshold does not ignore an offset, as the automatic one does, but this filter will. */
#define INAUDIBLE_HZ 20.0

/* To place an automatic threshold, the element hears the opening out before it measures any of it.
 * One with a fixed threshold measures at once. */
static Harness *
start_stand_in (const GstStructure *settings, GError **error)
{
  g_autoptr (GstStructure) fixed = gst_structure_new (
      "settings", "threshold", G_TYPE_DOUBLE, 0.0, "highpass", G_TYPE_DOUBLE, INAUDIBLE_HZ, NULL);
  for (const gchar *const *name =
           (const gchar *[]){"window-time", "window-length", "channel", "highpass", NULL};
       *name; name++) {
    if (gst_structure_has_field (settings, *name))
      gst_structure_set_value (fixed, *name, gst_structure_get_value (settings, *name));
  }
  return harness_new (fixed, "pass", &(Listener){0}, error);
}

static Flow
take_step (Plot *self, Harness *harness, const Block *step, gboolean shown, GError **error)
{
  Envelope *envelope = &self->chart.envelope;
  const Flow flow = harness_push (harness, step, error);
  if (flow == FLOW_FAILED)
    return flow;
  gdouble level = harness_read (harness, "level");
  const gdouble threshold = harness_read (harness, "effective-threshold");
  if (!self->measuring && level > NSR_MIN_DB) {
    self->measuring = TRUE;
    envelope_set_threshold (envelope, threshold);
  }
  if (!self->measuring) {
    if (!self->stand_in && !(self->stand_in = start_stand_in (self->scan->settings, error)))
      return FLOW_FAILED;
    /* At a rate too low for the filter, the opening goes without a level. */
    if (harness_push (self->stand_in, step, NULL) != FLOW_FAILED)
      level = harness_read (self->stand_in, "level");
  }
  if (shown)
    envelope_add (envelope, step, level, threshold);
  return flow;
}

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
    flow = take_step (self, harness, &step, shown, error);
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
  g_autoptr (InputScan) scan = input_scan_open (input, report, error);
  OutputFile *file = scan ? output_set_open (output->files, error) : NULL;
  if (!file)
    return FALSE;
  g_autoptr (GArray) regions = g_array_new (FALSE, FALSE, sizeof (Region));
  g_autofree Plot *self = g_new0 (Plot, 1);
  Chart *chart = &self->chart;
  self->output = output;
  self->scan = scan;
  chart->title = output->title;
  chart->envelope.start_seconds = (gdouble) output->from / GST_SECOND;
  chart->regions = regions;
  chart->report = report;
  chart->findings = &scan->findings;

  const ScanPass pass = {"pass", {.message = add_region, .data = self}, feed};
  const gboolean scanned = input_scan_run (scan, &pass, error);
  g_clear_pointer (&self->stand_in, harness_free);
  if (!scanned)
    return FALSE;
  if (!self->measuring)
    envelope_set_threshold (&chart->envelope, scan->findings.threshold_db);
  if (chart->envelope.end_seconds <= chart->envelope.start_seconds)
    return fail (error, "has no audio between --from and --to; its length is %.2f s",
                 (gdouble) report->duration / GST_SECOND);
  if (!write_picture (chart, file, g_str_equal (output->format, "svg"), error) ||
      !output_file_close (file, error) || !output_set_commit (output->files, error))
    return FALSE;
  input_scan_advise (scan);
  return TRUE;
}
