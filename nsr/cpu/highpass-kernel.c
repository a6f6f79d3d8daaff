/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs the filter of highpass.h. It is built once for each instruction set. */
#include "nsr/cpu/kernels.h"
#include "nsr/cpu/simd.h"

/* Keeps a dying filter away from subnormal numbers, which are slow. */
#define TINY 1e-100

enum {
  INPUT,
  SLOPE,
  DOUBLED,
  OUTPUT = DOUBLED + LANE_BITS,
  EARLIER_OUTPUT,
  N_SIGNALS
};

typedef gint64 Mask __attribute__ ((vector_size (sizeof (Doubles))));

typedef struct {
  Doubles signals[NSR_HIGHPASS_SECTIONS][N_SIGNALS];
} Vectors;

/* `now` as it was `delay` samples earlier, up to a whole vector. */
NSR_INLINE Doubles
delayed (Doubles before, Doubles now, guint delay)
{
  return delay == LANES ? before : lanes_from (before, now, LANES - delay);
}

NSR_INLINE Doubles
run_section (const gdouble *near, const gdouble *far, Doubles *signals, Doubles values)
{
  for (guint i = INPUT; i <= SLOPE; i++) {
    const Doubles before = signals[i];

    signals[i] = values;
    values -= delayed (before, values, 1);
  }
  for (guint k = 0; k < LANE_BITS; k++) {
    const Doubles before = signals[DOUBLED + k];

    signals[DOUBLED + k] = values;
    values = values + near[k] * delayed (before, values, 1U << k) +
             far[k] * delayed (before, values, 2U << k);
  }
  values =
      values + TINY - far[LANE_BITS] * signals[EARLIER_OUTPUT] + near[LANE_BITS] * signals[OUTPUT];
  signals[EARLIER_OUTPUT] = signals[OUTPUT];
  return signals[OUTPUT] = values;
}

NSR_INLINE Doubles
run_vector (const NsrHighpass *highpass, Vectors *last, Doubles input)
{
  const Mask tame = (Doubles) ((Mask) input & G_MAXINT64) < NSR_HIGHPASS_WILD;
  Doubles values = (Doubles) ((Mask) input & tame);

  for (guint s = 0; s < NSR_HIGHPASS_SECTIONS; s++)
    values = run_section (highpass->near[s], highpass->far[s], last->signals[s], values);
  return values * highpass->gain + (Doubles) ((Mask) input & ~tame);
}

void
NSR_KERNEL (highpass) (const NsrHighpass *filter, NsrHighpassState *state, gdouble *values,
                       gsize count)
{
  const NsrHighpass highpass = *filter;
  const gsize rest = count % LANES;
  gdouble joined[2 * LANES] = {0};
  Vectors last, after;

  for (guint s = 0; s < NSR_HIGHPASS_SECTIONS; s++)
    for (guint i = 0; i < N_SIGNALS; i++)
      last.signals[s][i] = load_doubles (state->signals[s][i]);
  for (gsize i = 0; i < count - rest; i += LANES)
    store_doubles (values + i, run_vector (&highpass, &last, load_doubles (values + i)));

  /* The last samples fill a part of a vector, and each signal moves on by that part only. */
  after = last;
  if (rest > 0) {
    memcpy (joined, values + count - rest, rest * sizeof *values);
    store_doubles (joined, run_vector (&highpass, &after, load_doubles (joined)));
    memcpy (values + count - rest, joined, rest * sizeof *values);
  }
  for (guint s = 0; s < NSR_HIGHPASS_SECTIONS; s++) {
    for (guint i = 0; i < N_SIGNALS; i++) {
      store_doubles (joined, last.signals[s][i]);
      store_doubles (joined + LANES, after.signals[s][i]);
      store_doubles (state->signals[s][i], load_doubles (joined + rest));
    }
  }
}
