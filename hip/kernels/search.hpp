/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The searches of a tile: for the peak, for a clip's first and last hit, and for runs of hits.
 * Tiles share what they find only to save work, so results do not depend on their order. */
#pragma once

#include "hip/kernels/windows.hpp"
#include "nsr/limit.h"

/* Raises the clip's peak to the tile's highest finite window. */
DEVICE void
search_peak (const NsrJob &job, const Tile &tile)
{
  Bounds bounds[NSR_THREAD_SEGMENTS];
  block_bound_windows (job, tile, bounds);
  double peak = 0;
#pragma unroll
  for (unsigned item = 0; item < NSR_THREAD_SEGMENTS; item++)
    if (own_segment (item) < (int) tile.segments && bounds[item].upper < infinity ())
      peak = greater (peak, bounds[item].lower);

  u64 *const published = &tile.findings->peak;
  const u64 least = block_reduce (bit_cast<u64> (peak), Greater ());
  peak = bit_cast<double> (
      block_broadcast ([&] { return greater (least, atomicMax (published, least)); }));

  bool unsettled[NSR_THREAD_SEGMENTS];
#pragma unroll
  for (unsigned item = 0; item < NSR_THREAD_SEGMENTS; item++)
    unsettled[item] = own_segment (item) < (int) tile.segments && !(bounds[item].upper <= peak);

  double highest = 0;
  block_visit_windows (
      job, tile, unsettled, [&] (unsigned) { return peak; },
      [&] (unsigned, double level) {
        if (level > highest && level < infinity ())
          highest = level;
      },
      [&] (unsigned) {
        if (wave_any (highest > peak)) {
          peak = greater (peak, group_reduce (highest, WAVE_SIZE, Greater ()));
          if (wave_lane () == 0)
            atomicMax (published, bit_cast<u64> (peak));
        }
        peak = greater (peak, bit_cast<double> (load_current (published)));
      });
}

/* Hits as frames from a tile's start, in a form that Greater combines. Zero is none. */
struct HitRange {
  unsigned not_first;
  unsigned end;
};

DEVICE void
include_hit (HitRange &range, unsigned frame)
{
  range = {greater (range.not_first, ~frame), greater (range.end, frame + 1)};
}

struct Widest {
  __device__ u64 operator() (u64 a, u64 b) const
  {
    const HitRange first = bit_cast<HitRange> (a), second = bit_cast<HitRange> (b);
    return bit_cast<u64> (
        HitRange{greater (first.not_first, second.not_first), greater (first.end, second.end)});
  }
};

/* Widens `hits` by the ranges of all threads. */
DEVICE KnownHits
block_widen (KnownHits hits, u64 tile_start, HitRange own)
{
  const HitRange all = bit_cast<HitRange> (block_reduce (bit_cast<u64> (own), Widest ()));
  if (all.end == 0)
    return hits;
  return {lesser (hits.first, tile_start + ~all.not_first),
          greater (hits.end, tile_start + all.end)};
}

