/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The search of a tile for all its runs of hits. Each thread answers for one slice. */
#pragma once

#include "hip/kernels/windows.hpp"

DEVICE double
slice_limit (const NsrRunJob &job, const Tile &tile, unsigned slice)
{
  if (job.limit > 0)
    return job.limit;
  return job.limits
      .values[cell_index (job.tiling.audio, job.limits.shift, tile, slice << tile.slice_shift)];
}

/* Between two sure hits within reach of each other, no other hit changes the runs. Sets `bridged`
 * for such slices, and for the one that ends in the second hit. */
DEVICE void
block_bridge (const NsrRunJob &job, const Tile &tile, bool ends_in_hit, bool *bridged)
{
  const unsigned own = threadIdx.x;
  const unsigned first = block_scan (ends_in_hit ? own + 1 : 0, Greater ()).earlier;
  if (ends_in_hit && first > 0 && slice_end (tile, own) - slice_end (tile, first - 1) <= job.reach)
    for (unsigned slice = first; slice <= own; slice++)
      bridged[slice] = true;
  __syncthreads ();
}

/* Writes the runs that the hits of each thread's slice make. No slice is longer than the reach, so
 * its own hits are always in one run. */
DEVICE void
block_store_runs (const NsrRunJob &job, const Tile &tile, TileHits own)
{
  const unsigned first = ~own.not_first;
  const Scan<unsigned> ends = block_scan (own.end, Greater ());
  const bool opens = own.end > 0 && (ends.earlier == 0 || first + 1 - ends.earlier > job.reach);
  const Scan<unsigned> opened = block_scan (opens ? 1U : 0U, Plus ());

  NsrRun *runs = job.runs + (u64) tile.number * job.room;
  if (opens)
    runs[opened.earlier].first = first;
  if (opens && opened.earlier > 0)
    runs[opened.earlier - 1].last = ends.earlier - 1;
  if (threadIdx.x == 0 && opened.total > 0)
    runs[opened.total - 1].last = ends.total - 1;
  if (threadIdx.x == 0)
    job.counts[tile.number] = opened.total;
}

/* `ENTRIES` is at least the slices of a tile times its channels. */
template <unsigned ENTRIES>
DEVICE void
search_for_runs (const NsrRunJob &job, const Tile &tile)
{
  __shared__ Bounds<NSR_THREADS, ENTRIES> bounds;
  __shared__ BlockQueue<NSR_THREADS> queue;
  __shared__ double limits[NSR_THREADS];
  __shared__ TileHits hits[NSR_THREADS];
  __shared__ bool bridged[NSR_THREADS];
  const unsigned own = threadIdx.x;
  const bool exists = own < tile.slices;
  limits[own] = exists ? slice_limit (job, tile, own) : 0;
  hits[own] = {};
  bridged[own] = false;
  if (own == 0)
    queue.count = 0;
  block_bound_windows (tile, bounds);

  const Grade floor = grade_of (limits[own]);
  const bool ends_in_hit = exists && surely_below (floor, bounds.lower[own]);
  block_bridge (job, tile, ends_in_hit, bridged);
  if (ends_in_hit && bridged[own])
    hits[own] = {~(slice_end (tile, own) - 1), slice_end (tile, own)};
  block_enqueue (queue, own, exists && !bridged[own] && !surely_below (bounds.upper[own], floor));
  visit_windows (
      tile, bounds, queue, [&] (unsigned slice) { return grade_of (limits[slice]); },
      [&] (const Part &part, unsigned frames) {
        include_hits (hits[part.slice], part, frames, limits[part.slice]);
      });
  __syncthreads ();
  block_store_runs (job, tile, hits[own]);
}
