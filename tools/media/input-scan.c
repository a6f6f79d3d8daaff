/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "input-scan.h"

#include <nsr/nsr.h>

/* Keeps the peak itself a hit after the way through decibels, and is within the rule's precision.
 */
#define ROUNDING_DB 1e-10

typedef struct {
  InputScan *scan;
  const ScanPass *pass;
  Harness *harness;
} Run;

static gboolean
is_set_to (const GstStructure *settings, const gchar *property, const gchar *nick)
{
  const GValue *value = gst_structure_get_value (settings, property);
  g_autofree gchar *text = value ? gst_value_serialize (value) : NULL;
  return g_strcmp0 (text, nick) == 0;
}

InputScan *
input_scan_open (const MediaInput *input, MediaReport *report, GError **error)
{
  Reader *reader = reader_open (input, report, error);
  if (!reader)
    return NULL;
  InputScan *self = g_new (InputScan, 1);
  *self = (InputScan){
      .reader = reader, .report = report, .settings = gst_structure_copy (input->settings)};
  reader_plan_pass (reader);
  if (is_set_to (self->settings, "reference", "peak"))
    reader_plan_pass (reader);
  return self;
}

void
input_scan_free (InputScan *self)
{
  reader_free (self->reader);
  gst_structure_free (self->settings);
  g_free (self);
}

typedef struct {
  Harness *harness;
  const BlockFormat *format;
  gdouble threshold_db;
} PeakSearch;

static void
take_threshold (PeakSearch *self)
{
  self->threshold_db =
      MAX (self->threshold_db, harness_read (self->harness, "effective-threshold"));
}

/* To the element, a change of format ends a clip and its peak. */
static Flow
search_peak (gpointer data, const Block *block, GError **error)
{
  PeakSearch *self = data;
  const Flow flow = harness_push (self->harness, block, error);
  if (self->format && (self->format->rate != block->format->rate ||
                       self->format->frame_size != block->format->frame_size))
    take_threshold (self);
  self->format = block->format;
  return flow;
}

/* Turns a threshold below the peak into the same one below full scale. */
static gboolean
resolve_peak (InputScan *self, GError **error)
{
  g_autoptr (GstStructure) settings = gst_structure_copy (self->settings);
  gst_structure_set (settings, "peak-only", G_TYPE_BOOLEAN, TRUE, NULL);
  g_autoptr (Harness) harness = harness_new (settings, "pass", &(Listener){0}, error);
  PeakSearch search = {.harness = harness, .threshold_db = NSR_MIN_DB};
  if (!harness || !reader_run_pass (self->reader, search_peak, &search, error) ||
      !harness_finish (harness, error))
    return FALSE;
  take_threshold (&search);
  self->findings.reference_db = search.threshold_db - harness_read (harness, "threshold");
  gst_structure_remove_field (self->settings, "reference");
  gst_structure_set (self->settings, "threshold", G_TYPE_DOUBLE,
                     CLAMP (search.threshold_db - ROUNDING_DB, NSR_MIN_DB, NSR_MAX_DB), NULL);
  return TRUE;
}

static void
report_region (InputScan *self, const GstStructure *region)
{
  const MediaInput *input = reader_get_input (self->reader);
  self->report->regions++;
  self->report->sound += message_get_number (region, "end") - message_get_number (region, "start");
  if (!input->region)
    return;
  g_autoptr (GstStructure) shown = gst_structure_copy (region);
  for (const gchar *const *field = (const gchar *[]){"start", "end", "running-time", NULL}; *field;
       field++)
    gst_structure_set (shown, *field, G_TYPE_UINT64,
                       reader_get_shown_time (self->reader, message_get_number (region, *field)),
                       NULL);
  input->region (input->data, shown);
}

static void
read_summary (Findings *findings, const GstStructure *summary)
{
  const gchar *fit = gst_structure_get_string (summary, "threshold-fit");
  findings->found_sound = message_get_number (summary, "regions") > 0;
  findings->found_pause =
      message_get_number (summary, "sound-frames") < message_get_number (summary, "frames");
  gst_structure_get_double (summary, "peak-db", &findings->peak_db);
  gst_structure_get_double (summary, "floor-db", &findings->floor_db);
  gst_structure_get_double (summary, "suggested-threshold", &findings->suggested_threshold_db);
  g_strlcpy (findings->threshold_fit, fit ? fit : "unknown", sizeof findings->threshold_fit);
}

static gboolean
on_message (gpointer data, const GstStructure *message, GError **error)
{
  const Run *run = data;
  const Listener *listener = &run->pass->listener;
  if (gst_structure_has_name (message, "nsr-summary"))
    read_summary (&run->scan->findings, message);
  else if (gst_structure_has_name (message, "nsr-region") && !run->scan->reported)
    report_region (run->scan, message);
  return !listener->message || listener->message (listener->data, message, error);
}

static gboolean
on_audio (gpointer data, const Block *block, GError **error)
{
  const Listener *listener = &((const Run *) data)->pass->listener;
  return !listener->audio || listener->audio (listener->data, block, error);
}

static Flow
feed (gpointer data, const Block *block, GError **error)
{
  const Run *run = data;
  const ScanPass *pass = run->pass;
  return pass->feed ? pass->feed (pass->listener.data, run->harness, block, error)
                    : harness_push (run->harness, block, error);
}

gboolean
input_scan_run (InputScan *self, const ScanPass *pass, GError **error)
{
  if (is_set_to (self->settings, "reference", "peak") && !resolve_peak (self, error))
    return FALSE;
  Run run = {.scan = self, .pass = pass};
  g_autoptr (Harness) harness =
      harness_new (self->settings, pass->action, &(Listener){on_audio, on_message, &run}, error);
  run.harness = harness;
  if (!harness || !reader_run_pass (self->reader, feed, &run, error) ||
      !harness_finish (harness, error))
    return FALSE;
  self->reported = TRUE;
  /* Such regions can meet in their pauses, and then cover everything. */
  if (is_set_to (self->settings, "keep-apart", "true") && self->report->regions > 1)
    self->findings.found_pause = TRUE;
  self->findings.has_threshold = !is_set_to (self->settings, "detector", "speech");
  g_object_get (harness_get_element (harness), "effective-threshold", &self->findings.threshold_db,
                "auto-threshold", &self->findings.automatic, NULL);
  return TRUE;
}

void
input_scan_advise (InputScan *self)
{
  g_autofree gchar *advice =
      advice_for (&self->findings, reader_get_input (self->reader)->settings);
  if (advice)
    reader_note (self->reader, advice);
}
