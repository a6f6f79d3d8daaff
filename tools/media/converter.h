/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns blocks into the frames that an encoder takes. It neither dithers nor moves a channel, so
 * nothing is lost unless the encoder has less depth, another rate or other channels. */
#pragma once

#include "block.h"

typedef struct Converter Converter;

/* Gets each frame, which is valid only during the call. */
typedef gboolean (*FrameFunc) (gpointer data, AVFrame *frame, GError **error);

Converter *converter_new (const AVCodecContext *encoder, FrameFunc take, gpointer data);
void converter_free (Converter *self);

/* The block may differ in format from the one before. */
gboolean converter_add (Converter *self, const Block *block, GError **error);
/* Gives out the rest, in a last frame that may be short. */
gboolean converter_finish (Converter *self, GError **error);
