/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The first and last hit found so far: in a clip, and in a tile. */
#pragma once

#include "hip/kernels/tiles.hpp"
#include "nsr/limit.h"

/* `first` is a hit, and `end` is the frame after one. Without hits they are the wrong way round. */
struct ClipHits {
  u64 first;
  u64 end;
};

constexpr ClipHits NO_HITS = {~0ULL, 0};

/* In frames from a tile's start, and in a form that only grows. Zeros are no hits. */
struct TileHits {
  unsigned not_first;
  unsigned end;
};

DEVICE ClipHits
load_clip_hits (const NsrTally &tally)
{
  return {~load_current (&tally.not_first), load_current (&tally.end)};
}

DEVICE double
load_peak (const NsrTally &tally)
{
  return bit_cast<double> (load_current (&tally.peak));
}

/* Whether hits in the tile's frames `from` to `to` would leave the clip's span as it is. */
DEVICE bool
surround (ClipHits hits, const Tile &tile, unsigned from, unsigned to)
{
  return hits.first <= tile.start + from && tile.start + to <= hits.end;
}

/* `hits` is in shared memory. */
DEVICE void
include_hits (TileHits &hits, unsigned first, unsigned last)
{
  atomicMax (&hits.not_first, ~first);
  atomicMax (&hits.end, last + 1);
}

DEVICE ClipHits
widen (ClipHits known, const Tile &tile, TileHits found)
{
  if (found.end == 0)
    return known;
  return {lesser (known.first, tile.start + ~found.not_first),
          greater (known.end, tile.start + found.end)};
}

/* For one thread of a block, which has loaded `known`. Tells whether `hits` held any news. */
DEVICE bool
publish_hits (NsrTally &tally, ClipHits known, ClipHits hits)
{
  if (hits.first < known.first)
    atomicMax (&tally.not_first, ~hits.first);
  if (hits.end > known.end)
    atomicMax (&tally.end, hits.end);
  return hits.first < known.first || hits.end > known.end;
}

/* Whether all other tiles of the clip are done. If so, the block sees what they wrote. */
DEVICE bool
block_is_last_tile (const Tile &tile, NsrTally &tally)
{
  __shared__ bool last;
  __syncthreads ();
  if (threadIdx.x == 0)
    last = arrive (&tally.tiles_done, tile.siblings, true);
  __syncthreads ();
  return last;
}

/* The least energy of a hit, given the clip's peak. */
DEVICE double
limit_for (const NsrSpanJob &job, double peak)
{
  return job.limit > 0 ? job.limit : NSR_LIMIT (peak * job.ratio, job.tiling.slicing.window);
}

DEVICE void
write_span (const NsrSpanJob &job, const Tile &tile, ClipHits hits)
{
  const u64 begin = hits.end ? NSR_COVER_START (hits.first, tile.window) : 0;
  job.spans[2 * (u64) tile.clip] = begin;
  job.spans[2 * (u64) tile.clip + 1] = hits.end - begin;
}
