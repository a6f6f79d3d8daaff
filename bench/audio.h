/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Audio for the CPU benchmarks, at 48 kHz. The recordings are speech.f32 and music.f32 in the
 * folder that NSR_BENCH_AUDIO names; scripts/bench makes them. */
#pragma once

#include "tests/support/signals.h"

#define AUDIO_RATE 48000

typedef enum {
  AUDIO_SPEECH, /* recorded utterances and pauses over quiet noise; the ends are quiet */
  AUDIO_MUSIC,
  AUDIO_BURST,    /* even noise between quiet ends */
  AUDIO_UNBROKEN, /* speech without a pause */
  AUDIO_TONE,     /* between quiet ends; every window could hold the peak */
  AUDIO_HOVERING, /* noise at -60 dBFS, and one full-scale moment */
  AUDIO_UNDER,    /* the same with the noise 1 dB lower, so that no hit ends the search early */
  AUDIO_SILENCE,
  AUDIO_DENORMALS,
} Audio;

typedef enum {
  READ_PLAIN,
  READ_PREFETCHING, /* the limit of the memory, for one thread */
} Read;

const gchar *audio_name (Audio audio);
/* `frames` frames, in clips of `clip_frames`, which repeat after about a minute. */
Signal *audio_new (Audio audio, NsrFormat format, guint channels, gsize frames, gsize clip_frames,
                   gsize misalignment);
/* The least nanoseconds a sample that reading the signal takes. */
gdouble audio_time_read (const Signal *signal, Read read);
