/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The one pass over the audio, which reduces each segment of each channel to its energy.
 *
 * A segment is read as rows of vectors, with a thread for each column. A row is whole frames, so
 * each place in a thread's vectors stays in one channel, whatever their number. */
#pragma once

#include "hip/kernels/hits.hpp"
#include "hip/kernels/samples.hpp"

/* Short integers are summed as integers: most GPUs are slow at doubles. */
template <unsigned BITS, NsrNumber NUMBER> struct SumOf {
  using Type = double;
};
template <NsrNumber NUMBER> struct SumOf<8, NUMBER> {
  using Type = unsigned;
};
template <> struct SumOf<16, NSR_SIGNED> {
  using Type = u64;
};

/* The squares of two short samples fit in 32 bits, which saves a wide addition. */
template <class Integer>
DEVICE void
add_squares (Integer &sum, u64 raw_a, u64 raw_b, NsrEncoding encoding)
{
  const unsigned a = decode_integer (raw_a, encoding), b = decode_integer (raw_b, encoding);
  sum += a * a + b * b;
}

DEVICE void
add_squares (double &sum, u64 raw_a, u64 raw_b, NsrEncoding encoding)
{
  const double a = decode (raw_a, encoding), b = decode (raw_b, encoding);
  sum = sum + a * a + b * b;
}

/* Loads all rows before it uses any, so that the loads are under way together. */
template <unsigned ROWS, class Sum, unsigned PLACES, class Load>
DEVICE void
add_rows (Sum (&sums)[PLACES], NsrEncoding encoding, Load load)
{
  decltype (load (0)) rows[ROWS];
#pragma unroll
  for (unsigned row = 0; row < ROWS; row++)
    rows[row] = load (row);
#pragma unroll
  for (unsigned row = 0; row < ROWS; row += 2) {
#pragma unroll
    for (unsigned i = 0; i < PLACES; i++)
      add_squares (sums[i], vector_sample (rows[row], i),
                   row + 1 < ROWS ? vector_sample (rows[row + 1], i) : raw_silence (encoding),
                   encoding);
  }
}

/* Adds the squares in one column of a segment to `sums`, place by place. */
template <unsigned SIZE, class Sum, unsigned PLACES>
DEVICE void
sum_column (const NsrJob &job, const Tile &tile, NsrEncoding encoding, unsigned segment,
            unsigned column, Sum (&sums)[PLACES])
{
  constexpr int BYTES = Vector<SIZE>::BYTES;
  const int frame_size = job.channels * SIZE;
  const int step = (job.channels << job.lane_shift) * BYTES;
  const int end = segment_end (job, tile, segment) * frame_size;
  const int clip_end = (tile.frames + lesser<int> (tile.after, 2 * sizeof (Quad))) * frame_size;
  int offset = (segment << job.segment_shift) * frame_size + column * BYTES;

  const auto address = [&] (unsigned row) {
    return tile.data + offset + (u64) row * (unsigned) step;
  };
  const auto load_aligned = [&] (unsigned row) {
    return load_aligned_vector<SIZE> (address (row));
  };
  const auto load_skewed = [&] (unsigned row) { return load_skewed_vector<SIZE> (address (row)); };
  const int reach = (NSR_THREAD_ROWS - 1) * step + BYTES;
  const int skewed_end = lesser<int> (end, clip_end - sizeof (Quad));

  if (BYTES == sizeof (Quad) && (u64) tile.data % sizeof (Quad) == 0) {
#pragma unroll 1
    for (; offset + reach <= end; offset += NSR_THREAD_ROWS * step)
      add_rows<NSR_THREAD_ROWS> (sums, encoding, load_aligned);
  }
#pragma unroll 1
  for (; offset + reach <= skewed_end; offset += NSR_THREAD_ROWS * step)
    add_rows<NSR_THREAD_ROWS> (sums, encoding, load_skewed);
#pragma unroll 1
  for (; offset < end; offset += step)
    add_rows<1> (sums, encoding, [&] (unsigned row) {
      return offset + BYTES <= skewed_end
                 ? load_skewed (row)
                 : load_partial_vector<SIZE> (address (row), end - offset, encoding);
    });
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
  const unsigned channel = column >> job.lane_shift, lane = column - (channel << job.lane_shift);
#pragma unroll
  for (unsigned i = 0; i < PLACES; i++) {
    const unsigned sample = (lane * PLACES + i) * job.channels + channel;
    sums[i] = active ? traded[sample % PLACES][threadIdx.x - column + sample / PLACES] : 0;
  }
  __syncthreads ();
}

/* With a limit, it also notes segments that alone make a hit, and passes over tiles that no window
 * beyond such hits reaches into. */
template <unsigned SIZE, unsigned BITS, NsrNumber NUMBER>
DEVICE void
store_energies (const NsrJob &job, const Tile &tile)
{
  using Sum = typename SumOf<BITS, NUMBER>::Type;
  constexpr NsrEncoding encoding = {SIZE, BITS, NUMBER};
  __shared__ ClipHits known;
  __shared__ TileHits found;
  const bool limited = job.limit > 0;
  if (limited) {
    if (threadIdx.x == 0) {
      known = load_clip_hits (tile);
      found = {};
    }
    __syncthreads ();
    if (surround (known, tile, 0, tile.frames + job.window + (2U << job.segment_shift)))
      return;
  }

  const unsigned columns = job.channels << job.lane_shift;
  const unsigned slots = NSR_THREADS / columns;
  const unsigned slot = threadIdx.x / columns, column = threadIdx.x % columns;
  const unsigned lanes = 1U << job.lane_shift;
  double *energies = tile.energies + (column >> job.lane_shift) * job.pitch;
#pragma unroll 1
  for (unsigned first = 0; first < tile.segments; first += slots) {
    const unsigned segment = first + slot;
    const bool active = slot < slots && segment < tile.segments;
    Sum sums[Vector<SIZE>::SAMPLES] = {};
    if (active)
      sum_column<SIZE> (job, tile, encoding, segment, column, sums);
    if (job.channels > 1)
      block_sort_by_channel (job, column, active, sums);

    Sum total = 0;
#pragma unroll
    for (const Sum sum : sums)
      total += sum;
    const double energy = group_reduce (total, lanes, Plus ()) * energy_scale (encoding);
    if (!active || column & (lanes - 1))
      continue;
    energies[segment] = energy;
    if (limited && surely_below (grade_of (job.limit), grade_of (energy)))
      include_hits (found, segment_end (job, tile, segment) - 1,
                    segment_end (job, tile, segment) - 1);
  }

  if (limited) {
    __syncthreads ();
    if (threadIdx.x == 0)
      publish_hits (tile, known, found);
  }
}

/* The loudest channel's energy in each complete cell, with a thread for each. */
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
