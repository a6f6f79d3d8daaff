/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/speech/loops.h"

#include "nsr/speech/inference.h"

NSR_INLINE gfloat
read_sample (NsrFormat format, const guint8 *at)
{
  const gfloat value = nsr_sample_value (format, at);

  if (format == NSR_FORMAT_F16 || format == NSR_FORMAT_F32 || format == NSR_FORMAT_F64)
    return nsr_tame_sample (value);
  return value * (gfloat) sqrt (nsr_square_scale (format));
}

NSR_INLINE void
convert_by (NsrFormat format, const guint8 *restrict data, gsize step, gsize count,
            gfloat *restrict samples)
{
  for (gsize i = 0; i < count; i++)
    samples[i] = read_sample (format, data + i * step * nsr_sample_size (format));
}

/* The compiler turns the loops with a constant step into vectors. */
#define DEFINE_CONVERT(format)                                                                     \
  static void convert_##format (const guint8 *data, gsize step, gsize count, gfloat *samples)      \
  {                                                                                                \
    if (step == 1)                                                                                 \
      convert_by (NSR_FORMAT_##format, data, 1, count, samples);                                   \
    else if (step == 2)                                                                            \
      convert_by (NSR_FORMAT_##format, data, 2, count, samples);                                   \
    else                                                                                           \
      convert_by (NSR_FORMAT_##format, data, step, count, samples);                                \
  }
NSR_FOR_EACH_FORMAT (DEFINE_CONVERT)

/* The sums are doubles so that every backend turns the sign at the same block. */
static void
mix_channel (gfloat *mix, const gfloat *channel, guint frames, NsrPolarity *polarity)
{
  Doubles mixed = {0}, added = {0}, products = {0}, squares = {0};
  NsrPairSums sums = {0};
  gfloat sign;

  for (guint i = 0; i < frames; i += LANES) {
    const Doubles a = load_samples (NSR_FORMAT_F32, (const guint8 *) (mix + i));
    const Doubles b = load_samples (NSR_FORMAT_F32, (const guint8 *) (channel + i));

    mixed += a;
    added += b;
    products += a * b;
    squares += a * a + b * b;
  }
  for (guint i = 0; i < LANES; i++) {
    sums.mix += mixed[i];
    sums.channel += added[i];
    sums.products += products[i];
    sums.squares += squares[i];
  }
  sign = nsr_polarity_follow (polarity, sums, frames);
  for (guint i = 0; i < frames; i += FLOATS)
    store_floats (mix + i, load_floats (mix + i) + sign * load_floats (channel + i));
}

/* Measured from the first sample, a steady offset leaves no rounding error. */
static NsrChunkLevel
measure (const gfloat *chunk)
{
  Floats sums = {0}, squares = {0};
  gfloat mean;

  for (guint i = 0; i < NSR_CHUNK; i += FLOATS)
    sums += load_floats (chunk + i) - chunk[0];
  mean = chunk[0] + sum_floats (sums) / NSR_CHUNK;
  for (guint i = 0; i < NSR_CHUNK; i += FLOATS)
    squares += (load_floats (chunk + i) - mean) * (load_floats (chunk + i) - mean);
  return (NsrChunkLevel){mean, sum_floats (squares) / NSR_CHUNK};
}

static void
level (const gfloat *row, gfloat mean, gfloat gain, gfloat *levelled)
{
  for (guint i = 0; i < NSR_ROW; i += FLOATS)
    store_floats (levelled + i, (load_floats (row + i) - mean) * gain);
}

#define LIST_CONVERT(format) [NSR_FORMAT_##format] = convert_##format,

const NsrSpeechLoops G_PASTE (nsr_speech_loops_, NSR_KERNELS_NAME) = {
    {NSR_FOR_EACH_FORMAT (LIST_CONVERT)}, mix_channel, measure, level, infer};
