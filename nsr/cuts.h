/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Step 7 of the rule: remembers the grid for as long as a cut may fall in it, and places cuts. */
#pragma once

#include <glib.h>

typedef struct {
  guint cell;
  guint64 cells; /* added so far */
  GArray *runs;  /* of equally loud cells; those before `first_run` are forgotten */
  guint first_run;
} NsrCuts;

void nsr_cuts_init (NsrCuts *cuts, guint cell);
void nsr_cuts_clear (NsrCuts *cuts);

/* Adds `count` cells of this energy to the grid. */
void nsr_cuts_add (NsrCuts *cuts, gdouble energy, guint64 count);
/* No later cut will fall before `frame`. */
void nsr_cuts_forget (NsrCuts *cuts, guint64 frame);
/* The centre of the quietest cell that lies wholly in `from` up to `to`, the latest on a tie; `to`
 * if there is no such cell. */
guint64 nsr_cuts_place (NsrCuts *cuts, guint64 from, guint64 to);
