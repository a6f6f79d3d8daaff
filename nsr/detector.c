/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* NsrDetector: checks its callers, and passes audio down the row of stages.
 *
 *   filter -> source -> rule -> events
 */
#include "nsr/decibels.h"
#include "nsr/error.h"
#include "nsr/events.h"
#include "nsr/front.h"
#include "nsr/settings.h"

#define MAX_SILENT_PIECES (1 << 20)

struct NsrDetector {
  NsrSettings settings;
  NsrFront front;
  NsrRule rule;
  NsrMeter meter;
  NsrEvents events;
  guint64 frames; /* fed since the reset */
  gboolean ended; /* drained or failed */
};

static void
make_events (NsrDetector *detector)
{
  if (G_UNLIKELY (nsr_rule_peek (&detector->rule)))
    nsr_events_take_decisions (&detector->events, &detector->rule, FALSE);
  else
    nsr_events_follow (&detector->events, &detector->rule);
}

static void
advance (NsrDetector *detector)
{
  nsr_rule_advance (&detector->rule, detector->front.source->analysed);
  make_events (detector);
}

static void
on_cells (gpointer owner, const gdouble *energies, gsize count)
{
  NsrDetector *detector = owner;

  /* This keeps the readings few during a long feed. */
  make_events (detector);
  nsr_meter_add_cells (&detector->meter, energies, count, &detector->events.readings);
  nsr_rule_add_cells (&detector->rule, energies, count);
}

static void
on_silent_cells (gpointer owner, guint64 count)
{
  NsrDetector *detector = owner;

  nsr_meter_add_silent_cells (&detector->meter, count, &detector->events.readings);
  nsr_rule_add_silent_cells (&detector->rule, count);
}

static void
on_last_cell (gpointer owner, gdouble energy)
{
  NsrDetector *detector = owner;

  nsr_meter_finish (&detector->meter, detector->frames, energy, &detector->events.readings);
}

static void
on_cover (gpointer owner, guint64 start, guint64 end)
{
  nsr_rule_add_cover (&((NsrDetector *) owner)->rule, start, end);
}

static const NsrFrontListener listener = {{on_cells, on_silent_cells, on_last_cell}, on_cover};

void
nsr_detector_reset (NsrDetector *detector)
{
  const NsrSettings *settings = &detector->settings;
  const NsrFront *front = &detector->front;

  detector->ended = FALSE;
  detector->frames = 0;
  nsr_rule_start (&detector->rule, settings, front->source->look_back);
  nsr_meter_start (&detector->meter, settings->window, nsr_settings_get_shape (settings).cell);
  nsr_events_start (&detector->events, settings, &detector->rule);
  nsr_front_reset (front, nsr_rule_bridge (&detector->rule));
}

gboolean
nsr_detector_configure (NsrDetector *detector, const NsrSettings *settings, GError **error)
{
  NsrFront front = {0};

  if (!nsr_settings_check (settings, error) ||
      !nsr_front_open (&front, settings, &listener, detector, error)) {
    nsr_front_clear (&front);
    return FALSE;
  }
  nsr_front_clear (&detector->front);
  detector->front = front;
  detector->settings = *settings;
  detector->settings.model = NULL;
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
  nsr_front_clear (&detector->front);
  nsr_rule_clear (&detector->rule);
  nsr_events_clear (&detector->events);
  g_free (detector);
}

static gboolean
check_running (const NsrDetector *detector, GError **error)
{
  return !detector->ended || NSR_REFUSE (error, "The stream has ended; reset the detector first");
}

static gboolean
feed_sources (gpointer data, const NsrAudio *audio, GError **error)
{
  NsrDetector *detector = data;

  if (!nsr_front_feed_sources (&detector->front, audio, error))
    return FALSE;
  advance (detector);
  return TRUE;
}

static gboolean
feed_audio (NsrDetector *detector, const NsrAudio *audio, GError **error)
{
  gboolean taken;

  if (!check_running (detector, error))
    return FALSE;
  if (audio->frames == 0)
    return TRUE;
  if (audio->frames > NSR_MAX_FRAMES - detector->frames)
    taken = NSR_REFUSE (error, "A stream can have at most 2^60 frames");
  else
    taken = nsr_filter_run (detector->front.filter, audio, feed_sources, detector, error);
  detector->frames += audio->frames;
  detector->ended = !taken;
  return taken;
}

static NsrAudio
describe (const NsrDetector *detector, gconstpointer data, guint64 frames)
{
  return (NsrAudio){.format = detector->settings.format,
                    .channels = detector->settings.channels,
                    .frames = frames,
                    .data = data};
}

gboolean
nsr_detector_feed (NsrDetector *detector, gconstpointer data, gsize frames, GError **error)
{
  const NsrAudio audio = describe (detector, data, frames);

  if (!data && frames > 0)
    return NSR_REFUSE (error, "The frames have no data");
  return feed_audio (detector, &audio, error);
}

gboolean
nsr_detector_feed_bytes (NsrDetector *detector, GBytes *bytes, GError **error)
{
  gsize size;
  NsrAudio audio = describe (detector, g_bytes_get_data (bytes, &size), 0);
  const gsize frame_size = nsr_audio_frame_size (&audio);

  if (size % frame_size != 0)
    return NSR_REFUSE (error, "%" G_GSIZE_FORMAT " bytes are not whole frames of %" G_GSIZE_FORMAT,
                       size, frame_size);
  audio.frames = size / frame_size;
  audio.owner = bytes;
  return feed_audio (detector, &audio, error);
}

