/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The speech detector's kernels, as the host finds them by name. */
#include "hip/kernels/platform.hpp"

#include "hip/speech/encode.hpp"
#include "hip/speech/prepare.hpp"
#include "hip/speech/recur.hpp"

/* A block for each clip. */
KERNEL_OF (NSR_PREPARE_THREADS, 2)
nsr_speech_prepare (const NsrPreparation job)
{
  speech::prepare (job);
}

/* A column of blocks for each tile, and a row for each clip. */
KERNEL_OF (NSR_ENCODE_THREADS, 3)
nsr_speech_encode (const NsrRound round)
{
  speech::encode (round);
}

/* A block for each clip. */
KERNEL_OF (NSR_RECUR_THREADS, 1)
nsr_speech_recur (const NsrRound round)
{
  speech::recur (round);
}
