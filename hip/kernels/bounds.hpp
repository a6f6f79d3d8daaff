/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Bounds on the energy of the windows that end in a segment, from stored energies alone. Nothing
 * is ever subtracted, so a loud or non-finite sample leaves no trace outside its windows.
 *
 * All these windows hold the segment's core, which is whole segments just before it, and its rim,
 * which is less than a segment just before the core. */
#pragma once

#include "hip/kernels/tiles.hpp"

/* Consecutive segments that one thread bounds, and later chooses among. */
constexpr int SHARE = NSR_MAX_ENTRIES / NSR_THREADS;

/* In shared memory, for each channel and within it for each segment of a tile. In the first
 * channel's place, `lower` and `upper` are those of the loudest. */
struct alignas (16) Bounds {
  double cores[NSR_MAX_ENTRIES];
  Grade lower[NSR_MAX_ENTRIES]; /* of the segment's last window */
  Grade upper[NSR_MAX_ENTRIES]; /* of all its windows */
};

DEVICE unsigned
rim_frames (const NsrJob &job)
{
  return job.window & ((1U << job.segment_shift) - 1);
}

/* One channel's energies, of which only those from `from` to `to` exist. */
struct StoredEnergies {
  const double *first;
  int from;
  int to;

  __device__ double operator() (int segment) const
  {
    return segment >= from && segment < to ? first[segment] : 0;
  }

  /* Of every `step`th segment from `last` back to `earliest`. */
  __device__ double sum (int last, int earliest, int step) const
  {
    double total = 0;
#pragma unroll 4
    for (int segment = lesser (last, to - 1); segment >= greater (earliest, from); segment -= step)
      total += first[segment];
    return total;
  }
};

/* The energy of the `count` segments before `first`, where the lanes of a group have consecutive
 * shares. Long ranges overlap, so each lane sums a part of what all of them hold. */
DEVICE double
group_sum_preceding (StoredEnergies energies, int first, int count, int width)
{
  const int span = width * SHARE;
  if (count < span)
    return energies.sum (first - 1, first - count, 1);

  const int group_first = first & -span;
  const int lane = (first - group_first) / SHARE;
  const double common = energies.sum (group_first - 1 - lane, group_first + span - count, width);
  const double oldest = energies.sum (first - count + SHARE - 1, first - count, 1);
  const double own = energies.sum (first + SHARE - 1, first, 1);
  return common + oldest + group_sum_around (common + own, common + oldest, width);
}

/* Bounds the segments from `first`, each of which has a core of `count` segments. */
DEVICE void
group_bound_share (const NsrJob &job, StoredEnergies energies, int first, int count,
                   double (&cores)[SHARE], Grade (&lower)[SHARE], Grade (&upper)[SHARE])
{
  double own[SHARE], old[SHARE + 1];
#pragma unroll
  for (int i = 0; i < SHARE; i++)
    own[i] = energies (first + i);
#pragma unroll
  for (int i = 0; i <= SHARE; i++)
    old[i] = energies (first - count - 2 + i);

  if (count < SHARE - 1) {
#pragma unroll
    for (int i = 0; i < SHARE; i++)
      cores[i] =
          (count > 0 ? energies (first + i - 1) : 0) + (count > 1 ? energies (first + i - 2) : 0);
  } else {
    const int width = lesser (job.tile_segments / SHARE, WAVE_SIZE);
    cores[SHARE - 1] = group_sum_preceding (energies, first, count - (SHARE - 1), width);
#pragma unroll
    for (int i = SHARE - 2; i >= 0; i--)
      cores[i] = cores[i + 1] + old[i + 2];
    double earlier = 0;
#pragma unroll
    for (int i = 1; i < SHARE; i++) {
      earlier += own[i - 1];
      cores[i] += earlier;
    }
  }

#pragma unroll
  for (int i = 0; i < SHARE; i++) {
    const double last = cores[i] + own[i];
    lower[i] = grade_of (last);
    upper[i] = grade_of (last + old[i + 1] + (rim_frames (job) ? old[i] : 0));
  }
}

/* Without stored energies, which short windows have no use for, nothing is ruled out. Segments
 * beyond the tile's last get zeros. */
DEVICE void
block_bound_windows (const NsrJob &job, const Tile &tile, Bounds &bounds)
{
  const unsigned entry = threadIdx.x * SHARE;
  const unsigned channel = entry >> lowest_bit (job.tile_segments);
  const int first = entry & (job.tile_segments - 1);
  const int segments = channel < job.channels ? tile.segments : 0;
  double cores[SHARE] = {};
  Grade lower[SHARE] = {}, upper[SHARE];
#pragma unroll
  for (Grade &grade : upper)
    grade = INFINITE_GRADE;
  if (1U << job.segment_shift >= NSR_MIN_STORED && wave_any (first < segments)) {
    const int from = segments ? -(tile.before >> job.segment_shift) : 0;
    group_bound_share (job, {tile.energies + channel * job.pitch, from, segments}, first,
                       (int) (job.window >> job.segment_shift) - 1, cores, lower, upper);
  }
#pragma unroll
  for (int i = 0; i < SHARE; i++) {
    bounds.cores[entry + i] = cores[i];
    bounds.lower[entry + i] = first + i < segments ? lower[i] : 0;
    bounds.upper[entry + i] = first + i < segments ? upper[i] : 0;
  }
  __syncthreads ();

  if (job.channels == 1)
    return;
  if (channel > 0 && first < segments) {
#pragma unroll
    for (int i = 0; i < SHARE; i++) {
      atomicMax (&bounds.lower[first + i], bounds.lower[entry + i]);
      atomicMax (&bounds.upper[first + i], bounds.upper[entry + i]);
    }
  }
  __syncthreads ();
}

/* A bit for each segment of the thread's share that passes `test`. */
template <class Test>
DEVICE unsigned
own_segments_where (const Tile &tile, Test test)
{
  const unsigned first = threadIdx.x * SHARE;
  unsigned passed = 0;
  if (first < tile.segments) {
#pragma unroll
    for (unsigned i = 0; i < SHARE; i++)
      passed |= (test (first + i) && first + i < tile.segments) << i;
  }
  return passed;
}