gboolean
nsr_detector_feed_planes (NsrDetector *detector, const gconstpointer *planes, gsize frames,
                          GError **error)
{
  NsrAudio audio = describe (detector, planes ? planes[0] : NULL, frames);

  for (guint c = 0; frames > 0 && c < audio.channels; c++)
    if (!planes || !planes[c])
      return NSR_REFUSE (error, "Channel %u has no data", c);
  audio.layout = NSR_LAYOUT_PLANAR;
  audio.planes = planes;
  return feed_audio (detector, &audio, error);
}

static gboolean
check_pause (const NsrRule *rule, guint64 frames, GError **error)
{
  return nsr_rule_pieces_in_pause (rule, frames) <= MAX_SILENT_PIECES ||
         NSR_REFUSE (error,
                     "max-region could cut a hole of %" G_GUINT64_FORMAT
                     " frames into more than 2^20 regions",
                     frames);
}

gboolean
nsr_detector_feed_silence (NsrDetector *detector, guint64 frames, GError **error)
{
  const NsrAudio hole = describe (detector, NULL, frames);

  return check_pause (&detector->rule, frames, error) && feed_audio (detector, &hole, error);
}

gboolean
nsr_detector_drain (NsrDetector *detector, GError **error)
{
  if (!check_running (detector, error))
    return FALSE;
  detector->ended = TRUE;
  if (!nsr_front_finish (&detector->front, error))
    return FALSE;
  nsr_rule_advance (&detector->rule, detector->front.source->analysed);
  nsr_rule_finish (&detector->rule);
  nsr_events_take_decisions (&detector->events, &detector->rule, TRUE);
  return TRUE;
}

/* Analyses the frames so far under the settings that they were fed with. */
static gboolean
catch_up (NsrDetector *detector, GError **error)
{
  NsrSource *source = detector->front.source;

  if (detector->ended)
    return TRUE;
  if (!source->flush (source, error))
    return FALSE;
  advance (detector);
  return TRUE;
}

static gboolean
update_stages (NsrDetector *detector, const NsrSettings *settings, GError **error)
{
  const NsrSettings filtered = nsr_filter_get_output (settings);
  NsrSource *source = detector->front.source;

  detector->settings = *settings;
  detector->settings.model = NULL;
  nsr_rule_update (&detector->rule, settings);
  nsr_events_update (&detector->events, settings, &detector->rule);
  source->bridge = nsr_rule_bridge (&detector->rule);
  return source->update (source, &filtered, error);
}

gboolean
nsr_detector_update (NsrDetector *detector, const NsrSettings *settings, GError **error)
{
  NsrRule changed = detector->rule;

  if (!nsr_settings_check (settings, error) ||
      !nsr_settings_check_change (&detector->settings, settings, error))
    return FALSE;
  nsr_rule_update (&changed, settings);
  if (!detector->ended && changed.max_region != detector->rule.max_region &&
      !check_pause (&changed, detector->frames - changed.settled, error))
    return FALSE;
  if (catch_up (detector, error) && update_stages (detector, settings, error) &&
      catch_up (detector, error))
    return TRUE;
  detector->ended = TRUE;
  return FALSE;
}

gboolean
nsr_detector_adjust (NsrDetector *detector, gdouble threshold_db, gboolean auto_threshold,
                     guint64 alarm, GError **error)
{
  NsrSettings settings = detector->settings;

  settings.threshold_db = threshold_db;
  settings.auto_threshold = auto_threshold;
  settings.alarm = alarm;
  return nsr_detector_update (detector, &settings, error);
}

gboolean
nsr_detector_next_event (NsrDetector *detector, NsrEvent *event)
{
  return nsr_events_next (&detector->events, event);
}

guint64
nsr_detector_get_decided (const NsrDetector *detector)
{
  return detector->events.decided;
}

guint64
nsr_detector_get_delay (const NsrDetector *detector)
{
  const NsrSource *source = detector->front.source;
  guint64 delay;

  if (!g_uint64_checked_add (&delay, detector->events.delay, source->lag))
    return NSR_UNBOUNDED;
  return MAX (delay, source->opening);
}

gdouble
nsr_detector_get_threshold (const NsrDetector *detector)
{
  const NsrFront *front = &detector->front;

  return front->source == front->level ? nsr_level_source_get_threshold (front->level) : NSR_MIN_DB;
}

gdouble
nsr_detector_get_level (const NsrDetector *detector)
{
  return nsr_db_from_level (nsr_events_get_level (&detector->events, NSR_UNBOUNDED));
}

guint64
nsr_detector_get_silence_start (const NsrDetector *detector)
{
  return detector->rule.sound_end;
}

void
nsr_detector_get_levels (const NsrDetector *detector, NsrLevels *levels)
{
  nsr_meter_read (&detector->meter, detector->settings.reference,
                  nsr_detector_get_threshold (detector), levels);
}

NsrBackend
nsr_detector_get_backend (const NsrDetector *detector)
{
  return detector->front.source->backend;
}
