/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Spans of a mono batch that is too small to fill the GPU. There it is quickest to sweep: to sum
 * every window at once, with no bounds.
 *
 * A tile has a group of lanes for each slice. In the place of a slice's energy it stores its
 * highest level, and after the energies of all clips, each of its levels. */
#pragma once

#include "hip/kernels/mono.hpp"

DEVICE double *
swept_levels (const NsrSlicing &slicing, const Tile &tile, unsigned slice)
{
  return slicing.energies + slicing.pitch +
         (tile.energies + slice - slicing.energies) * NSR_MAX_SLICE;
}

/* Gives the highest finite level that the thread knows of. */
template <class Format>
DEVICE double
block_sweep_tile (const NsrSlicing &slicing, const Tile &tile)
{
  const int core_slices = tile.window / NSR_MAX_SLICE - 1;
  const StoredEnergies stored = {block_sum_with_lead<Format> (tile, core_slices).energies,
                                 -(tile.before / NSR_MAX_SLICE), (int) tile.slices};
  const int slice = threadIdx.x >> group_shift (tile);
  Part part = part_of (tile, slice, slice < (int) tile.slices);
  group_raise_levels (tile, part, 0, stored.sum (slice - 1, slice - core_slices, 1));

  const unsigned frames = searched_frames (tile, part);
  double loudest = 0, highest = 0;
#pragma unroll
  for (unsigned i = 0; i < NSR_LANE_FRAMES; i++) {
    part.levels[i] = frames >> i & 1 ? part.levels[i] : 0;
    loudest = louder (loudest, part.levels[i]);
  }
  struct alignas (sizeof (Quad)) Pair {
    double first, second;
  };
  Pair *pairs = (Pair *) (swept_levels (slicing, tile, slice) + part.offset);
  if (part.frames) {
#pragma unroll
    for (unsigned i = 0; i < NSR_LANE_FRAMES; i += 2)
      pairs[i / 2] = {part.levels[i], part.levels[i + 1]};
  }
  loudest = group_reduce (loudest, 1U << group_shift (tile), Louder ());
  if (part.frames && part.offset == 0)
    tile.energies[slice] = loudest;
  if (loudest < infinity ())
    return loudest;
  include_peak (highest, part, frames);
  return highest;
}

/* `tile` is the whole clip. It finds the outermost `slices` with a hit, then looks into those. */
DEVICE void
block_find_swept_ends (const NsrSlicing &slicing, const Tile &tile, double limit, TileHits &slices,
                       TileHits &found)
{
  static_assert ((int) NSR_THREADS == NSR_MAX_SLICE, "a thread for each frame of a slice");
  constexpr unsigned AT_ONCE = 4;
  TileHits own = {};
#pragma unroll 1
  for (unsigned first = threadIdx.x; first < tile.slices; first += AT_ONCE * NSR_THREADS) {
#pragma unroll
    for (unsigned i = 0, slice = first; i < AT_ONCE; i++, slice += NSR_THREADS) {
      const bool hit = !((slice < tile.slices ? tile.energies[slice] : 0) < limit);
      own = {greater (own.not_first, hit ? ~slice : 0), hit ? slice + 1 : own.end};
    }
  }
  if (own.end)
    include_hits (slices, ~own.not_first, own.end - 1);
  __syncthreads ();

  if (slices.end) {
    const unsigned first = ~slices.not_first, last = slices.end - 1;
    const double first_level = swept_levels (slicing, tile, first)[threadIdx.x];
    const double last_level = swept_levels (slicing, tile, last)[threadIdx.x];
    if (!(first_level < limit))
      atomicMax (&found.not_first, ~(first * NSR_MAX_SLICE + threadIdx.x));
    if (!(last_level < limit))
      atomicMax (&found.end, last * NSR_MAX_SLICE + threadIdx.x + 1);
  }
  __syncthreads ();
}

template <class Format>
DEVICE void
span_by_sweep (const NsrSpanJob &job)
{
  __shared__ TileHits slices, found;
  Tile tile = {};
  if (!locate_mono_tile<Format> (job.tiling, tile))
    return;
  NsrTally &tally = job.tallies[tile.clip];
  const double peak =
      block_greatest<NSR_THREADS> (block_sweep_tile<Format> (job.tiling.slicing, tile));
  if (threadIdx.x == 0) {
    slices = found = {};
    atomicMax (&tally.peak, bit_cast<u64> (peak));
  }
  if (!block_is_last_tile (tile, tally))
    return;

  move_tile (tile, 0, tile.length / NSR_MAX_SLICE + 1);
  block_find_swept_ends (job.tiling.slicing, tile, limit_for (job, load_peak (tally)), slices,
                         found);
  if (threadIdx.x == 0) {
    write_span (job, tile, widen (NO_HITS, tile, found));
    tally = {};
  }
}
