/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes a stream's audio as one WAV, FLAC or Opus file, on the caller's thread. */
#pragma once

#include "analysis.h"
#include "output.h"

typedef struct Writer Writer;

/* `format` is "wav", "flac" or "opus". Fails if that cannot hold the stream. */
Writer *writer_new (Output *output, const gchar *format, const Stream *stream, GError **error);
/* Appends `buffer`, whatever its timestamp. */
gboolean writer_write (Writer *self, const Stream *stream, GstBuffer *buffer, GError **error);
/* Completes the file's headers. The output stays open. */
gboolean writer_finish (Writer *self, GError **error);
void writer_free (Writer *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Writer, writer_free)
