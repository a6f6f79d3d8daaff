/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/level/tracker.h"

#include "nsr/decibels.h"
#include "nsr/grade.h"

#define STEP_SECONDS 0.016
#define SLOT_SECONDS 0.256
#define STEADY_SLOTS 3

/* The compiler works these out. */
#define DB nsr_power_from_db

#define DIGITAL_SILENCE DB (-120)
#define HIGHEST_THRESHOLD DB (-30)
#define HIGHEST_STEADY_FLOOR DB (-36)

#define ABOVE_FLOOR DB (4.5)
#define MOST_ABOVE_DIPS DB (25)
#define MOST_ABOVE_DIPS_IN_SOUND DB (15)
#define BELOW_SOUND DB (-15)
#define CLEAR_SOUND DB (6)
#define STEADY_SPREAD DB (2.5)
#define STEADY_RANGE DB (13)

void
nsr_tracker_start (NsrTracker *tracker, guint rate, guint cell, guint window)
{
  const guint step_cells = MAX (lround (fmin (rate * STEP_SECONDS, window) / cell), 1);

  *tracker = (NsrTracker){
      .cell = cell,
      .step_cells = step_cells,
      .slot_steps = MAX (lround (rate * SLOT_SECONDS / cell / step_cells), 1),
  };
}

static guint64
slot_cells (const NsrTracker *tracker)
{
  return (guint64) tracker->slot_steps * tracker->step_cells;
}

guint64
nsr_tracker_opening (const NsrTracker *tracker)
{
  /* The extra quarter is for the digital silence that codecs put first. */
  return (STEADY_SLOTS * slot_cells (tracker) + slot_cells (tracker) / 4) * tracker->cell;
}

void
nsr_tracker_rewind (NsrTracker *tracker)
{
  *tracker = (NsrTracker){
      .cell = tracker->cell,
      .step_cells = tracker->step_cells,
      .slot_steps = tracker->slot_steps,
      .resting = tracker->resting,
      .level = tracker->level,
  };
}

/* Speech never stays this even for so long, and music is seldom both this even and this quiet. */
static gboolean
is_steady_background (const NsrTracker *tracker)
{
  gdouble lowest = INFINITY, highest = 0, least = INFINITY, most = 0;

  for (guint i = 0; i < STEADY_SLOTS; i++) {
    lowest = MIN (lowest, tracker->recent[i].mean);
    highest = MAX (highest, tracker->recent[i].mean);
    least = MIN (least, tracker->recent[i].least);
    most = MAX (most, tracker->recent[i].most);
  }
  return lowest < HIGHEST_STEADY_FLOOR && highest < lowest * STEADY_SPREAD &&
         most < least * STEADY_RANGE;
}

static void
follow_floor (NsrTracker *tracker)
{
  const gdouble sound = tracker->recent[0].most;
  gdouble floor_top = INFINITY, deepest = INFINITY, dips = INFINITY, allowed = tracker->resting;
  gdouble just_above, unrest, target;

  /* The deepest dip is left out: it may be a fade or a dropout. */
  for (guint i = 0; i < tracker->n_recent; i++) {
    const NsrSlot *slot = &tracker->recent[i];

    floor_top = MIN (floor_top, slot->most);
    dips = MIN (dips, MAX (deepest, slot->least));
    deepest = MIN (deepest, slot->least);
  }
  dips = MIN (dips, floor_top);
  just_above = floor_top * ABOVE_FLOOR;
  /* A restless background needs more room than an even one. */
  unrest = floor_top / dips;
  target = MIN (just_above * unrest * unrest, MIN (dips * MOST_ABOVE_DIPS, HIGHEST_THRESHOLD));

  /* The threshold falls freely, but rises only on evidence that the floor is not itself the sound.
   * Sound between stretches of digital silence is no such evidence. */
  if (tracker->gated_slots > 0)
    tracker->gated_slots--;
  else if (sound * BELOW_SOUND > floor_top)
    allowed = MAX (allowed, sound * BELOW_SOUND);
  if (is_steady_background (tracker))
    allowed = MAX (allowed, just_above);
  tracker->level = tracker->resting = MIN (target, allowed);

  /* Words trail off, and weak ones follow strong ones. */
  if (sound > tracker->resting * CLEAR_SOUND)
    tracker->level = MIN (tracker->resting, MIN (just_above, dips * MOST_ABOVE_DIPS_IN_SOUND));
}

static gdouble
graded_level (gdouble energy, gdouble frames)
{
  return nsr_grade_level (nsr_grade (energy / frames));
}

static void
end_slot (NsrTracker *tracker)
{
  const gdouble step = (gdouble) tracker->step_cells * tracker->cell;

  memmove (tracker->recent + 1, tracker->recent, sizeof tracker->recent - sizeof (NsrSlot));
  tracker->recent[0] = (NsrSlot){
      graded_level (tracker->slot.least, step),
      graded_level (tracker->slot.mean, step * tracker->slot_steps),
      graded_level (tracker->slot.most, step),
  };
  tracker->n_recent = MIN (tracker->n_recent + 1, NSR_TRACKER_SLOTS);
  tracker->steps_in_slot = 0;
  follow_floor (tracker);
}

static void
end_step (NsrTracker *tracker, gdouble energy)
{
  const NsrSlot slot = tracker->steps_in_slot == 0 ? (NsrSlot){INFINITY, 0, 0} : tracker->slot;

  tracker->slot = (NsrSlot){MIN (slot.least, energy), slot.mean + energy, MAX (slot.most, energy)};
  if (++tracker->steps_in_slot == tracker->slot_steps)
    end_slot (tracker);
}

void
nsr_tracker_add_silent_cells (NsrTracker *tracker, guint64 count)
{
  tracker->silent_cells += count;
  if (tracker->silent_cells >= slot_cells (tracker))
    tracker->gated_slots = NSR_TRACKER_SLOTS;
}

gsize
nsr_tracker_add_cells (NsrTracker *tracker, const gdouble *energies, gsize count)
{
  const gdouble silence = DIGITAL_SILENCE * tracker->cell;
  gdouble step_energy = tracker->step_energy;
  guint cells = tracker->cells_in_step;
  gsize taken = 0;

  while (taken < count) {
    const gdouble energy = energies[taken++];

    if (energy < silence) {
      nsr_tracker_add_silent_cells (tracker, 1);
    } else if (tracker->silent_cells > 0) {
      /* This cell may be silent in part, which would look like a dip of the floor. */
      tracker->silent_cells = 0;
    } else if (energy < INFINITY) {
      step_energy += energy;
      if (++cells < tracker->step_cells)
        continue;
      end_step (tracker, step_energy);
      step_energy = 0;
      cells = 0;
      if (tracker->steps_in_slot == 0)
        break;
    }
  }
  tracker->step_energy = step_energy;
  tracker->cells_in_step = cells;
  return taken;
}
