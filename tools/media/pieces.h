/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The files that are made from one input, written one after the other. */
#pragma once

#include "reader.h"
#include "spans.h"

typedef struct Pieces Pieces;

/* Call it before the reader's first pass. It opens the first file, so that a refusal comes at
 * once. */
Pieces *pieces_new (Reader *reader, const MediaOutput *wishes, GError **error);
void pieces_free (Pieces *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Pieces, pieces_free)

/* Then pieces_begin() has to know all that a file will hold. */
gboolean pieces_have_chapters (const Pieces *self);

/* Begins a file that holds the `count` spans of `kept`. Without chapters, only the first one's
 * start counts. */
void pieces_begin (Pieces *self, const Span *kept, guint count);
/* Does nothing unless a file has been begun. */
gboolean pieces_write (Pieces *self, const Block *block, GError **error);
/* Completes the file, whose last audio lay before `end` in the input. That of a pipe is put in its
 * place at once. */
gboolean pieces_end (Pieces *self, GstClockTime end, GError **error);
/* Puts the completed files in their places. */
gboolean pieces_commit (Pieces *self, GError **error);
