/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/cpu/kernels.h"

#include "nsr/cpu/floats.h"

/* Samples summed side by side: enough independent sums to hide the latency of an addition. */
#define TILE 16
#define TILE_VECTORS (TILE / LANES)
#define PREFETCH_BYTES 8704

/* Fetches what follows `address`, far enough ahead to cover the work between two buffers. That may
 * lie past the audio, which a prefetch allows and pointer arithmetic does not. */
NSR_INLINE void
prefetch_after (guintptr address)
{
  __builtin_prefetch ((const void *) (address + PREFETCH_BYTES), 0, 3);
}

NSR_INLINE gdouble
scale_energy (NsrFormat format, gdouble energy)
{
  if (format < NSR_FORMAT_F16)
    return energy * nsr_square_scale (format);
  return energy < INFINITY ? energy : INFINITY;
}

NSR_INLINE Doubles
scale_energies (NsrFormat format, Doubles energies)
{
  if (format < NSR_FORMAT_F16)
    return energies * nsr_square_scale (format);
  return min_doubles (energies, (Doubles){0} + INFINITY);
}

NSR_INLINE gdouble
square_sample (NsrFormat format, const guint8 *at)
{
  gdouble value = nsr_sample_value (format, at);

  return value * value;
}

/* Adds up the squares of a tile down `rows` rows. `ahead` moves on in memory order, which a column
 * of tiles does not. */
NSR_INLINE void
sum_tiles (NsrFormat format, const guint8 *at, gsize rows, gsize row_size, guintptr *ahead,
           Doubles sums[TILE_VECTORS])
{
  const gsize size = nsr_sample_size (format);

  for (; rows > 0; rows--, at += row_size, *ahead += TILE * size) {
    for (gsize line = 0; line < TILE * size; line += NSR_CACHE_LINE)
      prefetch_after (*ahead + line);
    for (gsize i = 0; i < TILE_VECTORS; i++) {
      Doubles samples = load_samples (format, at + i * LANES * size);

      sums[i] += samples * samples;
    }
  }
}

/* Adds the block's frames from `done` on to `sums`, and writes the result. */
NSR_INLINE void
finish_block (NsrFormat format, const guint8 *data, gsize done, gsize frames, guint channels,
              gdouble *sums, gdouble *energies)
{
  const gsize size = nsr_sample_size (format);

  /* NOLINTBEGIN(clang-analyzer-core.*): it does not see vector stores fill `sums`. */
  for (gsize frame = done; G_UNLIKELY (frame < frames); frame++)
    for (guint c = 0; c < channels; c++)
      sums[c] += square_sample (format, data + (frame * channels + c) * size);
  for (guint c = 0; c < channels; c++)
    energies[c] = scale_energy (format, sums[c]);
  /* NOLINTEND(clang-analyzer-core.*) */
}

/* One or two channels: each lane holds one channel, and the sums stay in registers. */
NSR_INLINE void
narrow_block (NsrFormat format, const guint8 *data, gsize frames, guint channels, gdouble *energies)
{
  const gsize rows = frames * channels / TILE;
  guintptr ahead = (guintptr) data;
  Doubles tile[TILE_VECTORS] = {0};
  gdouble sums[2];

  sum_tiles (format, data, rows, TILE * nsr_sample_size (format), &ahead, tile);
  for (gsize half = TILE_VECTORS / 2; half > 0; half /= 2)
    for (gsize i = 0; i < half; i++)
      tile[i] += tile[i + half];
  for (guint half = LANES / 2; half >= channels; half /= 2)
    tile[0] += lanes_from (tile[0], tile[0], half);
  for (guint c = 0; c < channels; c++)
    sums[c] = tile[0][c];
  finish_block (format, data, rows * TILE / channels, frames, channels, sums, energies);
}

