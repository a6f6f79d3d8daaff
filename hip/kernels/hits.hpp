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

/* In frames from a tile's start, and in a form that only grows. Zeros are no hits. */
struct TileHits {
  unsigned not_first;
  unsigned end;
};

DEVICE ClipHits
load_clip_hits (const Tile &tile)
{
  return {~load_current (&tile.findings->not_first), load_current (&tile.findings->end)};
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

/* For one thread of a block. `known` is what it has loaded. */
DEVICE void
publish_hits (const Tile &tile, ClipHits known, TileHits found)
{
  const ClipHits hits = widen (known, tile, found);
  if (hits.first < known.first)
    atomicMax (&tile.findings->not_first, ~hits.first);
  if (hits.end > known.end)
    atomicMax (&tile.findings->end, hits.end);
}

/* For the thread that published `own`. The clip's last tile to get here writes the span. */
DEVICE void
finish_clip (const NsrJob &job, const Tile &tile, ClipHits own)
{
  NsrFindings *findings = tile.findings;
  ClipHits hits = own;
  if (tile.siblings > 1) {
    __threadfence ();
    if (atomicAdd (&findings->tiles_done, 1ULL) + 1 < tile.siblings)
      return;
    __threadfence ();
    hits = load_clip_hits (tile);
  }
  const u64 begin = hits.end ? NSR_COVER_START (hits.first, job.window) : 0;
  job.spans[2 * (u64) tile.clip] = begin;
  job.spans[2 * (u64) tile.clip + 1] = hits.end - begin;
  *findings = {};
}
