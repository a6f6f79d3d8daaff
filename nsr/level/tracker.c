/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/level/tracker.h"

#include "nsr/grade.h"

#define STEP_SECONDS 0.016
#define SLOT_SECONDS 0.225
/* A default queue behind a tee holds 1 s. */
#define OPENING_SECONDS 0.83
#define LIVE_OPENING_SECONDS 0.29
/* A codec's delay may fill this share of the opening with near silence. */
#define LEAD_IN_SHARE 0.2

#define DIGITAL_SILENCE 1e-12
#define ROUNDING_NOISE 2e-10
/* Hum and the rumble in pink noise glide too, but over less than this ratio. */
#define GLIDE_RANGE 6

void
nsr_tracker_start (NsrTracker *tracker, guint rate, guint cell, guint window, gboolean live)
{
  const guint step_cells =
      CLAMP (lround (fmin (rate * STEP_SECONDS, window) / cell), 1, NSR_TRACKER_CELLS);
  const guint opening = (guint) (rate * (live ? LIVE_OPENING_SECONDS : OPENING_SECONDS) / cell);

  *tracker = (NsrTracker){
      .window = window,
      .cell = cell,
      .step_cells = step_cells,
      .per_frame = 1.0 / (step_cells * cell),
      .slot_steps = MAX ((guint) (rate * SLOT_SECONDS / cell / step_cells), 1),
      .opening_cells = MIN (opening, NSR_MAX_OPENING_CELLS),
  };
  tracker->level = nsr_grade_level (nsr_judge_start (&tracker->judge));
}

/* Levels above full scale are all alike to the threshold. So are those of 16-bit rounding and
 * under, which come and go with single samples and would make a floor look deep and restless. */
static gint
grade_of (gdouble level)
{
  return (gint) nsr_grade (CLAMP (level, ROUNDING_NOISE, 1));
}

static void
end_slot (NsrTracker *tracker)
{
  const NsrSlotSums *sums = &tracker->sums;
  const gdouble step = (gdouble) tracker->step_cells * tracker->cell,
                per_frame = tracker->per_frame;
  const gdouble mean = sums->sum / sums->steps, range = sums->most - sums->least;
  const gdouble variation = sums->squares - sums->sum * mean;
  const gboolean varies = sums->most > GLIDE_RANGE * sums->least && variation < INFINITY;
  const NsrSlot slot = {
      .levels = {.least = grade_of (sums->least * per_frame),
                 .mean = grade_of (mean * per_frame),
                 .most = grade_of (sums->most * per_frame)},
      /* The energy of noise varies by one part in the root of the frames summed, or more. */
      .is_flat = range * range * step < 2 * sums->least * sums->least,
      .glide = varies ? 1 - sums->jumps / (2 * variation) : 0,
  };

  tracker->level = nsr_grade_level (nsr_judge_add_slot (&tracker->judge, &slot));
  tracker->sums = (NsrSlotSums){0};
}

/* A slot's length of silence is a gap. It discards the slot in progress, whose last step may be
 * silent in part, so that a tone would not look flat. A faint slot stays: it is all that tells of
 * the floor near 16-bit rounding. */
NSR_INLINE void
add_silent_step (NsrTracker *tracker, NsrSlotSums *sums)
{
  if (tracker->silent_steps < tracker->slot_steps)
    tracker->silent_steps++;
  if (tracker->silent_steps < tracker->slot_steps)
    return;
  nsr_judge_add_gap (&tracker->judge);
  if (sums->most * tracker->per_frame > NSR_FAINT_LEVEL)
    *sums = (NsrSlotSums){0};
}

/* The first step after a gap is left out, for the same reason. */
NSR_INLINE void
add_audible_step (NsrTracker *tracker, NsrSlotSums *sums, gdouble step)
{
  if (G_UNLIKELY (tracker->silent_steps > 0)) {
    const gboolean ends_gap = tracker->silent_steps >= tracker->slot_steps;

    tracker->silent_steps = 0;
    if (ends_gap)
      return;
  }
  if (G_UNLIKELY (sums->steps++ == 0))
    sums->least = sums->last = step;
  sums->least = MIN (sums->least, step);
  sums->most = MAX (sums->most, step);
  sums->sum += step;
  sums->squares += step * step;
  sums->jumps += (step - sums->last) * (step - sums->last);
  sums->last = step;
}

/* Takes whole steps. One with digital silence in it is silent, and one that is not finite is left
 * out. The usual values of `step_cells` are constants. */
NSR_INLINE void
add_steps (NsrTracker *tracker, guint step_cells, const gdouble *energies, gsize count)
{
  const gdouble silence = DIGITAL_SILENCE * tracker->cell;
  NsrSlotSums sums = tracker->sums;

  for (gsize first = 0; first < count; first += step_cells) {
    gdouble step = energies[first], quietest = step;

    for (guint i = 1; i < step_cells; i++) {
      step += energies[first + i];
      quietest = MIN (quietest, energies[first + i]);
    }
    if (G_UNLIKELY (quietest < silence))
      add_silent_step (tracker, &sums);
    else if (G_LIKELY (step < INFINITY))
      add_audible_step (tracker, &sums, step);
  }
  tracker->sums = sums;
}

