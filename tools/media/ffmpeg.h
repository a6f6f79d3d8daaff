/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* FFmpeg's libraries in GLib's idiom. */
#pragma once

#include <gst/gst.h>
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libavutil/opt.h>
#include <libswresample/swresample.h>

#define NANOSECONDS ((AVRational){1, GST_SECOND})

/* Keeps the libraries from printing. */
void ffmpeg_init (void);

/* Forgets what the libraries have logged on this thread. */
void ffmpeg_forget_cause (void);
/* Why a call on this thread returned the error `code`: the first error logged since
 * ffmpeg_forget_cause(), or else the code's meaning. Valid until the thread's next call. */
const gchar *ffmpeg_cause (gint code);

/* Ends the process if an allocation failed, as GLib's own do. */
gpointer ffmpeg_allocated (gpointer memory);

/* Frees a context of avio_alloc_context() and its buffer. */
void ffmpeg_free_io (AVIOContext *io);

static inline void
ffmpeg_free_packet (AVPacket *packet)
{
  av_packet_free (&packet);
}

static inline void
ffmpeg_free_frame (AVFrame *frame)
{
  av_frame_free (&frame);
}

static inline void
ffmpeg_free_codec (AVCodecContext *codec)
{
  avcodec_free_context (&codec);
}

static inline void
ffmpeg_free_dictionary (AVDictionary *dictionary)
{
  av_dict_free (&dictionary);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (AVPacket, ffmpeg_free_packet)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (AVFrame, ffmpeg_free_frame)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (AVCodecContext, ffmpeg_free_codec)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (AVDictionary, ffmpeg_free_dictionary)

/* The value of a tag whatever the case of its name, or NULL. */
static inline const gchar *
ffmpeg_tag (const AVDictionary *tags, const gchar *name)
{
  const AVDictionaryEntry *entry = av_dict_get (tags, name, NULL, 0);
  return entry ? entry->value : NULL;
}
