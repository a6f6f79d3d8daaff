/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The network in vectors, as part of nsr/speech/loops.c. */
#pragma once

#include "nsr/speech/spectra.h"

/* The sums that registers hold beside their operands. */
#define MAX_SUMS (FLOATS == 16 ? 16U : 8U)

/* The weights do not fit the first cache, and fetching them takes longer than using them. After a
 * ReLU about half of the inputs are zero, so their weights are never fetched. */

typedef enum {
  INPUT_SPECTRA,   /* SPECTRUM_SLOTS apart */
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
  const gfloat *values = product.input + input;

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
