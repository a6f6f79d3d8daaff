/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes audio and tags as one file, on the caller's thread. */
#pragma once

#include "block.h"
#include "media.h"
#include "tags.h"

typedef struct Writer Writer;

/* What all files made from one input have in common. It outlives their writers. */
typedef struct {
  const MediaOutput *wishes;
  const FileFormat *format;
  enum AVCodecID codec;
  gint64 source_bitrate; /* 0 if unknown */
  const Tags *tags;
} WriterPlan;

/* Fails if the format cannot hold such audio. For `kept` and `count`, see tags_prepare(). */
Writer *writer_new (const WriterPlan *plan, OutputFile *file, const BlockFormat *source,
                    const Span *kept, guint count, GError **error);
void writer_free (Writer *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Writer, writer_free)

/* Appends the block, whatever its time. */
gboolean writer_write (Writer *self, const Block *block, GError **error);
/* Completes the file, which stays open, and sets the frames, rate and channels of `piece`. */
gboolean writer_finish (Writer *self, MediaPiece *piece, GError **error);