/* Widens the clip's known hits by those of the tile. */
DEVICE void
search_ends (const NsrJob &job, const Tile &tile)
{
  struct Progress {
    KnownHits hits;
    double peak;
  };
  const Progress known = block_broadcast ([&] {
    return Progress{known_hits (tile), bit_cast<double> (load_current (&tile.findings->peak))};
  });
  const u64 start = segment_start (job, tile, 0);
  if (surrounds (known.hits, start, segment_start (job, tile, tile.segments)))
    return;
  const double limit = job.limit > 0 ? job.limit : NSR_LIMIT (known.peak * job.ratio, job.window);

  Bounds bounds[NSR_THREAD_SEGMENTS];
  block_bound_windows (job, tile, bounds);
  const auto matters = [&] (unsigned item, KnownHits hits) {
    const unsigned segment = own_segment (item);
    return segment < tile.segments && !surrounds (hits, segment_start (job, tile, segment),
                                                  segment_start (job, tile, segment + 1));
  };

  /* Where the known hits surround a segment, its energies may never have been stored. */
  HitRange found = {};
#pragma unroll
  for (unsigned item = 0; item < NSR_THREAD_SEGMENTS; item++)
    if (matters (item, known.hits) && !(bounds[item].lower < limit))
      include_hit (found, segment_start (job, tile, own_segment (item) + 1) - 1 - start);
  KnownHits hits = block_widen (known.hits, start, found);

  bool unsettled[NSR_THREAD_SEGMENTS];
#pragma unroll
  for (unsigned item = 0; item < NSR_THREAD_SEGMENTS; item++)
    unsettled[item] = matters (item, hits) && !(bounds[item].upper < limit);
  block_visit_windows (
      job, tile, unsettled, [&] (unsigned) { return limit; },
      [&] (unsigned frame, double level) {
        if (!(level < limit))
          include_hit (found, frame);
      },
      [] (unsigned) {});
  hits = block_widen (hits, start, found);
  if (threadIdx.x == 0)
    publish_hits (tile, hits, known.hits);
}

/* The clip's last tile to finish writes its span, and clears the findings for the next batch. */
DEVICE void
finish_clip (const NsrJob &job, const Tile &tile)
{
  NsrFindings *findings = tile.findings;
  __threadfence ();
  if (atomicAdd (&findings->tiles_done, 1ULL) + 1 < tile.siblings)
    return;
  __threadfence ();
  const KnownHits hits = known_hits (tile);
  const u64 begin = hits.end ? NSR_COVER_START (hits.first, job.window) : 0;
  job.spans[2 * (u64) tile.clip] = begin;
  job.spans[2 * (u64) tile.clip + 1] = hits.end - begin;
  *findings = {};
}

DEVICE double
segment_limit (const NsrJob &job, const Tile &tile, unsigned segment)
{
  if (job.limit > 0)
    return job.limit;
  const u64 cell = segment_start (job, tile, segment) >> job.cell_shift;
  return job.cell_limits[cell - (job.from >> job.cell_shift)];
}

/* Writes the runs that the hits of each thread's segment make. No segment is longer than the
 * reach, so its own hits are always in one run. */
DEVICE void
block_store_runs (const NsrJob &job, const Tile &tile, HitRange own)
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

/* Finds the runs of hits in a tile of at most one segment a thread. */
DEVICE void
search_runs (const NsrJob &job, const Tile &tile)
{
  __shared__ double limits[NSR_THREADS];
  __shared__ HitRange ranges[NSR_THREADS];
  const unsigned own = threadIdx.x;
  const bool active = own < tile.segments;
  const double limit = active ? segment_limit (job, tile, own) : 0;
  Bounds bounds[1];
  block_bound_windows (job, tile, bounds);

  const u64 start = segment_start (job, tile, 0);
  const bool all_hit = active && !(bounds[0].core < limit);
  limits[own] = limit;
  ranges[own] = {};
  if (all_hit) {
    include_hit (ranges[own], greater (job.from, segment_start (job, tile, own)) - start);
    include_hit (ranges[own], segment_start (job, tile, own + 1) - 1 - start);
  }

  const bool unsettled[1] = {active && !all_hit && !(bounds[0].upper < limit)};
  HitRange found = {};
  block_visit_windows (
      job, tile, unsettled, [&] (unsigned segment) { return limits[segment]; },
      [&] (unsigned frame, double level) {
        if (!(level < limits[frame >> job.segment_shift]))
          include_hit (found, frame);
      },
      [&] (unsigned segment) {
        found = bit_cast<HitRange> (group_reduce (bit_cast<u64> (found), job.lanes, Widest ()));
        if (found.end > 0 && threadIdx.x % job.lanes == 0)
          ranges[segment] = found;
        found = {};
      });
  __syncthreads ();
  block_store_runs (job, tile, ranges[own]);
}
