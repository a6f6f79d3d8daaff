/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A threshold that depends on later audio, which is the peak or the floor at a stream's opening,
 * takes two passes: scouting learns it, and the audio is then replayed to find the hits. */
#include "nsr/level/level.h"

#include "nsr/backend.h"
#include "nsr/decibels.h"
#include "nsr/level/replay.h"
#include "nsr/level/tracker.h"
#include "nsr/limit.h"
#include "nsr/settings.h"

typedef struct {
  NsrSource parent;
  const NsrGridListener *grid;
  NsrSettings settings;
  NsrShape shape;
  NsrEngine *engine;
  gboolean gpu_on_trial; /* auto has chosen it, and no audio has come yet */

  gboolean scouting;
  guint64 position;  /* frames added in this pass */
  guint64 origin;    /* the stream's frame that is the engine's frame 0 */
  gdouble peak;      /* the highest energy that scouting found */
  gdouble threshold; /* the set threshold as the energy of a window */

  NsrTracker tracker;
  NsrReplay replay;
} Level;

static gdouble
limit_above (const Level *self, gdouble level)
{
  const gdouble window = self->shape.window;
  const gdouble threshold = MAX (level * window, self->threshold);

  return NSR_LIMIT (threshold, window);
}

static void
track_cells (gpointer data, const gdouble *energies, gsize count, gdouble *next_limits)
{
  Level *self = data;

  while (count > 0) {
    const gdouble limit = limit_above (self, self->tracker.level);
    const gsize taken = nsr_tracker_add_cells (&self->tracker, energies, count);

    for (gsize i = 0; i + 1 < taken; i++)
      next_limits[i] = limit;
    next_limits[taken - 1] = limit_above (self, self->tracker.level);
    next_limits += taken;
    energies += taken;
    count -= taken;
  }
}

static void
on_cells (gpointer data, const gdouble *energies, gsize count, gdouble *next_limits)
{
  Level *self = data;

  self->grid->on_cells (self->parent.owner, energies, count);
  if (next_limits)
    track_cells (self, energies, count, next_limits);
}

static void
on_hits (gpointer data, guint64 first, guint64 last)
{
  const Level *self = data;

  self->parent.on_cover (self->parent.owner,
                         NSR_COVER_START (self->origin + first, self->shape.window),
                         self->origin + last + 1);
}

static void
ignore_hits (gpointer data, guint64 first, guint64 last)
{
}

static void
instruct_engine (Level *self)
{
  const NsrSettings *settings = &self->settings;
  const gboolean by_peak = settings->reference == NSR_REFERENCE_PEAK;
  NsrEngine *engine = self->engine;

  self->threshold = (by_peak ? self->peak : (gdouble) settings->window) *
                    nsr_power_from_db (settings->threshold_db == NSR_THRESHOLD_AUTO
                                           ? NSR_DEFAULT_THRESHOLD_DB
                                           : nsr_settings_get_fixed_threshold (settings));
  engine->limit = limit_above (self, self->tracker.level);
  engine->reach = self->parent.look_back + self->parent.bridge;
  engine->listener = self->scouting ? (NsrListener){track_cells, ignore_hits, self}
                                    : (NsrListener){on_cells, on_hits, self};
  if (nsr_settings_is_automatic (settings))
    engine->seek = NSR_SEEK_ADAPTIVE_HITS;
  else
    engine->seek = self->scouting ? NSR_SEEK_PEAK : NSR_SEEK_HITS;
}

static void
restart_engine (Level *self, guint64 origin)
{
  self->engine->reset (self->engine);
  self->origin = self->position = origin;
  instruct_engine (self);
}

static gboolean
open_engine (Level *self, const NsrBackendTable *backend, GError **error)
{
  NsrEngine *engine =
      backend->new_engine (&self->shape, self->settings.device, self->settings.batch, error);

  if (!engine)
    return FALSE;
  if (self->engine)
    self->engine->free (self->engine);
  self->engine = engine;
  self->parent.backend = backend->id;
  self->parent.lag = engine->lag;
  return TRUE;
}

