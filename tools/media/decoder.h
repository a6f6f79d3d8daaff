/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From a track's packets to its samples. A long file is decoded on other threads, with the same
 * samples as on one. */
#pragma once

#include "codec.h"
#include "container.h"

typedef struct Decoder Decoder;

/* Fails if FFmpeg has no decoder for the track. It uses up to `threads` processors. */
Decoder *decoder_new (Container *container, guint threads, GError **error);
void decoder_free (Decoder *self);

/* FALSE at the end. The caller takes over the samples and the layout. */
gboolean decoder_read (Decoder *self, Decoded *next);
