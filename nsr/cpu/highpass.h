/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A Butterworth highpass of the fourth order, as two sections, in a form that vectors can run.
 *
 * A section's output depends on the two before it, which would make each sample wait for the last.
 * Multiplying its numerator and denominator by the denominator with the middle sign turned leaves a
 * denominator that looks back 2 and 4 samples, the next time 4 and 8, and so on. Once it looks back
 * a whole vector, no lane waits for another. */
#pragma once

#include <glib.h>

#define NSR_HIGHPASS_SECTIONS 2
#define NSR_HIGHPASS_DOUBLINGS 3
#define NSR_HIGHPASS_LANES (1 << NSR_HIGHPASS_DOUBLINGS)
/* A sample beyond this, or NaN, passes as it is and counts as 0 for the samples after it. */
#define NSR_HIGHPASS_WILD 1e6

typedef struct {
  gdouble gain;
  /* After k doublings, with d = 2^k, the denominator is 1 - near z^-d + far z^-2d. */
  gdouble near[NSR_HIGHPASS_SECTIONS][NSR_HIGHPASS_DOUBLINGS + 1];
  gdouble far[NSR_HIGHPASS_SECTIONS][NSR_HIGHPASS_DOUBLINGS + 1];
} NsrHighpass;

/* The last vector of each signal inside each section. The first is the input. */
typedef struct {
  gdouble signals[NSR_HIGHPASS_SECTIONS][NSR_HIGHPASS_DOUBLINGS + 4][NSR_HIGHPASS_LANES];
} NsrHighpassState;

/* `cutoff` is a share of the rate, above 0 and below a half. */
void nsr_highpass_init (NsrHighpass *highpass, gdouble cutoff);
/* Starts as if the input had always been `value`, so that an offset makes no step. */
void nsr_highpass_prime (NsrHighpassState *state, gdouble value);
