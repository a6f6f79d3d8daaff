/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* All that differs between compilers. nvcc needs no HIP header, since the rest of HIP that the
 * kernels use is spelled as in CUDA. */
#pragma once

#if defined(NSR_BUILTINS)
#include "hip/kernels/amdgcn.hpp"
#elif !defined(__NVCC__)
#include <hip/hip_runtime.h>
#endif

#include "hip/kernels/encoding.h"

#define DEVICE static __device__ __forceinline__

using u64 = NsrU64;
using i64 = long long;

constexpr unsigned MIN_WAVE_SIZE = 32;

#ifdef __NVCC__
/* `blocks` should fit on a multiprocessor. Left alone, nvcc takes too many registers or too few. */
#define KERNEL_OF(threads, blocks) extern "C" __global__ void __launch_bounds__ (threads, blocks)
#define WAVE_SIZE 32U
#define WAVE_BALLOT(predicate) __ballot_sync (~0U, predicate)
#define WAVE_XOR(value, mask) __shfl_xor_sync (~0U, value, mask)
#else
#define KERNEL_OF(threads, blocks) extern "C" __global__ void __launch_bounds__ (threads)
#define WAVE_SIZE ((unsigned) warpSize)
#define WAVE_BALLOT(predicate) __ballot (predicate)
#define WAVE_XOR(value, mask) __shfl_xor (value, mask)
#endif

#define KERNEL(blocks) KERNEL_OF (NSR_THREADS, blocks)

/* From Hopper on, a kernel can be launched to start before the one ahead of it has quite ended,
 * which hides the time that starting takes. It must then await that kernel before it touches
 * memory. */
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
#define AWAIT_PREVIOUS_KERNEL() asm volatile("griddepcontrol.wait;" ::: "memory")
#else
#define AWAIT_PREVIOUS_KERNEL() ((void) 0)
#endif

/* Hides the value of a variable, of a lane or of the whole wave, from the optimiser. */
#if defined(__HIP__)
#define CONCEAL(variable) asm volatile("" : "+v"(variable))
#define CONCEAL_UNIFORM(variable) asm volatile("" : "+s"(variable))
#else
#define CONCEAL(variable) asm volatile("" : "+r"(variable))
#define CONCEAL_UNIFORM(variable) CONCEAL (variable)
#endif

/* Counts a block in, and tells whether it is the last of `expected`. The last sees what the others
 * wrote before, if they said that they `wrote`. */
DEVICE bool
arrive (u64 *count, unsigned expected, [[maybe_unused]] bool wrote)
{
#if defined(__NVCC__)
  u64 earlier;
  asm volatile("atom.acq_rel.gpu.add.u64 %0, [%1], 1;" : "=l"(earlier) : "l"(count) : "memory");
  return earlier + 1 == expected;
#elif defined(__HIP__)
  /* On gfx942 a release writes back the L2 cache, and an acquire invalidates it. */
  if (wrote)
    __builtin_amdgcn_fence (__ATOMIC_RELEASE, "agent");
  if (atomicAdd (count, 1ULL) + 1 < expected)
    return false;
  __builtin_amdgcn_fence (__ATOMIC_ACQUIRE, "agent");
  return true;
#else
  return ++*count == expected;
#endif
}

struct alignas (16) Quad {
  unsigned words[4];
};

/* Caches give up first what is read once. */
enum Reading {
  READ_ONCE,
  READ_AGAIN,
};

template <Reading READING>
DEVICE Quad
load_quad (const void *address)
{
#ifdef __NVCC__
  const uint4 quad =
      READING == READ_ONCE ? __ldcs ((const uint4 *) address) : *(const uint4 *) address;
  return {{quad.x, quad.y, quad.z, quad.w}};
#else
  return *(const Quad *) address;
#endif
}
