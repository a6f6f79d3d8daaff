/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where the frames of a stream or clip lie in memory: the newest in the caller's buffer, older ones
 * in a ring. */
#pragma once

#include "nsr/cpu/kernels.h"

typedef struct {
  const NsrFormatKernels *kernels;
  guint channels;
  gsize sample_size;
  gsize frame_size, channel_size; /* bytes from one frame to the next, and from one channel */
  guint step;                     /* `frame_size` in samples */

  const guint8 *data; /* the frames from `data_start` on */
  guint64 data_start;

  guint8 *ring; /* the `ring_frames` frames before `data_start`; they end at `ring_head` */
  gsize ring_frames, ring_head;
} NsrSamples;

/* Starts with no ring: `data` then holds everything from frame 0. */
void nsr_samples_init (NsrSamples *samples, NsrFormat format, guint channels);
/* Without a ring: takes clip `index`, which starts `offset` frames into `clips`. */
void nsr_samples_set_clip (NsrSamples *samples, const NsrClips *clips, gsize index, guint64 offset);
/* Moves the first `frames` of `data` into the ring. */
void nsr_samples_retire (NsrSamples *samples, gsize frames);
/* Writes one channel's squares for `count` frames from `first`; zeros for frames before 0. */
void nsr_samples_square (const NsrSamples *samples, guint channel, gint64 first, gsize count,
                         gdouble *squares);
/* Whether the next call can be made: it takes planes, or up to two channels. */
static inline gboolean
nsr_samples_can_glide (const NsrSamples *samples)
{
  return samples->step <= 2;
}
/* Moves each channel's window on over `count` frames from `first`, which is `window` or later. */
void nsr_samples_glide (const NsrSamples *samples, guint64 first, gsize count, guint window,
                        NsrGlide *glides);
/* Adds each channel's energy in `count` frames from `first`. */
void nsr_samples_add_energies (const NsrSamples *samples, guint64 first, gsize count,
                               NsrGlide *glides);

static inline const guint8 *
nsr_samples_at (const NsrSamples *samples, guint64 frame)
{
  return samples->data + (frame - samples->data_start) * samples->frame_size;
}

void nsr_samples_sum_planes (const NsrSamples *samples, const guint8 *data, gsize blocks,
                             gsize frames, gdouble *energies);

/* Writes every channel's energy in each of `blocks` blocks of `frames` frames, from `data` on. */
NSR_INLINE void
nsr_samples_sum (const NsrSamples *samples, guint channels, const guint8 *data, gsize blocks,
                 gsize frames, gdouble *energies)
{
  if (channels > 1 && G_UNLIKELY (samples->step == 1))
    nsr_samples_sum_planes (samples, data, blocks, frames, energies);
  else
    samples->kernels->block_energies[MIN (channels, 3) - 1](data, blocks, frames, channels,
                                                            energies);
}
