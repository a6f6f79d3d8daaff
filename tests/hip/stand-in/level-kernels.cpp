/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The level detector's kernels, compiled for the CPU. */
#include "hip/kernels/level.hip"
#include "hip/kernels/list.h"

const Kernel stand_in_level_kernels[] = {NSR_LEVEL_KERNELS (STAND_IN_KERNEL){}};
