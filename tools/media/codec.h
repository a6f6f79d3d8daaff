/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One of FFmpeg's decoders, for one thread at a time. It interleaves each frame while that is still
 * in the cache, and joins frames that follow each other. */
#pragma once

#include "block.h"

typedef struct Codec Codec;

/* Data that gave no audio. */
typedef struct {
  gint64 bytes;
  GstClockTime time; /* by the packets' own account, which leaves out junk between them */
} Undecoded;

/* Containers count time in units of up to a millisecond. */
#define STAMP_ROUNDING (2 * GST_MSECOND)

/* Time stamps, or GST_CLOCK_STIME_NONE. */
typedef struct {
  GstClockTimeDiff start;
  GstClockTimeDiff end;  /* by the last frame's stamp and length */
  GstClockTimeDiff step; /* the first frame's length */
} Stamps;

/* Undecoded data, and then audio of one format. Either may be missing. */
typedef struct {
  Undecoded undecoded;
  BlockFormat format;
  guint8 *samples; /* of av_malloc() */
  gint frames, capacity;
  Stamps stamps;
  gint64 bytes; /* of the packets */
  gint packets;
  gint failure; /* FFmpeg's code if the samples could not be interleaved */
} Decoded;

GArray *decoded_array_new (void);

/* On failure, sets `code` to FFmpeg's. */
Codec *codec_open (const AVStream *stream, gint *code);
void codec_free (Codec *self);

/* Appends to `results`. A NULL packet drains the codec. `later_packets` more will follow. */
void codec_decode (Codec *self, const AVPacket *packet, guint later_packets, GArray *results);
