/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The one description of audio that passes from stage to stage. */
#pragma once

#include "nsr/sample.h"

typedef struct {
  NsrFormat format;
  guint channels;
  NsrLayout layout;
  NsrMemory memory;
  guint64 frames;
  const guint8 *data;          /* the first sample; NULL for a hole, which is digital silence */
  const gconstpointer *planes; /* if planar: the first sample of each channel */
  GBytes *owner;               /* if not NULL, a reference to it keeps `data` valid */
} NsrAudio;

static inline gsize
nsr_audio_frame_size (const NsrAudio *audio)
{
  return nsr_sample_size (audio->format) * audio->channels;
}

/* `frames` frames of interleaved audio, from frame `first` on. */
static inline NsrAudio
nsr_audio_part (const NsrAudio *audio, guint64 first, guint64 frames)
{
  NsrAudio part = *audio;

  part.data = audio->data ? audio->data + first * nsr_audio_frame_size (audio) : NULL;
  part.frames = frames;
  return part;
}
