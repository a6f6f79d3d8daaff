/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads the grid: the level as it goes, and the peak, the floor and a threshold to suggest. */
#pragma once

#include "nsr/level/histogram.h"
#include "nsr/queue.h"

#define NSR_METER_STEPS 4

/* The mean square of the window that ends before frame `end`; 0 if it is not finite. */
typedef struct {
  guint64 end;
  gdouble level;
} NsrReading;

typedef struct {
  guint64 end;                       /* the frame after the last step */
  gdouble energies[NSR_METER_STEPS]; /* of the last step, the last two, and so on */
  gdouble step_energy;
  guint cells_in_step, steps_uncounted;
} NsrMeterWindow;

typedef struct {
  /* The window, as near as cells come: up to NSR_METER_STEPS steps of `step_cells` each. */
  guint steps, step_cells, cell;
  gdouble per_frame; /* turns such a window's energy into a level */
  NsrMeterWindow window;

  gdouble peak;
  NsrHistogram histogram; /* of windows that lie end to end */
} NsrMeter;

/* Starts a stream. The levels of earlier ones stay; a new meter is all zeros. */
void nsr_meter_start (NsrMeter *meter, guint window, guint cell);
/* These add an NsrReading for each step to `readings`. */
void nsr_meter_add_cells (NsrMeter *meter, const gdouble *energies, gsize count,
                          NsrQueue *readings);
/* Takes constant time. */
void nsr_meter_add_silent_cells (NsrMeter *meter, guint64 count, NsrQueue *readings);
/* Ends a stream of `frames`, whose last, incomplete cell has this energy. */
void nsr_meter_finish (NsrMeter *meter, guint64 frames, gdouble energy, NsrQueue *readings);

/* `threshold_db` is the one in force, relative to full scale. */
void nsr_meter_read (const NsrMeter *meter, NsrReference reference, gdouble threshold_db,
                     NsrLevels *levels);
