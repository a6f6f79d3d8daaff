/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the network does with vectors of floats. */
#pragma once

#include "nsr/cpu/floats.h"

NSR_INLINE Floats
all_floats (gfloat value)
{
  return value - (Floats){0};
}

NSR_INLINE gfloat
sum_floats (Floats values)
{
  gfloat sum = 0;

  for (guint i = 0; i < FLOATS; i++)
    sum += values[i];
  return sum;
}

#ifdef INTRINSIC
#define sqrt_floats INTRINSIC (sqrt_ps)
#else
NSR_INLINE Floats
sqrt_floats (Floats a)
{
  return (Floats){sqrtf (a[0]), sqrtf (a[1]), sqrtf (a[2]), sqrtf (a[3])};
}
#endif

/* A bit for each lane that is above zero. */
NSR_INLINE guint
positive_lanes (Floats values)
{
#if defined(__AVX512F__)
  return _mm512_cmp_ps_mask (values, (Floats){0}, _CMP_GT_OQ);
#elif defined(INTRINSIC)
  return INTRINSIC (movemask_ps) ((Floats) (values > 0));
#else
  return (values[0] > 0) | (values[1] > 0) << 1 | (values[2] > 0) << 2 | (values[3] > 0) << 3;
#endif
}

/* 1 / (1 + exp (-x)), to about 1e-7. The exponential is a power of two, made from its bits, times
 * a Taylor series. */
NSR_INLINE Floats
sigmoid_floats (Floats x)
{
  const gfloat rounder = 0x1.8p23F;
  const Floats y = min_floats (max_floats (-x, all_floats (-30)), all_floats (30));
  const Floats whole = y * (gfloat) (1 / G_LN2) + rounder;
  const Floats r = y - (whole - rounder) * (gfloat) G_LN2;
  const Floats high = 1.F / 6 + r * (1.F / 24 + r * (1.F / 120 + r * (1.F / 720)));
  const Floats series = 1 + r * (1 + r * (0.5F + r * high));

  return 1 / (1 + series * (Floats) (((FloatBits) whole + 127) << 23));
}

NSR_INLINE Floats
tanh_floats (Floats x)
{
  return 2 * sigmoid_floats (x + x) - 1;
}
