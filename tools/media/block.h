/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A stretch of interleaved audio, as the element takes it. */
#pragma once

#include <gst/audio/audio.h>

#include "ffmpeg.h"

typedef struct {
  GstAudioFormat sample; /* U8, S16, S24, S32, F32 or F64 */
  gint depth;            /* the bits of a sample that the source fills */
  gboolean lossy;        /* then `depth` says nothing about the recording */
  gint rate;
  gint frame_size;
  AVChannelLayout layout;
} BlockFormat;

typedef struct {
  GstBuffer *samples;
  const BlockFormat *format; /* the same pointer for as long as the format stays */
  gint64 frames;
  GstClockTime time;
} Block;

static inline GstClockTime
block_get_time_of (const Block *self, gint64 frame)
{
  return self->time + GST_FRAMES_TO_CLOCK_TIME (frame, self->format->rate);
}

static inline GstClockTime
block_get_end (const Block *self)
{
  return block_get_time_of (self, self->frames);
}

/* The number of its frames that lie before `time`. */
static inline gint64
block_count_before (const Block *self, GstClockTime time)
{
  if (time >= block_get_end (self))
    return self->frames;
  return time > self->time ? GST_CLOCK_TIME_TO_FRAMES (time - self->time, self->format->rate) : 0;
}

/* Its frames from `first` up to `end`, which share its memory. */
static inline Block
block_slice (const Block *self, gint64 first, gint64 end)
{
  const gsize size = self->format->frame_size;
  const Block slice = {gst_buffer_copy_region (self->samples,
                                               GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_MEMORY,
                                               first * size, (end - first) * size),
                       self->format, end - first, block_get_time_of (self, first)};
  GST_BUFFER_PTS (slice.samples) = slice.time;
  return slice;
}

/* Its samples, with full scale at 1, for g_free(). */
gdouble *block_unpack (const Block *self);

static inline void
block_clear (Block *self)
{
  gst_clear_buffer (&self->samples);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Block, block_clear)

/* Replaces a format, which may be zeroed. `depth` is 0 if the codec does not say. */
void block_format_set (BlockFormat *self, enum AVCodecID codec, GstAudioFormat sample, gint depth,
                       gint rate, const AVChannelLayout *layout);

/* The PCM codec whose packets are such samples as they stand. */
enum AVCodecID block_format_get_codec (GstAudioFormat sample);
/* The reverse. GST_AUDIO_FORMAT_UNKNOWN if the codec has work to do. */
GstAudioFormat block_format_from_codec (enum AVCodecID codec);
/* FFmpeg's name for such samples. It widens S24 to 32 bits. */
enum AVSampleFormat block_format_to_ffmpeg (GstAudioFormat sample);
/* What FFmpeg's samples become, whether planar or not. */
GstAudioFormat block_format_from_ffmpeg (enum AVSampleFormat sample);
