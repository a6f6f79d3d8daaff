/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* auto-threshold: follows the noise floor on the grid. Cells make steps of about 16 ms, and steps
 * make slots of a quarter second; each slot sets the threshold for the next. Levels are mean
 * squares. */
#pragma once

#include "nsr/nsr.h"

#define NSR_TRACKER_SLOTS 20

typedef struct {
  gdouble least, mean, most; /* of its steps */
} NsrSlot;

typedef struct {
  guint cell, step_cells, slot_steps;

  gdouble step_energy;
  guint cells_in_step, steps_in_slot;
  NsrSlot slot;         /* in progress: energies, with their sum in `mean` */
  guint64 silent_cells; /* since the last audible one */

  NsrSlot recent[NSR_TRACKER_SLOTS]; /* newest first */
  guint n_recent;
  guint gated_slots; /* left for which a stretch of digital silence is remembered */

  gdouble resting; /* the threshold that a sound has to reach out of a pause */
  gdouble level;   /* the threshold now; 0 while the floor is unknown */
} NsrTracker;

void nsr_tracker_start (NsrTracker *tracker, guint rate, guint cell, guint window);
/* The frames that it takes to tell whether a stream opens with background noise. */
guint64 nsr_tracker_opening (const NsrTracker *tracker);
/* Goes back to the stream's start, and begins it with the threshold found so far. */
void nsr_tracker_rewind (NsrTracker *tracker);

/* Takes cells up to the end of a slot at most, where `level` may change, and returns how many. */
gsize nsr_tracker_add_cells (NsrTracker *tracker, const gdouble *energies, gsize count);
/* Takes constant time, and leaves the threshold as it is. */
void nsr_tracker_add_silent_cells (NsrTracker *tracker, guint64 count);