static void
note_progress (Level *self)
{
  if (!self->scouting)
    self->parent.analysed = self->origin + self->engine->analysed;
}

static gboolean
level_flush (NsrSource *source, GError **error)
{
  Level *self = (Level *) source;

  if (!self->engine->flush (self->engine, error))
    return FALSE;
  self->peak = MAX (self->peak, self->engine->peak);
  note_progress (self);
  return TRUE;
}

static gboolean
feed_engine (Level *self, const guint8 *data, gsize frames, GError **error)
{
  self->position += frames;
  return frames == 0 || self->engine->feed (self->engine, data, frames, error);
}

static guint64
frames_to_cell_edge (const Level *self, guint64 frame)
{
  return -frame & (self->shape.cell - 1);
}

/* The engine sees silence only until its window is empty, then starts afresh on the same grid. */
static gboolean
add_silence (Level *self, guint64 frames, GError **error)
{
  const guint64 window = self->shape.window, cell = self->shape.cell;
  const guint64 fade = window + frames_to_cell_edge (self, self->position + window);
  guint64 cells;

  if (frames < 2 * fade + cell)
    return feed_engine (self, NULL, frames, error);
  if (!feed_engine (self, NULL, fade, error) || !level_flush (&self->parent, error))
    return FALSE;

  cells = (frames - fade) / cell;
  if (!self->scouting)
    self->grid->on_silent_cells (self->parent.owner, cells);
  if (nsr_settings_is_automatic (&self->settings))
    nsr_tracker_add_silent_cells (&self->tracker, cells);
  restart_engine (self, self->position + cells * cell);
  return feed_engine (self, NULL, (frames - fade) % cell, error);
}

static gboolean
add (Level *self, const guint8 *data, guint64 frames, GError **error)
{
  if (!(data ? feed_engine (self, data, frames, error) : add_silence (self, frames, error)))
    return FALSE;
  note_progress (self);
  return TRUE;
}

static gboolean
stop_scouting (Level *self, GError **error)
{
  const GArray *parts = self->replay.parts;

  if (!level_flush (&self->parent, error))
    return FALSE;
  self->scouting = FALSE;
  nsr_tracker_rewind (&self->tracker);
  restart_engine (self, 0);
  for (guint i = 0; i < parts->len; i++) {
    const NsrReplayPart *part = &g_array_index (parts, NsrReplayPart, i);

    if (!add (self, part->data, part->frames, error))
      return FALSE;
  }
  nsr_replay_empty (&self->replay);
  return TRUE;
}

static gboolean
scout (Level *self, const NsrAudio *audio, GError **error)
{
  const guint64 wanted = self->parent.opening - self->position;
  const guint64 taken = MIN (audio->frames, wanted);
  const NsrAudio rest = nsr_audio_part (audio, taken, audio->frames - taken);

  if (!self->settings.peak_only &&
      !nsr_replay_add (&self->replay, audio->data, taken, audio->owner, error))
    return FALSE;
  if (!add (self, audio->data, taken, error))
    return FALSE;
  return taken < wanted ||
         (stop_scouting (self, error) && add (self, rest.data, rest.frames, error));
}

/* A GPU wins only on pinned memory. All frames before `data` were holes. */
static gboolean
end_trial (Level *self, const guint8 *data, GError **error)
{
  const guint64 in_cell = self->position % self->shape.cell;

  self->gpu_on_trial = FALSE;
  if (nsr_hip_backend.is_pinned (self->settings.device, data))
    return TRUE;
  if (!level_flush (&self->parent, error) || !open_engine (self, &nsr_cpu_backend, error))
    return FALSE;
  restart_engine (self, self->position - in_cell);
  return feed_engine (self, NULL, in_cell, error);
}

