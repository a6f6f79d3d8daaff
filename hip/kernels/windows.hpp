/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The energy of every window that ends in a slice, for the few that bounds do not settle.
 *
 * In order, such a window is: the end of the tail, which is the slice moved back by a window;
 * the rim and the core; and the start of the head, which is the slice itself. */
#pragma once

#include "hip/kernels/block.hpp"
#include "hip/kernels/bounds.hpp"
#include "hip/kernels/hits.hpp"
#include "hip/kernels/samples.hpp"

template <unsigned THREADS> using SliceQueue = BlockQueue<THREADS * NSR_SHARE>;

template <class Queue, class Test>
DEVICE void
block_queue_slices (Queue &queue, const Tile &tile, Test test)
{
  block_enqueue (queue, threadIdx.x * NSR_SHARE, own_slices_where (tile, test));
}

/* A group of 2 to this power of lanes sums the windows of one slice. */
DEVICE unsigned
group_shift (const Tile &tile)
{
  return tile.slice_shift - lesser (tile.slice_shift, highest_bit (NSR_LANE_FRAMES));
}

template <unsigned THREADS>
DEVICE unsigned
groups_in (const Tile &tile)
{
  return THREADS >> group_shift (tile);
}

/* A lane's part of a slice. */
struct Part {
  unsigned slice;
  int offset;        /* of its first frame in the slice */
  int first;         /* and in the tile */
  int frames;        /* 0 in an idle lane */
  LaneValues levels; /* the energy of the loudest channel in the window that ends at each */
};

DEVICE Part
part_of (const Tile &tile, unsigned slice, bool busy)
{
  const int offset = (threadIdx.x & ((1U << group_shift (tile)) - 1)) * NSR_LANE_FRAMES;
  const int frames = lesser<int> (1 << tile.slice_shift, NSR_LANE_FRAMES);
  return {slice, offset, (int) (slice << tile.slice_shift) + offset, busy ? frames : 0, {}};
}

/* A bit for each of the part's frames that is in the tile, and not history. */
DEVICE unsigned
searched_frames (const Tile &tile, const Part &part)
{
  return lane_frames (tile.history - part.first,
                      lesser<int> (part.frames, tile.frames - part.first));
}

/* At most `count` frames of the channel at `data`, from frame `first`, which may lie before the
 * clip. */
DEVICE Strand
strand_at (const Tile &tile, const unsigned char *data, int first, int count)
{
  const int step = frame_step (tile);
  return {data + (i64) first * step, (unsigned) step,
          lane_frames (-tile.before - first, lesser<int> (count, tile.frames - first))};
}

/* Loads a strand from each of the frames `firsts`, all before any is used. They are in rising
 * order, and usually whole vectors. */
template <class Raw, unsigned STRANDS>
DEVICE void
load_strands (const Tile &tile, NsrEncoding encoding, unsigned channel,
              const int (&firsts)[STRANDS], int count, Raw (&raw)[STRANDS][NSR_LANE_FRAMES])
{
  const unsigned char *data = tile.data + channel * tile.channel_step;
  const bool whole = tile.interleaved == 1 && tile.window % NSR_LANE_FRAMES == 0 &&
                     (u64) data % sizeof (Quad) == 0 && firsts[0] >= -tile.before &&
                     firsts[STRANDS - 1] + NSR_LANE_FRAMES <= (int) tile.frames;
  if (whole && encoding.size == sizeof (Raw)) {
#pragma unroll
    for (unsigned i = 0; i < STRANDS; i++)
      load_vectors<sizeof (Raw)> (data + firsts[i] * (int) sizeof (Raw), raw[i]);
  } else if (whole && encoding.size == 2) {
#pragma unroll
    for (unsigned i = 0; i < STRANDS; i++)
      load_vectors<2> (data + firsts[i] * 2, raw[i]);
  } else {
#pragma unroll
    for (unsigned i = 0; i < STRANDS; i++)
      load_strand (strand_at (tile, data, firsts[i], count), encoding, tile.aligned, raw[i]);
  }
}

