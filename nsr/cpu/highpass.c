/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/cpu/highpass.h"

#include <math.h>

void
nsr_highpass_init (NsrHighpass *highpass, gdouble cutoff)
{
  /* The bilinear transform of the analogue filter. */
  const gdouble warped = tan (G_PI * cutoff), squared = warped * warped;

  highpass->gain = 1;
  for (guint s = 0; s < NSR_HIGHPASS_SECTIONS; s++) {
    const gdouble damping = 2 * cos (G_PI * (2 * s + 1) / (4 * NSR_HIGHPASS_SECTIONS)) * warped;
    const gdouble scale = 1 / (1 + damping + squared);
    gdouble *near = highpass->near[s], *far = highpass->far[s];

    highpass->gain *= scale;
    near[0] = 2 * (1 - squared) * scale;
    far[0] = (1 - damping + squared) * scale;
    for (guint k = 0; k < NSR_HIGHPASS_DOUBLINGS; k++) {
      near[k + 1] = near[k] * near[k] - 2 * far[k];
      far[k + 1] = far[k] * far[k];
    }
  }
}

void
nsr_highpass_prime (NsrHighpassState *state, gdouble value)
{
  *state = (NsrHighpassState){0};
  for (guint lane = 0; lane < NSR_HIGHPASS_LANES; lane++)
    state->signals[0][0][lane] = fabs (value) < NSR_HIGHPASS_WILD ? value : 0;
}
