/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Spans of mono clips in one launch, which sums the slices and searches them. */
#pragma once

#include "hip/kernels/energies.hpp"
#include "hip/kernels/search.hpp"

template <class Format>
DEVICE NsrTiling
as_mono (NsrTiling tiling)
{
  tiling.audio.encoding = Format::encoding ();
  tiling.audio.channels = 1;
  tiling.audio.planar = tiling.audio.chosen = tiling.audio.from = tiling.pass_shift = 0;
  return tiling;
}

/* A thread block for each clip, whose energies never leave shared memory. */
template <class Format, unsigned THREADS>
DEVICE void
span_short_clip (const NsrSpanJob &job)
{
  __shared__ Search<THREADS> search;
  const NsrTiling tiling = as_mono<Format> (job.tiling);
  Tile tile = enter_clip (tiling.audio, tiling.slicing, tiling.first_column + blockIdx.x);
  move_tile (tile, 0, THREADS * NSR_SHARE);
  tile.energies = search.bounds.cores;
  store_mono_energies<Format, THREADS, READ_AGAIN> (tile);
  __syncthreads ();
  search_clip (job, tile, search);
}

/* Several blocks sum a clip's slices, and the last one to finish searches it. */
template <class Format>
DEVICE void
span_long_clip (const NsrSpanJob &job)
{
  __shared__ Search<NSR_THREADS> search;
  Tile tile = {};
  if (!locate_tile (as_mono<Format> (job.tiling), tile))
    return;
  NsrTally &tally = job.tallies[tile.clip];
  store_mono_energies<Format, NSR_THREADS, READ_ONCE> (tile);
  if (!block_is_last_tile (tile, tally))
    return;
  if (threadIdx.x == 0)
    tally = {};
  move_tile (tile, 0, NSR_THREADS * NSR_SHARE);
  search_clip (job, tile, search);
}

/* ---- A batch too small to fill the GPU ----
 *
 * Here it is quickest to sweep: to sum every window at once, with no bounds. A tile has a group of
 * lanes for each slice, and stores the slice's highest level and, a pitch further on, its core. */

DEVICE Part
sum_slice (const Tile &tile, unsigned slice, bool busy, double core)
{
  Part part = part_of (tile, slice, busy);
  group_raise_levels (tile, part, 0, core);
  return part;
}

/* Gives the highest finite level that the thread met. */
template <class Format>
DEVICE double
block_sweep_tile (const Tile &tile)
{
  __shared__ double energies[NSR_THREADS];
  const int core_slices = (tile.window >> tile.slice_shift) - 1;
  const unsigned lead = lesser (core_slices, tile.before >> tile.slice_shift);
  Tile with_lead = tile;
  move_tile (with_lead, (tile.start >> tile.slice_shift) - lead, lead + tile.slices);
  with_lead.energies = energies;
  store_mono_energies<Format, NSR_THREADS, READ_AGAIN> (with_lead);
  __syncthreads ();

  const int slice = threadIdx.x >> group_shift (tile);
  const bool busy = slice < (int) tile.slices;
  const StoredEnergies stored = {energies + lead, -(int) lead, (int) tile.slices};
  const double core = stored.sum (slice - 1, slice - core_slices, 1);
  const Part part = sum_slice (tile, slice, busy, core);
  const unsigned frames = searched_frames (tile, part);
  double loudest = 0, highest = 0;
#pragma unroll
  for (unsigned i = 0; i < NSR_LANE_FRAMES; i++)
    loudest = frames >> i & 1 ? louder (loudest, part.levels[i]) : loudest;
  loudest = group_reduce (loudest, 1U << group_shift (tile), Louder ());
  if (busy && part.offset == 0) {
    tile.energies[slice] = loudest;
    tile.energies[tile.pitch + slice] = core;
  }
  include_peak (highest, part, frames);
  return highest;
}

/* Only the first and the last slice that hold a hit are summed again. `tile` is the whole clip. */
DEVICE void
block_find_swept_ends (const Tile &tile, double limit, TileHits &slices, TileHits &found)
{
  /* The compiler may round the second summing differently from the first. */
  constexpr double SLACK = 1 - 1e-14;
  TileHits own = {};
#pragma unroll 4
  for (unsigned slice = threadIdx.x; slice < tile.slices; slice += NSR_THREADS)
    if (!(tile.energies[slice] < limit))
      own = {greater (own.not_first, ~slice), slice + 1};
  if (own.end)
    include_hits (slices, ~own.not_first, own.end - 1);
  __syncthreads ();

  const unsigned group = threadIdx.x >> group_shift (tile);
  const bool busy = slices.end > 0 && group < 2;
  if (wave_any (busy)) {
    const unsigned slice = group == 0 ? ~slices.not_first : slices.end - 1;
    const Part part = sum_slice (tile, slice, busy, tile.energies[tile.pitch + slice]);
    include_hits (found, part, searched_frames (tile, part), limit * SLACK);
  }
  __syncthreads ();
}

template <class Format>
DEVICE void
span_by_sweep (const NsrSpanJob &job)
{
  __shared__ u64 peak;
  __shared__ TileHits slices, found;
  Tile tile = {};
  if (!locate_tile (as_mono<Format> (job.tiling), tile))
    return;
  NsrTally &tally = job.tallies[tile.clip];
  if (threadIdx.x == 0) {
    peak = 0;
    slices = found = {};
  }
  block_raise_peak (peak, block_sweep_tile<Format> (tile));
  if (threadIdx.x == 0)
    atomicMax (&tally.peak, peak);
  if (!block_is_last_tile (tile, tally))
    return;

  move_tile (tile, 0, (tile.length >> tile.slice_shift) + 1);
  block_find_swept_ends (tile, limit_for (job, load_current (&tally.peak)), slices, found);
  if (threadIdx.x == 0) {
    write_span (job, tile, widen (NO_HITS, tile, found));
    tally = {};
  }
}
