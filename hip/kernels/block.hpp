/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The block layer. Every thread of a block must make each call, which is also a barrier. */
#pragma once

#include "hip/kernels/wave.hpp"

template <class T, class Operation>
DEVICE Scan<T>
block_scan (T value, Operation operation)
{
  __shared__ T totals[NSR_THREADS / MIN_WAVE_SIZE];
  const unsigned own_wave = threadIdx.x / WAVE_SIZE;
  const Scan<T> in_wave = wave_scan (value, operation);
  if (wave_lane () == 0)
    totals[own_wave] = in_wave.total;
  __syncthreads ();

  Scan<T> scan = {0, 0};
  for (unsigned wave = 0; wave < NSR_THREADS / WAVE_SIZE; wave++) {
    if (wave == own_wave)
      scan.earlier = operation (scan.total, in_wave.earlier);
    scan.total = operation (scan.total, totals[wave]);
  }
  __syncthreads ();
  return scan;
}

/* The greatest of values that are not negative. A kernel calls it once. */
template <unsigned THREADS>
DEVICE double
block_greatest (double value)
{
  __shared__ double greatest[THREADS / MIN_WAVE_SIZE];
  if (wave_any (value > 0))
    value = group_reduce (value, MIN_WAVE_SIZE, Greater ());
  if (threadIdx.x % MIN_WAVE_SIZE == 0)
    greatest[threadIdx.x / MIN_WAVE_SIZE] = value;
  __syncthreads ();
#pragma unroll
  for (const double other : greatest)
    value = greater (value, other);
  return value;
}

/* Indices that the threads of a block list in any order. `count` starts at 0. */
template <unsigned CAPACITY> struct BlockQueue {
  unsigned count;
  unsigned short indices[CAPACITY];
};

/* Lists `first + i` for each bit i of `wanted`. */
template <unsigned CAPACITY>
DEVICE void
block_enqueue (BlockQueue<CAPACITY> &queue, unsigned first, unsigned wanted)
{
  if (wanted) {
    unsigned place = atomicAdd (&queue.count, (unsigned) __popcll (wanted));
#pragma unroll 1
    for (; wanted; wanted &= wanted - 1)
      queue.indices[place++] = first + lowest_bit (wanted);
  }
  __syncthreads ();
}
