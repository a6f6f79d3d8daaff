/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/analysis.h"

#include "hip/backend.h"
#include "nsr/decibels.h"
#include "nsr/limit.h"

/* A cell is the longest power of two that lasts at most 1/120 s, within engine.h's limits. */
#define CELLS_A_SECOND 120
#define MIN_CELL 16
#define MAX_CELL 8192

static gdouble
limit_above (const NsrAnalysis *analysis, gdouble level)
{
  const gdouble window = (gdouble) analysis->settings.window;
  const gdouble threshold = MAX (level * window, analysis->threshold);

  return NSR_LIMIT (threshold, window);
}

static void
track_cells (gpointer data, const gdouble *energies, gsize count, gdouble *next_limits)
{
  NsrAnalysis *analysis = data;

  while (count > 0) {
    const gdouble limit = limit_above (analysis, analysis->tracker.level);
    const gsize taken = nsr_tracker_add_cells (&analysis->tracker, energies, count);

    for (gsize i = 0; i + 1 < taken; i++)
      next_limits[i] = limit;
    next_limits[taken - 1] = limit_above (analysis, analysis->tracker.level);
    next_limits += taken;
    energies += taken;
    count -= taken;
  }
}

static void
on_cells (gpointer data, const gdouble *energies, gsize count, gdouble *next_limits)
{
  NsrAnalysis *analysis = data;

  nsr_meter_add_cells (&analysis->meter, energies, count);
  nsr_rule_add_cells (&analysis->rule, energies, count);
  if (next_limits)
    track_cells (analysis, energies, count, next_limits);
}

static void
on_hits (gpointer data, guint64 first, guint64 last)
{
  NsrAnalysis *analysis = data;

  nsr_rule_add_hits (&analysis->rule, analysis->origin + first, analysis->origin + last);
}

static void
ignore_hits (gpointer data, guint64 first, guint64 last)
{
}

static void
instruct_engine (NsrAnalysis *analysis)
{
  const NsrSettings *settings = &analysis->settings;
  const gboolean by_peak = settings->reference == NSR_REFERENCE_PEAK;
  NsrEngine *engine = analysis->engine;

  analysis->threshold =
      (by_peak ? analysis->peak : (gdouble) settings->window) *
      nsr_power_from_db (settings->threshold_db == NSR_THRESHOLD_AUTO ? NSR_DEFAULT_THRESHOLD_DB
                                                                      : settings->threshold_db);
  engine->limit = limit_above (analysis, analysis->tracker.level);
  engine->reach = nsr_rule_reach (&analysis->rule);
  engine->listener = analysis->scouting ? (NsrListener){track_cells, ignore_hits, analysis}
                                        : (NsrListener){on_cells, on_hits, analysis};
  if (settings->auto_threshold)
    engine->seek = NSR_SEEK_ADAPTIVE_HITS;
  else
    engine->seek = analysis->scouting ? NSR_SEEK_PEAK : NSR_SEEK_HITS;
}

