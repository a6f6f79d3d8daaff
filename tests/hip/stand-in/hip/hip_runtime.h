/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* As much of HIP's kernel language as the kernels use, over fibres. */
#pragma once

#include "tests/hip/stand-in/fibres.h"

#define __device__
#define __global__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __shared__ static

#define threadIdx fibre_thread
#define blockIdx fibre_block
#define warpSize fibre_wave_size
#define __syncthreads fibre_barrier
#define __threadfence()
#define __popcll __builtin_popcountll
#define __ffs __builtin_ffs
#define __clz __builtin_clz

template <class T>
static T
__shfl_xor (T value, unsigned mask)
{
  uint64_t bits = 0;
  __builtin_memcpy (&bits, &value, sizeof value);
  bits = fibre_exchange (bits)[(threadIdx.x ^ mask) & (warpSize - 1)];
  __builtin_memcpy (&value, &bits, sizeof value);
  return value;
}

static inline unsigned long long
__ballot (bool predicate)
{
  const uint64_t *votes = fibre_exchange (predicate);
  unsigned long long ballot = 0;
  for (unsigned lane = 0; lane < warpSize; lane++)
    ballot |= votes[lane] << lane;
  return ballot;
}

template <class T>
static T
atomicMax (T *address, T value)
{
  const T old = *address;
  *address = value > old ? value : old;
  return old;
}

template <class T>
static T
atomicAdd (T *address, T value)
{
  *address += value;
  return *address - value;
}

template <auto KERNEL, class Argument>
static constexpr Kernel
describe_kernel (const char *name, void (*) (Argument), unsigned threads)
{
  return {name, [] (const void *argument) { KERNEL (*(const Argument *) argument); },
          sizeof (Argument), threads};
}

/* An element of a list of Kernel, for NSR_KERNELS. */
#define STAND_IN_KERNEL(name, threads)                                                             \
  describe_kernel<nsr_##name> ("nsr_" #name, nsr_##name, threads),