/* Any channels: a row is the fewest frames that fill whole tiles, so a column holds one channel. */
NSR_INLINE void
wide_block (NsrFormat format, const guint8 *data, gsize frames, guint channels, gdouble *energies)
{
  const gsize size = nsr_sample_size (format);
  const guint row_shift = __builtin_ctz (TILE) - __builtin_ctz (channels | TILE);
  const gsize rows = frames >> row_shift, row = (gsize) channels << row_shift;
  guintptr ahead = (guintptr) data + frames * channels * size;
  gdouble sums[TILE * NSR_MAX_CHANNELS];

  for (gsize column = 0; column < row; column += TILE) {
    Doubles tile[TILE_VECTORS] = {0};

    sum_tiles (format, data + column * size, rows, row * size, &ahead, tile);
    for (gsize i = 0; i < TILE_VECTORS; i++)
      store_doubles (sums + column + i * LANES, tile[i]);
  }
  for (gsize half = row / 2; half >= channels; half /= 2)
    for (gsize i = 0; i < half; i++)
      sums[i] += sums[i + half];
  finish_block (format, data, rows << row_shift, frames, channels, sums, energies);
}

#ifdef HAVE_WORDS

/* A sum of unsigned 32-bit halves of lanes: two samples of -32768 give 2^31. The low halves are
 * never masked out; they are what is left of `lanes` without `high`. */
typedef struct {
  Words lanes, high;
} PairSum;

NSR_INLINE void
add_pairs (PairSum *sum, Words pairs)
{
  sum->lanes += pairs;
  sum->high += pairs >> 32;
}

NSR_INLINE void
add_words (PairSum *all, PairSum *left, const guint8 *at)
{
  const Words samples = load_words (at);

  add_pairs (all, multiply_pairs (samples, samples));
  add_pairs (left, multiply_pairs (samples, samples & 0x0000ffff0000ffff));
}

NSR_INLINE gint64
total_pairs (PairSum sum)
{
  Words both = sum.lanes - (sum.high << 32) + sum.high;
  guint64 total = 0;

  for (gsize lane = 0; lane < sizeof both / sizeof total; lane++)
    total += both[lane];
  return (gint64) total;
}

/* One or two channels of S16, in integers. */
NSR_INLINE void
narrow_s16_block (const guint8 *data, gsize frames, guint channels, gdouble *energies)
{
  const gsize frame_size = channels * sizeof (gint16), lines = frames * frame_size / NSR_CACHE_LINE;
  const gsize steps = frames * frame_size / sizeof (Words);
  PairSum all = {0}, left = {0};
  gdouble sums[2];

  /* By cache lines, since a prefetch for each vector slows the baseline kernels. */
#pragma GCC unroll 2
  for (const guint8 *line = data; line < data + lines * NSR_CACHE_LINE; line += NSR_CACHE_LINE) {
    prefetch_after ((guintptr) line);
    for (gsize at = 0; at < NSR_CACHE_LINE; at += sizeof (Words))
      add_words (&all, &left, line + at);
  }
  for (gsize at = lines * NSR_CACHE_LINE; at < steps * sizeof (Words); at += sizeof (Words))
    add_words (&all, &left, data + at);
  sums[0] = (gdouble) total_pairs (channels == 1 ? all : left);
  sums[1] = (gdouble) (total_pairs (all) - total_pairs (left));
  finish_block (NSR_FORMAT_S16, data, steps * sizeof (Words) / frame_size, frames, channels, sums,
                energies);
}

#endif

NSR_INLINE void
narrow_blocks (NsrFormat format, const guint8 *data, gsize blocks, gsize frames, guint channels,
               gdouble *energies)
{
  for (; blocks > 0; blocks--) {
#ifdef HAVE_WORDS
    if (format == NSR_FORMAT_S16)
      narrow_s16_block (data, frames, channels, energies);
    else
#endif
      narrow_block (format, data, frames, channels, energies);
    data += frames * channels * nsr_sample_size (format);
    energies += channels;
  }
}

NSR_INLINE void
wide_blocks (NsrFormat format, const guint8 *data, gsize blocks, gsize frames, guint channels,
             gdouble *energies)
{
  for (gsize block = 0; block < blocks; block++)
    wide_block (format, data + block * frames * channels * nsr_sample_size (format), frames,
                channels, energies + block * channels);
}

