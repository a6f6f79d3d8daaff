/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* auto-threshold: follows the noise floor on the grid, and gives each cell a threshold from the
 * cells before it. */
#pragma once

#include "nsr/nsr.h"

typedef struct {
  gdouble level; /* the threshold as a mean square; 0 while there is none */
} NsrTracker;

void nsr_tracker_start (NsrTracker *tracker, guint rate, guint cell);
/* Writes the threshold that holds after each cell. */
void nsr_tracker_add_cells (NsrTracker *tracker, const gdouble *energies, gsize count,
                            gdouble *levels);
/* Takes constant time. */
void nsr_tracker_add_silent_cells (NsrTracker *tracker, guint64 count);
