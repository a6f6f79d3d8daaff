/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* As much of HIP's kernel language as the kernels use, over clang's builtins. With it a plain clang
 * compiles them, and needs no ROCm. */
#pragma once

#define __device__ __attribute__ ((device))
#define __global__ __attribute__ ((global))
#define __shared__ __attribute__ ((shared))
#define __forceinline__ inline __attribute__ ((always_inline))
#define __launch_bounds__(threads) __attribute__ ((amdgpu_flat_work_group_size (1, threads)))

struct Index {
  unsigned x, y;
};

#define threadIdx (Index{__builtin_amdgcn_workitem_id_x (), 0})
#define blockIdx (Index{__builtin_amdgcn_workgroup_id_x (), __builtin_amdgcn_workgroup_id_y ()})
#ifdef __GFX9__
#define warpSize 64
#define __ballot __builtin_amdgcn_ballot_w64
#else
#define warpSize 32
#define __ballot __builtin_amdgcn_ballot_w32
#endif

#define __popcll __builtin_popcountll
#define __ffs __builtin_ffs
#define __clz __builtin_clz
#define __threadfence() __builtin_amdgcn_fence (__ATOMIC_SEQ_CST, "agent")
#define atomicMax(address, value)                                                                  \
  __hip_atomic_fetch_max (address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)
#define atomicAdd(address, value)                                                                  \
  __hip_atomic_fetch_add (address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)

static __device__ inline void
__syncthreads ()
{
  __builtin_amdgcn_fence (__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier ();
  __builtin_amdgcn_fence (__ATOMIC_ACQUIRE, "workgroup");
}

template <class T>
static __device__ inline T
__shfl_xor (T value, unsigned mask)
{
  int words[sizeof value / sizeof (int)];
  __builtin_memcpy (words, &value, sizeof value);
  for (int &word : words)
    word = __builtin_amdgcn_ds_bpermute (4 * ((threadIdx.x % warpSize) ^ mask), word);
  __builtin_memcpy (&value, words, sizeof value);
  return value;
}
