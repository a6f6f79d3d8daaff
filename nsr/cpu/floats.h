/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Vectors of floats, as wide as the Doubles of simd.h. */
#pragma once

#include "nsr/cpu/simd.h"

#define FLOAT_BITS (LANE_BITS + 1)
#define FLOATS (1U << FLOAT_BITS)

typedef gfloat Floats __attribute__ ((vector_size (sizeof (Doubles))));
typedef Floats UnalignedFloats __attribute__ ((aligned (1), may_alias));
typedef guint32 FloatBits __attribute__ ((vector_size (sizeof (Floats))));

NSR_INLINE Floats
load_floats (gconstpointer at)
{
  return *(const UnalignedFloats *) at;
}

NSR_INLINE void
store_floats (gfloat *at, Floats values)
{
  *(UnalignedFloats *) at = values;
}

/* Both give `b` where `a` is NaN. */
#ifdef INTRINSIC
#define min_floats INTRINSIC (min_ps)
#define max_floats INTRINSIC (max_ps)
#else
NSR_INLINE Floats
select_floats (FloatBits first, Floats a, Floats b)
{
  return (Floats) (((FloatBits) a & first) | ((FloatBits) b & ~first));
}

NSR_INLINE Floats
min_floats (Floats a, Floats b)
{
  return select_floats ((FloatBits) (a < b), a, b);
}

NSR_INLINE Floats
max_floats (Floats a, Floats b)
{
  return select_floats ((FloatBits) (a > b), a, b);
}
#endif

/* As lanes_from(), where `first` is FLOATS less a power of two. */
NSR_INLINE Floats
floats_from (Floats low, Floats high, guint first)
{
  if (first % 2 == 0)
    return (Floats) lanes_from ((Doubles) low, (Doubles) high, first / 2);
#if defined(__AVX512F__)
  return (Floats) _mm512_alignr_epi32 ((__m512i) high, (__m512i) low, FLOATS - 1);
#elif defined(__AVX2__)
  return (Floats) _mm256_alignr_epi8 ((__m256i) high,
                                      (__m256i) _mm256_permute2f128_ps (low, high, 0x21), 12);
#else
  return (Floats){low[3], high[0], high[1], high[2]};
#endif
}

/* As load_samples(), for FLOATS samples and rounded to floats. */
NSR_INLINE Floats
load_float_samples (NsrFormat format, const guint8 *at)
{
  typedef gfloat Half __attribute__ ((vector_size (sizeof (Floats) / 2)));
  union {
    Half halves[2];
    Floats whole;
  } samples;

  if (format == NSR_FORMAT_F32)
    return load_floats (at);
#if defined(__AVX512F__)
  if (format == NSR_FORMAT_S16)
    return _mm512_cvtepi32_ps (_mm512_cvtepi16_epi32 (_mm256_loadu_si256 ((gconstpointer) at)));
#elif defined(__AVX2__)
  if (format == NSR_FORMAT_S16)
    return _mm256_cvtepi32_ps (_mm256_cvtepi16_epi32 (NSR_LOAD (__m128i, at)));
#endif
  for (gsize i = 0; i < 2; i++)
    samples.halves[i] = __builtin_convertvector(
        load_samples (format, at + i * LANES * nsr_sample_size (format)), Half);
#if defined(__AVX512F__)
  return (Floats) _mm512_insertf64x4 (_mm512_castpd256_pd512 ((__m256d) samples.halves[0]),
                                      (__m256d) samples.halves[1], 1);
#elif defined(__AVX2__)
  return _mm256_set_m128 (samples.halves[1], samples.halves[0]);
#else
  return samples.whole;
#endif
}
