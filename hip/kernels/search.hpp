/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The search of a tile for its clip's peak, and for its first and last hit. Tiles share what they
 * find only to save work, so results do not depend on their order. */
#pragma once

#include "hip/kernels/windows.hpp"

/* How often a tile with many candidates for the peak looks at what other tiles have found. */
constexpr unsigned LOOKS = 3;

/* In shared memory. */
struct Search {
  Bounds bounds;
  SegmentQueue queue;
  Grade least_peak;
  u64 peak;
  ClipHits known;
  TileHits found;
};

/* Queues the segments that could hold the clip's peak. A window is left out of the peak if it is
 * not finite, which only its upper bound can rule out. */
DEVICE void
block_select_for_peak (const NsrJob &job, const Tile &tile, Search &search, bool compare_notes)
{
  const Bounds &bounds = search.bounds;
  Grade least = 0;
  if (threadIdx.x * SHARE < tile.segments) {
#pragma unroll
    for (unsigned i = 0, segment = threadIdx.x * SHARE; i < SHARE; i++, segment++)
      least = greater (least, bounds.upper[segment] < INFINITE_GRADE ? bounds.lower[segment] : 0);
  }
  if (least > 0)
    atomicMax (&search.least_peak, least - 1);
  __syncthreads ();

  /* A quiet tile that is ahead of the loud ones finds all its segments worth summing. So it looks
   * again, to let them catch up. */
#pragma unroll 1
  for (unsigned look = 1;; look++) {
    if (compare_notes) {
      if (threadIdx.x == 0) {
        const u64 own = (u64) search.least_peak << 32;
        search.least_peak = greater (own, atomicMax (&tile.findings->peak, own)) >> 32;
        search.queue.count = 0;
      }
      __syncthreads ();
    }
    const Grade floor = search.least_peak;
    block_queue_segments (search.queue, tile, [&] (unsigned segment) {
      return bounds.upper[segment] > 0 && !surely_below (bounds.upper[segment], floor);
    });
    if (!compare_notes || look == LOOKS || search.queue.count << job.lane_shift <= 2 * NSR_THREADS)
      return;
    __syncthreads ();
  }
}

/* The tile's segments that could hold a hit beyond known ones. */
struct OuterSegments {
  unsigned front_end;
  unsigned back_start;

  __device__ bool have (unsigned segment) const
  {
    return segment < front_end || segment >= back_start;
  }
};

DEVICE OuterSegments
outer_segments (const NsrJob &job, const Tile &tile, ClipHits hits)
{
  const auto within_tile = [&] (u64 frame) -> unsigned {
    return lesser<u64> (frame - lesser (frame, tile.start), tile.frames);
  };
  const unsigned end = within_tile (hits.end);
  return {(within_tile (hits.first) + (1U << job.segment_shift) - 1) >> job.segment_shift,
          end == tile.frames ? tile.segments : end >> job.segment_shift};
}

/* Notes the hits that bounds prove, and queues the segments that could hold a hit beyond them.
 * Where the hits known beforehand surround a segment, its energies may never have been stored. */
DEVICE void
block_select_for_ends (const NsrJob &job, const Tile &tile, Search &search, Grade limit)
{
  const Bounds &bounds = search.bounds;
  OuterSegments outer = outer_segments (job, tile, search.known);
  const unsigned sure = own_segments_where (tile, [&] (unsigned segment) {
    return surely_below (limit, bounds.lower[segment]) && outer.have (segment);
  });
  if (sure)
    include_hits (search.found,
                  segment_end (job, tile, threadIdx.x * SHARE + lowest_bit (sure)) - 1,
                  segment_end (job, tile, threadIdx.x * SHARE + highest_bit (sure)) - 1);
  __syncthreads ();

  outer = outer_segments (job, tile, widen (search.known, tile, search.found));
  block_queue_segments (search.queue, tile, [&] (unsigned segment) {
    return !surely_below (bounds.upper[segment], limit) && outer.have (segment);
  });
}

/* One goal. Both share the code that sums windows, which is most of the kernel. */
DEVICE void
block_pursue (const NsrJob &job, const Tile &tile, Search &search, bool for_peak)
{
  const double limit = job.limit > 0
                           ? job.limit
                           : NSR_LIMIT (bit_cast<double> (search.peak) * job.ratio, job.window);
  /* Looking at what other tiles found pays where it can save a tile several rounds. */
  const bool compare_notes =
      job.goals == NSR_GOAL_PEAK && job.tile_segments << job.lane_shift > NSR_THREADS;
  if (for_peak)
    block_select_for_peak (job, tile, search, compare_notes);
  else
    block_select_for_ends (job, tile, search, grade_of (limit));

  Grade floor = for_peak ? search.least_peak : grade_of (limit);
  double highest = 0;
  block_visit_windows (
      job, tile, search.bounds, search.queue, [&] (unsigned) { return floor; },
      [&] (const Part &part, unsigned frames) {
        if (!for_peak)
          return include_hits (search.found, part, frames, limit);
        if (compare_notes)
          floor = greater<Grade> (floor, load_current (&tile.findings->peak) >> 32);
#pragma unroll
        for (unsigned i = 0; i < NSR_LANE_FRAMES; i++)
          if (frames >> i & 1 && part.levels[i] > highest && part.levels[i] < infinity ())
            highest = part.levels[i];
      });
  if (!for_peak)
    return;

  if (wave_any (highest > 0)) {
    highest = group_reduce (highest, WAVE_SIZE, Greater ());
    if (wave_lane () == 0)
      atomicMax (&search.peak, bit_cast<u64> (highest));
  }
  if (threadIdx.x == 0)
    search.queue.count = 0;
  __syncthreads ();
}

DEVICE void
search_tile (const NsrJob &job, const Tile &tile)
{
  __shared__ Search search;
  const bool follows_a_kernel = job.goals == NSR_GOAL_SPANS;
  if (threadIdx.x == 0) {
    search.queue.count = search.least_peak = 0;
    search.found = {};
    search.peak = follows_a_kernel ? load_current (&tile.findings->peak) : 0;
    search.known = follows_a_kernel ? load_clip_hits (tile) : ClipHits{~0ULL, 0};
  }
  bool needed = tile.frames > 0;
  if (job.pass_shift) {
    __syncthreads ();
    needed = needed && !surround (search.known, tile, 0, tile.frames);
  }

  if (needed) {
    block_bound_windows (job, tile, search.bounds);
#pragma unroll 1
    for (unsigned goals = job.goals; goals; goals &= goals - 1)
      block_pursue (job, tile, search, goals & NSR_GOAL_PEAK);
  }

  if (threadIdx.x != 0)
    return;
  if (job.goals == NSR_GOAL_PEAK) {
    atomicMax (&tile.findings->peak, search.peak);
  } else {
    publish_hits (tile, search.known, search.found);
    finish_clip (job, tile, widen (search.known, tile, search.found));
  }
}
