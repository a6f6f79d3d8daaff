/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The arithmetic of the rule that host code and GPU kernels share. It includes nothing, so that
 * kernels can. */
#pragma once

/* A lower level is never a hit. */
#define NSR_MIN_LEVEL 1e-30

/* The least energy of a hit, given the threshold as the energy of a window of `window` frames. It
 * is a hair low, so that a tie is a hit in whatever order a backend adds. */
#define NSR_LIMIT(energy, window)                                                                  \
  ((1 - 1e-10) * ((energy) > NSR_MIN_LEVEL * (window) ? (energy) : NSR_MIN_LEVEL * (window)))

/* The first frame that a hit at frame `hit` covers. */
#define NSR_COVER_START(hit, window) ((hit) + 1 > (window) ? (hit) + 1 - (window) : 0)
