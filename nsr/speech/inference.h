/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The network in vectors, as part of nsr/speech/loops.c. */
#pragma once

#include "nsr/speech/arithmetic.h"
#include "nsr/speech/layers.h"

#define UNROLLED _Pragma ("GCC unroll 16")

/* The sums that registers hold beside their operands. */
#define MAX_SUMS (FLOATS == 16 ? 16U : 8U)

/* ---- Spectra ----
 *
 * Sample 16 a + b adds to bin c + 16 d. The first round transforms over a, with b in the lanes, and
 * the second over b, with d in the lanes, so no values change lanes. The input is real: c goes only
 * up to 8, and the bins above 128 mirror the ones that are missing. */

#define HALF_RADIX (NSR_RADIX / 2)
#define SPECTRUM_SLOTS ((HALF_RADIX + 1) * NSR_RADIX)

NSR_INLINE guint
slot_of_bin (guint bin)
{
  const guint kept = bin % NSR_RADIX > HALF_RADIX ? NSR_DFT - bin : bin;

  return kept % NSR_RADIX * NSR_RADIX + kept / NSR_RADIX;
}

typedef struct {
  gfloat real[HALF_RADIX + 1][NSR_RADIX], imaginary[HALF_RADIX + 1][NSR_RADIX];
} HalfTransform;

NSR_INLINE void
transform_first (const NsrWeights *weights, const gfloat *samples, HalfTransform *half)
{
  for (guint b = 0; b < NSR_RADIX; b += FLOATS) {
    Floats even[HALF_RADIX + 1], odd[HALF_RADIX];

    UNROLLED
    for (guint a = 0; a <= HALF_RADIX; a++)
      even[a] = load_floats (samples + a * NSR_RADIX + b) *
                load_floats (weights->hann + a * NSR_RADIX + b);
    UNROLLED
    for (guint a = 1; a < HALF_RADIX; a++) {
      const guint at = (NSR_RADIX - a) * NSR_RADIX + b;
      const Floats mirrored = load_floats (samples + at) * load_floats (weights->hann + at);

      odd[a] = even[a] - mirrored;
      even[a] += mirrored;
    }
    for (guint c = 0; c <= HALF_RADIX; c++) {
      const Floats cosine = load_floats (&weights->twiddles[0][c][b]);
      const Floats sine = load_floats (&weights->twiddles[1][c][b]);
      Floats real = even[0] + even[HALF_RADIX] * weights->roots[0][c][HALF_RADIX], imaginary = {0};

      UNROLLED
      for (guint a = 1; a < HALF_RADIX; a++) {
        real += even[a] * weights->roots[0][c][a];
        imaginary += odd[a] * weights->roots[1][c][a];
      }
      store_floats (&half->real[c][b], real * cosine - imaginary * sine);
      store_floats (&half->imaginary[c][b], real * sine + imaginary * cosine);
    }
  }
}

NSR_INLINE void
transform_second (const NsrWeights *weights, const HalfTransform halves[NSR_SPECTRA],
                  gfloat *magnitudes)
{
  for (guint c = 0; c <= HALF_RADIX; c++)
    for (guint d = 0; d < NSR_RADIX; d += FLOATS) {
      Floats real[NSR_SPECTRA] = {0}, imaginary[NSR_SPECTRA] = {0};

      for (guint b = 0; b < NSR_RADIX; b++) {
        const Floats cosine = load_floats (&weights->roots[0][b][d]);
        const Floats sine = load_floats (&weights->roots[1][b][d]);

        UNROLLED
        for (guint s = 0; s < NSR_SPECTRA; s++) {
          real[s] += cosine * halves[s].real[c][b];
          real[s] -= sine * halves[s].imaginary[c][b];
          imaginary[s] += sine * halves[s].real[c][b];
          imaginary[s] += cosine * halves[s].imaginary[c][b];
        }
      }
      UNROLLED
      for (guint s = 0; s < NSR_SPECTRA; s++)
        store_floats (magnitudes + s * SPECTRUM_SLOTS + c * NSR_RADIX + d,
                      sqrt_floats (real[s] * real[s] + imaginary[s] * imaginary[s]));
    }
}

NSR_INLINE void
take_spectra (const NsrWeights *weights, const gfloat *row, gfloat *magnitudes)
{
  const guint last_start = (NSR_SPECTRA - 1) * NSR_HOP, inside = NSR_ROW - last_start;
  _Alignas(64) HalfTransform halves[NSR_SPECTRA];
  _Alignas(64) gfloat last[NSR_DFT];

  memcpy (last, row + last_start, inside * sizeof *row);
  for (guint i = 0; i < NSR_DFT - inside; i++)
    last[inside + i] = row[NSR_ROW - 2 - i];
  for (guint s = 0; s < NSR_SPECTRA; s++)
    transform_first (weights, s + 1 < NSR_SPECTRA ? row + s * NSR_HOP : last, &halves[s]);
  transform_second (weights, halves, magnitudes);
}

/* ---- Layers ----
 *
 * The weights do not fit the first cache, and fetching them takes longer than using them. After a
 * ReLU about half of the inputs are zero, so their weights are never fetched. */

typedef enum {
  INPUT_SPECTRA,   /* by slot_of_bin() */
  INPUT_RECTIFIED, /* zero or more */
  INPUT_DENSE,
} InputKind;

typedef struct {
  NsrLayer layer;
  InputKind kind;
  const gfloat *weights, *bias, *input; /* input and output have one step after the other */
  gfloat *output;
  gboolean rectify;
} Product;

