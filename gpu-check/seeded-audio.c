/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gpu-check/seeded-audio.h"

#include <math.h>
#include <string.h>

/* Samples after which the audio repeats. It is prime, so that no two clips are alike. */
#define PERIOD 1000003
#define PAUSE_GAIN 1e-4

/* The bits of a sample, in the low end. */
static guint64
encode (gdouble value, NsrFormat format)
{
  const guint bits = format == NSR_FORMAT_S24_32 ? 24 : 8 * nsr_format_size (format);
  union {
    gfloat single;
    guint32 single_bits;
    gdouble twice;
    guint64 twice_bits;
  } number;

  switch (format) {
  case NSR_FORMAT_F16:
    /* Scaled so, a float has a half's exponent and fraction in its middle bits. */
    number.single = (gfloat) fabs (value) * 0x1p-112F;
    return number.single_bits >> 13 | (value < 0) << 15;
  case NSR_FORMAT_F32:
    number.single = (gfloat) value;
    return number.single_bits;
  case NSR_FORMAT_F64:
    number.twice = value;
    return number.twice_bits;
  default:
    return (gint64) ldexp (value, bits - 1) + (format == NSR_FORMAT_U8 ? 128 : 0);
  }
}

void
seeded_audio_fill (guint8 *data, gsize samples, NsrFormat format)
{
  const gsize size = nsr_format_size (format), first = MIN (samples, PERIOD);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (gsize done = 0, stretch = 0; done < first; stretch++) {
    const gsize length = g_rand_int_range (random, SEEDED_RATE / 10, SEEDED_RATE);
    const gdouble gain = stretch % 2 ? g_rand_double_range (random, 0.02, 0.9) : 0;

    for (gsize i = 0; i < length && done < first; i++, done++) {
      const gdouble envelope = PAUSE_GAIN + gain * 4 * i * (length - i) / length / length;
      const guint64 bits = encode (envelope * g_rand_double_range (random, -1, 1), format);

      memcpy (data + done * size,
              (const guint8 *) &bits + (G_BYTE_ORDER == G_BIG_ENDIAN ? sizeof bits - size : 0),
              size);
    }
  }
  for (gsize done = first; done < samples; done += first)
    memcpy (data + done * size, data, MIN (first, samples - done) * size);
}
