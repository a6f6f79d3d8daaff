/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stereo whose channels are in opposite phase, as from a miswired cable, vanishes in a mono mix. */
#pragma once

#include "block.h"

/* Starts zeroed. */
typedef struct {
  gdouble stereo_energy, mono_energy;
} PhaseGuard;

/* TRUE if the stereo so far, this block included, would cancel. */
gboolean phase_guard_add (PhaseGuard *self, const Block *stereo);

/* A copy with the left channel on both sides. */
Block phase_double_left (const Block *stereo);
