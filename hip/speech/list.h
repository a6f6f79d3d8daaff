/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The speech detector's part of NSR_KERNELS. */
#pragma once

#include "hip/speech/round.h"

#define NSR_SPEECH_KERNELS(X)                                                                      \
  X (speech_prepare, NSR_PREPARE_THREADS)                                                          \
  X (speech_encode, NSR_ENCODE_THREADS)                                                            \
  X (speech_recur, NSR_RECUR_THREADS)
