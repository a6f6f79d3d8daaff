/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A threshold that depends on later audio has to wait for it. The peak takes two passes: scouting
 * learns it, and the audio is then replayed to find the hits. The automatic threshold holds only
 * the opening. */
#include "nsr/level/level.h"

#include "nsr/backend.h"
#include "nsr/decibels.h"
#include "nsr/level/automatic.h"
#include "nsr/level/replay.h"
#include "nsr/limit.h"
#include "nsr/settings.h"

/* Short feeds are gathered up to this much. Copying one costs less than analysing it alone. */
#define GATHER_SECONDS 0.085
#define GATHER_BYTES 16384
#define FEWEST_GATHERED_FEEDS 3

typedef struct {
  NsrSource parent;
  const NsrGridListener *grid;
  NsrSettings settings;
  NsrShape shape;
  NsrEngine *engine;
  gboolean gpu_on_trial; /* auto has chosen it, and no audio has come yet */

  gboolean scouting; /* for the peak */
  gboolean is_automatic;
  gboolean holds_opening;
  gsize gather;      /* the frames of short feeds that are analysed together; 0 for none */
  guint64 position;  /* frames added in this pass */
  guint64 origin;    /* the stream's frame that is the engine's frame 0 */
  gdouble peak;      /* the highest energy that scouting found */
  gdouble threshold; /* the set threshold as the energy of a window */

  NsrAutomatic automatic;
  NsrReplay replay;
} Level;

