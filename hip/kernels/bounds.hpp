/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Bounds on the energy of the windows that end in a slice, from stored energies alone. Nothing
 * is ever subtracted, so a loud or non-finite sample leaves no trace outside its windows.
 *
 * All these windows hold the slice's core, which is whole slices just before it, and its rim,
 * which is less than a slice just before the core. */
#pragma once

#include "hip/kernels/tiles.hpp"

/* In shared memory, for each channel and within it for each slice of a tile. In the first channel's
 * place, `lower` and `upper` are those of the loudest. */
template <unsigned THREADS, unsigned ENTRIES = THREADS *NSR_SHARE> struct alignas (16) Bounds {
  double cores[ENTRIES];
  Grade lower[ENTRIES]; /* of the slice's last window */
  Grade upper[ENTRIES]; /* of all its windows */
};

/* Short windows have no use for them. */
DEVICE bool
has_energies (const Tile &tile)
{
  return 1U << tile.slice_shift >= NSR_MIN_STORED;
}

DEVICE unsigned
rim_frames (const Tile &tile)
{
  return tile.window & ((1U << tile.slice_shift) - 1);
}

/* One channel's energies, of which only those from `from` to `to` exist. */
struct StoredEnergies {
  const double *first;
  int from;
  int to;

  __device__ double operator() (int slice) const
  {
    return slice >= from && slice < to ? first[slice] : 0;
  }

  /* Of every `step`th slice from `last` back to `earliest`. */
  __device__ double sum (int last, int earliest, int step) const
  {
    double total = 0;
#pragma unroll 4
    for (int slice = lesser (last, to - 1); slice >= greater (earliest, from); slice -= step)
      total += first[slice];
    return total;
  }
};

/* The energy of the `count` slices before `first`, where the lanes of a group have consecutive
 * shares. Long ranges overlap, so each lane sums a part of what all of them hold. */
DEVICE double
group_sum_preceding (StoredEnergies energies, int first, int count, int most_lanes)
{
  if (count < 2 * NSR_SHARE)
    return energies.sum (first - 1, first - count, 1);

  const int width = lesser (most_lanes, 1 << highest_bit (count / NSR_SHARE));
  const int span = width * NSR_SHARE;
  const int group_first = first & -span;
  const int lane = (first - group_first) / NSR_SHARE;
  const double common = energies.sum (group_first - 1 - lane, group_first + span - count, width);
  const double oldest = energies.sum (first - count + NSR_SHARE - 1, first - count, 1);
  const double own = energies.sum (first + NSR_SHARE - 1, first, 1);
  return common + oldest + group_sum_around (common + own, common + oldest, width);
}

/* Bounds the slices from `first`, each of which has a core of `count` slices. */
DEVICE void
group_bound_share (const Tile &tile, StoredEnergies energies, int first, int count,
                   double (&cores)[NSR_SHARE], Grade (&lower)[NSR_SHARE], Grade (&upper)[NSR_SHARE])
{
  double own[NSR_SHARE], old[NSR_SHARE + 1];
#pragma unroll
  for (int i = 0; i < NSR_SHARE; i++)
    own[i] = energies (first + i);
#pragma unroll
  for (int i = 0; i <= NSR_SHARE; i++)
    old[i] = energies (first - count - 2 + i);

  if (count < NSR_SHARE - 1) {
#pragma unroll
    for (int i = 0; i < NSR_SHARE; i++)
      cores[i] =
          (count > 0 ? energies (first + i - 1) : 0) + (count > 1 ? energies (first + i - 2) : 0);
  } else {
    const int lanes = lesser (tile.capacity / NSR_SHARE, WAVE_SIZE);
    cores[NSR_SHARE - 1] = group_sum_preceding (energies, first, count - (NSR_SHARE - 1), lanes);
#pragma unroll
    for (int i = NSR_SHARE - 2; i >= 0; i--)
      cores[i] = cores[i + 1] + old[i + 2];
    double earlier = 0;
#pragma unroll
    for (int i = 1; i < NSR_SHARE; i++) {
      earlier += own[i - 1];
      cores[i] += earlier;
    }
  }

#pragma unroll
  for (int i = 0; i < NSR_SHARE; i++) {
    const double last = cores[i] + own[i];
    lower[i] = grade_of (last);
    upper[i] = grade_of (last + old[i + 1] + (rim_frames (tile) ? old[i] : 0));
  }
}

/* Without stored energies nothing is ruled out. They may lie in `bounds.cores`. Slices beyond the
 * tile's last get zeros, up to the end of their share. */
template <unsigned THREADS, unsigned ENTRIES>
DEVICE void
block_bound_windows (const Tile &tile, Bounds<THREADS, ENTRIES> &bounds)
{
  const unsigned entry = threadIdx.x * NSR_SHARE;
  const unsigned channel = entry >> lowest_bit (tile.capacity);
  const int first = entry & (tile.capacity - 1);
  const int slices = channel < tile.channels ? tile.slices : 0;
  double cores[NSR_SHARE] = {};
  Grade lower[NSR_SHARE] = {}, upper[NSR_SHARE];
#pragma unroll
  for (Grade &grade : upper)
    grade = INFINITE_GRADE;
  if (has_energies (tile) && wave_any (first < slices)) {
    const int from = slices ? -(tile.before >> tile.slice_shift) : 0;
    group_bound_share (tile, {tile.energies + channel * tile.pitch, from, slices}, first,
                       (int) (tile.window >> tile.slice_shift) - 1, cores, lower, upper);
  }
  if (tile.energies == bounds.cores)
    __syncthreads ();
  if (first < slices) {
#pragma unroll
    for (int i = 0; i < NSR_SHARE; i++) {
      bounds.cores[entry + i] = cores[i];
      bounds.lower[entry + i] = first + i < slices ? lower[i] : 0;
      bounds.upper[entry + i] = first + i < slices ? upper[i] : 0;
    }
  }
  __syncthreads ();

  if (tile.channels == 1)
    return;
  if (channel > 0 && first < slices) {
#pragma unroll
    for (int i = 0; i < NSR_SHARE; i++) {
      atomicMax (&bounds.lower[first + i], bounds.lower[entry + i]);
      atomicMax (&bounds.upper[first + i], bounds.upper[entry + i]);
    }
  }
  __syncthreads ();
}

/* A bit for each slice of the thread's share that passes `test`. */
template <class Test>
DEVICE unsigned
own_slices_where (const Tile &tile, Test test)
{
  const unsigned first = threadIdx.x * NSR_SHARE;
  unsigned passed = 0;
  if (first < tile.slices) {
#pragma unroll
    for (unsigned i = 0; i < NSR_SHARE; i++)
      passed |= (test (first + i) && first + i < tile.slices) << i;
  }
  return passed;
}
