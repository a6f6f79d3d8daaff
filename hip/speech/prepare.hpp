/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes the rows of one clip, as nsr/speech/speech.c does for a stream. A group of lanes holds a
 * chunk, and the first thread takes the decisions that depend on the chunks before. */
#pragma once

#include "hip/kernels/samples.hpp"
#include "hip/kernels/wave.hpp"
#include "hip/speech/floats.hpp"
#include "hip/speech/preparation.h"

namespace speech
{

constexpr unsigned GROUP = NSR_PREPARE_THREADS / NSR_TILE_ROWS;
static_assert (GROUP <= MIN_WAVE_SIZE, "a group is within a wave");

DEVICE float
to_sample (u64 raw, NsrEncoding encoding)
{
  if (encoding.number != NSR_FLOATING)
    return decode_integer (raw, encoding) * bit_cast<float> ((128 - encoding.bits) << 23);
  const float value = decode (raw, encoding);
  return nsr_tame_sample (encoding.size == 2 && raw & 0x8000 ? -value : value);
}

/* One channel of one chunk. Frames after `last` repeat it. */
struct Chunk {
  const unsigned char *data;
  unsigned step, last;
};

DEVICE Chunk
locate_chunk (const NsrPreparation &job, const NsrSpeechClip &clip, u64 index, unsigned channel)
{
  const u64 first = lesser (index * NSR_CHUNK, clip.frames - 1);
  return {clip.data + channel * clip.channel_step + first * job.frame_step, job.frame_step,
          (unsigned) lesser<u64> (clip.frames - 1 - first, NSR_CHUNK - 1)};
}

/* Calls `use` with the index and the value of each of this lane's samples, BATCH at a time. */
template <unsigned BATCH, class Load, class Use>
DEVICE void
visit_in_batches (NsrEncoding encoding, Load load, Use use)
{
#pragma unroll 1
  for (unsigned first = threadIdx.x % GROUP; first < NSR_CHUNK; first += BATCH * GROUP) {
    decltype (load (0U)) raw[BATCH];
#pragma unroll
    for (unsigned i = 0; i < BATCH; i++)
      raw[i] = load (first + i * GROUP);
#pragma unroll
    for (unsigned i = 0; i < BATCH; i++)
      use (first + i * GROUP, to_sample (raw[i], encoding));
  }
}

template <class Unit, class Use>
DEVICE void
visit_aligned (Chunk chunk, NsrEncoding encoding, Use use)
{
  if (chunk.step == sizeof (Unit) && chunk.last == NSR_CHUNK - 1)
    visit_in_batches<NSR_CHUNK / GROUP> (
        encoding, [&] (unsigned i) { return ((const Unit *) chunk.data)[i]; }, use);
  else
    visit_in_batches<4> (
        encoding,
        [&] (unsigned i) {
          return *(const Unit *) (chunk.data + lesser (i, chunk.last) * chunk.step);
        },
        use);
}

template <class Use>
DEVICE void
visit_samples (Chunk chunk, NsrEncoding encoding, Use use)
{
  const bool aligned = ((u64) chunk.data & (encoding.size - 1)) == 0;
  const auto load_bytes = [&] (unsigned i) {
    u64 raw = 0;
    for (unsigned byte = encoding.size; byte-- > 0;)
      raw = raw << 8 | chunk.data[lesser (i, chunk.last) * chunk.step + byte];
    return raw;
  };

  if (aligned && encoding.size == 4 && encoding.number == NSR_FLOATING)
    visit_aligned<unsigned> (chunk, {4, 32, NSR_FLOATING}, use);
  else if (aligned && encoding.size == 2 && encoding.number == NSR_SIGNED)
    visit_aligned<unsigned short> (chunk, {2, 16, NSR_SIGNED}, use);
  else
    visit_in_batches<1> (encoding, load_bytes, use);
}

DEVICE void
mix_channel (float *mix, Chunk chunk, NsrEncoding encoding, NsrPolarity *stored, bool opening)
{
  __shared__ NsrPairSums chunk_sums[NSR_TILE_ROWS];
  __shared__ float signs[NSR_TILE_ROWS];
  NsrPairSums sums = {};
  visit_samples (chunk, encoding, [&] (unsigned i, double b) {
    const double a = mix[i];
    sums = {sums.mix + a, sums.channel + b, sums.products + a * b, sums.squares + a * a + b * b};
  });
  sums = {group_reduce (sums.mix, GROUP, Plus ()), group_reduce (sums.channel, GROUP, Plus ()),
          group_reduce (sums.products, GROUP, Plus ()),
          group_reduce (sums.squares, GROUP, Plus ())};
  if (threadIdx.x % GROUP == 0)
    chunk_sums[threadIdx.x / GROUP] = sums;
  __syncthreads ();

  if (threadIdx.x == 0) {
    NsrPolarity polarity = {};
    if (!opening)
      polarity = *stored;
#pragma unroll 1
    for (unsigned i = 0; i < NSR_TILE_ROWS; i++)
      signs[i] = nsr_polarity_follow (&polarity, chunk_sums[i], NSR_CHUNK);
    *stored = polarity;
  }
  __syncthreads ();
  const float sign = signs[threadIdx.x / GROUP];
  visit_samples (chunk, encoding, [&] (unsigned i, float sample) { mix[i] += sign * sample; });
}

/* The second pass takes out what rounding left of a steady offset in the first. */
DEVICE NsrChunkLevel
measure (const float *chunk)
{
  const float *own = chunk + threadIdx.x % GROUP;
  float mean = 0, squares = 0;
#pragma unroll
  for (unsigned pass = 0; pass < 2; pass++) {
    float sum = 0;
#pragma unroll
    for (unsigned i = 0; i < NSR_CHUNK; i += GROUP)
      sum += own[i] - mean;
    mean += group_reduce (sum, GROUP, Plus ()) / NSR_CHUNK;
  }
#pragma unroll
  for (unsigned i = 0; i < NSR_CHUNK; i += GROUP)
    squares += (own[i] - mean) * (own[i] - mean);
  return {mean, group_reduce (squares, GROUP, Plus ()) / NSR_CHUNK};
}

/* What the first thread decides for a chunk that is not blank. */
struct Verdict {
  NsrLeveller leveller;
  unsigned row;
  int has_context;
};

DEVICE void
store_row (const float *chunk, float mean, const Verdict &verdict, float *row)
{
  const float gain = nsr_leveller_gain (verdict.leveller);
  const float context_gain = verdict.has_context ? gain : 0;
  const unsigned lane = threadIdx.x % GROUP;
#pragma unroll
  for (unsigned i = 0; i < NSR_ROW; i += GROUP)
    row[i + lane] =
        ((chunk - NSR_CONTEXT)[i + lane] - mean) * (i < NSR_CONTEXT ? context_gain : gain);
}

DEVICE void
prepare (const NsrPreparation &job)
{
  __shared__ float samples[NSR_CONTEXT + NSR_TILE_ROWS * NSR_CHUNK], powers[NSR_TILE_ROWS];
  __shared__ Verdict verdicts[NSR_TILE_ROWS];
  const NsrRound &round = job.round;
  const NsrSpeechClip clip = job.clips[blockIdx.x];
  const unsigned own = threadIdx.x / GROUP, lane = threadIdx.x % GROUP;
  const u64 chunks = (clip.frames + NSR_CHUNK - 1) / NSR_CHUNK;
  const u64 end = lesser (chunks, job.first_chunk + round.capacity);
  float *chunk = samples + NSR_CONTEXT + own * NSR_CHUNK;
  NsrClipState &state = job.states[blockIdx.x];

  Verdict next = {};
  if (!round.opening && threadIdx.x == 0)
    next = {state.leveller, 0, state.has_context};
  float context = !round.opening && threadIdx.x < NSR_CONTEXT ? state.context[threadIdx.x] : 0;

  for (u64 first = job.first_chunk; first < end; first += NSR_TILE_ROWS) {
    const u64 index = first + own;
    if (threadIdx.x < NSR_CONTEXT)
      samples[threadIdx.x] = context;
    visit_samples (locate_chunk (job, clip, index, 0), job.encoding,
                   [&] (unsigned i, float sample) { chunk[i] = sample; });
    for (unsigned channel = 1; channel < job.channels; channel++)
      mix_channel (chunk, locate_chunk (job, clip, index, channel), job.encoding,
                   job.polarities + (u64) blockIdx.x * job.channels + channel, first == 0);
    const NsrChunkLevel level = measure (chunk);
    if (lane == 0)
      powers[own] = index < end ? level.power : 0;
    __syncthreads ();

    if (threadIdx.x == 0)
#pragma unroll 4
      for (unsigned i = 0; i < NSR_TILE_ROWS; i++) {
        const float power = powers[i];
        if (power >= NSR_BLANK_POWER) {
          nsr_leveller_follow (&next.leveller, power);
          verdicts[i] = next;
          next.row++;
        }
        next.has_context = power >= NSR_BLANK_POWER;
      }
    __syncthreads ();

    if (threadIdx.x < NSR_CONTEXT)
      context = samples[NSR_TILE_ROWS * NSR_CHUNK + threadIdx.x];
    if (powers[own] >= NSR_BLANK_POWER) {
      const u64 row = (u64) blockIdx.x * round.capacity + verdicts[own].row;
      store_row (chunk, level.mean, verdicts[own], round.rows[row]);
      if (lane == 0)
        round.places[row] = clip.first_place + index;
    } else if (lane == 0 && index < end) {
      round.probabilities[clip.first_place + index] = 0;
    }
    __syncthreads ();
  }

  if (threadIdx.x < NSR_CONTEXT)
    state.context[threadIdx.x] = context;
  if (threadIdx.x == 0) {
    state.leveller = next.leveller;
    state.has_context = next.has_context;
    round.counts[blockIdx.x] = next.row;
  }
}

} // namespace speech
