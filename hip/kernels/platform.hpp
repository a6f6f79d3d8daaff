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
#ifdef NO_ADMIT
#define ADMIT_NEXT_KERNEL() ((void) 0)
#else
#define ADMIT_NEXT_KERNEL() asm volatile("griddepcontrol.launch_dependents;")
#endif
#else
#define AWAIT_PREVIOUS_KERNEL() ((void) 0)
#define ADMIT_NEXT_KERNEL() ((void) 0)
#endif

/* The two halves of __threadfence(), and a hint that memory will soon be read. */
#if defined(__NVCC__)
#define RELEASE_FENCE() asm volatile("fence.acq_rel.gpu;" ::: "memory")
#define ACQUIRE_FENCE() RELEASE_FENCE ()
#ifdef NO_PREFETCH
#define PREFETCH(address) ((void) (address))
#else
#define PREFETCH(address) asm volatile("prefetch.global.L2 [%0];" ::"l"(address))
#endif
#elif defined(__HIP__)
#define RELEASE_FENCE() __builtin_amdgcn_fence (__ATOMIC_RELEASE, "agent")
#define ACQUIRE_FENCE() __builtin_amdgcn_fence (__ATOMIC_ACQUIRE, "agent")
#define PREFETCH(address) ((void) (address))
#else
#define RELEASE_FENCE() ((void) 0)
#define ACQUIRE_FENCE() ((void) 0)
#define PREFETCH(address) ((void) *(const volatile unsigned char *) (address))
#endif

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