NSR_INLINE Floats
rectify (Floats values)
{
  return max_floats (values, (Floats){0});
}

NSR_INLINE guint
tile_vectors (NsrLayer layer)
{
  return MIN (NSR_PANEL / FLOATS, MAX_SUMS / NSR_LAYER_STEPS_OUT (layer));
}

NSR_INLINE void
add_input (Product product, const gfloat *tile, guint input, Floats sums[MAX_SUMS])
{
  const NsrLayer layer = product.layer;
  const guint vectors = tile_vectors (layer);
  const guint taps = NSR_LAYER_TAPS (layer), steps = NSR_LAYER_STEPS_OUT (layer);
  const gboolean spectra = product.kind == INPUT_SPECTRA;
  const gfloat *values = product.input + (spectra ? slot_of_bin (input) : input);

  tile += (gsize) input * taps * NSR_PANEL;
  UNROLLED
  for (guint tap = 0; tap < taps; tap++) {
    UNROLLED
    for (guint v = 0; v < vectors; v++) {
      const Floats weight = load_floats (tile + tap * NSR_PANEL + v * FLOATS);

      UNROLLED
      for (guint step = 0; step < steps; step++) {
        const guint from = step * layer.stride + NSR_LAYER_FIRST_TAP (layer) + tap - 1;

        if (from < layer.steps)
          sums[step * vectors + v] +=
              weight * values[from * (spectra ? SPECTRUM_SLOTS : layer.inputs)];
      }
    }
  }
}

/* The outputs from `first` on. `live` has a bit for each rectified input that is not zero. */
NSR_INLINE void
multiply_tile (Product product, const guint64 *live, guint first)
{
  const NsrLayer layer = product.layer;
  const guint vectors = tile_vectors (layer), count = vectors * NSR_LAYER_STEPS_OUT (layer);
  const gfloat *tile = product.weights + NSR_WEIGHT_INDEX (layer, first, 0, 0);
  Floats sums[MAX_SUMS];

  UNROLLED
  for (guint i = 0; i < count; i++)
    sums[i] = load_floats (product.bias + first + i % vectors * FLOATS);
  if (product.kind == INPUT_RECTIFIED)
    for (guint word = 0; word < layer.inputs / 64; word++)
      for (guint64 bits = live[word]; bits; bits &= bits - 1)
        add_input (product, tile, 64 * word + __builtin_ctzll (bits), sums);
  else
    for (guint input = 0; input < layer.inputs; input++)
      add_input (product, tile, input, sums);
  UNROLLED
  for (guint i = 0; i < count; i++)
    store_floats (product.output + i / vectors * layer.outputs + first + i % vectors * FLOATS,
                  product.rectify ? rectify (sums[i]) : sums[i]);
}

NSR_INLINE void
multiply (Product product)
{
  const NsrLayer layer = product.layer;
  guint64 live[NSR_UNITS / 64] = {0};

  if (product.kind == INPUT_RECTIFIED)
    for (guint step = 0; step < layer.steps; step++) {
      UNROLLED
      for (guint i = 0; i < layer.inputs; i += FLOATS)
        live[i / 64] |=
            (guint64) positive_lanes (load_floats (product.input + step * layer.inputs + i))
            << i % 64;
    }
  for (guint first = 0; first < layer.outputs; first += tile_vectors (layer) * FLOATS)
    multiply_tile (product, live, first);
}

NSR_INLINE gfloat
step_lstm (const NsrWeights *weights, const gfloat *gates, NsrLstm *lstm)
{
  Floats evidence = {0};

  for (guint i = 0; i < NSR_UNITS; i += FLOATS) {
    const gfloat *gate = gates + i;
    const Floats cell =
        sigmoid_floats (load_floats (gate + NSR_UNITS)) * load_floats (lstm->cell + i) +
        sigmoid_floats (load_floats (gate)) * tanh_floats (load_floats (gate + 2 * NSR_UNITS));
    const Floats hidden = sigmoid_floats (load_floats (gate + 3 * NSR_UNITS)) * tanh_floats (cell);

    store_floats (lstm->cell + i, cell);
    store_floats (lstm->hidden + i, hidden);
    evidence += rectify (hidden) * load_floats (weights->decoder + i);
  }
  return sigmoid_floats (all_floats (sum_floats (evidence) + weights->decoder_bias))[0];
}

static gfloat
infer (const NsrWeights *w, const gfloat *row, NsrLstm *lstm)
{
  _Alignas(64) gfloat a[NSR_SPECTRA * SPECTRUM_SLOTS], b[NSR_GATES];

  take_spectra (w, row, a);
  multiply ((Product){NSR_ENCODER_0, INPUT_SPECTRA, w->encoder_0, w->bias_0, a, b, TRUE});
  multiply ((Product){NSR_ENCODER_1, INPUT_RECTIFIED, w->encoder_1, w->bias_1, b, a, TRUE});
  multiply ((Product){NSR_ENCODER_2, INPUT_RECTIFIED, w->encoder_2, w->bias_2, a, b, TRUE});
  multiply ((Product){NSR_ENCODER_3, INPUT_RECTIFIED, w->encoder_3, w->bias_3, b, a, TRUE});
  multiply ((Product){NSR_GATE_LAYER, INPUT_RECTIFIED, w->from_input, w->gate_bias, a, b, FALSE});
  multiply ((Product){NSR_GATE_LAYER, INPUT_DENSE, w->from_hidden, b, lstm->hidden, b, FALSE});
  return step_lstm (w, b, lstm);
}
