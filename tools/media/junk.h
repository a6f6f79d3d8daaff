/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Junk in a bare stream of frames, such as MP3 or AAC. No time stamp shows what is missing there,
 * and FFmpeg steps over most of it without a word, so it is found by counting bytes. */
#pragma once

#include "ffmpeg.h"

/* Starts zeroed. */
typedef struct {
  gint64 position;
  gint largest_frame;
} JunkCounter;

gboolean junk_is_bare_stream (const AVFormatContext *format, const AVStream *stream);

/* Marks the packet that `format` has just given with the junk before it and in it. */
void junk_count (JunkCounter *self, const AVFormatContext *format, AVPacket *packet);

/* The bytes with which a packet has been marked. */
static inline gint
junk_get_size (const AVPacket *packet)
{
  return GPOINTER_TO_INT (packet->opaque);
}

/* Parsers hand on the tags and headers of joined or retagged files as if they were audio. */
gboolean junk_is_tag (const AVPacket *packet);
