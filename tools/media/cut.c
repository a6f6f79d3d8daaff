/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* trim, squash and split: which passes each takes, and where its files begin and end. */
#include "excerpt.h"
#include "input-scan.h"

#define SQUASH_FADE_TIME (5 * GST_MSECOND)

typedef struct {
  InputScan *scan;
  Pieces *pieces;
  gboolean split;
  GArray *regions;  /* of the survey; empty if there was none */
  Span whole;       /* of all audio in the survey */
  GstClockTime end; /* of the latest region written */
} Cut;

static Span *
get_regions (const Cut *self)
{
  return (Span *) (gpointer) self->regions->data;
}

/* ---- The survey: a pass that only finds the regions ---- */

static gboolean
survey_audio (gpointer data, const Block *block, GError **error)
{
  Cut *self = data;
  self->whole = (Span){MIN (self->whole.start, block->time), block_get_end (block)};
  return TRUE;
}

static gboolean
survey_message (gpointer data, const GstStructure *message, GError **error)
{
  Cut *self = data;
  if (gst_structure_has_name (message, "nsr-region")) {
    const Span region = {message_get_number (message, "start"),
                         message_get_number (message, "end")};
    g_array_append_val (self->regions, region);
  }
  return TRUE;
}

/* ---- The element's own cutting ---- */

static gboolean
cut_audio (gpointer data, const Block *block, GError **error)
{
  return pieces_write (((Cut *) data)->pieces, block, error);
}

static void
begin_file (Cut *self, const GstStructure *start)
{
  const guint64 index = message_get_number (start, "index");
  if (index < self->regions->len)
    pieces_begin (self->pieces, get_regions (self) + index, self->split ? 1 : self->regions->len);
  else
    pieces_begin (self->pieces, &(Span){message_get_number (start, "start"), GST_CLOCK_TIME_NONE},
                  1);
}

static gboolean
cut_message (gpointer data, const GstStructure *message, GError **error)
{
  Cut *self = data;
  if (gst_structure_has_name (message, "nsr-start") &&
      (self->split || message_get_number (message, "index") == 0))
    begin_file (self, message);
  if (!gst_structure_has_name (message, "nsr-region"))
    return TRUE;
  self->end = message_get_number (message, "end");
  return !self->split || pieces_end (self->pieces, self->end, error);
}

static gboolean
check_sound (const Cut *self, GError **error)
{
  const InputScan *scan = self->scan;
  if (scan->findings.found_sound)
    return TRUE;
  g_autofree gchar *advice =
      advice_for (&scan->findings, reader_get_input (scan->reader)->settings);
  g_set_error (error, MEDIA_ERROR, MEDIA_ERROR_SILENT, "nothing written: %s", advice);
  return FALSE;
}

static gboolean
cut_by_element (Cut *self, GError **error)
{
  const ScanPass pass = {.action = self->split ? "split" : "squash",
                         .listener = {cut_audio, cut_message, self}};
  return input_scan_run (self->scan, &pass, error) && check_sound (self, error) &&
         (self->split || pieces_end (self->pieces, self->end, error));
}

/* ---- Keeping all from the first region to the last ---- */

static gboolean
keeps_every_pause (const GstStructure *settings)
{
  gint64 min_silence;
  return gst_structure_get_int64 (settings, "min-silence", &min_silence) && min_silence < 0;
}

static gboolean
cut_excerpt (Cut *self, GError **error)
{
  const Span *regions = get_regions (self);
  const guint count = self->regions->len;
  const Span all = {regions[0].start, regions[count - 1].end};
  self->scan->report->sound = all.end - all.start;
  guint64 fade_time = 0;
  gst_structure_get_uint64 (self->scan->settings, "fade-time", &fade_time);
  return excerpt_write (self->scan->reader, self->pieces, self->split ? regions : &all,
                        self->split ? count : 1, self->whole, fade_time, error);
}

static gboolean
run_passes (Cut *self, MediaCut kind, GError **error)
{
  GstStructure *settings = self->scan->settings;
  if (kind == MEDIA_CUT_SQUASH && !gst_structure_has_field (settings, "fade-time"))
    gst_structure_set (settings, "fade-time", G_TYPE_UINT64, SQUASH_FADE_TIME, NULL);

  const gboolean excerpt = kind == MEDIA_CUT_TRIM || keeps_every_pause (settings);
  /* Most formats have their chapters before the audio. */
  if (excerpt || pieces_have_chapters (self->pieces)) {
    reader_plan_pass (self->scan->reader);
    const ScanPass survey = {.action = "pass", .listener = {survey_audio, survey_message, self}};
    if (!input_scan_run (self->scan, &survey, error) || !check_sound (self, error))
      return FALSE;
  }
  return excerpt ? cut_excerpt (self, error) : cut_by_element (self, error);
}

gboolean
media_cut (const MediaInput *input, const MediaOutput *output, MediaReport *report, GError **error)
{
  g_autoptr (InputScan) scan = input_scan_open (input, report, error);
  g_autoptr (Pieces) pieces = scan ? pieces_new (scan->reader, output, error) : NULL;
  g_autoptr (GArray) regions = g_array_new (FALSE, FALSE, sizeof (Span));
  Cut self = {.scan = scan,
              .pieces = pieces,
              .split = output->cut == MEDIA_CUT_SPLIT,
              .regions = regions,
              .whole.start = GST_CLOCK_TIME_NONE};
  if (!pieces || !run_passes (&self, output->cut, error) || !pieces_commit (pieces, error))
    return FALSE;
  input_scan_advise (scan);
  return TRUE;
}
