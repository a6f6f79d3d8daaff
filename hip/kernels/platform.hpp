/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* All that differs between compilers. nvcc needs no HIP header, since the rest of HIP that the
 * kernels use is spelled as in CUDA. */
#pragma once

#if defined(NSR_BUILTINS)
#include "hip/kernels/amdgcn.hpp"
#elif !defined(__NVCC__)
#include <hip/hip_runtime.h>
#endif

#include "hip/kernels/job.h"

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

struct alignas (16) Quad {
  unsigned words[4];
};

/* For data that caches should give up first. */
DEVICE Quad
load_once (const Quad *address)
{
#ifdef __NVCC__
  const uint4 quad = __ldcs ((const uint4 *) address);
  return {{quad.x, quad.y, quad.z, quad.w}};
#else
  return *address;
#endif
}
