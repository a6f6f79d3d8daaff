/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From stored energies to a clip's span. A clip that fits in one tile is searched for its peak and
 * its ends at once. A longer one takes a kernel for each, and its tiles share what they find only
 * to save work, so results do not depend on their order. */
#pragma once

#include "hip/kernels/ends.hpp"
#include "hip/kernels/peak.hpp"

/* In shared memory. */
template <unsigned THREADS> struct Search {
  Bounds<THREADS> bounds;
  SliceQueue<THREADS> queue;
  Grade floor; /* for the peak */
  TileHits found;
};

template <unsigned THREADS>
DEVICE void
clear_search (Search<THREADS> &search)
{
  if (threadIdx.x == 0) {
    search.queue.count = search.floor = 0;
    search.found = {};
  }
}

/* ---- A clip in one tile ---- */

template <unsigned THREADS>
DEVICE void
search_clip (const NsrSpanJob &job, const Tile &tile, Search<THREADS> &search)
{
  const Bounds<THREADS> &bounds = search.bounds;
  double peak = 0;
  clear_search (search);
  block_bound_windows (tile, search.bounds);
  if (job.limit == 0 && tile.slices > 0) {
    const unsigned last = tile.slices - 1;
    const Grade edges = lesser (bounds.lower[lesser ((tile.window >> tile.slice_shift) - 1, last)],
                                bounds.lower[last]);
    block_raise_floor (tile, bounds, search.floor, floor_for_span (tile, edges, job.inverse_ratio));
    block_queue_above (tile, bounds, search.queue, search.floor);
    peak = block_find_peak (tile, bounds, search.queue, search.floor, nullptr);
    if (threadIdx.x == 0)
      search.queue.count = 0;
  }
  block_find_ends (tile, bounds, search.queue, limit_for (job, peak), NO_HITS, search.found);
  if (threadIdx.x == 0)
    write_span (job, tile, widen (NO_HITS, tile, search.found));
}

/* ---- The peak of a clip in many tiles ---- */

/* What the clip's first and last window reach, by slices that they hold in the first channels. */
DEVICE Grade
bound_edges (Tile tile)
{
  constexpr unsigned CHANNELS = 8;
  if (!has_energies (tile) || tile.length < tile.window)
    return 0;
  const unsigned slice_frames = 1U << tile.slice_shift;
  const unsigned last_frames = (tile.length - 1) % slice_frames + 1;
  const bool holds_two = last_frames + slice_frames <= tile.window;
  const u64 front = (tile.window >> tile.slice_shift) - 1;
  const u64 back = ((tile.length - 1) >> tile.slice_shift) - holds_two;
  move_tile (tile, 0, 0);
  Grade first = 0, last = 0;
  for (unsigned channel = 0; channel < lesser (tile.channels, CHANNELS); channel++) {
    first = greater (first, grade_of (tile.energies[channel * tile.pitch + front]));
    last = greater (last, grade_of (tile.energies[channel * tile.pitch + back]));
  }
  return lesser (first, last);
}

/* A quiet tile that is ahead of the loud ones finds all its slices worth summing. So it trades
 * floors with the clip's other tiles, and again while much is queued, to let them catch up. */
DEVICE void
block_queue_with_others (const Tile &tile, Search<NSR_THREADS> &search, NsrTally &tally,
                         Grade enough)
{
  constexpr unsigned LOOKS = 3;
#pragma unroll 1
  for (unsigned look = 1;; look++) {
    if (threadIdx.x == 0) {
      const u64 own = bit_cast<u64> (energy_of (search.floor));
      search.floor = greater (own, atomicMax (&tally.peak, own)) >> 32;
      search.queue.count = 0;
    }
    __syncthreads ();
    block_queue_above (tile, search.bounds, search.queue, greater (search.floor, enough));
    if (look == LOOKS || search.queue.count <= 2 * groups_in<NSR_THREADS> (tile))
      return;
    __syncthreads ();
  }
}

DEVICE void
search_for_peak (const NsrPeakJob &job, const Tile &tile)
{
  __shared__ Search<NSR_THREADS> search;
  NsrTally &tally = job.tallies[tile.clip];
  const Grade enough =
      job.inverse_ratio > 0 ? floor_for_span (tile, bound_edges (tile), job.inverse_ratio) : 0;
  clear_search (search);
  block_bound_windows (tile, search.bounds);
  block_raise_floor (tile, search.bounds, search.floor, 0);

  /* Trading pays where it can save a tile several rounds. */
  const bool trades = tile.capacity > groups_in<NSR_THREADS> (tile);
  if (trades)
    block_queue_with_others (tile, search, tally, enough);
  else
    block_queue_above (tile, search.bounds, search.queue, greater (search.floor, enough));
  const double peak = block_find_peak (tile, search.bounds, search.queue, search.floor,
                                       trades ? &tally.peak : nullptr);
  if (threadIdx.x == 0)
    atomicMax (&tally.peak, bit_cast<u64> (peak));
}

/* ---- Its ends ---- */

DEVICE void
search_for_ends (const NsrSpanJob &job, const Tile &tile)
{
  __shared__ Search<NSR_THREADS> search;
  __shared__ ClipHits known;
  __shared__ double peak;
  NsrTally &tally = job.tallies[tile.clip];
  clear_search (search);
  if (threadIdx.x == 0) {
    peak = load_peak (tally);
    known = load_clip_hits (tally);
  }
  bool needed = tile.frames > 0;
  if (job.tiling.pass_shift) {
    __syncthreads ();
    needed = needed && !surround (known, tile, 0, tile.frames);
  }
  if (needed) {
    block_bound_windows (tile, search.bounds);
    block_find_ends (tile, search.bounds, search.queue, limit_for (job, peak), known, search.found);
  }

  if (threadIdx.x != 0)
    return;
  const ClipHits hits = widen (known, tile, search.found);
  const bool alone = tile.siblings == 1;
  if (alone || arrive (&tally.tiles_done, tile.siblings, publish_hits (tally, known, hits))) {
    write_span (job, tile, alone ? hits : load_clip_hits (tally));
    tally = {};
  }
}
