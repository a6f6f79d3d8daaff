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

/* Adds `count` cells. For ordinary windows `steps` and `step_cells` are constants, so that the sums
 * stay in registers. */
NSR_INLINE void
add_cells (NsrMeter *meter, guint steps, guint step_cells, const gdouble *energies, gsize count,
           NsrQueue *readings)
{
  const guint step = step_cells * meter->cell;
  const gdouble per_frame = meter->per_frame;
  NsrReading *const first = nsr_queue_reserve (readings, count), *reading = first;
  NsrMeterWindow *window = &meter->window;
  gdouble sums[NSR_METER_STEPS] = {0}, peak = meter->peak;
  guint64 end = window->end;
  guint uncounted = window->steps_uncounted;

  for (guint last = 0; last < steps; last++)
    sums[last] = window->energies[last];
  for (gsize i = 0; i < count; i++) {
    gdouble energy = energies[i], level;

    if (step_cells > 1) {
      energy = window->step_energy += energy;
      if (++window->cells_in_step < step_cells)
        continue;
      window->step_energy = window->cells_in_step = 0;
    }
    for (guint last = steps - 1; last > 0; last--)
      sums[last] = sums[last - 1] + energy;
    sums[0] = energy;

    level = sums[steps - 1] * per_frame;
    end += step;
    uncounted = uncounted + 1 == steps ? 0 : uncounted + 1;
    if (G_UNLIKELY (!(level < INFINITY)))
      level = 0;
    else if (uncounted == 0)
      nsr_histogram_add (&meter->histogram, level);
    *reading++ = (NsrReading){end, level};
    peak = MAX (peak, level);
  }
  readings->end += reading - first;
  for (guint last = 0; last < steps; last++)
    window->energies[last] = sums[last];
  window->end = end;
  window->steps_uncounted = uncounted;
  meter->peak = peak;
}

void
nsr_meter_add_cells (NsrMeter *meter, const gdouble *energies, gsize count, NsrQueue *readings)
{
  G_STATIC_ASSERT (NSR_METER_STEPS == 4);
  if (meter->steps == 4 && meter->step_cells == 1)
    add_cells (meter, 4, 1, energies, count, readings);
  else if (meter->steps == 3 && meter->step_cells == 1)
    add_cells (meter, 3, 1, energies, count, readings);
  else
    add_cells (meter, meter->steps, meter->step_cells, energies, count, readings);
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
nsr_meter_finish (NsrMeter *meter, guint64 frames, gdouble energy, NsrQueue *readings)
{
  const gdouble before = meter->steps > 1 ? meter->window.energies[meter->steps - 2] : 0;
  const gdouble level = (before + meter->window.step_energy + energy) * meter->per_frame;

  /* It lies past the end, so that it counts for no event that could have been taken earlier. */
  if (level < INFINITY) {
    const NsrReading reading = {frames + 1, level};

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
