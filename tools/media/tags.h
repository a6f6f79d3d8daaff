/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An input's tags, pictures and chapters, and their way into an output. */
#pragma once

#include "container.h"
#include "formats.h"
#include "spans.h"

typedef struct Tags Tags;

/* Copies them, less those that describe the old file and not the recording. */
Tags *tags_new (const Container *container);
void tags_free (Tags *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Tags, tags_free)

gboolean tags_have_chapters (const Tags *self);

/* Sets up a muxer, whose first stream is the audio, before its header is written. The file holds
 * the `count` spans of `kept`; if there are no chapters, only the first one's start counts. */
void tags_prepare (const Tags *self, AVFormatContext *muxer, TagStyle style, const Span *kept,
                   guint count);
/* Writes the pictures for which that has added streams. Returns FFmpeg's code. */
gint tags_write_pictures (const Tags *self, AVFormatContext *muxer, TagStyle style);
