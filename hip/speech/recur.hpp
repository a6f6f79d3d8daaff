/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs the LSTM over the rows of one clip. Its 256 kB of weights stay on the chip throughout: as
 * many as fit in registers, and the rest in shared memory. Two neighbouring lanes share a unit, and
 * each multiplies half of the hidden state for its four gates. */
#pragma once

#include "hip/speech/floats.hpp"
#include "hip/speech/round.h"

namespace speech
{

constexpr unsigned HALF = NSR_UNITS / 2;
/* Of a thread's inputs, those whose weights are in shared memory: 48 kB of it are to be had from
 * NVIDIA, and 64 kB from AMD. */
#ifdef __NVCC__
constexpr unsigned SHARED_INPUTS = 11;
#else
constexpr unsigned SHARED_INPUTS = 15;
#endif
constexpr unsigned HELD_INPUTS = HALF - SHARED_INPUTS;

DEVICE Four
load_gate_weights (const NsrWeights &weights, unsigned input)
{
  constexpr NsrLayer layer = NSR_GATE_LAYER;
  const float *first =
      weights.from_hidden + NSR_WEIGHT_INDEX (layer, threadIdx.x / 2, threadIdx.x % 2 * HALF, 0);
  Four four;
#pragma unroll
  for (unsigned gate = 0; gate < 4; gate++)
    four.at[gate] = first[NSR_WEIGHT_INDEX (layer, gate * NSR_UNITS, input, 0)];
  return four;
}

/* Leaves in the first NSR_UNITS values of each row what the units add to its logit. */
DEVICE void
run_lstm (const NsrRound &round, float (*rows)[NSR_ROW], unsigned count)
{
  /* The spare four put the halves in different banks. Steps take turns with the two states. */
  __shared__ Four states[2][2][HALF / 4 + 1];
  __shared__ Four spilled[SHARED_INPUTS][NSR_RECUR_THREADS];
  const unsigned unit = threadIdx.x / 2, half = threadIdx.x % 2;
  const float decoder = round.weights->decoder[unit];
  NsrLstm &lstm = round.lstms[blockIdx.x];

#pragma unroll 1
  for (unsigned i = 0; i < SHARED_INPUTS; i++)
    spilled[i][threadIdx.x] = load_gate_weights (*round.weights, HELD_INPUTS + i);
  Four held[HELD_INPUTS];
#pragma unroll
  for (unsigned i = 0; i < HELD_INPUTS; i++)
    held[i] = load_gate_weights (*round.weights, i);

  float hidden = round.opening ? 0 : lstm.hidden[unit], cell = round.opening ? 0 : lstm.cell[unit];
  /* The first lane of a pair ends with the input and cell gates, the second with the others. */
  float *own = rows[0] + half * NSR_UNITS + unit;
  float early = own[0], late = own[2 * NSR_UNITS];

  for (unsigned step = 0; step < count; step++, own += NSR_ROW) {
    if (half == 0)
      ((float *) states[step % 2][unit / HALF])[unit % HALF] = hidden;
    const float given_early = early, given_late = late;
    if (step + 1 < count) {
      early = own[NSR_ROW];
      late = own[NSR_ROW + 2 * NSR_UNITS];
    }
    __syncthreads ();

    float sums[4] = {};
#pragma unroll
    for (unsigned four = 0; four < HALF / 4; four++) {
      const Four values = states[step % 2][half][four];
#pragma unroll
      for (unsigned i = 0; i < 4; i++) {
        const unsigned input = 4 * four + i;
        Four weight;
        if (input < HELD_INPUTS)
          weight = held[input];
        else
          weight = spilled[input - HELD_INPUTS][threadIdx.x];
#pragma unroll
        for (unsigned gate = 0; gate < 4; gate++)
          sums[gate] += weight.at[gate] * values.at[i];
      }
    }

    const float first =
        given_early + (half ? sums[1] : sums[0]) + WAVE_XOR (half ? sums[0] : sums[1], 1);
    const float second =
        given_late + (half ? sums[3] : sums[2]) + WAVE_XOR (half ? sums[2] : sums[3], 1);
    const float opened = sigmoid (first), squashed = sigmoid (half ? second : 2 * second);
    const float forget = WAVE_XOR (opened, 1), output = WAVE_XOR (squashed, 1);
    /* These mean something in the first lane only. */
    cell = forget * cell + opened * (2 * squashed - 1);
    hidden = output * hyperbolic_tangent (cell);
    if (half == 0)
      *own = rectify (hidden) * decoder;
  }
  if (half == 0) {
    lstm.hidden[unit] = hidden;
    lstm.cell[unit] = cell;
  }
}

DEVICE void
recur (const NsrRound &round)
{
  const unsigned count = round.counts[blockIdx.x];
  const u64 first = (u64) blockIdx.x * round.capacity;
  if (count == 0) {
    if (round.opening && threadIdx.x < NSR_UNITS)
      round.lstms[blockIdx.x].hidden[threadIdx.x] = round.lstms[blockIdx.x].cell[threadIdx.x] = 0;
    return;
  }
  run_lstm (round, round.rows + first, count);
  __syncthreads ();

  for (u64 row = first + threadIdx.x; row < first + count; row += NSR_RECUR_THREADS) {
    float logit = round.weights->decoder_bias;
#pragma unroll 8
    for (unsigned i = 0; i < NSR_UNITS; i += 4) {
      const Four parts = load_four (round.rows[row] + i);
      logit += (parts.at[0] + parts.at[1]) + (parts.at[2] + parts.at[3]);
    }
    round.probabilities[round.places ? round.places[row] : row] = sigmoid (logit);
  }
}

} // namespace speech
