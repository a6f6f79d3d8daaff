/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Step 7 of the rule: gathers the pieces that the earlier steps make into regions of at least
 * `min_region`. A short one takes in the pieces after it while the whole fits `max_region`. If it
 * is still short then, it goes to the region before it, where that fits. */
#pragma once

#include "nsr/nsr.h"
#include "nsr/queue.h"

/* An event that has no level yet. */
typedef struct {
  NsrEventType type;
  guint64 start, end;
  guint64 moment; /* START: where its sound begins. ALARM: where it was due */
} NsrDecision;

typedef struct {
  gboolean exists;
  guint64 start, end, sound_start;
} NsrStretch;

typedef struct {
  guint64 min_region, max_region; /* the owner sets these; 0 is no limit */

  /* In stream order. */
  NsrStretch begun; /* the region whose start is announced and whose end is not */
  NsrStretch group; /* complete pieces that are short together, and would fit into `begun` */
  NsrStretch piece; /* the incomplete piece, unless it is part of `begun` */
  gboolean growing; /* it is */

  NsrQueue decisions;
} NsrGather;

void nsr_gather_open (NsrGather *gather, guint64 start, guint64 sound_start);
void nsr_gather_close (NsrGather *gather, guint64 end);
/* The pieces are settled up to `settled`. Returns how far the regions are. */
guint64 nsr_gather_advance (NsrGather *gather, guint64 settled);
/* No more pieces come. */
void nsr_gather_finish (NsrGather *gather);
