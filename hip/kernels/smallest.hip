/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A compiler that builds this for a target can build the kernels for it. */
#include "hip/kernels/block.hpp"

KERNEL (1)
nsr_smallest (unsigned *counts)
{
  atomicAdd (counts, block_scan (wave_count (counts[threadIdx.x]), Plus ()).total);
}