static void
restart_engine (NsrAnalysis *analysis, guint64 origin)
{
  analysis->engine->reset (analysis->engine);
  analysis->origin = analysis->position = origin;
  instruct_engine (analysis);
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
nsr_analysis_configure (NsrAnalysis *analysis, const NsrSettings *settings, GError **error)
{
  NsrShape shape = {settings->format, settings->channels, settings->window, MIN_CELL};
  NsrBackend backend;
  NsrEngine *engine;

  while (shape.cell < MAX_CELL && 2 * shape.cell <= settings->rate / CELLS_A_SECOND)
    shape.cell *= 2;
  engine = open_engine (settings, &shape, &backend, error);
  if (!engine)
    return FALSE;
  nsr_analysis_clear (analysis);
  analysis->engine = engine;
  analysis->backend = backend;
  analysis->settings = *settings;
  analysis->cell = shape.cell;
  return TRUE;
}

void
nsr_analysis_clear (NsrAnalysis *analysis)
{
  if (analysis->engine)
    analysis->engine->free (analysis->engine);
  analysis->engine = NULL;
  nsr_rule_clear (&analysis->rule);
}

guint64
nsr_analysis_lookahead (const NsrAnalysis *analysis)
{
  if (analysis->settings.reference == NSR_REFERENCE_PEAK)
    return NSR_UNBOUNDED;
  return analysis->settings.auto_threshold ? nsr_tracker_opening (&analysis->tracker) : 0;
}

static void
start_tracker (NsrAnalysis *analysis)
{
  nsr_tracker_start (&analysis->tracker, analysis->settings.rate, analysis->cell,
                     analysis->settings.window);
}

void
nsr_analysis_start (NsrAnalysis *analysis)
{
  nsr_rule_clear (&analysis->rule);
  nsr_rule_init (&analysis->rule, &analysis->settings, analysis->cell);
  nsr_meter_start (&analysis->meter, analysis->settings.window, analysis->cell);
  start_tracker (analysis);
  analysis->peak = 0;
  analysis->scouting = nsr_analysis_lookahead (analysis) > 0;
  restart_engine (analysis, 0);
}

void
nsr_analysis_rewind (NsrAnalysis *analysis)
{
  analysis->scouting = FALSE;
  nsr_tracker_rewind (&analysis->tracker);
  restart_engine (analysis, 0);
}

void
nsr_analysis_adjust (NsrAnalysis *analysis, const NsrSettings *settings)
{
  analysis->settings = *settings;
  if (!settings->auto_threshold)
    start_tracker (analysis);
  nsr_rule_set_alarm (&analysis->rule, settings->alarm);
  instruct_engine (analysis);
}

static void
advance_rule (NsrAnalysis *analysis)
{
  if (!analysis->scouting)
    nsr_rule_advance (&analysis->rule, analysis->origin + analysis->engine->analysed);
}

gboolean
nsr_analysis_flush (NsrAnalysis *analysis, GError **error)
{
  if (!analysis->engine->flush (analysis->engine, error))
    return FALSE;
  analysis->peak = MAX (analysis->peak, analysis->engine->peak);
  advance_rule (analysis);
  return TRUE;
}

static gboolean
feed_engine (NsrAnalysis *analysis, const guint8 *data, gsize frames, GError **error)
{
  analysis->position += frames;
  return frames == 0 || analysis->engine->feed (analysis->engine, data, frames, error);
}

static guint64
frames_to_cell_edge (const NsrAnalysis *analysis, guint64 frame)
{
  return -frame & (analysis->cell - 1);
}

/* The engine sees silence only until its window is empty, then starts afresh on the same grid. */
static gboolean
add_silence (NsrAnalysis *analysis, guint64 frames, GError **error)
{
  const guint64 window = analysis->settings.window;
  const guint64 fade = window + frames_to_cell_edge (analysis, analysis->position + window);
  guint64 cells;

  if (frames < 2 * fade + analysis->cell)
    return feed_engine (analysis, NULL, frames, error);
  if (!feed_engine (analysis, NULL, fade, error) || !nsr_analysis_flush (analysis, error))
    return FALSE;

  cells = (frames - fade) / analysis->cell;
  if (!analysis->scouting) {
    nsr_meter_add_silent_cells (&analysis->meter, cells);
    nsr_rule_add_silent_cells (&analysis->rule, cells);
  }
  if (analysis->settings.auto_threshold)
    nsr_tracker_add_silent_cells (&analysis->tracker, cells);
  restart_engine (analysis, analysis->position + cells * analysis->cell);
  return feed_engine (analysis, NULL, (frames - fade) % analysis->cell, error);
}

gboolean
nsr_analysis_add (NsrAnalysis *analysis, const guint8 *data, guint64 frames, GError **error)
{
  if (!(data ? feed_engine (analysis, data, frames, error) : add_silence (analysis, frames, error)))
    return FALSE;
  advance_rule (analysis);
  return TRUE;
}

static void
on_last_cell (gpointer data, const gdouble *energies, gsize count, gdouble *next_limits)
{
  NsrAnalysis *analysis = data;

  nsr_meter_finish (&analysis->meter, energies[0]);
}

gboolean
nsr_analysis_finish (NsrAnalysis *analysis, GError **error)
{
  NsrEngine *engine = analysis->engine;
  const guint64 rest = frames_to_cell_edge (analysis, analysis->position);

  if (!nsr_analysis_flush (analysis, error))
    return FALSE;
  nsr_rule_finish (&analysis->rule);

  /* Silence completes the last cell, so that a sound at the very end counts for the peak level. */
  engine->listener = (NsrListener){on_last_cell, ignore_hits, analysis};
  engine->seek = NSR_SEEK_HITS;
  return feed_engine (analysis, NULL, rest ? rest : analysis->cell, error) &&
         engine->flush (engine, error);
}
