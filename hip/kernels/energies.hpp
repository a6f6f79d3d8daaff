/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The one pass over the audio, which reduces each slice of each channel to its energy.
 *
 * A slice is read as rows of vectors, with a thread for each column. A row is whole frames, so
 * each place in a thread's vectors stays in one channel, whatever their number. */
#pragma once

#include "hip/kernels/hits.hpp"
#include "hip/kernels/samples.hpp"

/* Short integers are summed as integers: most GPUs are slow at doubles. */
template <unsigned SIZE, bool SHORT_INTEGER> struct SumOf {
  using Type = double;
};
template <> struct SumOf<1, true> {
  using Type = unsigned;
};
template <> struct SumOf<2, true> {
  using Type = u64;
};

/* A thread's sums, one for each place in its vectors. */
template <class Format>
using Sums =
    typename SumOf<Format::SIZE, Format::SHORT_INTEGER>::Type[Vector<Format::SIZE>::SAMPLES];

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

/* Adds the squares in one column of a slice to `sums`, place by place, `ROWS` rows at a time. */
template <class Format, Reading READING, int ROWS>
DEVICE void
sum_column (const Tile &tile, unsigned columns, unsigned slice, unsigned column, Sums<Format> &sums)
{
  constexpr unsigned SIZE = Format::SIZE;
  constexpr int BYTES = Vector<SIZE>::BYTES;
  constexpr NsrEncoding encoding = Format::encoding ();
  const int frame_size = tile.interleaved * SIZE;
  const int step = columns * BYTES;
  const int end = slice_end (tile, slice) * frame_size;
  const int clip_end = (tile.frames + lesser<int> (tile.after, 2 * sizeof (Quad))) * frame_size;
  int offset = (slice << tile.slice_shift) * frame_size + column * BYTES;

  const auto address = [&] (unsigned row) {
    return tile.data + offset + (u64) row * (unsigned) step;
  };
  const auto load_aligned = [&] (unsigned row) {
    return load_aligned_vector<SIZE, READING> (address (row));
  };
  const auto load_skewed = [&] (unsigned row) {
    return load_skewed_vector<SIZE, READING> (address (row));
  };
  const auto reach = [&] (int rows) { return offset + (rows - 1) * step + BYTES; };
  const int skewed_end = lesser<int> (end, clip_end - sizeof (Quad));

  if (BYTES == sizeof (Quad) && (u64) tile.data % sizeof (Quad) == 0) {
#pragma unroll 1
    for (; reach (ROWS) <= end; offset += ROWS * step)
      add_rows<ROWS> (sums, encoding, load_aligned);
    /* On short clips it shows if the last rows are not under way together. */
    if (offset + BYTES <= end) {
      int rows = 0;
      add_rows<ROWS> (sums, encoding, [&] (int row) {
        const bool whole = reach (row + 1) <= end;
        rows += whole;
        return whole ? load_aligned (row) : load_partial_vector<SIZE> (tile.data, 0, encoding);
      });
      offset += rows * step;
    }
  }
#pragma unroll 1
  for (; reach (NSR_THREAD_ROWS) <= skewed_end; offset += NSR_THREAD_ROWS * step)
    add_rows<NSR_THREAD_ROWS> (sums, encoding, load_skewed);
#pragma unroll 1
  for (; offset < end; offset += step)
    add_rows<1> (sums, encoding, [&] (unsigned row) {
      return offset + BYTES <= skewed_end
                 ? load_skewed (row)
                 : load_partial_vector<SIZE> (address (row), end - offset, encoding);
    });
}

/* Calls `take (slice, channel, energy)` in one thread for each of the channels that lie side by
 * side. `sort (column, active, sums)` sees to it that all of a thread's sums are of one channel. */
template <class Format, unsigned THREADS, Reading READING, int ROWS, class Sort, class Take>
DEVICE void
sum_slices (const Tile &tile, unsigned lane_shift, Sort sort, Take take)
{
  const unsigned columns = tile.interleaved << lane_shift;
  const unsigned slots = THREADS / columns;
  const unsigned slot = threadIdx.x / columns, column = threadIdx.x % columns;
  const unsigned lanes = 1U << lane_shift;
#pragma unroll 1
  for (unsigned first = 0; first < tile.slices; first += slots) {
    const unsigned slice = first + slot;
    const bool active = slot < slots && slice < tile.slices;
    Sums<Format> sums = {};
    if (active)
      sum_column<Format, READING, ROWS> (tile, columns, slice, column, sums);
    sort (column, active, sums);

    auto total = sums[0];
#pragma unroll
    for (unsigned i = 1; i < Vector<Format::SIZE>::SAMPLES; i++)
      total += sums[i];
    const double energy = group_reduce (total, lanes, Plus ()) * energy_scale (Format::encoding ());
    if (active && (column & (lanes - 1)) == 0)
      take (slice, column >> lane_shift, energy);
  }
}

