/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The search of a tile for its clip's peak: the highest energy of a window that is finite. A floor
 * says which windows are not worth summing. */
#pragma once

#include "hip/kernels/windows.hpp"

/* If a clip's first and last window both reach `edges` and are hits, its span is all of it. So a
 * peak below the result need not be exact, which spares steady sounds a second reading. */
DEVICE Grade
floor_for_span (const Tile &tile, Grade edges, double inverse_ratio)
{
  if (!surely_below (grade_of (NSR_LIMIT (0.0, tile.window)), edges))
    return 0;
  return grade_of (energy_of (edges - 2) * inverse_ratio);
}

/* Raises `floor`, in shared memory, to `least`, and to what the bounds prove of the peak. Only its
 * upper bound can show that a window is finite. */
template <unsigned THREADS>
DEVICE void
block_raise_floor (const Tile &tile, const Bounds<THREADS> &bounds, Grade &floor, Grade least)
{
  const unsigned first = threadIdx.x * NSR_SHARE;
  if (first < tile.slices) {
#pragma unroll
    for (unsigned slice = first; slice < first + NSR_SHARE; slice++)
      least = greater (least, bounds.upper[slice] < INFINITE_GRADE ? bounds.lower[slice] : 0);
    if (least > 0)
      atomicMax (&floor, least - 1);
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

/* The peak among the queued slices. Other tiles may be raising `others` meanwhile. */
template <unsigned THREADS>
DEVICE double
block_find_peak (const Tile &tile, const Bounds<THREADS> &bounds, const SliceQueue<THREADS> &queue,
                 Grade floor, const u64 *others)
{
  double highest = 0;
  visit_windows (
      tile, bounds, queue, [&] (unsigned) { return floor; },
      [&] (const Part &part, unsigned frames) {
        if (others)
          floor = greater<Grade> (floor, load_current (others) >> 32);
        include_peak (highest, part, frames);
      });
  return block_greatest<THREADS> (highest);
}
