/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Takes a tile of rows through every layer that does not depend on the rows before. */
#pragma once

#include "hip/speech/spectra.hpp"

namespace speech
{

/* The most is taken by the four slices of the last convolution. */
constexpr unsigned SHARED_FLOATS = 4 * NSR_UNITS * (NSR_TILE_ROWS + 4);

/* A thread sums four outputs of ROWS rows: fewer would leave it waiting for its loads. A small
 * layer then has threads to spare, so its inputs are dealt out among slices of the block. */
template <unsigned INPUTS, unsigned OUTPUTS, unsigned STEPS, unsigned STRIDE, unsigned ROWS>
struct Product {
  static constexpr NsrLayer LAYER = {INPUTS, OUTPUTS, STEPS, STRIDE};
  static constexpr unsigned STEPS_OUT = NSR_LAYER_STEPS_OUT (LAYER), TAPS = NSR_LAYER_TAPS (LAYER);
  static constexpr unsigned FIRST_TAP = NSR_LAYER_FIRST_TAP (LAYER);
  static constexpr unsigned ROW_GROUPS = NSR_TILE_ROWS / ROWS;
  static constexpr unsigned SLICE_THREADS = OUTPUTS / 4 * ROW_GROUPS;
  static constexpr unsigned SLICES = NSR_ENCODE_THREADS / SLICE_THREADS;
  /* Eight neighbouring lanes read one cache line of weights. */
  static constexpr unsigned LINE = 8;

  unsigned slice, first_row, first_output;
  float sums[4][ROWS * STEPS_OUT];

  __device__ __forceinline__ Product (const float *weights, const float *bias, const float *shared)
  {
    const unsigned thread = threadIdx.x % SLICE_THREADS;
    slice = SLICES > 1 ? threadIdx.x / SLICE_THREADS : 0;
    first_row = thread / LINE % ROW_GROUPS * ROWS;
    first_output = (thread / LINE / ROW_GROUPS * LINE + thread % LINE) * 4;

    const Four start = slice == 0 ? load_four (bias + first_output) : Four{};
#pragma unroll
    for (unsigned i = 0; i < 4 * ROWS * STEPS_OUT; i++)
      sums[i % 4][i / 4] = start.at[i % 4];

    constexpr NsrLayer layer = LAYER;
    const unsigned first_input = slice * (INPUTS / SLICES);
    weights += NSR_WEIGHT_INDEX (layer, first_output, first_input, 0);
    shared += first_input * channel_stride (STEPS) + first_row * STEPS;
#pragma unroll 4
    for (unsigned input = 0; input < INPUTS / SLICES; input++)
      add_input (weights + input * TAPS * NSR_PANEL, shared + input * channel_stride (STEPS));
  }

  __device__ __forceinline__ void add_input (const float *weights, const float *shared)
  {
    Four values[ROWS * STEPS / 4];
#pragma unroll
    for (unsigned i = 0; i < ROWS * STEPS / 4; i++)
      values[i] = load_four (shared + 4 * i);
#pragma unroll
    for (unsigned tap = 0; tap < TAPS; tap++) {
      const Four weight = load_four (weights + tap * NSR_PANEL);
#pragma unroll
      for (unsigned sum = 0; sum < ROWS * STEPS_OUT; sum++) {
        const unsigned step = sum % STEPS_OUT * STRIDE + FIRST_TAP + tap - 1;
        const unsigned value = sum / STEPS_OUT * STEPS + step;
        if (step < STEPS)
#pragma unroll
          for (unsigned i = 0; i < 4; i++)
            sums[i][sum] += weight.at[i] * values[value / 4].at[value % 4];
      }
    }
  }

  /* Replaces the inputs by the rectified outputs. */
  __device__ __forceinline__ void share (float *shared) const
  {
    constexpr unsigned PITCH = channel_stride (STEPS_OUT), SLICE_SIZE = OUTPUTS * PITCH;
    static_assert (SLICES * SLICE_SIZE <= SHARED_FLOATS, "the sums of all slices fit");
    float *own = shared + slice * SLICE_SIZE + first_output * PITCH + first_row * STEPS_OUT;

    __syncthreads ();
#pragma unroll
    for (unsigned output = 0; output < 4; output++)
#pragma unroll
      for (unsigned sum = 0; sum < ROWS * STEPS_OUT; sum += 4) {
        Four four;
#pragma unroll
        for (unsigned i = 0; i < 4; i++)
          four.at[i] = SLICES > 1 ? sums[output][sum + i] : rectify (sums[output][sum + i]);
        *(Four *) (own + output * PITCH + sum) = four;
      }
    __syncthreads ();
    if (SLICES == 1)
      return;

    constexpr unsigned FOURS = NSR_TILE_ROWS * STEPS_OUT / 4;
    for (unsigned index = threadIdx.x; index < OUTPUTS * FOURS; index += NSR_ENCODE_THREADS) {
      float *place = shared + index / FOURS * PITCH + index % FOURS * 4;
      Four total = load_four (place);
#pragma unroll
      for (unsigned other = 1; other < SLICES; other++) {
        const Four part = load_four (place + other * SLICE_SIZE);
#pragma unroll
        for (unsigned i = 0; i < 4; i++)
          total.at[i] += part.at[i];
      }
#pragma unroll
      for (unsigned i = 0; i < 4; i++)
        total.at[i] = rectify (total.at[i]);
      *(Four *) place = total;
    }
    __syncthreads ();
  }
};

template <const NsrLayer &LAYER, unsigned ROWS>
using ProductOf = Product<LAYER.inputs, LAYER.outputs, LAYER.steps, LAYER.stride, ROWS>;

constexpr NsrLayer ENCODER_0 = NSR_ENCODER_0, ENCODER_1 = NSR_ENCODER_1, ENCODER_2 = NSR_ENCODER_2,
                   ENCODER_3 = NSR_ENCODER_3, GATE_LAYER = NSR_GATE_LAYER;

DEVICE void
encode (const NsrRound &round)
{
  __shared__ Four memory[SHARED_FLOATS / 4];
  float *shared = (float *) memory;
  const NsrWeights &weights = *round.weights;
  const unsigned first = blockIdx.x * NSR_TILE_ROWS, count = round.counts[blockIdx.y];
  if (first >= count)
    return;
  float (*rows)[NSR_ROW] = round.rows + (u64) blockIdx.y * round.capacity + first;

  take_spectra (weights, rows, count - first, shared);
  ProductOf<ENCODER_0, 2> (weights.encoder_0, weights.bias_0, shared).share (shared);
  ProductOf<ENCODER_1, 4> (weights.encoder_1, weights.bias_1, shared).share (shared);
  ProductOf<ENCODER_2, 4> (weights.encoder_2, weights.bias_2, shared).share (shared);
  ProductOf<ENCODER_3, 8> (weights.encoder_3, weights.bias_3, shared).share (shared);

  const ProductOf<GATE_LAYER, 8> gates (weights.from_input, weights.gate_bias, shared);
#pragma unroll
  for (unsigned i = 0; i < 8; i++)
    *(Four *) (rows[gates.first_row + i] + gates.first_output) = {
        {gates.sums[0][i], gates.sums[1][i], gates.sums[2][i], gates.sums[3][i]}};
}

} // namespace speech
