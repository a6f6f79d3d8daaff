/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The audio that the GPU benchmarks make, as the host describes it to bench_generate. */
#pragma once

#include "hip/kernels/encoding.h"

typedef enum {
  SOUND_SPEECH,   /* made-up syllables and pauses, between quiet ends of a tenth of the clip each */
  SOUND_RECORDED, /* each clip is an excerpt of a recording */
  SOUND_TONE,     /* every window could hold the peak */
  SOUND_BEEP,     /* the same between quiet ends, so that the span depends on the exact peak */
  SOUND_HOVERING, /* one burst, and noise whose windows all come close to -60 dB below it */
  SOUND_NOISE,
  SOUND_SILENCE,
  SOUND_DENORMALS,
} Sound;

typedef struct {
  unsigned char *data;
  NsrU64 frames; /* in all */
  NsrU64 clip_frames;
  unsigned channels;
  NsrEncoding encoding;
  Sound sound;
  const float *recording; /* at 48 kHz, of which every third sample is used */
  NsrU64 recording_frames;
} Generation;

typedef struct {
  const void *data;
  NsrU64 size;
} PlainRead;

enum {
  READ_VECTORS = 4
}; /* of 16 bytes, for each thread of bench_read */
