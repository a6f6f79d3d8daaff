/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The device layer's map: which tile of which clip a thread block works on.
 *
 * Each clip owns a range of tile numbers, of which the last may be spare. The rows of the grid are
 * passes over all numbers, and a clip's tiles are dealt out from its two ends inwards in the order
 * in which they run. So by the time that an inner tile starts, hits on both sides of it may be
 * known, and then it has nothing to do. */
#pragma once

#include "hip/kernels/wave.hpp"

struct Tile {
  const unsigned char *data; /* of the clip */
  u64 length;                /* of the clip */
  NsrFindings *findings;     /* of the clip */
  unsigned clip;
  unsigned siblings; /* tile numbers that the clip owns */
  unsigned position; /* among the clip's tiles */
  u64 first_segment;
  unsigned segments; /* 0 in a spare tile */
  double *energies;  /* of the first segment in the first channel */
};

/* The clip that owns a tile number, where clip i owns those from offsets[i] / tile_frames + i. */
DEVICE unsigned
wave_find_clip (const NsrJob &job, unsigned number, unsigned tile_frames)
{
  unsigned first = 0;
  for (unsigned count = lesser (job.clips, number + 1); count > 1;) {
    const unsigned step = (count + WAVE_SIZE - 1) / WAVE_SIZE;
    const unsigned probe = first + wave_lane () * step;
    const bool begun =
        probe < first + count && job.offsets[probe] < (u64) (number - probe + 1) * tile_frames;
    const unsigned passed = (wave_count (begun) - 1) * step;
    first += passed;
    count = lesser (step, count - passed);
  }
  return first;
}

/* How many tile numbers below `number` run in passes before this block's. */
DEVICE unsigned
earlier_passes_below (const NsrJob &job, unsigned number)
{
  const unsigned pass = blockIdx.y;
  return (number >> job.pass_shift) * pass + lesser (number & ((1U << job.pass_shift) - 1), pass);
}

/* False if the block lies beyond the last tile number. */
DEVICE bool
locate_tile (const NsrJob &job, Tile &tile)
{
  const unsigned number = ((job.first_column + blockIdx.x) << job.pass_shift) + blockIdx.y;
  if (number >= job.tiles)
    return false;

  const unsigned tile_frames = job.tile_segments << job.segment_shift;
  u64 offset = 0;
  unsigned first_number = 0;
  if (job.offsets) {
    tile.clip = wave_find_clip (job, number, tile_frames);
    offset = job.offsets[tile.clip];
    tile.length = job.offsets[tile.clip + 1] - offset;
    first_number = offset / tile_frames + tile.clip;
    tile.siblings = (offset + tile.length) / tile_frames + tile.clip + 1 - first_number;
  } else {
    tile.clip = number / job.tiles_per_clip;
    offset = tile.clip * job.length;
    tile.length = job.length;
    first_number = tile.clip * job.tiles_per_clip;
    tile.siblings = job.tiles_per_clip;
  }

  const unsigned turn = earlier_passes_below (job, first_number + tile.siblings) -
                        earlier_passes_below (job, first_number) +
                        ((number - first_number) >> job.pass_shift);
  tile.position = turn % 2 ? tile.siblings - 1 - turn / 2 : turn / 2;
  tile.first_segment = (job.from >> job.segment_shift) + (u64) tile.position * job.tile_segments;
  const u64 segments = (tile.length + (1U << job.segment_shift) - 1) >> job.segment_shift;
  tile.segments = lesser<u64> (job.tile_segments, segments - lesser (segments, tile.first_segment));

  const u64 start = job.stride ? tile.clip * job.stride : offset;
  tile.data = job.data + start * job.channels * job.encoding.size;
  tile.findings = job.findings + tile.clip;
  tile.energies = job.energies + (offset >> job.segment_shift) + tile.clip + tile.first_segment;
  return true;
}

/* The first frame of one of the tile's segments, or the frame after the clip if that is earlier. */
DEVICE u64
segment_start (const NsrJob &job, const Tile &tile, unsigned segment)
{
  return lesser (tile.length, (tile.first_segment + segment) << job.segment_shift);
}

/* The hits known in a clip: `first` is one, and `end` is the frame after one. */
struct KnownHits {
  u64 first;
  u64 end;
};

DEVICE KnownHits
known_hits (const Tile &tile)
{
  return {~load_current (&tile.findings->not_first), load_current (&tile.findings->end)};
}

/* Whether hits in frames `from` to `to` would leave the clip's span as it is. */
DEVICE bool
surrounds (KnownHits hits, u64 from, u64 to)
{
  return hits.first <= from && to <= hits.end;
}

DEVICE void
publish_hits (const Tile &tile, KnownHits found, KnownHits known)
{
  if (found.first < known.first)
    atomicMax (&tile.findings->not_first, ~found.first);
  if (found.end > known.end)
    atomicMax (&tile.findings->end, found.end);
}