template <class Format, unsigned THREADS, Reading READING, int ROWS = NSR_THREAD_ROWS>
DEVICE void
store_mono_energies (const Tile &tile)
{
  const unsigned thread_shift = highest_bit (Vector<Format::SIZE>::SAMPLES * ROWS);
  sum_slices<Format, THREADS, READING, ROWS> (
      tile, tile.slice_shift - lesser (tile.slice_shift, thread_shift),
      [] (unsigned, bool, Sums<Format> &) {},
      [&] (unsigned slice, unsigned, double energy) { tile.energies[slice] = energy; });
}

/* Trades sums among the threads of a slice. Each row of `traded` is turned by its index, which
 * spreads a thread's sums over the banks. */
template <class Sum, unsigned PLACES>
DEVICE void
block_sort_by_channel (unsigned channels, unsigned lane_shift, unsigned column, bool active,
                       Sum (&sums)[PLACES], Sum (&traded)[PLACES][NSR_THREADS])
{
#pragma unroll
  for (unsigned i = 0; i < PLACES; i++)
    traded[i][(threadIdx.x + i) % NSR_THREADS] = sums[i];
  __syncthreads ();
  const unsigned channel = column >> lane_shift, lane = column - (channel << lane_shift);
#pragma unroll
  for (unsigned i = 0; i < PLACES; i++) {
    const unsigned sample = (lane * PLACES + i) * channels + channel;
    const unsigned row = sample % PLACES, thread = threadIdx.x - column + sample / PLACES;
    sums[i] = active ? traded[row][(thread + row) % NSR_THREADS] : 0;
  }
  __syncthreads ();
}

/* With a limit, it also notes slices that alone make a hit, and passes over tiles that no window
 * beyond such hits reaches into. */
template <class Format>
DEVICE void
store_energies (const NsrEnergyJob &job, Tile tile)
{
  /* Apart they would be just over 16 KiB, and one block fewer would fit on a CDNA compute unit. */
  __shared__ union {
    typename SumOf<Format::SIZE, Format::SHORT_INTEGER>::Type traded[Vector<Format::SIZE>::SAMPLES]
                                                                    [NSR_THREADS];
    struct {
      ClipHits known;
      TileHits found;
    } hits;
  } shared;
  const bool trades = tile.interleaved > 1;
  const bool limited = job.limit > 0;
  if (limited) {
    if (threadIdx.x == 0)
      shared.hits = {load_clip_hits (job.tallies[tile.clip]), {}};
    __syncthreads ();
    if (surround (shared.hits.known, tile, 0, tile.frames + tile.window + (2U << tile.slice_shift)))
      return;
    if (trades)
      __syncthreads ();
  }

  TileHits own = {};
#pragma unroll 1
  for (unsigned plane = 0; plane < tile.channels; plane += tile.interleaved) {
    sum_slices<Format, NSR_THREADS, READ_ONCE, NSR_THREAD_ROWS> (
        tile, job.lane_shift,
        [&] (unsigned column, bool active, Sums<Format> &sums) {
          if (trades)
            block_sort_by_channel (tile.interleaved, job.lane_shift, column, active, sums,
                                   shared.traded);
        },
        [&] (unsigned slice, unsigned channel, double energy) {
          const unsigned end = slice_end (tile, slice);
          tile.energies[channel * tile.pitch + slice] = energy;
          if (limited && surely_below (grade_of (job.limit), grade_of (energy)))
            own = {greater (own.not_first, ~(end - 1)), greater (own.end, end)};
        });
    tile.data += tile.channel_step;
    tile.energies += tile.pitch;
  }
  if (!limited)
    return;

  if (trades) {
    if (threadIdx.x == 0)
      shared.hits = {NO_HITS, {}};
    __syncthreads ();
  }
  if (own.end)
    include_hits (shared.hits.found, ~own.not_first, own.end - 1);
  __syncthreads ();
  if (threadIdx.x == 0)
    publish_hits (job.tallies[tile.clip], shared.hits.known,
                  widen (shared.hits.known, tile, shared.hits.found));
}
