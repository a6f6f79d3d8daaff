/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Connects a backend's engine to the rule, the meter and the tracker. */
#include "hip/backend.h"
#include "nsr/error.h"
#include "nsr/hold.h"
#include "nsr/limit.h"
#include "nsr/meter.h"
#include "nsr/rule.h"
#include "nsr/settings.h"
#include "nsr/tracker.h"

/* A cell is the longest power of two that lasts at most 1/120 s, within engine.h's limits. */
#define CELLS_A_SECOND 120
#define MIN_CELL 16
#define MAX_CELL 8192

struct NsrDetector {
  NsrSettings settings;
  NsrBackend backend;
  NsrEngine *engine;
  guint cell;
  gsize frame_size;

  gboolean ended;    /* drained or failed */
  guint64 position;  /* frames taken in this pass over the stream */
  guint64 origin;    /* the stream's frame that is the engine's frame 0 */
  gdouble peak;      /* the highest energy before `origin` */
  gdouble threshold; /* the set threshold as the energy of a window */

  NsrRule rule;
  NsrHold hold;
  NsrTracker tracker;
  NsrMeter meter;
};

static gdouble
limit_above (const NsrDetector *detector, gdouble level)
{
  const gdouble window = (gdouble) detector->settings.window;
  const gdouble threshold = MAX (level * window, detector->threshold);

  return NSR_LIMIT (threshold, window);
}

static void
on_cells (gpointer data, const gdouble *energies, gsize count, gdouble *next_limits)
{
  NsrDetector *detector = data;

  nsr_meter_add_cells (&detector->meter, energies, count);
  nsr_rule_add_cells (&detector->rule, energies, count);
  if (next_limits) {
    nsr_tracker_add_cells (&detector->tracker, energies, count, next_limits);
    for (gsize i = 0; i < count; i++)
      next_limits[i] = limit_above (detector, next_limits[i]);
  }
}

static void
on_hits (gpointer data, guint64 first, guint64 last)
{
  NsrDetector *detector = data;

  nsr_rule_add_hits (&detector->rule, detector->origin + first, detector->origin + last);
}

/* Tells the engine what to seek, given the reference as the energy of a window. */
static void
seek_hits (NsrDetector *detector, gdouble reference)
{
  const gboolean adaptive = detector->settings.auto_threshold;

  detector->threshold = reference * nsr_power_from_db (detector->settings.threshold_db);
  detector->engine->seek = adaptive ? NSR_SEEK_ADAPTIVE_HITS : NSR_SEEK_HITS;
  detector->engine->limit = limit_above (detector, adaptive ? detector->tracker.level : 0);
  detector->engine->reach = nsr_rule_reach (&detector->rule);
}

static void
restart_engine (NsrDetector *detector, guint64 origin)
{
  detector->engine->reset (detector->engine);
  detector->origin = detector->position = origin;
}

void
nsr_detector_reset (NsrDetector *detector)
{
  const NsrSettings *settings = &detector->settings;

  detector->ended = FALSE;
  detector->peak = 0;
  restart_engine (detector, 0);
  nsr_rule_clear (&detector->rule);
  nsr_rule_init (&detector->rule, settings, detector->cell);
  nsr_hold_clear (&detector->hold);
  nsr_hold_init (&detector->hold, detector->frame_size);
  nsr_tracker_start (&detector->tracker, settings->rate, detector->cell);
  nsr_meter_start (&detector->meter, settings->window, detector->cell);

  detector->engine->listener = (NsrListener){on_cells, on_hits, detector};
  seek_hits (detector, (gdouble) settings->window);
  if (settings->reference == NSR_REFERENCE_PEAK)
    detector->engine->seek = NSR_SEEK_PEAK;
}

static NsrEngine *
open_engine (const NsrSettings *settings, const NsrShape *shape, NsrBackend *backend,
             GError **error)
{
  NsrEngine *engine = NULL;

  *backend = NSR_BACKEND_HIP;
  if (settings->backend == NSR_BACKEND_HIP)
    return nsr_hip_engine_new (shape, settings->device, settings->batch, error);
  if (settings->backend == NSR_BACKEND_AUTO && nsr_hip_engine_pays (shape, settings->batch))
    engine = nsr_hip_engine_new (shape, settings->device, settings->batch, NULL);
  if (engine)
    return engine;
  *backend = NSR_BACKEND_CPU;
  return nsr_cpu_engine_new (shape, error);
}

