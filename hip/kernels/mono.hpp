/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Kernels that sum the slices and search them in one launch. They are for the usual case, which
 * they take as constants: aligned mono clips, in slices of the greatest length. */
#pragma once

#include "hip/kernels/energies.hpp"
#include "hip/kernels/runs.hpp"
#include "hip/kernels/search.hpp"

template <class Format>
DEVICE NsrTiling
as_mono (NsrTiling tiling)
{
  tiling.audio.encoding = Format::encoding ();
  tiling.audio.channels = 1;
  tiling.audio.planar = tiling.audio.chosen = tiling.audio.from = tiling.pass_shift = 0;
  tiling.audio.aligned = true;
  tiling.slicing.shift = NSR_MAX_SLICE_SHIFT;
  return tiling;
}

template <class Format>
DEVICE bool
locate_mono_tile (const NsrTiling &tiling, Tile &tile)
{
  const bool exists = locate_tile (as_mono<Format> (tiling), tile);
  tile.is_static = true;
  return exists;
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
  tile.is_static = true;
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
  if (!locate_mono_tile<Format> (job.tiling, tile))
    return;
  NsrTally &tally = job.tallies[tile.clip];
  /* The tiles are few and long, so each has more loads under way. */
  store_mono_energies<Format, NSR_THREADS, READ_ONCE, 2 * NSR_THREAD_ROWS> (tile);
  if (!block_is_last_tile (tile, tally))
    return;
  if (threadIdx.x == 0)
    tally = {};
  move_tile (tile, 0, NSR_THREADS * NSR_SHARE);
  search_clip (job, tile, search);
}

/* Sums the tile's slices, and the `lead` slices before it. The result is a tile whose energies are
 * in shared memory. */
template <class Format>
DEVICE Tile
block_sum_with_lead (Tile tile, unsigned lead)
{
  __shared__ double energies[NSR_THREADS + NSR_MAX_LEAD];
  lead = lesser<unsigned> (lead, tile.before >> tile.slice_shift);
  Tile with_lead = tile;
  move_tile (with_lead, (tile.start >> tile.slice_shift) - lead, lead + tile.slices);
  with_lead.energies = energies;
  store_mono_energies<Format, NSR_THREADS, READ_AGAIN> (with_lead);
  __syncthreads ();
  tile.energies = energies + lead;
  return tile;
}

template <class Format>
DEVICE void
find_mono_runs (const NsrRunJob &job)
{
  Tile tile = {};
  if (locate_mono_tile<Format> (job.tiling, tile))
    search_for_runs<NSR_THREADS> (
        job, block_sum_with_lead<Format> (tile, (tile.window >> tile.slice_shift) + 1));
}