/* One channel's samples at full scale 1.0, or their squares. */
NSR_INLINE void
read_channel (NsrFormat format, const guint8 *data, gsize frames, guint channels, gboolean squared,
              gdouble *restrict results)
{
  const gsize size = nsr_sample_size (format);
  const gdouble scale = sqrt (nsr_square_scale (format));
  gsize frame = 0;

  for (; frame + LANES <= frames; frame += LANES) {
    const guint8 *at = data + frame * channels * size;
    Doubles samples = {0};

    if (!squared)
      prefetch_after ((guintptr) at);
    if (channels == 1)
      samples = load_samples (format, at);
    else
      for (gsize lane = 0; lane < LANES; lane++)
        samples[lane] = nsr_sample_value (format, at + lane * channels * size);
    store_doubles (results + frame,
                   squared ? scale_energies (format, samples * samples) : samples * scale);
  }
  for (; frame < frames; frame++) {
    const gdouble sample = nsr_sample_value (format, data + frame * channels * size);

    results[frame] = squared ? scale_energy (format, sample * sample) : sample * scale;
  }
}

/* Sums that run through a row of vectors, a value in each lane, in either direction. */
typedef struct {
  Doubles sums;
  Doubles previous[LANE_BITS]; /* the last vector's sums of 1, 2, 4... neighbours */
} RunningSums;

/* Each lane gets the sum of all values so far, up to its own: the sum that the lane had, and the
 * LANES values since. */
NSR_INLINE Doubles
run_sums (RunningSums *running, Doubles values, gboolean backwards)
{
  for (guint bit = 0; bit < LANE_BITS; bit++) {
    const Doubles previous = running->previous[bit];

    running->previous[bit] = values;
    values += backwards ? lanes_from (values, previous, 1U << bit)
                        : lanes_from (previous, values, LANES - (1U << bit));
  }
  return running->sums += values;
}

NSR_INLINE Doubles
raise_doubles (gdouble *at, Doubles values)
{
  values = max_doubles (values, load_doubles (at));
  store_doubles (at, values);
  return values;
}

NSR_INLINE gdouble
highest_lane (Doubles values)
{
  gdouble highest = values[0];

  for (gsize lane = 1; lane < LANES; lane++)
    highest = MAX (highest, values[lane]);
  return highest;
}

NSR_INLINE void
glide (NsrFormat format, const guint8 *entering, const guint8 *leaving, gsize frames,
       guint channels, NsrGlide *glides)
{
  const gsize size = nsr_sample_size (format), count = frames * channels;
  const gdouble scale = nsr_square_scale (format);
  Floats change = {0}, most = change - INFINITY, previous[FLOAT_BITS] = {0};
  gsize at = 0;

  /* As run_sums(), with the channels in turn in the lanes. */
  for (; at + FLOATS <= count; at += FLOATS) {
    const Floats in = load_float_samples (format, entering + at * size);
    const Floats out = load_float_samples (format, leaving + at * size);
    Floats sums = in * in - out * out;

    for (guint bit = channels - 1; bit < FLOAT_BITS; bit++) {
      const Floats before = previous[bit];

      previous[bit] = sums;
      sums += floats_from (before, sums, FLOATS - (1U << bit));
    }
    most = max_floats (change += sums, most);
  }
  for (guint bit = channels - 1; bit < FLOAT_BITS; bit++)
    most = max_floats (most, floats_from (most, most, FLOATS - (1U << bit)));
  for (guint c = 0; c < channels; c++) {
    gdouble last = change[FLOATS - channels + c], highest = most[c];

    for (gsize i = at + c; G_UNLIKELY (i < count); i += channels) {
      last +=
          square_sample (format, entering + i * size) - square_sample (format, leaving + i * size);
      highest = MAX (highest, last);
    }
    glides[c].highest = MAX (glides[c].highest, glides[c].energy + highest * scale);
    glides[c].energy += last * scale;
  }
}

