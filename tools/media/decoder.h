/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From a track's packets to its frames. A long file is decoded on other threads, with the same
 * samples as on one. */
#pragma once

#include "container.h"

typedef struct Decoder Decoder;

/* Data that gave no audio. */
typedef struct {
  gint64 bytes;
  GstClockTime time; /* by the packets' own account, which leaves out junk between them */
} Undecoded;

/* Fails if FFmpeg has no decoder for the track. It uses up to `threads` processors. */
Decoder *decoder_new (Container *container, guint threads, GError **error);
void decoder_free (Decoder *self);

/* The next frame, or NULL at the end. Adds what failed before it to `undecoded`. */
AVFrame *decoder_read (Decoder *self, Undecoded *undecoded);

/* The bits of each sample that the codec fills, or 0 if it does not say. */
gint decoder_get_depth (const Decoder *self);
/* The bytes of the packets that have given audio. */
gint64 decoder_get_decoded_bytes (const Decoder *self);
