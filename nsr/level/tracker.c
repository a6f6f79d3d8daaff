/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/level/tracker.h"

#include "nsr/cpu/simd.h"

#define STEP_SECONDS 0.016
#define SLOT_SECONDS 0.225
/* A default queue behind a tee holds 1 s. */
#define OPENING_SECONDS 0.83
#define LIVE_OPENING_SECONDS 0.29
/* A codec's delay may fill this share of the opening with near silence. */
#define LEAD_IN_SHARE 0.2

#define DIGITAL_SILENCE 1e-12
#define ROUNDING_NOISE 1.6e-10
/* Ratios of a slot's loudest step to its quietest. Under the first, rounding would set the glide.
 */
#define LEAST_RANGE 1.01
#define WIDE_RANGE 6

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
  const gboolean varies = sums->most > LEAST_RANGE * sums->least && variation < INFINITY;
  const NsrSlot slot = {
      .levels = {.least = grade_of (sums->least * per_frame),
                 .mean = grade_of (mean * per_frame),
                 .most = grade_of (sums->most * per_frame)},
      /* The energy of noise varies by one part in the root of the frames summed, or more. */
      .is_flat = range * range *
                 step<2 * sums->least * sums->least, .is_wide = sums->most> WIDE_RANGE *
                 sums->least,
      .glide = varies ? 1 - sums->jumps / (2 * variation) : 0,
  };

  tracker->level = nsr_grade_level (nsr_judge_add_slot (&tracker->judge, &slot));
  tracker->sums = (NsrSlotSums){0};
}

/* A slot's length of silence is a gap. It discards the slot in progress, whose last step may be
 * silent in part, so that a tone would not look flat. A faint slot stays: it is all that tells of
 * the floor near 16-bit rounding. */
static void
add_silent_step (NsrTracker *tracker)
{
  if (tracker->silent_steps < tracker->slot_steps)
    tracker->silent_steps++;
  if (tracker->silent_steps < tracker->slot_steps)
    return;
  nsr_judge_add_gap (&tracker->judge);
  if (tracker->sums.most * tracker->per_frame > NSR_FAINT_LEVEL)
    tracker->sums = (NsrSlotSums){0};
}

/* The first step after a gap is left out, for the same reason. */
static void
add_audible_step (NsrTracker *tracker, gdouble step)
{
  NsrSlotSums *sums = &tracker->sums;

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

/* One with digital silence in it is silent, and one that is not finite is left out. */
static void
add_any_steps (NsrTracker *tracker, const gdouble *energies, gsize steps)
{
  for (; steps > 0; steps--) {
    gdouble step = 0, quietest = INFINITY;

    for (guint i = 0; i < tracker->step_cells; i++, energies++) {
      step += *energies;
      quietest = MIN (quietest, *energies);
    }
    if (quietest < DIGITAL_SILENCE * tracker->cell)
      add_silent_step (tracker);
    else if (step < INFINITY)
      add_audible_step (tracker, step);
  }
}

/* Begins a slot, in vectors, with steps that are all audible and finite. Returns how many it took,
 * which is 0 if they are not. The usual values of `step_cells` are constants. */
NSR_INLINE gsize
add_ordinary_steps (NsrTracker *tracker, guint step_cells, const gdouble *energies, gsize steps)
{
  const Doubles none = {0};
  Doubles quietest = none + INFINITY, least = quietest, most = none, last = none;
  Doubles sum = none, squares = none, jumps = none;
  NsrSlotSums sums = {.least = INFINITY, .steps = steps - steps % LANES};
  gboolean is_audible = TRUE;

  for (guint i = 0; i < step_cells; i++)
    last += energies[i];
  for (guint done = 0; done < sums.steps; done += LANES, energies += (gsize) LANES * step_cells) {
    Doubles step = -none, jump;

    for (guint i = 0; i < step_cells; i++) {
      Doubles cells = none;

      for (guint lane = 0; lane < LANES; lane++)
        cells[lane] = energies[lane * step_cells + i];
      step += cells;
      quietest = min_doubles (quietest, cells);
    }
    least = min_doubles (least, step);
    most = max_doubles (most, step);
    sum += step;
    squares += step * step;
    jump = step - lanes_from (last, step, LANES - 1);
    jumps += jump * jump;
    last = step;
  }
  for (guint lane = 0; lane < LANES; lane++) {
    is_audible &= quietest[lane] >= DIGITAL_SILENCE * tracker->cell;
    sums.least = MIN (sums.least, least[lane]);
    sums.most = MAX (sums.most, most[lane]);
    sums.sum += sum[lane];
    sums.squares += squares[lane];
    sums.jumps += jumps[lane];
  }
  sums.last = last[LANES - 1];
  if (!is_audible || !(sums.sum < INFINITY))
    return 0;
  tracker->sums = sums;
  return sums.steps;
}

static void
add_steps (NsrTracker *tracker, const gdouble *energies, gsize steps)
{
  const guint step_cells = tracker->step_cells;
  gsize done = 0;

  if (tracker->sums.steps == 0 && tracker->silent_steps == 0 && steps >= LANES)
    done = step_cells == 2   ? add_ordinary_steps (tracker, 2, energies, steps)
           : step_cells == 3 ? add_ordinary_steps (tracker, 3, energies, steps)
                             : add_ordinary_steps (tracker, step_cells, energies, steps);
  if (done < steps)
    add_any_steps (tracker, energies + done * step_cells, steps - done);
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
  gsize steps = tracker->slot_steps - tracker->sums.steps, wanted, taken;

  if (G_UNLIKELY (tracker->cells_to_skip > 0))
    return skip_cells (tracker, count);
  if (G_UNLIKELY (steps * tracker->step_cells > NSR_TRACKER_CELLS))
    steps = NSR_TRACKER_CELLS / tracker->step_cells;
  wanted = steps * tracker->step_cells;
  taken = MIN (count, wanted - tracker->n_waiting);
  if (taken < wanted) {
    memcpy (tracker->waiting + tracker->n_waiting, energies, taken * sizeof *energies);
    tracker->n_waiting += taken;
    if (tracker->n_waiting < wanted)
      return taken;
    tracker->n_waiting = 0;
    energies = tracker->waiting;
  }
  add_steps (tracker, energies, steps);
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

    add_steps (tracker, energies + first + (gsize) step * tracker->step_cells, part);
    step += part;
  }
  tracker->slot_steps = slot_steps;
  if (tracker->sums.steps >= slot_steps)
    end_slot (tracker);
  tracker->cells_to_skip = first + (gsize) steps * tracker->step_cells;
}