static void
on_cells (gpointer data, const gdouble *energies, gsize count, gdouble *next_limits)
{
  Level *self = data;

  self->grid->on_cells (self->parent.owner, energies, count);
  if (next_limits)
    nsr_tracker_add_cells (&self->automatic.tracker, energies, count, self->threshold, next_limits);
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

/* Where the opening makes the delay long anyway. */
static gsize
frames_to_gather (const Level *self)
{
  const gsize frame_size = nsr_sample_size (self->shape.format) * self->shape.channels;

  if (!self->is_automatic || self->settings.live || self->parent.backend != NSR_BACKEND_CPU)
    return 0;
  return MIN (MIN ((gsize) (self->settings.rate * GATHER_SECONDS), GATHER_BYTES / frame_size),
              nsr_automatic_get_opening (&self->automatic) / 2);
}

static void
instruct_engine (Level *self)
{
  const NsrSettings *settings = &self->settings;
  const gboolean by_peak = settings->reference == NSR_REFERENCE_PEAK;
  NsrEngine *engine = self->engine;

  self->threshold = (by_peak ? self->peak : (gdouble) settings->window) *
                    nsr_power_from_db (nsr_settings_get_fixed_threshold (settings));
  self->gather = frames_to_gather (self);
  self->parent.lag = engine->lag + self->gather;
  engine->reach = self->parent.look_back + self->parent.bridge;
  engine->listener = (NsrListener){on_cells, on_hits, self};
  if (self->is_automatic) {
    engine->limit = nsr_tracker_get_limit (&self->automatic.tracker, self->threshold);
    engine->seek = NSR_SEEK_ADAPTIVE_HITS;
  } else {
    engine->limit = NSR_LIMIT (self->threshold, self->shape.window);
    engine->seek = self->scouting ? NSR_SEEK_PEAK : NSR_SEEK_HITS;
  }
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
  return TRUE;
}

static void
note_progress (Level *self)
{
  if (!self->scouting)
    self->parent.analysed = self->origin + self->engine->analysed;
}

static gboolean
flush_engine (Level *self, GError **error)
{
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
  if (data && self->is_automatic)
    return nsr_automatic_feed (&self->automatic, self->engine, data, frames, error);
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

  if (self->is_automatic)
    nsr_automatic_add_hole (&self->automatic, frames);
  if (frames < 2 * fade + cell)
    return feed_engine (self, NULL, frames, error);
  if (!feed_engine (self, NULL, fade, error) || !flush_engine (self, error))
    return FALSE;

  cells = (frames - fade) / cell;
  if (!self->scouting)
    self->grid->on_silent_cells (self->parent.owner, cells);
  if (self->is_automatic)
    nsr_tracker_add_silent_cells (&self->automatic.tracker, cells);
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

  if (!flush_engine (self, error))
    return FALSE;
  self->scouting = FALSE;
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
  return (self->settings.peak_only ||
          nsr_replay_add (&self->replay, audio->data, audio->frames, audio->owner, error)) &&
         add (self, audio->data, audio->frames, error);
}

static gboolean
add_opening (Level *self, const guint8 *data, gsize frames, GError **error)
{
  self->holds_opening = FALSE;
  if (self->is_automatic)
    nsr_automatic_open (&self->automatic, data, MIN (frames, self->parent.opening));
  instruct_engine (self);
  return frames == 0 || add (self, data, frames, error);
}

/* Analyses what is held: the opening, or gathered feeds. */
static gboolean
release (Level *self, GError **error)
{
  const gsize frames = self->automatic.held_frames;

  self->automatic.held_frames = 0;
  if (self->holds_opening)
    return add_opening (self, self->automatic.held, frames, error);
  return frames == 0 || add (self, self->automatic.held, frames, error);
}

static gboolean
level_flush (NsrSource *source, GError **error)
{
  Level *self = (Level *) source;

  return (self->holds_opening || release (self, error)) && flush_engine (self, error);
}

static gboolean
hold_opening (Level *self, const NsrAudio *audio, GError **error)
{
  const guint64 wanted = self->parent.opening - self->automatic.held_frames;
  const NsrAudio part = nsr_audio_part (audio, 0, MIN (audio->frames, wanted));
  const NsrAudio rest = nsr_audio_part (audio, part.frames, audio->frames - part.frames);

  if (audio->data && part.frames == self->parent.opening)
    return add_opening (self, audio->data, audio->frames, error);
  if (!nsr_automatic_hold (&self->automatic, &part, error))
    return FALSE;
  return part.frames < wanted ||
         (release (self, error) && add (self, rest.data, rest.frames, error));
}

/* A GPU wins only on long feeds of pinned memory that it can read as they are. */
static gboolean
suits_gpu (const Level *self, const NsrAudio *audio)
{
  return nsr_hip_backend.is_pinned (self->settings.device, audio->data) &&
         nsr_hip_backend.engine_pays (&self->shape, audio->frames) &&
         !(self->is_automatic &&
           nsr_prober_finds_offset (&self->shape, audio->data, audio->frames));
}

/* All frames before `audio` were holes. */
static gboolean
end_trial (Level *self, const NsrAudio *audio, GError **error)
{
  const guint64 in_cell = self->position % self->shape.cell;

  self->gpu_on_trial = FALSE;
  if (suits_gpu (self, audio))
    return TRUE;
  if (!flush_engine (self, error) || !open_engine (self, &nsr_cpu_backend, error))
    return FALSE;
  restart_engine (self, self->position - in_cell);
  return feed_engine (self, NULL, in_cell, error);
}

static gboolean
level_feed (NsrSource *source, const NsrAudio *audio, GError **error)
{
  Level *self = (Level *) source;

  if (G_UNLIKELY (self->gpu_on_trial) && audio->data && !end_trial (self, audio, error))
    return FALSE;
  if (G_UNLIKELY (self->scouting))
    return scout (self, audio, error);
  if (G_UNLIKELY (self->holds_opening))
    return hold_opening (self, audio, error);
  if (audio->data && audio->frames <= self->gather / FEWEST_GATHERED_FEEDS)
    return nsr_automatic_hold (&self->automatic, audio, error) &&
           (self->automatic.held_frames < self->gather || release (self, error));
  return (self->automatic.held_frames == 0 || release (self, error)) &&
         add (self, audio->data, audio->frames, error);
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
  NsrEngine *engine = self->engine;
  guint64 rest;

  if ((self->scouting && !stop_scouting (self, error)) || !release (self, error) ||
      !flush_engine (self, error))
    return FALSE;
  source->analysed = self->position;
  rest = frames_to_cell_edge (self, self->position);
  if (self->settings.peak_only)
    return TRUE;

  /* Silence completes the last cell, so that a sound at the very end counts for the peak level. */
  engine->listener = (NsrListener){on_last_cell, ignore_hits, self};
  engine->seek = NSR_SEEK_HITS;
  return feed_engine (self, NULL, rest ? rest : self->shape.cell, error) &&
         engine->flush (engine, error);
}

static guint64
opening (const Level *self)
{
  if (self->settings.reference == NSR_REFERENCE_PEAK)
    return NSR_UNBOUNDED;
  return self->is_automatic ? nsr_automatic_get_opening (&self->automatic) : 0;
}

static void
level_reset (NsrSource *source)
{
  Level *self = (Level *) source;

  nsr_replay_empty (&self->replay);
  self->is_automatic = nsr_settings_is_automatic (&self->settings);
  nsr_automatic_start (&self->automatic, &self->settings, 0);
  source->analysed = 0;
  source->opening = opening (self);
  self->peak = 0;
  self->scouting = source->opening == NSR_UNBOUNDED;
  self->holds_opening = self->is_automatic && source->opening > 0;
  restart_engine (self, 0);
}

static gboolean
level_update (NsrSource *source, const NsrSettings *settings, GError **error)
{
  Level *self = (Level *) source;
  const gboolean was_automatic = self->is_automatic;

  self->settings = *settings;
  if (self->position == 0 && self->automatic.held_frames == 0) {
    level_reset (source);
    return TRUE;
  }
  self->is_automatic = nsr_settings_is_automatic (settings);
  if (self->is_automatic && !was_automatic)
    nsr_automatic_start (&self->automatic, settings, self->position);
  source->opening = opening (self);
  instruct_engine (self);
  return !self->holds_opening || self->is_automatic || release (self, error);
}

static void
level_free (NsrSource *source)
{
  Level *self = (Level *) source;

  if (self->engine)
    self->engine->free (self->engine);
  nsr_automatic_clear (&self->automatic);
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
  nsr_automatic_init (&self->automatic, &self->shape);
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
