/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/level/meter.h"

#include "nsr/decibels.h"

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
      nsr_histogram_add (&meter->histogram, level);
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
  meter->histogram.counts[0] += skipped;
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

void
nsr_meter_read (const NsrMeter *meter, NsrReference reference, gdouble threshold_db,
                NsrLevels *levels)
{
  *levels = nsr_histogram_read (&meter->histogram, nsr_db_from_level (meter->peak), threshold_db);
  if (reference == NSR_REFERENCE_PEAK)
    levels->suggested_threshold_db = levels->threshold_fit == NSR_FIT_UNKNOWN
                                         ? NSR_DEFAULT_THRESHOLD_DB
                                         : levels->suggested_threshold_db - levels->peak_db;
  levels->suggested_threshold_db =
      CLAMP (ceil (levels->suggested_threshold_db), NSR_MIN_DB, NSR_MAX_DB);
  levels->peak_db = nsr_round_db (levels->peak_db);
  levels->floor_db = nsr_round_db (levels->floor_db);
}
