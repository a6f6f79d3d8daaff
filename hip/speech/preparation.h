/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the kernel that makes rows of clips needs beside its round. */
#pragma once

#include "hip/kernels/encoding.h"
#include "hip/speech/round.h"
#include "nsr/speech/conditioning.h"

typedef struct {
  const unsigned char *data; /* the first sample of the first channel that counts */
  unsigned long long frames;
  unsigned long long channel_step; /* bytes */
  unsigned long long first_place;
} NsrSpeechClip;

/* What a round leaves the next. */
typedef struct {
  NsrLeveller leveller;
  int has_context;
  float context[NSR_CONTEXT];
} NsrClipState;

typedef struct {
  NsrRound round;
  unsigned long long first_chunk;
  const NsrSpeechClip *clips;
  NsrEncoding encoding;
  unsigned frame_step; /* bytes */
  unsigned channels;   /* that count */
  NsrClipState *states;
  NsrPolarity *polarities; /* `channels` a clip */
} NsrPreparation;
