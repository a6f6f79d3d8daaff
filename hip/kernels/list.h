/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernels that the host looks up. It is C. */
#pragma once

#include "hip/kernels/jobs.h"
#include "hip/speech/list.h"

/* X (name, threads in a block). The kernel is nsr_NAME, and takes one struct by value. The energy
 * kernels come first, in the order of NsrFormat. Those from `cells` to `small_spans` follow an
 * energy kernel, and may start early. */
#define NSR_LEVEL_KERNELS(X)                                                                       \
  X (energies_S8, NSR_THREADS)                                                                     \
  X (energies_U8, NSR_THREADS)                                                                     \
  X (energies_S16, NSR_THREADS)                                                                    \
  X (energies_S24, NSR_THREADS)                                                                    \
  X (energies_S24_32, NSR_THREADS)                                                                 \
  X (energies_S32, NSR_THREADS)                                                                    \
  X (energies_F16, NSR_THREADS)                                                                    \
  X (energies_F32, NSR_THREADS)                                                                    \
  X (energies_F64, NSR_THREADS)                                                                    \
  X (probes, NSR_THREADS)                                                                          \
  X (subtract, NSR_THREADS)                                                                        \
  X (cells, NSR_THREADS)                                                                           \
  X (runs, NSR_THREADS)                                                                            \
  X (peaks, NSR_THREADS)                                                                           \
  X (ends, NSR_THREADS)                                                                            \
  X (spans, NSR_THREADS)                                                                           \
  X (small_spans, NSR_SMALL_THREADS)                                                               \
  X (tiny_S16, NSR_SMALL_THREADS)                                                                  \
  X (tiny_F32, NSR_SMALL_THREADS)                                                                  \
  X (short_S16, NSR_THREADS)                                                                       \
  X (short_F32, NSR_THREADS)                                                                       \
  X (long_S16, NSR_THREADS)                                                                        \
  X (long_F32, NSR_THREADS)                                                                        \
  X (sweep_S16, NSR_THREADS)                                                                       \
  X (sweep_F32, NSR_THREADS)                                                                       \
  X (runs_S16, NSR_THREADS)                                                                        \
  X (runs_F32, NSR_THREADS)                                                                        \
  X (preceding, NSR_THREADS)

#define NSR_KERNELS(X) NSR_LEVEL_KERNELS (X) NSR_SPEECH_KERNELS (X)