gboolean
nsr_detector_configure (NsrDetector *detector, const NsrSettings *settings, GError **error)
{
  NsrShape shape = {settings->format, settings->channels, settings->window, MIN_CELL};
  NsrBackend backend;
  NsrEngine *engine;

  if (!nsr_settings_check (settings, error))
    return FALSE;
  while (shape.cell < MAX_CELL && 2 * shape.cell <= settings->rate / CELLS_A_SECOND)
    shape.cell *= 2;
  engine = open_engine (settings, &shape, &backend, error);
  if (!engine)
    return FALSE;

  if (detector->engine)
    detector->engine->free (detector->engine);
  detector->engine = engine;
  detector->backend = backend;
  detector->settings = *settings;
  detector->cell = shape.cell;
  detector->frame_size = nsr_format_size (settings->format) * settings->channels;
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
  if (detector->engine)
    detector->engine->free (detector->engine);
  nsr_rule_clear (&detector->rule);
  nsr_hold_clear (&detector->hold);
  g_free (detector);
}

static void
advance_rule (NsrDetector *detector)
{
  if (detector->engine->seek != NSR_SEEK_PEAK)
    nsr_rule_advance (&detector->rule, detector->origin + detector->engine->analysed);
}

static gboolean
flush_engine (NsrDetector *detector, GError **error)
{
  if (!detector->engine->flush (detector->engine, error))
    return FALSE;
  detector->peak = MAX (detector->peak, detector->engine->peak);
  advance_rule (detector);
  return TRUE;
}

static gboolean
feed_engine (NsrDetector *detector, const guint8 *data, gsize frames, GError **error)
{
  detector->position += frames;
  return frames == 0 || detector->engine->feed (detector->engine, data, frames, error);
}

static guint64
frames_to_cell_edge (const NsrDetector *detector, guint64 frame)
{
  return -frame & (detector->cell - 1);
}

/* The engine sees silence only until its window is empty, then starts afresh on the same grid. */
static gboolean
analyse_silence (NsrDetector *detector, guint64 frames, GError **error)
{
  const guint64 window = detector->settings.window;
  const guint64 fade = window + frames_to_cell_edge (detector, detector->position + window);
  guint64 cells;

  if (frames < 2 * fade + detector->cell)
    return feed_engine (detector, NULL, frames, error);
  if (!feed_engine (detector, NULL, fade, error) || !flush_engine (detector, error))
    return FALSE;

  cells = (frames - fade) / detector->cell;
  restart_engine (detector, detector->position + cells * detector->cell);
  if (detector->engine->seek != NSR_SEEK_PEAK) {
    nsr_meter_add_silent_cells (&detector->meter, cells);
    nsr_rule_add_silent_cells (&detector->rule, cells);
  }
  if (detector->engine->seek == NSR_SEEK_ADAPTIVE_HITS) {
    nsr_tracker_add_silent_cells (&detector->tracker, cells);
    detector->engine->limit = limit_above (detector, detector->tracker.level);
  }
  return feed_engine (detector, NULL, (frames - fade) % detector->cell, error);
}

static inline gboolean
analyse (NsrDetector *detector, const guint8 *data, guint64 frames, GError **error)
{
  if (!(data ? feed_engine (detector, data, frames, error)
             : analyse_silence (detector, frames, error)))
    return FALSE;
  advance_rule (detector);
  return TRUE;
}

static gboolean
check_running (const NsrDetector *detector, GError **error)
{
  return !detector->ended || NSR_REFUSE (error, "The stream has ended; reset the detector first");
}

static inline gboolean
take (NsrDetector *detector, const guint8 *data, guint64 frames, GBytes *owner, GError **error)
{
  if (!check_running (detector, error))
    return FALSE;
  if (frames == 0)
    return TRUE;
  detector->ended = TRUE;
  if (frames > NSR_MAX_FRAMES - detector->position)
    return NSR_REFUSE (error, "A stream can have at most 2^60 frames");
  if (detector->engine->seek == NSR_SEEK_PEAK &&
      !nsr_hold_add (&detector->hold, data, frames, owner, error))
    return FALSE;
  detector->ended = !analyse (detector, data, frames, error);
  return !detector->ended;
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
  gsize size;
  const guint8 *data = g_bytes_get_data (bytes, &size);

  if (size % detector->frame_size != 0)
    return NSR_REFUSE (error, "%" G_GSIZE_FORMAT " bytes are not whole frames of %" G_GSIZE_FORMAT,
                       size, detector->frame_size);
  return take (detector, data, size / detector->frame_size, bytes, error);
}

