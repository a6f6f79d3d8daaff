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

template <class T, class Operation>
DEVICE T
block_reduce (T value, Operation operation)
{
  return block_scan (value, operation).total;
}

/* What `produce` returns in the first thread, the only one that calls it. */
template <class Produce>
DEVICE auto
block_broadcast (Produce produce)
{
  __shared__ decltype (produce ()) slot;
  if (threadIdx.x == 0)
    slot = produce ();
  __syncthreads ();
  const auto value = slot;
  __syncthreads ();
  return value;
}
