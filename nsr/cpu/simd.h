/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Vectors of the instruction set being compiled for. Intrinsics appear only where compilers do not
 * find the instruction themselves. */
#pragma once

#include "nsr/sample.h"

#ifdef __SSE2__
#include <immintrin.h>
#endif

#if defined(__AVX512F__)
#define LANE_BITS 3
#define INTRINSIC(name) _mm512_##name
#elif defined(__AVX2__)
#define LANE_BITS 2
#define INTRINSIC(name) _mm256_##name
#elif defined(__SSE2__)
#define LANE_BITS 1
#define INTRINSIC(name) _mm_##name
#else
#define LANE_BITS 1
#endif
#define LANES (1U << LANE_BITS)

typedef gdouble Doubles __attribute__ ((vector_size (LANES * sizeof (gdouble))));
typedef Doubles UnalignedDoubles __attribute__ ((aligned (1), may_alias));

NSR_INLINE Doubles
load_doubles (gconstpointer at)
{
  return *(const UnalignedDoubles *) at;
}

NSR_INLINE void
store_doubles (gdouble *at, Doubles values)
{
  *(UnalignedDoubles *) at = values;
}

/* Lanes `first` onward of `low` followed by `high`; `first` is above 0 and below LANES. */
NSR_INLINE Doubles
lanes_from (Doubles low, Doubles high, guint first)
{
#if defined(__AVX512F__)
  /* The instruction takes a literal, and unlike a general permutation overwrites no input. */
#define ALIGNED(lanes) (Doubles) _mm512_alignr_epi64 ((__m512i) high, (__m512i) low, lanes)
  if (first == 4 || first >= 6)
    return first == 4 ? ALIGNED (4) : first == 6 ? ALIGNED (6) : ALIGNED (7);
#undef ALIGNED
  return _mm512_permutex2var_pd (low, (__m512i){0, 1, 2, 3, 4, 5, 6, 7} + first, high);
#elif defined(__AVX2__)
  const Doubles middle = _mm256_permute2f128_pd (low, high, 0x21);

  if (first == 2)
    return middle;
  return first == 1 ? _mm256_shuffle_pd (low, middle, 5) : _mm256_shuffle_pd (middle, high, 5);
#else
  return (Doubles){low[1], high[0]};
#endif
}

/* Both give `b` where `a` is NaN. */
#ifdef INTRINSIC
#define min_doubles INTRINSIC (min_pd)
#define max_doubles INTRINSIC (max_pd)
#else
NSR_INLINE Doubles
min_doubles (Doubles a, Doubles b)
{
  return (Doubles){MIN (a[0], b[0]), MIN (a[1], b[1])};
}

NSR_INLINE Doubles
max_doubles (Doubles a, Doubles b)
{
  return (Doubles){MAX (a[0], b[0]), MAX (a[1], b[1])};
}
#endif

#ifdef __AVX2__

/* Four integer samples, scaled as by nsr_sample_value(). */
NSR_INLINE __m128i
load_four_integers (NsrFormat format, const guint8 *at)
{
  switch (format) {
  case NSR_FORMAT_S8:
    return _mm_cvtepi8_epi32 (_mm_cvtsi32_si128 (NSR_LOAD (gint32, at)));
  case NSR_FORMAT_U8:
    return _mm_sub_epi32 (_mm_cvtepu8_epi32 (_mm_cvtsi32_si128 (NSR_LOAD (gint32, at))),
                          _mm_set1_epi32 (128));
  case NSR_FORMAT_S16:
    return _mm_cvtepi16_epi32 (_mm_cvtsi64_si128 (NSR_LOAD (gint64, at)));
  case NSR_FORMAT_S24:
    return _mm_shuffle_epi8 (
        _mm_insert_epi32 (_mm_cvtsi64_si128 (NSR_LOAD (gint64, at)), NSR_LOAD (gint32, at + 8), 2),
        _mm_setr_epi8 (-1, 0, 1, 2, -1, 3, 4, 5, -1, 6, 7, 8, -1, 9, 10, 11));
  case NSR_FORMAT_S24_32:
    return _mm_slli_epi32 (NSR_LOAD (__m128i, at), 8);
  default:
    return NSR_LOAD (__m128i, at);
  }
}

#endif

/* nsr_sample_value() of LANES consecutive samples. */
NSR_INLINE Doubles
load_samples (NsrFormat format, const guint8 *at)
{
  if (format == NSR_FORMAT_F64)
    return load_doubles (at);
#if defined(__AVX512F__)
  if (format == NSR_FORMAT_F32)
    return _mm512_cvtps_pd (_mm256_loadu_ps ((gconstpointer) at));
  if (format == NSR_FORMAT_F16)
    return _mm512_cvtps_pd (_mm256_cvtph_ps (NSR_LOAD (__m128i, at)));
  if (format == NSR_FORMAT_S16)
    return _mm512_cvtepi32_pd (_mm256_cvtepi16_epi32 (NSR_LOAD (__m128i, at)));
  return _mm512_cvtepi32_pd (
      _mm256_set_m128i (load_four_integers (format, at + 4 * nsr_sample_size (format)),
                        load_four_integers (format, at)));
#elif defined(__AVX2__)
  if (format == NSR_FORMAT_F32)
    return _mm256_cvtps_pd (NSR_LOAD (__m128, at));
  if (format == NSR_FORMAT_F16)
    return _mm256_cvtps_pd (_mm_cvtph_ps (_mm_cvtsi64_si128 (NSR_LOAD (gint64, at))));
  return _mm256_cvtepi32_pd (load_four_integers (format, at));
#else
  return (Doubles){nsr_sample_value (format, at),
                   nsr_sample_value (format, at + nsr_sample_size (format))};
#endif
}

#ifdef __SSE2__

/* Words hold four 16-bit samples a lane. multiply_pairs() multiplies two sets of samples and adds
 * neighbouring products, which gives two 32-bit sums a lane. */
#define HAVE_WORDS 1
#if defined(__AVX512BW__)
typedef guint64 Words __attribute__ ((vector_size (64)));
#define multiply_pairs(a, b) ((Words) _mm512_madd_epi16 ((__m512i) (a), (__m512i) (b)))
#define load_words(at) ((Words) _mm512_loadu_si512 ((gconstpointer) (at)))
#elif defined(__AVX2__)
typedef guint64 Words __attribute__ ((vector_size (32)));
#define multiply_pairs(a, b) ((Words) _mm256_madd_epi16 ((__m256i) (a), (__m256i) (b)))
#define load_words(at) ((Words) _mm256_loadu_si256 ((gconstpointer) (at)))
#else
typedef guint64 Words __attribute__ ((vector_size (16)));
#define multiply_pairs(a, b) ((Words) _mm_madd_epi16 ((__m128i) (a), (__m128i) (b)))
#define load_words(at) NSR_LOAD (Words, at)
#endif

#endif
