/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where the frames of a stream or clip lie in memory: the newest in the caller's buffer, older ones
 * in a ring. */
#pragma once

#include "nsr/cpu/kernels.h"

typedef struct {
  const NsrFormatKernels *kernels;
  guint channels;
  gsize sample_size, frame_size;

  const guint8 *data; /* the frames from `data_start` on */
  guint64 data_start;

  guint8 *ring; /* the `ring_frames` frames before `data_start`; they end at `ring_head` */
  gsize ring_frames, ring_head;
} NsrSamples;

/* Starts with no ring: `data` then holds everything from frame 0. */
void nsr_samples_init (NsrSamples *samples, NsrFormat format, guint channels);
/* Moves the first `frames` of `data` into the ring. */
void nsr_samples_retire (NsrSamples *samples, gsize frames);
/* Writes one channel's squares for `count` frames from `first`; zeros for frames before 0. */
void nsr_samples_square (const NsrSamples *samples, guint channel, gint64 first, gsize count,
                         gdouble *squares);

static inline const guint8 *
nsr_samples_at (const NsrSamples *samples, guint64 frame)
{
  return samples->data + (frame - samples->data_start) * samples->frame_size;
}
