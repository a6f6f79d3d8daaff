/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The spectra of a tile of rows, as nsr/speech/fourier.h describes them. Sixteen threads share a
 * row: each has a b in the first round, and a c in the second. */
#pragma once

#include "hip/speech/floats.hpp"
#include "hip/speech/round.h"

using NsrPart = float;
#include "nsr/speech/fourier.h"

namespace speech
{

/* Values pass from layer to layer through shared memory, by channel, then row, then step. The
 * spare ones spread the channels over the banks. */
DEVICE constexpr unsigned
channel_stride (unsigned steps)
{
  return NSR_TILE_ROWS * steps + 4;
}

constexpr unsigned OWN_BINS = NSR_RADIX / 2;

/* Telling the two spectra apart takes bin 256 - k beside bin k, so c and 16 - c go to neighbouring
 * lanes. 0 and 8 are their own mirrors. */
DEVICE unsigned
own_column ()
{
  const unsigned lane = threadIdx.x % NSR_RADIX;
  return lane == 1 ? NSR_RADIX / 2 : lane % 2 ? NSR_RADIX - lane / 2 : lane / 2;
}

/* Sets spectra FIRST and FIRST + 1 of this thread's bins. The last bin is for column 0 only. */
template <unsigned FIRST>
DEVICE void
take_two_spectra (const NsrWeights &weights, const float *row, float *shared,
                  Four (&bins)[OWN_BINS + 1])
{
  constexpr unsigned PITCH = NSR_RADIX + 1, PLANE = NSR_TILE_ROWS * NSR_RADIX * PITCH;
  const unsigned b = threadIdx.x % NSR_RADIX, column = own_column ();
  float *square = shared + threadIdx.x / NSR_RADIX * NSR_RADIX * PITCH;
  NsrComplex z[NSR_RADIX];

#pragma unroll
  for (unsigned a = 0; a < NSR_RADIX; a++) {
    const unsigned at = FIRST * NSR_HOP + a * NSR_RADIX;
    const unsigned later =
        at + NSR_HOP < NSR_ROW ? at + NSR_HOP + b : 2 * NSR_ROW - 2 - (at + NSR_HOP + b);
    const float hann = weights.hann[a * NSR_RADIX + b];
    z[a] = {row[at + b] * hann, row[later] * hann};
  }
  nsr_transform_16 (z);
#pragma unroll
  for (unsigned c = 0; c < NSR_RADIX; c++) {
    NsrComplex turned = z[NSR_PLACE_OF (c)];
    NSR_TURN (turned, weights.twiddles[0][c][b], weights.twiddles[1][c][b]);
    square[c * PITCH + b] = turned.real;
    square[c * PITCH + b + PLANE] = turned.imaginary;
  }
  __syncthreads ();
#pragma unroll
  for (unsigned i = 0; i < NSR_RADIX; i++)
    z[i] = {square[column * PITCH + i], square[column * PITCH + i + PLANE]};
  __syncthreads ();
  nsr_transform_16 (z);

#pragma unroll
  for (unsigned d = 0; d < OWN_BINS; d++) {
    const NsrComplex own = z[NSR_PLACE_OF (d)], high = z[NSR_PLACE_OF (NSR_RADIX - 1 - d)];
    const NsrComplex wrapped = z[NSR_PLACE_OF ((NSR_RADIX - d) % NSR_RADIX)];
    const NsrComplex other = {WAVE_XOR (high.real, 1), WAVE_XOR (high.imaginary, 1)};
    const float real = b == 0 ? wrapped.real : b == 1 ? high.real : other.real;
    const float imaginary = b == 0 ? wrapped.imaginary : b == 1 ? high.imaginary : other.imaginary;
    const auto half_length = [] (float x, float y) { return quick_sqrt (x * x + y * y) / 2; };
    bins[d].at[FIRST] = half_length (own.real + real, own.imaginary - imaginary);
    bins[d].at[FIRST + 1] = half_length (own.real - real, own.imaginary + imaginary);
  }
  bins[OWN_BINS].at[FIRST] = __builtin_fabsf (z[NSR_PLACE_OF (OWN_BINS)].real);
  bins[OWN_BINS].at[FIRST + 1] = __builtin_fabsf (z[NSR_PLACE_OF (OWN_BINS)].imaginary);
}

/* Rows after the first `count` repeat the last of those. */
DEVICE void
take_spectra (const NsrWeights &weights, const float (*rows)[NSR_ROW], unsigned count,
              float *shared)
{
  const unsigned own = threadIdx.x / NSR_RADIX, column = own_column ();
  Four bins[OWN_BINS + 1];
  take_two_spectra<0> (weights, rows[lesser (own, count - 1)], shared, bins);
  take_two_spectra<2> (weights, rows[lesser (own, count - 1)], shared, bins);
#pragma unroll
  for (unsigned d = 0; d <= OWN_BINS; d++)
    if (d < OWN_BINS || column == 0)
      *(Four *) (shared + (column + d * NSR_RADIX) * channel_stride (NSR_SPECTRA) +
                 own * NSR_SPECTRA) = bins[d];
  __syncthreads ();
}

} // namespace speech
