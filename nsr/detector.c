/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The streaming API: checks its callers, and holds the audio that the analysis goes over twice. */
#include "nsr/analysis.h"
#include "nsr/decibels.h"
#include "nsr/error.h"
#include "nsr/hold.h"
#include "nsr/settings.h"

#define MAX_SILENT_PIECES (1 << 20)

struct NsrDetector {
  NsrAnalysis analysis;
  NsrHold hold;
  gboolean ended; /* drained or failed */
};

void
nsr_detector_reset (NsrDetector *detector)
{
  const NsrSettings *settings = &detector->analysis.settings;

  detector->ended = FALSE;
  nsr_hold_clear (&detector->hold);
  nsr_hold_init (&detector->hold, nsr_format_size (settings->format) * settings->channels);
  nsr_analysis_start (&detector->analysis);
}

gboolean
nsr_detector_configure (NsrDetector *detector, const NsrSettings *settings, GError **error)
{
  if (!nsr_settings_check (settings, error) ||
      !nsr_analysis_configure (&detector->analysis, settings, error))
    return FALSE;
  nsr_detector_reset (detector);
  return TRUE;
}

NsrDetector *
nsr_detector_new (const NsrSettings *settings, GError **error)
{
  g_autoptr (NsrDetector) detector = g_new0 (NsrDetector, 1);

  return nsr_detector_configure (detector, settings, error) ? g_steal_pointer (&detector) : NULL;
}

void
nsr_detector_free (NsrDetector *detector)
{
  if (!detector)
    return;
  nsr_analysis_clear (&detector->analysis);
  nsr_hold_clear (&detector->hold);
  g_free (detector);
}

static gboolean
stop_scouting (NsrDetector *detector, GError **error)
{
  const GArray *parts = detector->hold.parts;

  if (!detector->analysis.scouting)
    return TRUE;
  if (!nsr_analysis_flush (&detector->analysis, error))
    return FALSE;
  nsr_analysis_rewind (&detector->analysis);
  for (guint i = 0; i < parts->len; i++) {
    const NsrHeldPart *part = &g_array_index (parts, NsrHeldPart, i);

    if (!nsr_analysis_add (&detector->analysis, part->data, part->frames, error))
      return FALSE;
  }
  nsr_hold_empty (&detector->hold);
  return TRUE;
}

static gboolean
scout (NsrDetector *detector, const guint8 *data, guint64 frames, GBytes *owner, GError **error)
{
  NsrAnalysis *analysis = &detector->analysis;
  const guint64 wanted = nsr_analysis_lookahead (analysis) - analysis->position;
  const guint64 taken = MIN (frames, wanted);

  if (!nsr_hold_add (&detector->hold, data, taken, owner, error) ||
      !nsr_analysis_add (analysis, data, taken, error))
    return FALSE;
  if (taken < wanted)
    return TRUE;
  return stop_scouting (detector, error) &&
         nsr_analysis_add (analysis, data ? data + taken * detector->hold.frame_size : NULL,
                           frames - taken, error);
}

static gboolean
check_running (const NsrDetector *detector, GError **error)
{
  return !detector->ended || NSR_REFUSE (error, "The stream has ended; reset the detector first");
}

static inline gboolean
take (NsrDetector *detector, const guint8 *data, guint64 frames, GBytes *owner, GError **error)
{
  NsrAnalysis *analysis = &detector->analysis;
  gboolean taken;

  if (!check_running (detector, error))
    return FALSE;
  if (frames == 0)
    return TRUE;
  if (frames > NSR_MAX_FRAMES - analysis->position)
    taken = NSR_REFUSE (error, "A stream can have at most 2^60 frames");
  else if (G_UNLIKELY (analysis->scouting))
    taken = scout (detector, data, frames, owner, error);
  else
    taken = nsr_analysis_add (analysis, data, frames, error);
  detector->ended = !taken;
  return taken;
}

gboolean
nsr_detector_feed (NsrDetector *detector, gconstpointer data, gsize frames, GError **error)
{
  if (!data && frames > 0)
    return NSR_REFUSE (error, "The frames have no data");
  return take (detector, data, frames, NULL, error);
}

gboolean
nsr_detector_feed_bytes (NsrDetector *detector, GBytes *bytes, GError **error)
{
  const gsize frame_size = detector->hold.frame_size;
  gsize size;
  const guint8 *data = g_bytes_get_data (bytes, &size);

  if (size % frame_size != 0)
    return NSR_REFUSE (error, "%" G_GSIZE_FORMAT " bytes are not whole frames of %" G_GSIZE_FORMAT,
                       size, frame_size);
  return take (detector, data, size / frame_size, bytes, error);
}

gboolean
nsr_detector_feed_silence (NsrDetector *detector, guint64 frames, GError **error)
{
  if (nsr_rule_pieces_in_pause (&detector->analysis.rule, frames) > MAX_SILENT_PIECES)
    return NSR_REFUSE (error,
                       "max-region could cut a hole of %" G_GUINT64_FORMAT
                       " frames into more than 2^20 regions",
                       frames);
  return take (detector, NULL, frames, NULL, error);
}

gboolean
nsr_detector_drain (NsrDetector *detector, GError **error)
{
  if (!check_running (detector, error))
    return FALSE;
  detector->ended = TRUE;
  return stop_scouting (detector, error) && nsr_analysis_finish (&detector->analysis, error);
}

/* Analyses the frames so far under the settings that they were fed with. */
static gboolean
catch_up (NsrDetector *detector, GError **error)
{
  if (detector->ended || detector->analysis.settings.reference == NSR_REFERENCE_PEAK)
    return TRUE;
  detector->ended =
      !stop_scouting (detector, error) || !nsr_analysis_flush (&detector->analysis, error);
  return !detector->ended;
}

gboolean
nsr_detector_adjust (NsrDetector *detector, gdouble threshold_db, gboolean auto_threshold,
                     guint64 alarm, GError **error)
{
  NsrSettings settings = detector->analysis.settings;

  settings.threshold_db = threshold_db;
  settings.auto_threshold = auto_threshold;
  settings.alarm = alarm;
  if (!nsr_settings_check (&settings, error) || !catch_up (detector, error))
    return FALSE;
  nsr_analysis_adjust (&detector->analysis, &settings);
  if (!detector->ended && detector->analysis.position == 0)
    nsr_detector_reset (detector);
  return TRUE;
}

gboolean
nsr_detector_next_event (NsrDetector *detector, NsrEvent *event)
{
  return nsr_rule_next_event (&detector->analysis.rule, event);
}

guint64
nsr_detector_get_decided (const NsrDetector *detector)
{
  return detector->analysis.rule.decided;
}

guint64
nsr_detector_get_delay (const NsrDetector *detector)
{
  const NsrAnalysis *analysis = &detector->analysis;
  const guint64 lookahead = nsr_analysis_lookahead (analysis);
  guint64 delay;

  if (!g_uint64_checked_add (&delay, nsr_rule_delay (&analysis->rule), analysis->engine->lag))
    return NSR_UNBOUNDED;
  return MAX (delay, lookahead);
}

gdouble
nsr_detector_get_threshold (const NsrDetector *detector)
{
  const NsrAnalysis *analysis = &detector->analysis;

  return nsr_db_from_level (analysis->engine->limit / (gdouble) analysis->settings.window);
}

void
nsr_detector_get_levels (const NsrDetector *detector, NsrLevels *levels)
{
  nsr_meter_read (&detector->analysis.meter, detector->analysis.settings.reference, levels);
}

NsrBackend
nsr_detector_get_backend (const NsrDetector *detector)
{
  return detector->analysis.backend;
}
