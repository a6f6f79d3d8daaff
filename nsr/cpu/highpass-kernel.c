/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs the filter of highpass.h. It is built once for each instruction set. */
#include "nsr/cpu/kernels.h"
#include "nsr/cpu/simd.h"

/* Keeps a dying filter away from subnormal numbers, which are slow. */
#define TINY 1e-100

/* Vectors that go through each step side by side. One alone would wait for every step's result. */
#define ABREAST 8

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

#define EACH_VECTOR(v) _Pragma ("GCC unroll 8") for (guint v = 0; (v) < count; (v)++)

/* `now` as it was `delay` samples earlier, up to a whole vector. */
NSR_INLINE Doubles
delayed (Doubles before, Doubles now, guint delay)
{
  return delay == LANES ? before : lanes_from (before, now, LANES - delay);
}

NSR_INLINE void
run_section (const gdouble *near, const gdouble *far, Doubles *signals, Doubles *values,
             guint count)
{
#pragma GCC unroll 2
  for (guint i = INPUT; i <= SLOPE; i++) {
    EACH_VECTOR (v) {
      const Doubles before = signals[i];

      signals[i] = values[v];
      values[v] -= delayed (before, values[v], 1);
    }
  }
#pragma GCC unroll 3
  for (guint k = 0; k < LANE_BITS; k++) {
    EACH_VECTOR (v) {
      const Doubles before = signals[DOUBLED + k], now = values[v];

      signals[DOUBLED + k] = now;
      values[v] =
          now + near[k] * delayed (before, now, 1U << k) + far[k] * delayed (before, now, 2U << k);
    }
  }
  EACH_VECTOR (v) {
    values[v] = values[v] + TINY - far[LANE_BITS] * signals[EARLIER_OUTPUT] +
                near[LANE_BITS] * signals[OUTPUT];
    signals[EARLIER_OUTPUT] = signals[OUTPUT];
    signals[OUTPUT] = values[v];
  }
}

NSR_INLINE Mask
tame_lanes (Doubles input)
{
  return (Doubles) ((Mask) input & G_MAXINT64) < NSR_HIGHPASS_WILD;
}

/* Filters `count` vectors in place. */
NSR_INLINE void
run_vectors (const NsrHighpass *highpass, Vectors *last, gdouble *at, guint count)
{
  Doubles values[ABREAST];

  EACH_VECTOR (v) {
    const Doubles input = load_doubles (at + v * LANES);

    values[v] = (Doubles) ((Mask) input & tame_lanes (input));
  }
#pragma GCC unroll 2
  for (guint s = 0; s < NSR_HIGHPASS_SECTIONS; s++)
    run_section (highpass->near[s], highpass->far[s], last->signals[s], values, count);
  EACH_VECTOR (v) {
    const Doubles input = load_doubles (at + v * LANES);

    store_doubles (at + v * LANES,
                   values[v] * highpass->gain + (Doubles) ((Mask) input & ~tame_lanes (input)));
  }
}

void
NSR_KERNEL (highpass) (const NsrHighpass *filter, NsrHighpassState *state, gdouble *values,
                       gsize count)
{
  const NsrHighpass highpass = *filter;
  gdouble joined[2 * LANES] = {0};
  Vectors last, after;

  for (guint s = 0; s < NSR_HIGHPASS_SECTIONS; s++)
    for (guint i = 0; i < N_SIGNALS; i++)
      last.signals[s][i] = load_doubles (state->signals[s][i]);
  for (; count >= ABREAST * LANES; count -= ABREAST * LANES, values += ABREAST * LANES)
    run_vectors (&highpass, &last, values, ABREAST);
  for (; count >= LANES; count -= LANES, values += LANES)
    run_vectors (&highpass, &last, values, 1);

  /* The last samples fill a part of a vector, and each signal moves on by that part only. */
  after = last;
  if (count > 0) {
    memcpy (joined, values, count * sizeof *values);
    run_vectors (&highpass, &after, joined, 1);
    memcpy (values, joined, count * sizeof *values);
  }
  for (guint s = 0; s < NSR_HIGHPASS_SECTIONS; s++) {
    for (guint i = 0; i < N_SIGNALS; i++) {
      store_doubles (joined, last.signals[s][i]);
      store_doubles (joined + LANES, after.signals[s][i]);
      store_doubles (state->signals[s][i], load_doubles (joined + count));
    }
  }
}