static gdouble
slide_long (gdouble *leaving, gsize n_leaving, gdouble core, const gdouble *entering, gsize block,
            gdouble *loudest)
{
  Doubles older[NSR_MAX_BLOCK / LANES], staying = {0}, highest = {0};
  RunningSums left = {0}, entered = {0};

  store_doubles (leaving + n_leaving, (Doubles){0});
  store_doubles (leaving + n_leaving + LANES, (Doubles){0});
  /* What lies past the first `block` leaving frames stays in all of these windows. */
  for (gsize i = block; i < n_leaving; i += 2 * LANES)
    staying += load_doubles (leaving + i) + load_doubles (leaving + i + LANES);
  for (gsize lane = 0; lane < LANES; lane++)
    core += staying[lane];

  for (gsize i = block / LANES; i-- > 0;)
    older[i] = run_sums (&left, load_doubles (leaving + i * LANES), TRUE);
  entered.sums += core;
  for (gsize i = 0; i < block / LANES; i++) {
    const Doubles newer = run_sums (&entered, load_doubles (entering + i * LANES), FALSE);

    highest = max_doubles (highest, raise_doubles (loudest + i * LANES, older[i] + newer));
  }
  return highest_lane (highest);
}

static gdouble
slide_short (const gdouble *squares, gsize window, gdouble *loudest)
{
  Doubles sums[NSR_MIN_BLOCK / LANES] = {0}, highest = {0};

  for (gsize offset = 0; offset < window; offset++)
    for (gsize i = 0; i < G_N_ELEMENTS (sums); i++)
      sums[i] += load_doubles (squares + offset + i * LANES);
  for (gsize i = 0; i < G_N_ELEMENTS (sums); i++)
    highest = max_doubles (highest, raise_doubles (loudest + i * LANES, sums[i]));
  return highest_lane (highest);
}

#define DEFINE_FORMAT_KERNELS(name)                                                                \
  static void mono_##name (const guint8 *data, gsize blocks, gsize frames, guint channels,         \
                           gdouble *energies)                                                      \
  {                                                                                                \
    narrow_blocks (NSR_FORMAT_##name, data, blocks, frames, 1, energies);                          \
  }                                                                                                \
  static void stereo_##name (const guint8 *data, gsize blocks, gsize frames, guint channels,       \
                             gdouble *energies)                                                    \
  {                                                                                                \
    narrow_blocks (NSR_FORMAT_##name, data, blocks, frames, 2, energies);                          \
  }                                                                                                \
  static void wide_##name (const guint8 *data, gsize blocks, gsize frames, guint channels,         \
                           gdouble *energies)                                                      \
  {                                                                                                \
    wide_blocks (NSR_FORMAT_##name, data, blocks, frames, channels, energies);                     \
  }                                                                                                \
  static void glide_mono_##name (const guint8 *entering, const guint8 *leaving, gsize frames,      \
                                 NsrGlide *glides)                                                 \
  {                                                                                                \
    glide (NSR_FORMAT_##name, entering, leaving, frames, 1, glides);                               \
  }                                                                                                \
  static void glide_stereo_##name (const guint8 *entering, const guint8 *leaving, gsize frames,    \
                                   NsrGlide *glides)                                               \
  {                                                                                                \
    glide (NSR_FORMAT_##name, entering, leaving, frames, 2, glides);                               \
  }                                                                                                \
  static void squares_##name (const guint8 *data, gsize frames, guint channels, gdouble *squares)  \
  {                                                                                                \
    read_channel (NSR_FORMAT_##name, data, frames, channels, TRUE, squares);                       \
  }                                                                                                \
  static void values_##name (const guint8 *data, gsize frames, guint channels, gdouble *values)    \
  {                                                                                                \
    read_channel (NSR_FORMAT_##name, data, frames, channels, FALSE, values);                       \
  }

NSR_FOR_EACH_FORMAT (DEFINE_FORMAT_KERNELS)

#define LIST_FORMAT_KERNELS(name)                                                                  \
  [NSR_FORMAT_##name] = {{glide_mono_##name, glide_stereo_##name},                                 \
                         {mono_##name, stereo_##name, wide_##name},                                \
                         squares_##name,                                                           \
                         values_##name},

const NsrKernels G_PASTE (nsr_kernels_, NSR_KERNELS_NAME) = {
    .name = G_STRINGIFY (NSR_KERNELS_NAME),
    .formats = {NSR_FOR_EACH_FORMAT (LIST_FORMAT_KERNELS)},
    .slide_long = slide_long,
    .slide_short = slide_short,
    .highpass = NSR_KERNEL (highpass),
};