gboolean
nsr_detector_feed_silence (NsrDetector *detector, guint64 frames, GError **error)
{
  return take (detector, NULL, frames, NULL, error);
}

static gboolean
analyse_held_stream (NsrDetector *detector, GError **error)
{
  const GArray *parts = detector->hold.parts;

  restart_engine (detector, 0);
  seek_hits (detector, detector->peak);
  for (guint i = 0; i < parts->len; i++) {
    const NsrHeldPart *part = &g_array_index (parts, NsrHeldPart, i);

    if (!analyse (detector, part->data, part->frames, error))
      return FALSE;
  }
  nsr_hold_empty (&detector->hold);
  return flush_engine (detector, error);
}

static void
on_last_cell (gpointer energy, const gdouble *energies, gsize count, gdouble *next_limits)
{
  *(gdouble *) energy = energies[0];
}

static void
on_hits_past_the_end (gpointer data, guint64 first, guint64 last)
{
}

/* Silence completes the last cell, so that a sound at the very end counts for the peak level. */
static gboolean
finish_meter (NsrDetector *detector, GError **error)
{
  NsrEngine *engine = detector->engine;
  gdouble energy = 0;

  engine->listener = (NsrListener){on_last_cell, on_hits_past_the_end, &energy};
  engine->seek = NSR_SEEK_HITS;
  if (!feed_engine (detector, NULL, frames_to_cell_edge (detector, detector->position), error) ||
      !engine->flush (engine, error))
    return FALSE;
  nsr_meter_finish (&detector->meter, energy);
  return TRUE;
}

gboolean
nsr_detector_drain (NsrDetector *detector, GError **error)
{
  if (!check_running (detector, error))
    return FALSE;
  detector->ended = TRUE;
  if (!flush_engine (detector, error))
    return FALSE;
  if (detector->engine->seek == NSR_SEEK_PEAK && !analyse_held_stream (detector, error))
    return FALSE;
  nsr_rule_finish (&detector->rule);
  return finish_meter (detector, error);
}

gboolean
nsr_detector_adjust (NsrDetector *detector, gdouble threshold_db, gboolean auto_threshold,
                     guint64 alarm, GError **error)
{
  NsrSettings settings = detector->settings;

  settings.threshold_db = threshold_db;
  settings.auto_threshold = auto_threshold;
  settings.alarm = alarm;
  if (!nsr_settings_check (&settings, error))
    return FALSE;
  if (!detector->ended && !flush_engine (detector, error)) {
    detector->ended = TRUE;
    return FALSE;
  }
  if (!detector->settings.auto_threshold)
    nsr_tracker_start (&detector->tracker, settings.rate, detector->cell);
  detector->settings = settings;
  nsr_rule_set_alarm (&detector->rule, alarm);
  if (!detector->ended && settings.reference == NSR_REFERENCE_FULL_SCALE)
    seek_hits (detector, (gdouble) settings.window);
  return TRUE;
}

gboolean
nsr_detector_next_event (NsrDetector *detector, NsrEvent *event)
{
  return nsr_rule_next_event (&detector->rule, event);
}

guint64
nsr_detector_get_decided (const NsrDetector *detector)
{
  return detector->rule.decided;
}

guint64
nsr_detector_get_delay (const NsrDetector *detector)
{
  guint64 delay;

  if (detector->settings.reference == NSR_REFERENCE_PEAK ||
      !g_uint64_checked_add (&delay, nsr_rule_delay (&detector->rule), detector->engine->lag))
    return NSR_UNBOUNDED;
  return delay;
}

void
nsr_detector_get_levels (const NsrDetector *detector, NsrLevels *levels)
{
  nsr_meter_read (&detector->meter, detector->settings.reference, levels);
}

NsrBackend
nsr_detector_get_backend (const NsrDetector *detector)
{
  return detector->backend;
}
