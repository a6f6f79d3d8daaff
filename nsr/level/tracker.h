/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The automatic threshold: the energies of cells go in, and a level comes out. docs/threshold.md
 * gives the reasoning. Cells make steps of about 16 ms, and steps make slots of about 0.22 s; each
 * slot sets the threshold for the next. */
#pragma once

#include "nsr/level/judge.h"

#define NSR_MAX_OPENING_CELLS 256
#define NSR_TRACKER_CELLS 64

/* The steps so far of a slot in progress. */
typedef struct {
  gdouble least, most, last;   /* of their energies */
  gdouble sum, squares, jumps; /* of these, their squares, and their squared changes */
  guint steps;
} NsrSlotSums;

typedef struct {
  guint window, cell, step_cells, slot_steps;
  guint opening_cells;
  gdouble per_frame; /* turns a step's energy into a level */

  gsize cells_to_skip;                /* they were seen as the opening */
  gdouble waiting[NSR_TRACKER_CELLS]; /* cells that are too few to complete the slot */
  guint n_waiting;
  NsrSlotSums sums;
  guint silent_steps; /* since the last audible one, up to a slot's */
  NsrJudge judge;

  gdouble level; /* the threshold now, as a mean square */
} NsrTracker;

/* Begins at the lowest threshold. `live` shortens the opening. */
void nsr_tracker_start (NsrTracker *tracker, guint rate, guint cell, guint window, gboolean live);
/* Sets the threshold of a stream's opening from its first `opening_cells`, or from all cells of a
 * shorter stream. The stream is then added from its first cell. */
void nsr_tracker_open (NsrTracker *tracker, const gdouble *energies, gsize count);

/* The limit (engine.h) now, where `lowest` is the energy of a window that it stays at or above. */
gdouble nsr_tracker_get_limit (const NsrTracker *tracker, gdouble lowest);
/* Takes the next cells, and writes for each the limit of the cell after it. */
void nsr_tracker_add_cells (NsrTracker *tracker, const gdouble *energies, gsize count,
                            gdouble lowest, gdouble *next_limits);
/* Takes cells of digital silence in constant time. They leave the limit as it is. */
void nsr_tracker_add_silent_cells (NsrTracker *tracker, guint64 count);
