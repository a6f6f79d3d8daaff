/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The one pass over the audio, which reduces each segment of each channel to its energy.
 *
 * A segment is read as rows of `channels * lanes` vectors, with a thread for each column. A row is
 * whole frames, so each place in a thread's vectors stays in one channel, whatever their number. */
#pragma once

#include "hip/kernels/block.hpp"
#include "hip/kernels/bounds.hpp"
#include "hip/kernels/samples.hpp"

/* Short integers are summed as integers: most GPUs are slow at doubles. */
template <unsigned BITS, NsrNumber NUMBER> struct SumOf {
  using Type = double;
};
template <NsrNumber NUMBER> struct SumOf<8, NUMBER> {
  using Type = int;
};
template <> struct SumOf<16, NSR_SIGNED> {
  using Type = i64;
};

DEVICE void
add_square (double &sum, u64 raw, NsrEncoding encoding)
{
  const double sample = decode (raw, encoding);
  sum += sample * sample;
}

template <class Integer>
DEVICE void
add_square (Integer &sum, u64 raw, NsrEncoding encoding)
{
  const int sample = decode_integer (raw, encoding);
  sum += (Integer) sample * sample;
}

/* Adds the squares in one column of a segment to `sums`, place by place. */
template <unsigned SIZE, class Sum>
DEVICE void
sum_column (const NsrJob &job, const Tile &tile, NsrEncoding encoding, unsigned segment,
            unsigned column, Sum *sums)
{
  using Samples = Vector<SIZE>;
  const auto add = [&] (const Samples &vector) {
#pragma unroll
    for (unsigned i = 0; i < Samples::SAMPLES; i++)
      add_square (sums[i], vector_sample (vector, i), encoding);
  };

  const unsigned frame_size = job.channels * SIZE;
  const unsigned step = job.channels * job.lanes * Samples::BYTES;
  const unsigned segment_size = frame_size << job.segment_shift;
  const u64 start = segment_start (job, tile, segment);
  const unsigned char *data = tile.data + start * frame_size;
  const unsigned remaining = lesser<u64> ((tile.length - start) * frame_size, 2 * segment_size);
  /* A skewed load must not reach past the clip's last byte. */
  const unsigned margin = Samples::BYTES + ((u64) data % 4 ? 3 : 0);
  const unsigned end = lesser (segment_size, remaining + 1 - lesser (remaining + 1, margin));

  unsigned offset = column * Samples::BYTES;
  if (Samples::BYTES == sizeof (Quad) && (u64) data % sizeof (Quad) == 0) {
    for (; offset + 7 * step < end; offset += 8 * step) {
      Samples rows[8];
#pragma unroll
      for (unsigned row = 0; row < 8; row++)
        rows[row] = load_aligned_vector<SIZE> (data + (offset + row * step));
#pragma unroll
      for (const Samples &row : rows)
        add (row);
    }
  }
  for (; offset + 3 * step < end; offset += 4 * step) {
    Samples rows[4];
#pragma unroll
    for (unsigned row = 0; row < 4; row++)
      rows[row] = load_skewed_vector<SIZE> (data + (offset + row * step));
#pragma unroll
    for (const Samples &row : rows)
      add (row);
  }
#pragma unroll 1
  for (; offset < end; offset += step)
    add (load_skewed_vector<SIZE> (data + offset));
  if (offset < lesser (segment_size, remaining))
    add (load_partial_vector<SIZE> (data + offset, remaining - offset, encoding));
}

/* Trades sums among the threads of a segment, so that all of a thread's are of one channel. */
template <class Sum, unsigned PLACES>
DEVICE void
block_sort_by_channel (const NsrJob &job, unsigned column, bool active, Sum (&sums)[PLACES])
{
  __shared__ Sum traded[PLACES][NSR_THREADS + 1];
#pragma unroll
  for (unsigned i = 0; i < PLACES; i++)
    traded[i][threadIdx.x] = sums[i];
  __syncthreads ();
  if (!active)
    return;
#pragma unroll
  for (unsigned i = 0; i < PLACES; i++) {
    const unsigned sample = (column % job.lanes * PLACES + i) * job.channels + column / job.lanes;
    sums[i] = traded[sample % PLACES][threadIdx.x - column + sample / PLACES];
  }
}

/* With a limit, it also notes segments that alone make a hit, and passes over tiles that no window
 * beyond such hits reaches into. */
template <unsigned SIZE, unsigned BITS, NsrNumber NUMBER>
DEVICE void
store_energies (const NsrJob &job)
{
  using Sum = typename SumOf<BITS, NUMBER>::Type;
  constexpr NsrEncoding encoding = {SIZE, BITS, NUMBER};
  Tile tile;
  if (!locate_tile (job, tile) || tile.segments == 0)
    return;

  KnownHits known = {};
  if (job.limit > 0) {
    known = block_broadcast ([&] { return known_hits (tile); });
    const u64 last_reader = segment_start (job, tile, tile.segments) + job.window;
    if (surrounds (known, segment_start (job, tile, 0), last_reader + (2U << job.segment_shift)))
      return;
  }

  const unsigned columns = job.channels * job.lanes;
  const unsigned segment = threadIdx.x / columns;
  const unsigned column = threadIdx.x % columns;
  const bool active = segment < tile.segments;
  Sum sums[Vector<SIZE>::SAMPLES] = {};
  if (active)
    sum_column<SIZE> (job, tile, encoding, segment, column, sums);
  if (job.channels > 1)
    block_sort_by_channel (job, column, active, sums);

  Sum total = 0;
#pragma unroll
  for (const Sum sum : sums)
    total += sum;
  const double energy = group_reduce (total, job.lanes, Plus ()) * energy_scale (encoding);
  if (active && column % job.lanes == 0)
    tile.energies[column / job.lanes * job.pitch + segment] = energy;

  if (job.limit > 0) {
    const bool hit = active && !(energy * (1 - ROUNDING) < job.limit);
    const unsigned after = block_reduce (hit ? segment + 1 : 0, Greater ());
    const u64 end = segment_start (job, tile, after);
    if (after > 0 && threadIdx.x == 0)
      publish_hits (tile, {end - 1, end}, known);
  }
}

/* The loudest channel's energy in each complete cell. */
DEVICE void
store_cell_energies (const NsrJob &job)
{
  const unsigned index = blockIdx.x * NSR_THREADS + threadIdx.x;
  const u64 cell = (job.from >> job.cell_shift) + index;
  if (cell >= job.length >> job.cell_shift)
    return;

  const unsigned segments = 1U << (job.cell_shift - job.segment_shift);
  double loudest = 0;
  for (unsigned channel = 0; channel < job.channels; channel++) {
    const double *energies = job.energies + channel * job.pitch + cell * segments;
    double sum = 0;
    for (unsigned segment = 0; segment < segments; segment++)
      sum += energies[segment];
    loudest = louder (loudest, sum);
  }
  job.cell_energies[index] = loudest;
}