static void
add_whole_steps (NsrTracker *tracker, const gdouble *energies, gsize count)
{
  if (tracker->step_cells == 2)
    add_steps (tracker, 2, energies, count);
  else if (tracker->step_cells == 3)
    add_steps (tracker, 3, energies, count);
  else
    add_steps (tracker, tracker->step_cells, energies, count);
  if (tracker->sums.steps >= tracker->slot_steps)
    end_slot (tracker);
}

static gsize
skip_cells (NsrTracker *tracker, guint64 count)
{
  const gsize skipped = MIN (count, tracker->cells_to_skip);

  tracker->cells_to_skip -= skipped;
  return skipped;
}

/* Takes cells up to the end of a slot at most, and returns how many. They wait until there may be
 * enough for the slot, so that a short buffer costs only a copy. */
NSR_INLINE gsize
fill_slot (NsrTracker *tracker, const gdouble *energies, gsize count)
{
  gsize wanted = (gsize) (tracker->slot_steps - tracker->sums.steps) * tracker->step_cells, taken;

  if (G_UNLIKELY (tracker->cells_to_skip > 0))
    return skip_cells (tracker, count);
  if (G_UNLIKELY (wanted > NSR_TRACKER_CELLS))
    wanted = NSR_TRACKER_CELLS - NSR_TRACKER_CELLS % tracker->step_cells;
  taken = MIN (count, wanted - tracker->n_waiting);
  if (taken < wanted) {
    memcpy (tracker->waiting + tracker->n_waiting, energies, taken * sizeof *energies);
    tracker->n_waiting += taken;
    if (tracker->n_waiting < wanted)
      return taken;
    tracker->n_waiting = 0;
    energies = tracker->waiting;
  }
  add_whole_steps (tracker, energies, wanted);
  return taken;
}

gdouble
nsr_tracker_get_limit (const NsrTracker *tracker, gdouble lowest)
{
  const gdouble window = tracker->window, threshold = MAX (tracker->level * window, lowest);

  return NSR_LIMIT (threshold, window);
}

void
nsr_tracker_add_cells (NsrTracker *tracker, const gdouble *energies, gsize count, gdouble lowest,
                       gdouble *next_limits)
{
  gdouble limit = nsr_tracker_get_limit (tracker, lowest);

  for (gsize done = 0; done < count;) {
    const gsize end = done + fill_slot (tracker, energies + done, count - done);

    for (; done + 1 < end; done++)
      next_limits[done] = limit;
    next_limits[done++] = limit = nsr_tracker_get_limit (tracker, lowest);
  }
}

void
nsr_tracker_add_silent_cells (NsrTracker *tracker, guint64 count)
{
  static const gdouble silence[NSR_TRACKER_CELLS];
  /* Whole steps beyond a gap change nothing. */
  const guint64 gap = (guint64) (tracker->slot_steps + 1) * tracker->step_cells;

  count -= skip_cells (tracker, count);
  if (count > gap)
    count = gap + (count - gap) % tracker->step_cells;
  while (count > 0)
    count -= fill_slot (tracker, silence, MIN (count, NSR_TRACKER_CELLS));
}

/* The cells at the start that are much quieter than those just after its lead-in would end. */
static gsize
lead_in (const gdouble *energies, gsize count)
{
  const gsize most = (gsize) ((gdouble) count * LEAD_IN_SHARE);
  gdouble rest = 0;
  gsize cells = 0;

  for (gsize i = most; i < most + most / 2; i++)
    rest += energies[i];
  while (cells < most && energies[cells] * (gdouble) most < rest)
    cells++;
  return cells;
}

void
nsr_tracker_open (NsrTracker *tracker, const gdouble *energies, gsize count)
{
  const guint slot_steps = tracker->slot_steps;
  const gsize first = count == tracker->opening_cells ? lead_in (energies, count) : 0;
  const guint steps = (count - first) / tracker->step_cells;

  /* Longer slots, so that all of the opening has its say. */
  if (steps >= slot_steps)
    tracker->slot_steps = steps / (steps / slot_steps);
  for (guint step = 0; step < steps;) {
    const guint part = MIN (steps - step, tracker->slot_steps - tracker->sums.steps);

    add_whole_steps (tracker, energies + first + (gsize) step * tracker->step_cells,
                     (gsize) part * tracker->step_cells);
    step += part;
  }
  tracker->slot_steps = slot_steps;
  if (tracker->sums.steps >= slot_steps)
    end_slot (tracker);
  tracker->cells_to_skip = first + (gsize) steps * tracker->step_cells;
}
