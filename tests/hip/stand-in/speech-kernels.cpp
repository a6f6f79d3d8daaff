/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The speech detector's kernels, compiled for the CPU. */
#include "hip/kernels/list.h"
#include "hip/speech/speech.hip"

const Kernel stand_in_speech_kernels[] = {NSR_SPEECH_KERNELS (STAND_IN_KERNEL){}};
