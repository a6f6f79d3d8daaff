/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An input's demuxer, and the packets of one of its audio tracks. */
#pragma once

#include "bytes.h"
#include "junk.h"

typedef struct {
  InputBytes *bytes;
  AVIOContext *io;
  AVFormatContext *format;
  AVStream *audio; /* the chosen track */
  guint track;     /* its number among the audio tracks, from 1 */
  guint tracks;
  AVStream *video; /* NULL if there is none but cover art */

  /* Neither has time stamps but those that FFmpeg makes by counting. */
  gboolean wav, bare;
  /* At the end: what the demuxer left after the last packet, if that may be audio. */
  gint64 unread_bytes;
  gint64 packet_end;       /* where it stood after that packet */
  gboolean stumbled;       /* it has failed since */
  GstClockTime wav_length; /* by the header; 0 if unknown */

  JunkCounter junk;
  AVPacket *first; /* read ahead */
} Container;

/* Reads `bytes` from their start. Of `path`, only the extension counts, as a hint. `track` is from
 * 1, or 0 for the first. The input cannot make this open anything else. */
Container *container_open (InputBytes *bytes, const gchar *path, guint track, GError **error);
void container_free (Container *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Container, container_free)

/* A quick look: FALSE unless the first bytes or the extension show a format beyond doubt. */
gboolean container_is_evident (InputBytes *bytes, const gchar *path);

/* The track's next packet, marked by junk_count() if it is bare. NULL at the end, which
 * input_bytes_check() may then explain. */
AVPacket *container_read (Container *self);

/* Whether a chunk of WAV or AIFF or a tag begins there, and not samples or another file. */
gboolean container_has_chunk_at (const Container *self, gint64 offset);
/* The audio tracks by now, which in a broadcast may be more than at the start. */
guint container_count_tracks (const Container *self);

/* When the timeline that a player shows begins, given the track's first time stamp. */
GstClockTimeDiff container_find_origin (const Container *self, GstClockTimeDiff first_stamp);
/* Of any of its streams; 0 if unknown, and perhaps an estimate. */
GstClockTime container_get_stream_length (const AVStream *stream);
/* The track's length if the header gives it, or else 0. */
GstClockTime container_get_stated_length (const Container *self);
/* The share of the bytes that has been read, or -1 for a pipe. */
gdouble container_get_progress (const Container *self);
