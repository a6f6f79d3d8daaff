/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Bounds on the energy of the windows that end in a segment, from stored energies alone. Nothing
 * is ever subtracted, so a loud or non-finite sample leaves no trace outside its windows. */
#pragma once

#include "hip/kernels/block.hpp"
#include "hip/kernels/tiles.hpp"

/* More than two orders of summing can differ by. Bounds are widened by it, so that they never
 * contradict the sums taken frame by frame. */
constexpr double ROUNDING = 1e-12;

/* One channel's stored energies, counted from a tile's first segment. */
struct StoredEnergies {
  const double *first;
  int from;
  int to;

  __device__ double operator() (int segment) const
  {
    return segment >= from && segment < to ? first[segment] : 0;
  }
};

DEVICE bool
has_stored_energies (const NsrJob &job)
{
  return 1U << job.segment_shift >= NSR_MIN_STORED;
}

DEVICE StoredEnergies
stored_energies (const NsrJob &job, const Tile &tile, unsigned channel)
{
  return {tile.energies + channel * job.pitch, -(int) lesser<u64> (tile.first_segment, 1U << 30),
          (int) tile.segments};
}

/* The core of a segment: the whole segments before it that lie in all windows that end in it. */
DEVICE int
core_segments (const NsrJob &job)
{
  return (int) (job.window >> job.segment_shift) - 1;
}

/* The frames before the core that lie in all of these windows too. */
DEVICE unsigned
rim_frames (const NsrJob &job)
{
  return job.window & ((1U << job.segment_shift) - 1);
}

/* The energy of the segments before the core that some of these windows reach into. */
DEVICE double
fringe_energy (const NsrJob &job, StoredEnergies energies, int segment)
{
  const int before_core = segment - core_segments (job) - 1;
  return energies (before_core) + (rim_frames (job) ? energies (before_core - 1) : 0);
}

/* The share of thread `first` of `threads` in the energy of segments `from` to `to`. */
DEVICE double
strided_sum (StoredEnergies energies, int from, int to, int first, int threads)
{
  double sum = 0;
  for (int segment = from + first; segment < to; segment += threads)
    sum += energies (segment);
  return sum;
}

/* A thread's segments of a tile. */
DEVICE int
own_segment (unsigned item)
{
  return item * NSR_THREADS + threadIdx.x;
}

/* Adds to `sums` the `count` segments before each of the thread's own. Long ranges overlap, so the
 * block sums what all of them hold, and each wave what its own do. */
template <unsigned ITEMS>
DEVICE void
block_add_preceding (StoredEnergies energies, int count, double (&sums)[ITEMS])
{
  if (count < (int) WAVE_SIZE) {
    for (int back = 1; back <= count; back++) {
#pragma unroll
      for (unsigned item = 0; item < ITEMS; item++)
        sums[item] += energies (own_segment (item) - back);
    }
    return;
  }

  const int lane = wave_lane ();
  const int common_from = lesser<int> (energies.to + WAVE_SIZE - count, 0);
  const double common =
      block_reduce (strided_sum (energies, common_from, 0, threadIdx.x, NSR_THREADS), Plus ());
#pragma unroll
  for (unsigned item = 0; item < ITEMS; item++) {
    const int segment = own_segment (item);
    const int to = segment - lane;
    const int from = to + WAVE_SIZE - count;
    if (to >= energies.to)
      break;
    const double shared = strided_sum (energies, from, common_from, lane, WAVE_SIZE) +
                          strided_sum (energies, greater (from, 0), to, lane, WAVE_SIZE);
    const double oldest = energies (segment - count);
    sums[item] += common + shared + oldest +
                  group_sum_around (shared + energies (segment), shared + oldest, WAVE_SIZE);
  }
}

/* In the loudest channel. Either is NaN or infinity if a sample that it takes in is. */
struct Bounds {
  double core;  /* of every window that ends in the segment */
  double lower; /* of the last of them */
  double upper; /* of all */
};

template <unsigned ITEMS>
DEVICE void
block_bound_windows (const NsrJob &job, const Tile &tile, Bounds (&bounds)[ITEMS])
{
#pragma unroll
  for (Bounds &bound : bounds)
    bound = {0, 0, has_stored_energies (job) ? 0 : infinity ()};
  if (!has_stored_energies (job))
    return;

  for (unsigned channel = 0; channel < job.channels; channel++) {
    const StoredEnergies energies = stored_energies (job, tile, channel);
    double own[ITEMS], fringes[ITEMS], cores[ITEMS] = {};
#pragma unroll
    for (unsigned item = 0; item < ITEMS; item++) {
      own[item] = energies (own_segment (item));
      fringes[item] = fringe_energy (job, energies, own_segment (item));
    }
    block_add_preceding (energies, core_segments (job), cores);
#pragma unroll
    for (unsigned item = 0; item < ITEMS; item++) {
      const double lower = cores[item] + own[item];
      Bounds &bound = bounds[item];
      bound.core = louder (bound.core, cores[item] * (1 - ROUNDING));
      bound.lower = louder (bound.lower, lower * (1 - ROUNDING));
      bound.upper = louder (bound.upper, (lower + fringes[item]) * (1 + ROUNDING));
    }
  }
}
