/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* All that differs between compilers. nvcc needs no HIP header, since the rest of HIP that the
 * kernels use is spelled as in CUDA. */
#pragma once

#ifndef __NVCC__
#include <hip/hip_runtime.h>
#endif

#include "hip/kernels/job.h"

#define DEVICE static __device__ __forceinline__
#define KERNEL extern "C" __global__ void __launch_bounds__ (NSR_THREADS)

using u64 = NsrU64;
using i64 = long long;

constexpr unsigned MIN_WAVE_SIZE = 32;

#ifdef __NVCC__
#define WAVE_SIZE 32U
#define WAVE_BALLOT(predicate) __ballot_sync (~0U, predicate)
#define WAVE_XOR(value, mask) __shfl_xor_sync (~0U, value, mask)
#else
#define WAVE_SIZE ((unsigned) warpSize)
#define WAVE_BALLOT(predicate) __ballot (predicate)
#define WAVE_XOR(value, mask) __shfl_xor (value, mask)
#endif
