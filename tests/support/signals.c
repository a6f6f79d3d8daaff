/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/support/signals.h"

#include <math.h>
#include <string.h>

Signal *
signal_new (NsrFormat format, guint channels, gsize frames, gsize misalignment)
{
  const gsize frame_size = nsr_format_size (format) * channels;
  guint8 *allocation = g_malloc (MAX (misalignment + frames * frame_size, 1));
  Signal signal = {format, channels, frames, frame_size, allocation + misalignment, allocation};

  memset (signal.data, format == NSR_FORMAT_U8 ? 0x80 : 0, frames * frame_size);
  return g_memdup2 (&signal, sizeof signal);
}

void
signal_free (Signal *signal)
{
  g_free (signal->allocation);
  g_free (signal);
}

/* A sample's bytes as a number, and the floats that it may stand for. */
typedef union {
  guint64 bits;
  gdouble f64;
} Bits64;

typedef union {
  guint32 bits;
  gfloat f32;
} Bits32;

static gint
integer_depth (NsrFormat format)
{
  return format == NSR_FORMAT_S24_32 ? 24 : (gint) nsr_format_size (format) * 8;
}

static guint64
encode_half (gdouble value)
{
  const guint sign = signbit (value) ? 0x8000 : 0;
  const gdouble size = fabs (value);
  const gint exponent = size < 0x1p-14 ? -14 : ilogb (size);

  if (!(size < 65504))
    return sign | (isnan (value) ? 0x7e00 : 0x7c00);
  return sign | (((exponent + 14) << 10) + lrint (ldexp (size, 10 - exponent)));
}

static gdouble
decode_half (guint64 bits)
{
  const gint exponent = (gint) (bits >> 10 & 31), fraction = (gint) (bits & 1023);
  gdouble size = exponent ? ldexp (1024 + fraction, exponent - 25) : ldexp (fraction, -24);

  if (exponent == 31)
    size = fraction ? NAN : INFINITY;
  return bits & 0x8000 ? -size : size;
}

static guint64
encode (NsrFormat format, gdouble value)
{
  gdouble scale;
  guint64 bits;

  if (format == NSR_FORMAT_F16)
    return encode_half (value);
  if (format == NSR_FORMAT_F32)
    return (Bits32){.f32 = (gfloat) value}.bits;
  if (format == NSR_FORMAT_F64)
    return (Bits64){.f64 = value}.bits;
  scale = (gdouble) (1U << (integer_depth (format) - 1));
  bits = llrint (fmin (fmax (value * scale, -scale), scale - 1));
  /* Not every source extends the sign into the unused byte. */
  if (format == NSR_FORMAT_S24_32 && bits & 1)
    bits ^= 0x5a000000;
  return format == NSR_FORMAT_U8 ? bits + 128 : bits;
}

static gdouble
decode (NsrFormat format, guint64 bits)
{
  if (format == NSR_FORMAT_F16)
    return decode_half (bits);
  if (format == NSR_FORMAT_F32)
    return (Bits32){.bits = bits}.f32;
  if (format == NSR_FORMAT_F64)
    return (Bits64){.bits = bits}.f64;
  if (format == NSR_FORMAT_U8)
    bits -= 128;
  return (gdouble) (gint64) (bits << (64 - integer_depth (format))) * 0x1p-63;
}

static guint8 *
sample_byte (const Signal *signal, gsize frame, guint channel, gsize significance)
{
  const gsize size = signal->frame_size / signal->channels;

  return signal->data + frame * signal->frame_size + channel * size +
         (G_BYTE_ORDER == G_LITTLE_ENDIAN ? significance : size - 1 - significance);
}

Signal
signal_part (const Signal *signal, gsize from, gsize frames)
{
  Signal part = *signal;

  part.data += from * signal->frame_size;
  part.frames = frames;
  return part;
}

void
signal_write_planes (const Signal *signal, guint8 *to, gsize plane)
{
  const gsize size = signal->frame_size / signal->channels;

  for (gsize frame = 0; frame < signal->frames; frame++)
    for (guint c = 0; c < signal->channels; c++)
      memcpy (to + (c * plane + frame) * size, signal->data + frame * signal->frame_size + c * size,
              size);
}

void
signal_set (Signal *signal, gsize frame, guint channel, gdouble value)
{
  const guint64 bits = encode (signal->format, value);

  for (gsize i = 0, size = nsr_format_size (signal->format); i < size; i++)
    *sample_byte (signal, frame, channel, i) = bits >> 8 * i;
}

