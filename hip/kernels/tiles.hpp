/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The device layer's map: which tile of which clip a thread block works on.
 *
 * Each clip owns a range of tile numbers, of which the last may be spare. The rows of the grid are
 * passes over all numbers, and a clip's tiles are dealt out from its two ends inwards in the order
 * in which they run. So by the time that an inner tile starts, hits on both sides of it may be
 * known, and then it has nothing to do. */
#pragma once

#include "hip/kernels/wave.hpp"

/* Within a tile, frames and segments count from its start, so that 32 bits hold them. */
struct Tile {
  unsigned clip;
  unsigned siblings; /* tile numbers that the clip owns */
  unsigned position; /* among them */
  u64 start;         /* in the clip */
  unsigned frames;   /* 0 in a spare tile */
  unsigned segments;
  int before, after; /* frames of the clip around the tile, as far as any window reaches */
  const unsigned char *data;
  double *energies; /* of the first channel */
  NsrFindings *findings;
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
  u64 offset = 0, length = job.length;
  unsigned first_number = 0;
  if (job.offsets) {
    AWAIT_PREVIOUS_KERNEL ();
    tile.clip = wave_find_clip (job, number, tile_frames);
    offset = job.offsets[tile.clip];
    length = job.offsets[tile.clip + 1] - offset;
    first_number = offset / tile_frames + tile.clip;
    tile.siblings = (offset + length) / tile_frames + tile.clip + 1 - first_number;
  } else {
    tile.clip = job.clips > 1 ? number / job.tiles_per_clip : 0;
    offset = tile.clip * length;
    first_number = tile.clip * job.tiles_per_clip;
    tile.siblings = job.tiles_per_clip;
  }

  tile.position = number - first_number;
  if (job.pass_shift) {
    const unsigned turn = earlier_passes_below (job, first_number + tile.siblings) -
                          earlier_passes_below (job, first_number) +
                          (tile.position >> job.pass_shift);
    tile.position = turn % 2 ? tile.siblings - 1 - turn / 2 : turn / 2;
  }

  constexpr u64 FAR = 1 << 24;
  const u64 first_segment =
      (job.from >> job.segment_shift) + (u64) tile.position * job.tile_segments;
  tile.start = first_segment << job.segment_shift;
  const unsigned remaining = lesser (length - lesser (length, tile.start), FAR);
  tile.frames = lesser (remaining, tile_frames);
  tile.segments = (tile.frames + (1U << job.segment_shift) - 1) >> job.segment_shift;
  tile.before = lesser (tile.start, FAR);
  tile.after = remaining - tile.frames;

  const u64 clip_start = job.stride ? tile.clip * job.stride : offset;
  tile.data = job.data + (clip_start + tile.start) * (job.channels * job.encoding.size);
  tile.energies = job.energies + (offset >> job.segment_shift) + tile.clip + first_segment;
  tile.findings = job.findings + tile.clip;
  AWAIT_PREVIOUS_KERNEL ();
  return true;
}

/* The frame after one of the tile's segments. */
DEVICE unsigned
segment_end (const NsrJob &job, const Tile &tile, unsigned segment)
{
  return lesser ((segment + 1) << job.segment_shift, tile.frames);
}