static gboolean
level_feed (NsrSource *source, const NsrAudio *audio, GError **error)
{
  Level *self = (Level *) source;

  if (G_UNLIKELY (self->gpu_on_trial) && audio->data && !end_trial (self, audio->data, error))
    return FALSE;
  if (G_UNLIKELY (self->scouting))
    return scout (self, audio, error);
  return add (self, audio->data, audio->frames, error);
}

static void
on_last_cell (gpointer data, const gdouble *energies, gsize count, gdouble *next_limits)
{
  const Level *self = data;

  self->grid->on_last_cell (self->parent.owner, energies[0]);
}

static gboolean
level_finish (NsrSource *source, GError **error)
{
  Level *self = (Level *) source;
  const guint64 length = self->position, rest = frames_to_cell_edge (self, length);
  NsrEngine *engine = self->engine;

  if ((self->scouting && !stop_scouting (self, error)) || !level_flush (source, error))
    return FALSE;
  source->analysed = length;
  if (self->settings.peak_only)
    return TRUE;

  /* Silence completes the last cell, so that a sound at the very end counts for the peak level. */
  engine->listener = (NsrListener){on_last_cell, ignore_hits, self};
  engine->seek = NSR_SEEK_HITS;
  return feed_engine (self, NULL, rest ? rest : self->shape.cell, error) &&
         engine->flush (engine, error);
}

static void
start_tracker (Level *self)
{
  nsr_tracker_start (&self->tracker, self->settings.rate, self->shape.cell, self->shape.window);
}

static guint64
opening (const Level *self)
{
  if (self->settings.reference == NSR_REFERENCE_PEAK)
    return NSR_UNBOUNDED;
  return nsr_settings_is_automatic (&self->settings) ? nsr_tracker_opening (&self->tracker) : 0;
}

static void
level_reset (NsrSource *source)
{
  Level *self = (Level *) source;

  nsr_replay_empty (&self->replay);
  start_tracker (self);
  source->analysed = 0;
  source->opening = opening (self);
  self->peak = 0;
  self->scouting = source->opening > 0;
  restart_engine (self, 0);
}

static gboolean
level_update (NsrSource *source, const NsrSettings *settings, GError **error)
{
  Level *self = (Level *) source;

  self->settings = *settings;
  if (self->position == 0) {
    level_reset (source);
    return TRUE;
  }
  if (!nsr_settings_is_automatic (settings))
    start_tracker (self);
  source->opening = opening (self);
  instruct_engine (self);
  return !self->scouting || source->opening > 0 || stop_scouting (self, error);
}

static void
level_free (NsrSource *source)
{
  Level *self = (Level *) source;

  if (self->engine)
    self->engine->free (self->engine);
  nsr_replay_clear (&self->replay);
  g_free (self);
}

NsrSource *
nsr_level_source_new (const NsrSettings *settings, const NsrGridListener *grid, GError **error)
{
  Level *self = g_new0 (Level, 1);

  self->parent = (NsrSource){.feed = level_feed,
                             .flush = level_flush,
                             .finish = level_finish,
                             .update = level_update,
                             .reset = level_reset,
                             .free = level_free,
                             .look_back = settings->window - 1};
  self->grid = grid;
  self->settings = *settings;
  self->shape = nsr_settings_get_shape (settings);
  nsr_replay_init (&self->replay, nsr_sample_size (settings->format) * settings->channels);

  self->gpu_on_trial = settings->backend == NSR_BACKEND_AUTO &&
                       nsr_hip_backend.engine_pays (&self->shape, settings->batch) &&
                       open_engine (self, &nsr_hip_backend, NULL);
  if (self->gpu_on_trial ||
      open_engine (self, nsr_backend_choose (settings->backend, NSR_MEMORY_HOST, NULL), error))
    return &self->parent;
  level_free (&self->parent);
  return NULL;
}

gdouble
nsr_level_source_get_threshold (const NsrSource *source)
{
  const Level *self = (const Level *) source;

  return nsr_db_from_level (self->engine->limit / self->shape.window);
}