gdouble
signal_get (const Signal *signal, gsize frame, guint channel)
{
  guint64 bits = 0;

  for (gsize i = 0, size = nsr_format_size (signal->format); i < size; i++)
    bits |= (guint64) *sample_byte (signal, frame, channel, i) << 8 * i;
  return decode (signal->format, bits);
}

void
signal_fill (Signal *signal, gsize from, gsize to, gdouble value)
{
  for (gsize frame = from; frame < to; frame++)
    for (guint c = 0; c < signal->channels; c++)
      signal_set (signal, frame, c, value);
}

void
signal_fill_noise (Signal *signal, gsize from, gsize to, gdouble level_db, GRand *random)
{
  const gdouble most = sqrt (3) * pow (10, level_db / 20);

  for (gsize frame = from; frame < to; frame++)
    for (guint c = 0; c < signal->channels; c++)
      signal_set (signal, frame, c, most * ((gint32) g_rand_int (random) * 0x1p-31));
}

gsize
random_length (GRand *random, gsize most)
{
  gsize length = (gsize) pow ((gdouble) most + 2, g_rand_double (random)) - 1;

  if (length > 2 && g_rand_boolean (random)) {
    const guint low_bits = g_rand_int_range (random, 1, (gint) g_bit_storage (length));

    length = (length >> low_bits << low_bits) + g_rand_int_range (random, -1, 2);
  }
  return MIN (length, most);
}

guint
random_channels (GRand *random)
{
  static const guint counts[] = {1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 4, 5, 6, 8, 16, 17, 24};

  if (g_rand_int_range (random, 0, 40) == 0)
    return NSR_MAX_CHANNELS - g_rand_int_range (random, 0, 2);
  return counts[g_rand_int_range (random, 0, G_N_ELEMENTS (counts))];
}

static void
fill_stretch (Signal *signal, gsize from, gsize to, gdouble threshold_db, GRand *random)
{
  static const gdouble clicks[] = {1, -1, 0.3, 0.02, 1e-41, 1e-20, 1e30, NAN, INFINITY, -INFINITY};
  const guint channel = g_rand_int_range (random, 0, (gint) signal->channels);
  const gdouble step = g_rand_double_range (random, 0.01, 3);

  switch (g_rand_int_range (random, 0, 12)) {
  case 0:
  case 1:
    signal_fill_noise (signal, from, to, g_rand_double_range (random, threshold_db, 0), random);
    break;
  case 2:
  case 3:
    signal_fill_noise (signal, from, to, threshold_db + g_rand_double_range (random, -1.5, 0.5),
                       random);
    break;
  case 4:
  case 5:
    signal_fill_noise (signal, from, to, threshold_db - g_rand_double_range (random, 2, 30),
                       random);
    break;
  case 6:
    for (gsize frame = from; frame < to; frame++)
      signal_set (signal, frame, channel, 0.7 * sin (step * (gdouble) frame));
    break;
  case 7:
    signal_set (signal, from, channel, clicks[g_rand_int_range (random, 0, G_N_ELEMENTS (clicks))]);
    break;
  case 8:
    signal_fill (signal, from, to, -1);
    break;
  default:
    break;
  }
}

void
signal_fill_random (Signal *signal, gdouble threshold_db, gsize scale, GRand *random)
{
  for (gsize from = 0, to; from < signal->frames; from = to) {
    const gsize length = g_rand_boolean (random)
                             ? random_length (random, 4 * scale)
                             : (gsize) (g_rand_double (random) * 3 * (gdouble) scale);

    to = MIN (from + 1 + length, signal->frames);
    fill_stretch (signal, from, to, threshold_db, random);
  }
}

void
signal_add_speech (Signal *signal, gsize from, gsize to, guint rate, gdouble level_db,
                   GRand *random)
{
  while (from < to) {
    const gsize wanted = 2 + (gsize) (rate * g_rand_double_range (random, 0.12, 0.3));
    const gsize length = to - from < 2 * wanted ? to - from : wanted;
    const gdouble height = 2 * pow (10, (level_db + g_rand_double_range (random, -8, 4)) / 20);
    const gdouble pitch = 2 * G_PI * g_rand_double_range (random, 100, 400) / rate;

    for (gsize i = 0; i < length; i++) {
      const gdouble value =
          height * sin (G_PI * ((gdouble) i + 0.5) / (gdouble) length) * cos (pitch * (gdouble) i);

      for (guint c = 0; c < signal->channels; c++)
        signal_set (signal, from + i, c, signal_get (signal, from + i, c) + value);
    }
    from += length;
  }
}
