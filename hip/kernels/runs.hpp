/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The search of a stream's tile for runs of hits. It has at most one segment for each thread. */
#pragma once

#include "hip/kernels/windows.hpp"

DEVICE double
segment_limit (const NsrJob &job, const Tile &tile, unsigned segment)
{
  if (job.limit > 0)
    return job.limit;
  const u64 cell = (tile.start + (segment << job.segment_shift)) >> job.cell_shift;
  return job.cell_limits[cell - (job.from >> job.cell_shift)];
}

/* Writes the runs that the hits of each thread's segment make. No segment is longer than the
 * reach, so its own hits are always in one run. */
DEVICE void
block_store_runs (const NsrJob &job, const Tile &tile, TileHits own)
{
  const unsigned first = ~own.not_first;
  const Scan<unsigned> ends = block_scan (own.end, Greater ());
  const bool opens = own.end > 0 && (ends.earlier == 0 || first + 1 - ends.earlier > job.reach);
  const Scan<unsigned> opened = block_scan (opens ? 1U : 0U, Plus ());

  NsrRun *runs = job.runs + (u64) tile.position * job.tile_segments;
  if (opens)
    runs[opened.earlier].first = first;
  if (opens && opened.earlier > 0)
    runs[opened.earlier - 1].last = ends.earlier - 1;
  if (threadIdx.x == 0 && opened.total > 0)
    runs[opened.total - 1].last = ends.total - 1;
  if (threadIdx.x == 0)
    job.run_counts[tile.position] = opened.total;
}

DEVICE void
search_runs (const NsrJob &job, const Tile &tile)
{
  __shared__ Bounds bounds;
  __shared__ SegmentQueue queue;
  __shared__ double limits[NSR_THREADS];
  __shared__ TileHits hits[NSR_THREADS];
  const unsigned own = threadIdx.x;
  limits[own] = own < tile.segments ? segment_limit (job, tile, own) : 0;
  hits[own] = {};
  if (own == 0)
    queue.count = 0;
  block_bound_windows (job, tile, bounds);

  /* Between two sure hits a segment apart, no other hit changes the runs. */
  const auto ends_in_hit = [&] (unsigned segment) {
    return surely_below (grade_of (limits[segment]), bounds.lower[segment]);
  };
  bool unsettled = false;
  if (own > 0 && own < tile.segments && ends_in_hit (own) && ends_in_hit (own - 1))
    hits[own] = {~(segment_end (job, tile, own) - 1), segment_end (job, tile, own)};
  else if (own < tile.segments)
    unsettled = !surely_below (bounds.upper[own], grade_of (limits[own]));
  block_enqueue (queue, own, unsettled);
  block_visit_windows (
      job, tile, bounds, queue, [&] (unsigned segment) { return grade_of (limits[segment]); },
      [&] (const Part &part, unsigned frames) {
        include_hits (hits[part.segment], part, frames, limits[part.segment]);
      });
  block_store_runs (job, tile, hits[own]);
}
