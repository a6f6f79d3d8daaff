/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The speech detector's inner loops on the CPU. loops.c is built once for each instruction set. */
#pragma once

#include "nsr/sample.h"
#include "nsr/speech/conditioning.h"

/* Blocks of floats are followed by zeros up to a multiple of this many. */
#define NSR_BLOCK_PADDING 16

typedef struct {
  /* Writes `count` tame samples at full scale 1, from ones that lie `step` samples apart. */
  void (*convert[NSR_N_FORMATS]) (const guint8 *data, gsize step, gsize count, gfloat *samples);
  /* Adds a block of one more channel to the mix, with the sign that suits it. */
  void (*mix) (gfloat *mix, const gfloat *channel, guint frames, NsrPolarity *polarity);
  NsrChunkLevel (*measure) (const gfloat *chunk);
  void (*level) (const gfloat *row, gfloat mean, gfloat gain, gfloat *levelled);
  /* The probability that the row's chunk is speech. */
  gfloat (*infer) (const NsrWeights *weights, const gfloat *row, NsrLstm *lstm);
} NsrSpeechLoops;

/* For the instruction set of nsr_kernels_get(). */
const NsrSpeechLoops *nsr_speech_loops_get (void);
