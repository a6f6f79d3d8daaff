/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The device layer's map: which tile of which clip a thread block works on.
 *
 * Each clip owns a range of tile numbers, of which the last ones may be spare. The rows of a launch
 * are passes over all numbers, and a clip's tiles are dealt out from its two ends inwards in the
 * order in which they start. So by the time that an inner tile does, hits on both sides of it may
 * be known, and then it has nothing to do. */
#pragma once

#include "hip/kernels/jobs.h"
#include "hip/kernels/wave.hpp"

/* Within a tile, frames and slices count from its start, so that 32 bits hold them. */
struct Tile {
  /* The same in all tiles. Where a kernel makes them constants, the code for other values goes. */
  bool is_static; /* the encoding and the channels are such constants */
  NsrEncoding encoding;
  unsigned channels;
  unsigned interleaved; /* channels that lie side by side: all of them, or 1 */
  bool aligned;
  unsigned window;
  unsigned slice_shift;
  unsigned capacity; /* slices in a full tile */
  u64 pitch;

  unsigned clip;
  u64 preceding; /* frames in the clips before it */
  u64 length;
  u64 channel_step;  /* bytes from a sample to the next channel's */
  unsigned siblings; /* tile numbers that the clip owns */

  unsigned number; /* in the order of clips and frames */
  u64 start;       /* in the clip */
  unsigned frames; /* 0 in a spare tile */
  unsigned slices;
  int history;       /* its first frames, which are not searched */
  int before, after; /* frames of the clip around the tile, as far as any window reaches */
  const unsigned char *data;
  double *energies; /* of the first channel */
};

DEVICE unsigned
frame_step (const Tile &tile)
{
  return tile.interleaved * tile.encoding.size;
}

/* The frame after one of the tile's slices. */
DEVICE unsigned
slice_end (const Tile &tile, unsigned slice)
{
  return lesser ((slice + 1) << tile.slice_shift, tile.frames);
}

/* Makes the tile the `slices` slices of its clip from slice `first`, as far as they exist. */
DEVICE void
move_tile (Tile &tile, u64 first, unsigned slices)
{
  constexpr u64 FAR = 1 << 24;
  const u64 start = first << tile.slice_shift;
  const unsigned remaining = lesser (tile.length - lesser (tile.length, start), FAR);
  tile.data += (i64) (start - tile.start) * frame_step (tile);
  tile.energies += (i64) (first - (tile.start >> tile.slice_shift));
  tile.capacity = slices;
  tile.start = start;
  tile.frames = lesser (remaining, slices << tile.slice_shift);
  tile.slices = (tile.frames + (1U << tile.slice_shift) - 1) >> tile.slice_shift;
  tile.before = lesser (start, FAR);
  tile.after = remaining - tile.frames;
}

/* An empty tile at the start of a clip. `audio.preceding` must have been written. */
DEVICE Tile
enter_clip (const NsrGpuAudio &audio, const NsrSlicing &slicing, unsigned clip)
{
  Tile tile = {};
  tile.encoding = audio.encoding;
  tile.channels = audio.channels;
  tile.interleaved = audio.planar ? 1 : audio.channels;
  tile.aligned = audio.aligned;
  tile.window = slicing.window;
  tile.slice_shift = slicing.shift;
  tile.pitch = slicing.pitch;
  tile.clip = clip;
  tile.preceding = audio.preceding ? audio.preceding[clip] : clip * audio.length;
  tile.length = audio.preceding ? audio.preceding[clip + 1] - tile.preceding : audio.length;

  const u64 plane = audio.stride ? audio.stride : tile.length;
  const u64 place = audio.stride ? clip * audio.stride : tile.preceding;
  tile.channel_step = (audio.planar ? plane : 1) * audio.encoding.size;
  tile.data = audio.data + place * (audio.channels * audio.encoding.size);
  tile.energies = slicing.energies + (tile.preceding >> slicing.shift) + clip;
  if (audio.chosen) {
    tile.data += (audio.chosen - 1) * tile.channel_step;
    tile.energies += (audio.chosen - 1) * tile.pitch;
    tile.channels = 1;
  }
  return tile;
}

/* The clip that owns a tile number, where clip i owns those from preceding[i] / tile_frames + i. */
DEVICE unsigned
wave_find_clip (const NsrGpuAudio &audio, unsigned number, unsigned tile_frames)
{
  unsigned first = 0;
  for (unsigned count = lesser (audio.clips, number + 1); count > 1;) {
    const unsigned step = (count + WAVE_SIZE - 1) / WAVE_SIZE;
    const unsigned guess = first + wave_lane () * step;
    const bool begun =
        guess < first + count && audio.preceding[guess] < (u64) (number - guess + 1) * tile_frames;
    const unsigned passed = (wave_count (begun) - 1) * step;
    first += passed;
    count = lesser (step, count - passed);
  }
  return first;
}

/* How many tile numbers below `number` start in passes before this block's. */
DEVICE unsigned
earlier_passes_below (unsigned pass_shift, unsigned number)
{
  const unsigned pass = blockIdx.y;
  return (number >> pass_shift) * pass + lesser (number & ((1U << pass_shift) - 1), pass);
}

/* False if the block lies beyond the last tile number. It awaits the previous kernel. */
DEVICE bool
locate_tile (const NsrTiling &tiling, Tile &tile)
{
  const NsrGpuAudio &audio = tiling.audio;
  const unsigned pass_shift = tiling.pass_shift;
  const unsigned number = ((tiling.first_column + blockIdx.x) << pass_shift) + blockIdx.y;
  if (number >= tiling.tiles)
    return false;
  if (audio.preceding)
    AWAIT_PREVIOUS_KERNEL ();

  const unsigned tile_frames = tiling.tile_slices << tiling.slicing.shift;
  unsigned first_number = 0;
  if (tiling.tiles_per_clip) {
    tile = enter_clip (audio, tiling.slicing, audio.clips > 1 ? number / tiling.tiles_per_clip : 0);
    first_number = tile.clip * tiling.tiles_per_clip;
    tile.siblings = tiling.tiles_per_clip;
  } else {
    tile = enter_clip (audio, tiling.slicing, wave_find_clip (audio, number, tile_frames));
    first_number = tile.preceding / tile_frames + tile.clip;
    tile.siblings = (tile.preceding + tile.length) / tile_frames + tile.clip + 1 - first_number;
  }

  unsigned position = number - first_number;
  if (pass_shift) {
    const unsigned turn = earlier_passes_below (pass_shift, first_number + tile.siblings) -
                          earlier_passes_below (pass_shift, first_number) +
                          (position >> pass_shift);
    position = turn % 2 ? tile.siblings - 1 - turn / 2 : turn / 2;
  }
  tile.number = first_number + position;
  move_tile (tile, (audio.from >> tile.slice_shift) + (u64) position * tiling.tile_slices,
             tiling.tile_slices);
  tile.history = audio.from - lesser (audio.from, tile.start);
  AWAIT_PREVIOUS_KERNEL ();
  return true;
}

/* The index in an NsrCellArray of the cell that holds one of the tile's frames. */
DEVICE u64
cell_index (const NsrGpuAudio &audio, unsigned shift, const Tile &tile, unsigned frame)
{
  return (tile.preceding >> shift) + tile.clip + ((tile.start + frame) >> shift) -
         (audio.from >> shift);
}
