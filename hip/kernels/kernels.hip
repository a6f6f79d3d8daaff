/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* All kernels. The build compiles this file once for each target. */
#include "hip/kernels/level.hip"
#include "hip/speech/speech.hip"
