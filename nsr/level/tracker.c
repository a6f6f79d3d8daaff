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
#define GLIDE_RANGE 5

void
nsr_tracker_start (NsrTracker *tracker, guint rate, guint cell, guint window, gboolean live)
{
  const guint step_cells = MAX (lround (fmin (rate * STEP_SECONDS, window) / cell), 1);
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
static gint16
grade_of (gdouble level)
{
  return (gint16) nsr_grade (CLAMP (level, ROUNDING_NOISE, 1));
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
      .least = grade_of (sums->least * per_frame),
      .mean = grade_of (mean * per_frame),
      .most = grade_of (sums->most * per_frame),
      /* The energy of noise varies by one part in the root of the frames summed, or more. */
      .is_flat = range * range * step < 2 * sums->least * sums->least,
      .glide = varies ? 1 - sums->jumps / (2 * variation) : 0,
  };

  tracker->level = nsr_grade_level (nsr_judge_add_slot (&tracker->judge, &slot));
}

NSR_INLINE void
add_to_part (NsrPartStep *part, gdouble energy, gdouble silence)
{
  part->energy += energy;
  part->has_silence |= energy < silence;
  part->cells++;
}

/* A gap discards the slot in progress, whose last step may be silent in part, so that a tone would
 * not look flat. A faint slot stays: it is all that tells of the floor near 16-bit rounding. */
NSR_INLINE void
add_silent_steps (NsrTracker *tracker, NsrSlotSums *sums, guint64 count)
{
  tracker->silent_steps += count;
  if (tracker->silent_steps >= tracker->slot_steps) {
    nsr_judge_add_gap (&tracker->judge);
    if (sums->most * tracker->per_frame > NSR_FAINT_LEVEL)
      *sums = (NsrSlotSums){0};
  }
}

static gsize
skip_cells (NsrTracker *tracker, guint64 count)
{
  const gsize skipped = MIN (count, tracker->cells_to_skip);

  tracker->cells_to_skip -= skipped;
  return skipped;
}

/* A step with digital silence in it, or with samples that are not finite, is left out. So is
 * the first after a gap. */
NSR_INLINE void
end_step (NsrTracker *tracker, NsrSlotSums *sums, gdouble step, gboolean has_silence)
{
  if (G_UNLIKELY (has_silence || !(step < INFINITY))) {
    add_silent_steps (tracker, sums, has_silence);
    return;
  }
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

/* Takes cells up to the end of a slot at most, and returns how many. Whole steps go fastest, with a
 * constant `step_cells`. */
NSR_INLINE gsize
take_cells (NsrTracker *tracker, guint step_cells, const gdouble *energies, gsize count)
{
  const gdouble silence = DIGITAL_SILENCE * tracker->cell;
  const guint slot_steps = tracker->slot_steps;
  NsrSlotSums sums = tracker->sums;
  gsize taken = 0;

  while (tracker->part.cells > 0 && taken < count) {
    add_to_part (&tracker->part, energies[taken++], silence);
    if (tracker->part.cells == step_cells) {
      end_step (tracker, &sums, tracker->part.energy, tracker->part.has_silence);
      tracker->part = (NsrPartStep){0};
    }
  }
  for (; sums.steps < slot_steps && taken + step_cells <= count; taken += step_cells) {
    gdouble step = energies[taken], quietest = step;

    for (guint i = 1; i < step_cells; i++) {
      step += energies[taken + i];
      quietest = MIN (quietest, energies[taken + i]);
    }
    end_step (tracker, &sums, step, quietest < silence);
  }
  while (sums.steps < slot_steps && taken < count)
    add_to_part (&tracker->part, energies[taken++], silence);
  tracker->sums = sums;
  return taken;
}

static gsize
fill_slot (NsrTracker *tracker, const gdouble *energies, gsize count)
{
  gsize taken;

  if (G_UNLIKELY (tracker->cells_to_skip > 0))
    return skip_cells (tracker, count);
  if (tracker->step_cells == 2)
    taken = take_cells (tracker, 2, energies, count);
  else if (tracker->step_cells == 3)
    taken = take_cells (tracker, 3, energies, count);
  else
    taken = take_cells (tracker, tracker->step_cells, energies, count);
  if (tracker->sums.steps >= tracker->slot_steps) {
    end_slot (tracker);
    tracker->sums = (NsrSlotSums){0};
  }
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
  NsrPartStep *part = &tracker->part;

  count -= skip_cells (tracker, count);
  if (count == 0)
    return;
  add_silent_steps (tracker, &tracker->sums, (part->cells + count) / tracker->step_cells);
  part->cells = (part->cells + count) % tracker->step_cells;
  part->energy = 0;
  part->has_silence = part->cells > 0;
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
  gsize done = count == tracker->opening_cells ? lead_in (energies, count) : 0;
  const guint steps = (count - done) / tracker->step_cells;

  /* Longer slots, so that all of the opening has its say. */
  if (steps >= slot_steps)
    tracker->slot_steps = steps / (steps / slot_steps);
  while (done < count)
    done += fill_slot (tracker, energies + done, count - done);
  tracker->slot_steps = slot_steps;
  tracker->cells_to_skip = count;
}
