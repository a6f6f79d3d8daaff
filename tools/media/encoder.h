/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sets up an encoder that keeps as much of the source as its codec can. */
#pragma once

#include "block.h"
#include "media.h"

typedef struct {
  enum AVCodecID codec; /* for PCM, that of 16 bits; the source's depth picks its sibling */
  const BlockFormat *source;
  gint64 source_bitrate; /* 0 if unknown */
  const MediaOutput *wishes;
  gboolean global_header;
} EncoderRequest;

/* Fails, with the cause, where the codec would lose depth or channels that the user did not ask to
 * lose. */
AVCodecContext *encoder_open (const EncoderRequest *request, GError **error);
