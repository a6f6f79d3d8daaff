/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tells real jumps in a track's time stamps from their jitter and drift. A jump is real if the
 * stamps stay there. */
#pragma once

#include "track.h"

/* Starts zeroed. */
typedef struct {
  GQueue waiting;
  GstClockTime waiting_time;
  gboolean anchored;
  GstClockTime taken_time;
  gboolean jitters;          /* the stamps have been seen to fall back */
  GstClockTimeDiff expected; /* the stamp of the first waiting block, if nothing jumps */
  GstClockTimeDiff drift;    /* how far the stamps have crept ahead of the samples */
} JumpFinder;

/* Takes over the block. */
void jump_finder_add (JumpFinder *self, const StampedBlock *block);
/* Gives the oldest block and the jump before it. FALSE if there is none, or if it takes later
 * blocks to tell and the track has not `ended`. */
gboolean jump_finder_take (JumpFinder *self, gboolean ended, StampedBlock *block,
                           GstClockTimeDiff *jump);
void jump_finder_clear (JumpFinder *self);
