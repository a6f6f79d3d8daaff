/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The spectra of a row, as nsr/speech/fourier.h describes them, for nsr/speech/inference.h. The
 * lanes hold b in the first round, and c in the second. */
#pragma once

#include "nsr/speech/arithmetic.h"

typedef Floats NsrPart;
#include "nsr/speech/fourier.h"

#define SPECTRUM_SLOTS (NSR_DFT / 2 + 16)

/* The real parts, then the imaginary ones. */
typedef gfloat Transform[2][NSR_DFT + 16];

/* Turns FLOATS vectors into the columns of a square whose rows lie NSR_RADIX apart. */
NSR_INLINE void
store_transposed (gfloat *square, Floats rows[FLOATS])
{
  UNROLLED
  for (guint round = 0; round < FLOAT_BITS; round++) {
    Floats zipped[FLOATS];

    UNROLLED
    for (guint i = 0; i < FLOATS / 2; i++)
      zip_floats (rows[i], rows[i + FLOATS / 2], &zipped[2 * i]);
    UNROLLED
    for (guint i = 0; i < FLOATS; i++)
      rows[i] = zipped[i];
  }
  UNROLLED
  for (guint i = 0; i < FLOATS; i++)
    store_floats (square + i * NSR_RADIX, rows[i]);
}

NSR_INLINE void
transform_first (const NsrWeights *weights, const gfloat *one, const gfloat *other,
                 Transform result)
{
  for (guint b = 0; b < NSR_RADIX; b += FLOATS) {
    NsrComplex z[NSR_RADIX];

    UNROLLED
    for (guint a = 0; a < NSR_RADIX; a++) {
      const guint at = a * NSR_RADIX + b;
      const Floats hann = load_floats (weights->hann + at);

      z[a] = (NsrComplex){load_floats (one + at) * hann, load_floats (other + at) * hann};
    }
    nsr_transform_16 (z);
    UNROLLED
    for (guint first = 0; first < NSR_RADIX; first += FLOATS) {
      Floats real[FLOATS], imaginary[FLOATS];

      UNROLLED
      for (guint i = 0; i < FLOATS; i++) {
        NsrComplex turned = z[NSR_PLACE_OF (first + i)];

        NSR_TURN (turned, load_floats (&weights->twiddles[0][first + i][b]),
                  load_floats (&weights->twiddles[1][first + i][b]));
        real[i] = turned.real;
        imaginary[i] = turned.imaginary;
      }
      store_transposed (&result[0][b * NSR_RADIX + first], real);
      store_transposed (&result[1][b * NSR_RADIX + first], imaginary);
    }
  }
}

/* In place. Bin 0 is repeated as bin 256. */
NSR_INLINE void
transform_second (Transform values)
{
  for (guint c = 0; c < NSR_RADIX; c += FLOATS) {
    NsrComplex z[NSR_RADIX];

    UNROLLED
    for (guint b = 0; b < NSR_RADIX; b++)
      z[b] = (NsrComplex){load_floats (&values[0][b * NSR_RADIX + c]),
                          load_floats (&values[1][b * NSR_RADIX + c])};
    nsr_transform_16 (z);
    UNROLLED
    for (guint d = 0; d < NSR_RADIX; d++) {
      store_floats (&values[0][d * NSR_RADIX + c], z[NSR_PLACE_OF (d)].real);
      store_floats (&values[1][d * NSR_RADIX + c], z[NSR_PLACE_OF (d)].imaginary);
    }
  }
  values[0][NSR_DFT] = values[0][0];
  values[1][NSR_DFT] = values[1][0];
}

NSR_INLINE Floats
half_length (Floats x, Floats y)
{
  return sqrt_floats (x * x + y * y) / 2;
}

NSR_INLINE void
separate (Transform values, gfloat *magnitudes)
{
  for (guint bin = 0; bin < NSR_DFT / 2; bin += FLOATS) {
    const guint mirror = NSR_DFT - bin - (FLOATS - 1);
    const NsrComplex own = {load_floats (&values[0][bin]), load_floats (&values[1][bin])};
    const NsrComplex other = {reverse_floats (load_floats (&values[0][mirror])),
                              reverse_floats (load_floats (&values[1][mirror]))};

    store_floats (magnitudes + bin,
                  half_length (own.real + other.real, own.imaginary - other.imaginary));
    store_floats (magnitudes + SPECTRUM_SLOTS + bin,
                  half_length (own.real - other.real, own.imaginary + other.imaginary));
  }
  magnitudes[NSR_DFT / 2] = fabsf (values[0][NSR_DFT / 2]);
  magnitudes[SPECTRUM_SLOTS + NSR_DFT / 2] = fabsf (values[1][NSR_DFT / 2]);
}

NSR_INLINE void
take_spectra (const NsrWeights *weights, const gfloat *row, gfloat *magnitudes)
{
  const guint last_start = (NSR_SPECTRA - 1) * NSR_HOP, inside = NSR_ROW - last_start;
  _Alignas(64) Transform pairs[2];
  _Alignas(64) gfloat last[NSR_DFT];

  for (guint i = 0; i < inside; i += FLOATS)
    store_floats (last + i, load_floats (row + last_start + i));
  for (guint i = 0; i < NSR_DFT - inside; i += FLOATS)
    store_floats (last + inside + i, reverse_floats (load_floats (row + NSR_ROW - 1 - FLOATS - i)));
  for (guint i = 0; i < 2; i++)
    transform_first (weights, row + 2 * i * NSR_HOP, i == 0 ? row + NSR_HOP : last, pairs[i]);
  for (guint i = 0; i < 2; i++)
    transform_second (pairs[i]);
  for (guint i = 0; i < 2; i++)
    separate (pairs[i], magnitudes + 2 * i * SPECTRUM_SLOTS);
}
