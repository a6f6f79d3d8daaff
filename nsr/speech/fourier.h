/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A Fourier transform of 16 points, for C and for GPU kernels. The includer defines NsrPart, a
 * float or a vector of them.
 *
 * A spectrum takes two rounds of it. Sample 16 a + b adds to bin c + 16 d: the first round is over
 * a for each b, and the second, after the twiddles, over b for each c. Two real spectra go through
 * as one complex one, and bins k and 256 - k together tell them apart. */
#pragma once

#include "nsr/speech/layers.h"

typedef struct {
  NsrPart real, imaginary;
} NsrComplex;

/* Where nsr_transform_16() leaves this output. */
#define NSR_PLACE_OF(output) ((output) % 4 * 4 + (output) / 4)

#define NSR_TURN(z, cosine, sine)                                                                  \
  do {                                                                                             \
    const NsrComplex unturned = (z);                                                               \
    (z).real = unturned.real * (cosine) -unturned.imaginary * (sine);                              \
    (z).imaginary = unturned.real * (sine) + unturned.imaginary * (cosine);                        \
  } while (0)

NSR_SPEECH_INLINE void
nsr_transform_4 (NsrComplex *z, unsigned long step)
{
  const NsrComplex a = z[0], b = z[step], c = z[2 * step], d = z[3 * step];
  const NsrComplex s = {a.real + c.real, a.imaginary + c.imaginary};
  const NsrComplex t = {a.real - c.real, a.imaginary - c.imaginary};
  const NsrComplex u = {b.real + d.real, b.imaginary + d.imaginary};
  const NsrComplex v = {b.real - d.real, b.imaginary - d.imaginary};
  const NsrComplex w = {s.real + u.real, s.imaginary + u.imaginary};
  const NsrComplex x = {t.real + v.imaginary, t.imaginary - v.real};
  const NsrComplex y = {s.real - u.real, s.imaginary - u.imaginary};
  const NsrComplex last = {t.real - v.imaginary, t.imaginary + v.real};

  z[0] = w;
  z[step] = x;
  z[2 * step] = y;
  z[3 * step] = last;
}

NSR_SPEECH_INLINE void
nsr_transform_16 (NsrComplex *z)
{
  /* The cosines of one, two and three sixteenths of a turn. */
  const float c1 = 0.92387953F, c2 = 0.70710678F, c3 = 0.38268343F;

  nsr_transform_4 (z, 4);
  nsr_transform_4 (z + 1, 4);
  nsr_transform_4 (z + 2, 4);
  nsr_transform_4 (z + 3, 4);
  NSR_TURN (z[5], c1, -c3);
  NSR_TURN (z[6], c2, -c2);
  NSR_TURN (z[7], c3, -c1);
  NSR_TURN (z[9], c2, -c2);
  NSR_TURN (z[10], 0.F, -1.F);
  NSR_TURN (z[11], -c2, -c2);
  NSR_TURN (z[13], c3, -c1);
  NSR_TURN (z[14], -c2, -c2);
  NSR_TURN (z[15], -c1, c3);
  nsr_transform_4 (z, 1);
  nsr_transform_4 (z + 4, 1);
  nsr_transform_4 (z + 8, 1);
  nsr_transform_4 (z + 12, 1);
}
