/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The energy of every window that ends in a segment, for the few that bounds do not settle.
 *
 * In order, such a window is: the end of the tail, which is the segment moved back by a window;
 * the rim and the core; and the start of the head, which is the segment itself. */
#pragma once

#include "hip/kernels/block.hpp"
#include "hip/kernels/bounds.hpp"
#include "hip/kernels/hits.hpp"
#include "hip/kernels/samples.hpp"

using SegmentQueue = BlockQueue<NSR_MAX_ENTRIES>;

template <class Test>
DEVICE void
block_queue_segments (SegmentQueue &queue, const Tile &tile, Test test)
{
  block_enqueue (queue, threadIdx.x * SHARE, own_segments_where (tile, test));
}

/* A lane's part of a segment. */
struct Part {
  unsigned segment;
  int offset;        /* of its first frame in the segment */
  int first;         /* and in the tile */
  int frames;        /* 0 in an idle lane */
  LaneValues levels; /* the energy of the loudest channel in the window that ends at each */
};

/* At most `count` frames of one channel, from frame `first`, which may lie before the clip. */
DEVICE Strand
strand_at (const NsrJob &job, const Tile &tile, unsigned channel, int first, int count)
{
  const int step = job.channels * job.encoding.size;
  return {tile.data + channel * job.encoding.size + (i64) first * step, (unsigned) step,
          lane_frames (-tile.before - first, lesser<int> (count, tile.frames - first))};
}

/* The lane's share of the rim, before scaling. */
template <class Raw>
DEVICE double
sum_rim (const NsrJob &job, const Tile &tile, NsrEncoding encoding, const Part &part,
         unsigned channel)
{
  const int first = part.first - job.window + (1 << job.segment_shift);
  const int count = lesser<int> (part.frames, rim_frames (job) - part.offset);
  Raw raw[NSR_LANE_FRAMES];
  LaneValues samples;
  load_strand (strand_at (job, tile, channel, first, count), encoding, raw);
  decode_strand (raw, encoding, samples);
  double sum = 0;
#pragma unroll
  for (const double sample : samples)
    sum += sample * sample;
  return sum;
}

/* Raises the part's levels to the energies of its windows in one channel. */
template <class Raw>
DEVICE void
group_raise_levels (const NsrJob &job, const Tile &tile, NsrEncoding encoding, Part &part,
                    unsigned channel, double core)
{
  const double rim = rim_frames (job) ? sum_rim<Raw> (job, tile, encoding, part, channel) : 0;
  Raw raw_head[NSR_LANE_FRAMES], raw_tail[NSR_LANE_FRAMES];
  LaneValues head, tail, ends;
  load_strand (strand_at (job, tile, channel, part.first, part.frames), encoding, raw_head);
  load_strand (strand_at (job, tile, channel, part.first - job.window, part.frames), encoding,
               raw_tail);
  decode_strand (raw_tail, encoding, tail);
  double tail_sum = rim, head_sum = 0;
#pragma unroll
  for (int i = NSR_LANE_FRAMES - 1; i >= 0; i--) {
    ends[i] = tail_sum;
    tail_sum += tail[i] * tail[i];
  }
  decode_strand (raw_head, encoding, head);
#pragma unroll
  for (int i = 0; i < NSR_LANE_FRAMES; i++) {
    head_sum += head[i] * head[i];
    ends[i] += head_sum;
  }

  const double scale = energy_scale (encoding);
  const double between =
      group_sum_around (head_sum + rim, tail_sum, 1U << job.lane_shift) * scale + core;
#pragma unroll
  for (int i = 0; i < NSR_LANE_FRAMES; i++)
    part.levels[i] = louder (part.levels[i], ends[i] * scale + between);
}

/* Sums the windows of the queued segments, a group of lanes to each, and has the whole wave call
 * `visit (part, frames)` with a bit for each frame that is searched. Levels that are below
 * `floor_of (segment)` may come out too low, or not be visited. */
template <class Floor, class Visit>
DEVICE void
block_visit_windows (const NsrJob &job, const Tile &tile, const Bounds &bounds,
                     const SegmentQueue &queue, Floor floor_of, Visit visit)
{
  const int history = job.from - lesser (job.from, tile.start);
  const unsigned groups = NSR_THREADS >> job.lane_shift;
  const int offset = (threadIdx.x & ((1U << job.lane_shift) - 1)) * NSR_LANE_FRAMES;
  const int frames = lesser<int> (1 << job.segment_shift, NSR_LANE_FRAMES);
#pragma unroll 1
  for (unsigned next = threadIdx.x >> job.lane_shift; wave_any (next < queue.count);
       next += groups) {
    const bool busy = next < queue.count;
    const unsigned segment = busy ? queue.indices[next] : 0;
    const int first = (segment << job.segment_shift) + offset;
    const Grade floor = floor_of (segment);
    Part part = {segment, offset, first, busy ? frames : 0, {}};
    bool summed = false;
#pragma unroll 1
    for (unsigned channel = 0; channel < job.channels; channel++) {
      const unsigned entry = channel * job.tile_segments + segment;
      if (!wave_any (busy && !surely_below (bounds.upper[entry], floor)))
        continue;
      const double core = bounds.cores[entry];
      if (job.encoding.size == 8)
        group_raise_levels<u64> (job, tile, {8, 64, NSR_FLOATING}, part, channel, core);
      else
        group_raise_levels<unsigned> (job, tile, job.encoding, part, channel, core);
      summed = true;
    }
    if (summed)
      visit (part, lane_frames (history - first, lesser<int> (part.frames, tile.frames - first)));
  }
  __syncthreads ();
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
