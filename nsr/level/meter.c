/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/level/meter.h"

#include "nsr/decibels.h"
#include "nsr/grade.h"

#define BIN_GRADES 4

/* The floor is the level that this share of the windows stay under. */
#define FLOOR_SHARE 0.05
/* Sound that varies by less than this has no pauses to find. */
#define STEADY_DB 6.0
/* The suggestion lies this share of the way from the floor to the peak, within the next two. */
#define SUGGESTED_SHARE 0.35
#define MOST_ABOVE_FLOOR_DB 15.0
#define MOST_BELOW_PEAK_DB 60.0

void
nsr_meter_start (NsrMeter *meter, guint window, guint cell)
{
  const guint cells = MAX ((window + cell / 2) / cell, 1);

  meter->cell = cell;
  meter->step_cells = (cells + NSR_METER_STEPS - 1) / NSR_METER_STEPS;
  meter->steps = (cells + meter->step_cells / 2) / meter->step_cells;
  meter->per_frame = 1.0 / ((gdouble) meter->steps * meter->step_cells * cell);
  meter->window = (NsrMeterWindow){0};
}

/* Adds `count` cells. `steps` is a constant, so that the sums stay in registers. */
NSR_INLINE void
add_cells (NsrMeter *meter, guint steps, const gdouble *energies, gsize count, NsrQueue *readings)
{
  const guint step = meter->step_cells * meter->cell;
  NsrReading *const first = nsr_queue_reserve (readings, count), *reading = first;
  NsrMeterWindow window = meter->window;
  gdouble peak = meter->peak;

  for (gsize i = 0; i < count; i++) {
    gdouble level;

    window.step_energy += energies[i];
    if (++window.cells_in_step < meter->step_cells)
      continue;
    for (guint last = steps - 1; last > 0; last--)
      window.energies[last] = window.energies[last - 1] + window.step_energy;
    window.energies[0] = window.step_energy;
    window.step_energy = 0;
    window.cells_in_step = 0;

    level = window.energies[steps - 1] * meter->per_frame;
    window.end += step;
    *reading++ = (NsrReading){window.end, level < INFINITY ? level : 0};
    if (G_UNLIKELY (level > peak) && level < INFINITY)
      peak = level;
    if (++window.steps_uncounted < steps)
      continue;
    window.steps_uncounted = 0;
    if (level < INFINITY)
      meter->counts[MIN (nsr_grade (level) / BIN_GRADES, NSR_METER_BINS - 1)]++;
  }
  readings->end += reading - first;
  meter->window = window;
  meter->peak = peak;
}

void
nsr_meter_add_cells (NsrMeter *meter, const gdouble *energies, gsize count, NsrQueue *readings)
{
  G_STATIC_ASSERT (NSR_METER_STEPS == 4);
  if (meter->steps == 4)
    add_cells (meter, 4, energies, count, readings);
  else if (meter->steps == 3)
    add_cells (meter, 3, energies, count, readings);
  else if (meter->steps == 2)
    add_cells (meter, 2, energies, count, readings);
  else
    add_cells (meter, 1, energies, count, readings);
}

void
nsr_meter_add_silent_cells (NsrMeter *meter, guint64 count, NsrQueue *readings)
{
  const guint64 window = (guint64) meter->steps * meter->step_cells;
  /* The first window may still hold sound; after it, whole windows change only their count. */
  const guint64 skipped = count > window ? count / window - 1 : 0;
  const gdouble silence = 0;

  for (guint64 i = skipped * window; i < count; i++)
    nsr_meter_add_cells (meter, &silence, 1, readings);
  meter->counts[0] += skipped;
  meter->window.end += skipped * window * meter->cell;
}

void
nsr_meter_finish (NsrMeter *meter, gdouble energy, NsrQueue *readings)
{
  const gdouble before = meter->steps > 1 ? meter->window.energies[meter->steps - 2] : 0;
  const gdouble level = (before + meter->window.step_energy + energy) * meter->per_frame;

  /* The stream's end lies somewhere after the last step, so this counts for any region there. */
  if (level < INFINITY) {
    const NsrReading reading = {meter->window.end, level};

    NSR_QUEUE_PUSH (readings, NsrReading, reading);
    meter->peak = MAX (meter->peak, level);
  }
}

/* The level in dB that `share` of the windows from `first_bin` up stay under; `otherwise` if there
 * are none. */
static gdouble
quantile_db (const NsrMeter *meter, guint first_bin, gdouble share, gdouble otherwise)
{
  gdouble total = 0, below = 0;

  for (guint bin = first_bin; bin < NSR_METER_BINS; bin++)
    total += (gdouble) meter->counts[bin];
  for (guint bin = first_bin; bin < NSR_METER_BINS; bin++) {
    below += (gdouble) meter->counts[bin];
    if (below > share * total)
      return bin == 0 ? NSR_MIN_DB : nsr_db_from_level (nsr_grade_level (bin * BIN_GRADES + 2));
  }
  return otherwise;
}

/* Digital silence is the floor only if the rest has none: no level well under the peak at which a
 * good part of it lies. */
static gdouble
floor_db (const NsrMeter *meter, gdouble peak)
{
  const gdouble audible = quantile_db (meter, 1, FLOOR_SHARE, peak);
  const gdouble above = quantile_db (meter, 1, 3 * FLOOR_SHARE, peak);

  if (above - audible < STEADY_DB / 2 && peak - audible > 2 * STEADY_DB)
    return audible;
  return MIN (quantile_db (meter, 0, FLOOR_SHARE, peak), peak);
}

static gdouble
suggest_db (gdouble peak, gdouble background)
{
  const gdouble range = peak - background;

  if (range < STEADY_DB)
    return background - STEADY_DB;
  return MAX (background + MIN (SUGGESTED_SHARE * range, MOST_ABOVE_FLOOR_DB),
              peak - MOST_BELOW_PEAK_DB);
}

static gdouble
round_db (gdouble db)
{
  return MAX (nsr_round_db (db), NSR_MIN_DB);
}

void
nsr_meter_read (const NsrMeter *meter, NsrReference reference, gdouble threshold_db,
                NsrLevels *levels)
{
  const gdouble peak = nsr_db_from_level (meter->peak), background = floor_db (meter, peak);
  gdouble suggested = suggest_db (peak, background) - (reference == NSR_REFERENCE_PEAK ? peak : 0);

  if (meter->peak < NSR_MIN_LEVEL)
    suggested = NSR_DEFAULT_THRESHOLD_DB;
  *levels = (NsrLevels){.peak_db = round_db (peak),
                        .floor_db = round_db (background),
                        .suggested_threshold_db = round_db (MIN (suggested, NSR_MAX_DB))};
}
