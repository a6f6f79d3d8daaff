/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Step 6 of the rule: remembers the grid for as long as a cut may fall in it, and places cuts. */
#pragma once

#include "nsr/queue.h"

typedef struct {
  guint cell;
  guint64 cells;     /* added so far */
  NsrQueue plateaus; /* of equally loud cells */
} NsrCuts;

/* Begins a stream, with zeroed cuts or ones that were in use. */
void nsr_cuts_start (NsrCuts *cuts, guint cell);
void nsr_cuts_clear (NsrCuts *cuts);

/* Adds `count` cells of this energy to the grid. */
void nsr_cuts_add (NsrCuts *cuts, gdouble energy, guint64 count);
/* Counts cells while no cuts are wanted. They pass for as loud as the next that is added. */
static inline void
nsr_cuts_skip (NsrCuts *cuts, guint64 count)
{
  cuts->cells += count;
}
/* No later cut will fall before `frame`. */
void nsr_cuts_forget (NsrCuts *cuts, guint64 frame);
/* The centre of the quietest cell that lies wholly in `from` up to `to`, the latest on a tie; `to`
 * if there is no such cell. */
guint64 nsr_cuts_place (NsrCuts *cuts, guint64 from, guint64 to);
