/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The search of a tile for hits that widen its clip's span. */
#pragma once

#include "hip/kernels/windows.hpp"

/* The tile's slices that could hold such a hit. */
struct OuterSlices {
  unsigned front_end;
  unsigned back_start;

  __device__ bool have (unsigned slice) const
  {
    return slice < front_end || slice >= back_start;
  }
};

/* Any hit in the first window covers the clip's first frame. */
DEVICE OuterSlices
outer_slices (const Tile &tile, ClipHits hits)
{
  const auto within_tile = [&] (u64 frame) -> unsigned {
    return lesser<u64> (frame - lesser (frame, tile.start), tile.frames);
  };
  const unsigned first = hits.first < tile.window ? 0 : within_tile (hits.first);
  const unsigned end = within_tile (hits.end);
  return {(first + (1U << tile.slice_shift) - 1) >> tile.slice_shift,
          end == tile.frames ? tile.slices : end >> tile.slice_shift};
}

/* Adds the outermost hits to `found`, in shared memory: first those that the bounds prove, then any
 * beyond them. `queue` is empty. Where the `known` hits surround a slice, its energies may never
 * have been stored. */
template <unsigned THREADS>
DEVICE void
block_find_ends (const Tile &tile, const Bounds<THREADS> &bounds, SliceQueue<THREADS> &queue,
                 double limit, ClipHits known, TileHits &found)
{
  const Grade floor = grade_of (limit);
  const unsigned first = threadIdx.x * NSR_SHARE;
  OuterSlices outer = outer_slices (tile, known);
  const unsigned sure = own_slices_where (tile, [&] (unsigned slice) {
    return surely_below (floor, bounds.lower[slice]) && outer.have (slice);
  });
  if (sure)
    include_hits (found, slice_end (tile, first + lowest_bit (sure)) - 1,
                  slice_end (tile, first + highest_bit (sure)) - 1);
  __syncthreads ();

  outer = outer_slices (tile, widen (known, tile, found));
  block_queue_slices (queue, tile, [&] (unsigned slice) {
    return !surely_below (bounds.upper[slice], floor) && outer.have (slice);
  });
  visit_windows (
      tile, bounds, queue, [&] (unsigned) { return floor; },
      [&] (const Part &part, unsigned frames) { include_hits (found, part, frames, limit); });
  __syncthreads ();
}
