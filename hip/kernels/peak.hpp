/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The search of a tile for its clip's peak: the highest energy of a window that is finite. A floor
 * says which windows are not worth summing. */
#pragma once

#include "hip/kernels/windows.hpp"

/* In shared memory. It starts as zeros. */
struct PeakSearch {
  Grade floor;
  u64 peak; /* the bits of an energy */
};

/* If a clip's first and last window both reach `edges` and are hits, its span is all of it. So a
 * peak below the result need not be exact, which spares steady sounds a second reading. */
DEVICE Grade
floor_for_span (const Tile &tile, Grade edges, double inverse_ratio)
{
  if (inverse_ratio == 0 || !surely_below (grade_of (NSR_LIMIT (0.0, tile.window)), edges))
    return 0;
  return grade_of (energy_of (edges - 2) * inverse_ratio);
}

/* Raises the floor to `least`, and to what the bounds prove of the peak. Only its upper bound can
 * show that a window is finite. */
template <unsigned THREADS>
DEVICE void
block_raise_floor (const Tile &tile, const Bounds<THREADS> &bounds, PeakSearch &search, Grade least)
{
  const unsigned first = threadIdx.x * NSR_SHARE;
  if (first < tile.slices) {
#pragma unroll
    for (unsigned slice = first; slice < first + NSR_SHARE; slice++)
      least = greater (least, bounds.upper[slice] < INFINITE_GRADE ? bounds.lower[slice] : 0);
    if (least > 0)
      atomicMax (&search.floor, least - 1);
  }
  __syncthreads ();
}

/* `queue` is empty. */
template <unsigned THREADS>
DEVICE void
block_queue_above (const Tile &tile, const Bounds<THREADS> &bounds, SliceQueue<THREADS> &queue,
                   Grade floor)
{
  block_queue_slices (queue, tile, [&] (unsigned slice) {
    return bounds.upper[slice] > 0 && !surely_below (bounds.upper[slice], floor);
  });
}

/* Raises `highest` to the finite levels among the part's `frames`. */
DEVICE void
include_peak (double &highest, const Part &part, unsigned frames)
{
#pragma unroll
  for (unsigned i = 0; i < NSR_LANE_FRAMES; i++)
    if (frames >> i & 1 && part.levels[i] > highest && part.levels[i] < infinity ())
      highest = part.levels[i];
}

/* Raises `peak`, in shared memory, to the greatest of the threads' values. */
DEVICE void
block_raise_peak (u64 &peak, double highest)
{
  if (wave_any (highest > 0)) {
    highest = group_reduce (highest, WAVE_SIZE, Greater ());
    if (wave_lane () == 0)
      atomicMax (&peak, bit_cast<u64> (highest));
  }
  __syncthreads ();
}

/* Sums the queued slices for `search.peak`. `floor_now ()` may rise meanwhile. */
template <unsigned THREADS, class Floor>
DEVICE void
block_find_peak (const Tile &tile, const Bounds<THREADS> &bounds, const SliceQueue<THREADS> &queue,
                 PeakSearch &search, Floor floor_now)
{
  double highest = 0;
  visit_windows (
      tile, bounds, queue, [&] (unsigned) { return floor_now (); },
      [&] (const Part &part, unsigned frames) { include_peak (highest, part, frames); });
  block_raise_peak (search.peak, highest);
}
