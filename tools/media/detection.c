/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "detection.h"

#include <nsr/nsr.h>

/* Keeps the peak itself a hit after the way through decibels, and is within the rule's precision.
 */
#define ROUNDING_DB 1e-10

typedef struct {
  Detection *detection;
  const DetectionPass *pass;
  Harness *harness;
} Run;

static gboolean
is_set_to (const GstStructure *settings, const gchar *property, const gchar *nick)
{
  const GValue *value = gst_structure_get_value (settings, property);
  g_autofree gchar *text = value ? gst_value_serialize (value) : NULL;
  return g_strcmp0 (text, nick) == 0;
}

Detection *
detection_open (const MediaInput *input, MediaReport *report, GError **error)
{
  Source *source = source_open (input, report, error);
  if (!source)
    return NULL;
  Detection *self = g_new (Detection, 1);
  *self = (Detection){
      .source = source, .report = report, .settings = gst_structure_copy (input->settings)};
  source_plan_pass (source);
  if (is_set_to (self->settings, "reference", "peak"))
    source_plan_pass (source);
  return self;
}

void
detection_free (Detection *self)
{
  source_free (self->source);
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
resolve_peak (Detection *self, GError **error)
{
  g_autoptr (GstStructure) settings = gst_structure_copy (self->settings);
  gst_structure_set (settings, "peak-only", G_TYPE_BOOLEAN, TRUE, NULL);
  g_autoptr (Harness) harness = harness_new (settings, "pass", &(Listener){0}, error);
  PeakSearch search = {.harness = harness, .threshold_db = NSR_MIN_DB};
  if (!harness || !source_run_pass (self->source, search_peak, &search, error) ||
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
report_region (Detection *self, const GstStructure *region)
{
  const MediaInput *input = source_get_input (self->source);
  self->report->regions++;
  self->report->sound += message_get_number (region, "end") - message_get_number (region, "start");
  if (!input->region)
    return;
  g_autoptr (GstStructure) shown = gst_structure_copy (region);
  for (const gchar *const *field = (const gchar *[]){"start", "end", "running-time", NULL}; *field;
       field++)
    gst_structure_set (shown, *field, G_TYPE_UINT64,
                       source_get_shown_time (self->source, message_get_number (region, *field)),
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
    read_summary (&run->detection->findings, message);
  else if (gst_structure_has_name (message, "nsr-region") && !run->detection->reported)
    report_region (run->detection, message);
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
  const DetectionPass *pass = run->pass;
  return pass->feed ? pass->feed (pass->listener.data, run->harness, block, error)
                    : harness_push (run->harness, block, error);
}

gboolean
detection_run (Detection *self, const DetectionPass *pass, GError **error)
{
  if (is_set_to (self->settings, "reference", "peak") && !resolve_peak (self, error))
    return FALSE;
  Run run = {.detection = self, .pass = pass};
  g_autoptr (Harness) harness =
      harness_new (self->settings, pass->action, &(Listener){on_audio, on_message, &run}, error);
  run.harness = harness;
  if (!harness || !source_run_pass (self->source, feed, &run, error) ||
      !harness_finish (harness, error))
    return FALSE;
  self->reported = TRUE;
  self->findings.has_threshold = !is_set_to (self->settings, "detector", "speech");
  g_object_get (harness_get_element (harness), "effective-threshold", &self->findings.threshold_db,
                "auto-threshold", &self->findings.automatic, NULL);
  return TRUE;
}

void
detection_advise (Detection *self)
{
  g_autofree gchar *advice =
      advice_for (&self->findings, source_get_input (self->source)->settings);
  if (advice)
    source_note (self->source, advice);
}
