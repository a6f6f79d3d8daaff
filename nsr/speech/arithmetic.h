/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the network does with vectors of floats. */
#pragma once

#include "nsr/cpu/floats.h"

/* With a sanitizer's checks in them, the unrolled loops take minutes to compile. */
#ifdef NSR_SANITIZED
#define UNROLLED
#else
#define UNROLLED _Pragma ("GCC unroll 16")
#endif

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

/* The lanes of `a` and `b` in turn. */
NSR_INLINE void
zip_floats (Floats a, Floats b, Floats zipped[2])
{
#if defined(__AVX512F__)
  const FloatBits lanes = {0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23};

  zipped[0] = _mm512_permutex2var_ps (a, (__m512i) lanes, b);
  zipped[1] = _mm512_permutex2var_ps (a, (__m512i) (lanes + 8), b);
#elif defined(__AVX2__)
  const Floats low = _mm256_unpacklo_ps (a, b), high = _mm256_unpackhi_ps (a, b);

  zipped[0] = _mm256_permute2f128_ps (low, high, 0x20);
  zipped[1] = _mm256_permute2f128_ps (low, high, 0x31);
#else
  zipped[0] = (Floats){a[0], b[0], a[1], b[1]};
  zipped[1] = (Floats){a[2], b[2], a[3], b[3]};
#endif
}

NSR_INLINE Floats
reverse_floats (Floats a)
{
#if defined(__AVX512F__)
  return _mm512_permutexvar_ps (
      _mm512_set_epi32 (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15), a);
#elif defined(__AVX2__)
  return _mm256_permutevar8x32_ps (a, _mm256_set_epi32 (0, 1, 2, 3, 4, 5, 6, 7));
#else
  return (Floats){a[3], a[2], a[1], a[0]};
#endif
}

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