/* The lane's share of the rim, before scaling. */
template <class Raw>
DEVICE double
sum_rim (const Tile &tile, NsrEncoding encoding, const Part &part, unsigned channel)
{
  const int first = part.first - tile.window + (1 << tile.slice_shift);
  const int count = lesser<int> (part.frames, rim_frames (tile) - part.offset);
  if (count <= 0)
    return 0;
  Raw raw[1][NSR_LANE_FRAMES];
  LaneValues samples;
  load_strands (tile, encoding, channel, {first}, count, raw);
  decode_strand (raw[0], encoding, samples);
  double sum = 0;
#pragma unroll
  for (const double sample : samples)
    sum += sample * sample;
  return sum;
}

/* Raises the part's levels to the energies of its windows in one channel. */
template <class Raw>
DEVICE void
group_raise_levels (const Tile &tile, NsrEncoding encoding, Part &part, unsigned channel,
                    double core)
{
  const double rim = sum_rim<Raw> (tile, encoding, part, channel);
  Raw raw[2][NSR_LANE_FRAMES];
  LaneValues head, tail, ends;
  load_strands (tile, encoding, channel, {part.first - (int) tile.window, part.first}, part.frames,
                raw);
  decode_strand (raw[0], encoding, tail);
  double tail_sum = rim, head_sum = 0;
#pragma unroll
  for (int i = NSR_LANE_FRAMES - 1; i >= 0; i--) {
    ends[i] = tail_sum;
    tail_sum += tail[i] * tail[i];
  }
  decode_strand (raw[1], encoding, head);
#pragma unroll
  for (int i = 0; i < NSR_LANE_FRAMES; i++) {
    head_sum += head[i] * head[i];
    ends[i] += head_sum;
  }

  const double scale = energy_scale (encoding);
  const double between =
      group_sum_around (head_sum + rim, tail_sum, 1U << group_shift (tile)) * scale + core;
#pragma unroll
  for (int i = 0; i < NSR_LANE_FRAMES; i++)
    part.levels[i] = louder (part.levels[i], ends[i] * scale + between);
}

DEVICE void
group_raise_levels (const Tile &tile, Part &part, unsigned channel, double core)
{
  if (tile.encoding.size == 8)
    group_raise_levels<u64> (tile, {8, 64, NSR_FLOATING}, part, channel, core);
  else
    group_raise_levels<unsigned> (tile, tile.encoding, part, channel, core);
}

/* Sums the windows of the queued slices, a group of lanes to each, and has the whole wave call
 * `visit (part, frames)` with a bit for each frame that is searched. Levels that are below
 * `floor_of (slice)` may come out too low, or not be visited. */
template <unsigned THREADS, unsigned ENTRIES, class Queue, class Floor, class Visit>
DEVICE void
visit_windows (const Tile &tile, const Bounds<THREADS, ENTRIES> &bounds, const Queue &queue,
               Floor floor_of, Visit visit)
{
  const unsigned count = queue.count;
#pragma unroll 1
  for (unsigned next = threadIdx.x >> group_shift (tile); wave_any (next < count);
       next += groups_in<THREADS> (tile)) {
    const bool busy = next < count;
    Part part = part_of (tile, busy ? queue.indices[next] : 0, busy);
    const Grade floor = floor_of (part.slice);
    bool summed = false;
#pragma unroll 1
    for (unsigned channel = 0; channel < tile.channels; channel++) {
      const unsigned entry = channel * tile.capacity + part.slice;
      if (!wave_any (busy && !surely_below (bounds.upper[entry], floor)))
        continue;
      /* Moved out of the loops, the addresses for every encoding take 70 registers more. */
      Tile own = tile;
      if (!tile.is_static) {
        CONCEAL (part.first);
        CONCEAL_UNIFORM (own.encoding.size);
        CONCEAL_UNIFORM (own.interleaved);
      }
      group_raise_levels (own, part, channel, bounds.cores[entry]);
      summed = true;
    }
    if (summed)
      visit (part, searched_frames (tile, part));
  }
}

/* Adds those of the part's `frames` that are hits to `hits`, in shared memory. */
DEVICE void
include_hits (TileHits &hits, const Part &part, unsigned frames, double limit)
{
#pragma unroll
  for (unsigned i = 0; i < NSR_LANE_FRAMES; i++)
    frames &= part.levels[i] < limit ? ~(1U << i) : ~0U;
  if (frames)
    include_hits (hits, part.first + lowest_bit (frames), part.first + highest_bit (frames));
}
