/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The energy of every window that ends in a segment, for the few that bounds do not settle.
 *
 * In order, such a window is: the end of the tail, which is the segment moved back by a window;
 * the rim and the core; and the start of the segment itself. */
#pragma once

#include "hip/kernels/bounds.hpp"
#include "hip/kernels/samples.hpp"

/* At most `count` frames of one channel, from frame `first`, which may lie before the clip. */
DEVICE Strand
strand_at (const NsrJob &job, const Tile &tile, unsigned channel, i64 first, int count)
{
  const unsigned step = job.channels * job.encoding.size;
  return {tile.data + (first * step + channel * job.encoding.size), step,
          (unsigned) greater<i64> (-first, 0),
          (unsigned) greater<i64> (lesser<i64> (count, (i64) tile.length - first), 0)};
}

/* A lane's part of a segment. */
struct Part {
  int segment;
  int offset; /* of its first frame in the segment */
  int frames; /* 0 in an idle lane */
};

/* Raises `levels` to the energies of the lane's windows in one channel. `core` is that channel's
 * stored energy in the segment's core. */
DEVICE void
group_raise_levels (const NsrJob &job, const Tile &tile, Part part, unsigned channel, double core,
                    LaneValues &levels)
{
  const i64 first = ((tile.first_segment + part.segment) << job.segment_shift) + part.offset;
  RawSamples raw_head, raw_tail;
  LaneValues head, tail;

  double rim = 0;
  if (rim_frames (job)) {
    const i64 rim_first = first - job.window + (1 << job.segment_shift);
    const int frames = lesser<int> (part.frames, rim_frames (job) - part.offset);
    load_strand (strand_at (job, tile, channel, rim_first, frames), job.encoding, raw_tail);
    square_samples (raw_tail, job.encoding, tail);
#pragma unroll
    for (const double square : tail)
      rim += square;
  }

  load_strand (strand_at (job, tile, channel, first, part.frames), job.encoding, raw_head);
  load_strand (strand_at (job, tile, channel, first - job.window, part.frames), job.encoding,
               raw_tail);
  square_samples (raw_head, job.encoding, head);
  square_samples (raw_tail, job.encoding, tail);
#pragma unroll
  for (unsigned i = 1; i < NSR_LANE_FRAMES; i++) {
    head[i] += head[i - 1];
    tail[NSR_LANE_FRAMES - 1 - i] += tail[NSR_LANE_FRAMES - i];
  }

  const double others =
      rim + group_sum_around (rim + head[NSR_LANE_FRAMES - 1], rim + tail[0], job.lanes);
  const double scale = energy_scale (job.encoding);
  const double between = others * scale + core;
#pragma unroll
  for (unsigned i = 0; i < NSR_LANE_FRAMES; i++) {
    const double ends = i + 1 < NSR_LANE_FRAMES ? head[i] + tail[i + 1] : head[i];
    levels[i] = louder (levels[i], ends * scale + between);
  }
}

/* The loudest channel's energy in each of the lane's windows, or something lower where that is
 * below `floor`. False if all are, in the whole wave. */
DEVICE bool
wave_window_levels (const NsrJob &job, const Tile &tile, Part part, double floor,
                    LaneValues &levels)
{
#pragma unroll
  for (double &level : levels)
    level = 0;

  bool summed = false;
  for (unsigned channel = 0; channel < job.channels; channel++) {
    double core = 0;
    if (has_stored_energies (job)) {
      const StoredEnergies energies = stored_energies (job, tile, channel);
      const double rest = energies (part.segment) + fringe_energy (job, energies, part.segment);
      core = strided_sum (energies, part.segment - core_segments (job), part.segment,
                          part.offset / NSR_LANE_FRAMES, job.lanes);
      core = group_reduce (core, job.lanes, Plus ());
      if (!wave_any (part.frames > 0 && !((core + rest) * (1 + ROUNDING) < floor)))
        continue;
    }
    group_raise_levels (job, tile, part, channel, core, levels);
    summed = true;
  }
  return summed;
}

/* Sums the windows of the segments that threads call `unsettled`, a group of lanes to each.
 * `floor_of (segment)` is the least energy of interest there. `visit (frame, level)` gets
 * each searched frame, counted from the tile's start, and then all lanes call `finish (segment)`.
 */
template <unsigned ITEMS, class Floor, class Visit, class Finish>
DEVICE void
block_visit_windows (const NsrJob &job, const Tile &tile, const bool (&unsettled)[ITEMS],
                     Floor floor_of, Visit visit, Finish finish)
{
  __shared__ unsigned short queue[ITEMS * NSR_THREADS];
  unsigned own = 0;
#pragma unroll
  for (const bool queued : unsettled)
    own += queued;
  const Scan<unsigned> queued = block_scan (own, Plus ());
  unsigned place = queued.earlier;
#pragma unroll
  for (unsigned item = 0; item < ITEMS; item++)
    if (unsettled[item])
      queue[place++] = own_segment (item);
  __syncthreads ();

  const u64 start = segment_start (job, tile, 0);
  const unsigned from = job.from - lesser (job.from, start);
  const unsigned to = segment_start (job, tile, tile.segments) - start;
  const unsigned group = threadIdx.x / job.lanes;
  const unsigned groups = NSR_THREADS / job.lanes;
  Part part = {0, (int) (threadIdx.x % job.lanes) * NSR_LANE_FRAMES, 0};
  for (unsigned next = group; wave_any (next < queued.total); next += groups) {
    const bool busy = next < queued.total;
    part.segment = busy ? queue[next] : 0;
    part.frames = busy ? lesser<int> (1 << job.segment_shift, NSR_LANE_FRAMES) : 0;
    LaneValues levels;
    if (!wave_window_levels (job, tile, part, floor_of (part.segment), levels))
      continue;
    const unsigned first = (part.segment << job.segment_shift) + part.offset;
    const unsigned end = lesser (first + part.frames, to);
#pragma unroll
    for (unsigned i = 0; i < NSR_LANE_FRAMES; i++)
      if (first + i >= from && first + i < end)
        visit (first + i, levels[i]);
    finish (part.segment);
  }
}
