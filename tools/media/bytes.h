/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The bytes of one file or pipe, which are all that a demuxer gets to see.
 *
 * What is read from a pipe is copied to a temporary file, the spool, so that it can be read again.
 * That goes on until input_bytes_stop_spooling(). */
#pragma once

#include "ffmpeg.h"

typedef struct InputBytes InputBytes;

/* "-" is standard input. `waiting`, unless NULL, is called now and then while a pipe is idle. */
InputBytes *input_bytes_open (const gchar *path, void (*waiting) (gpointer data), gpointer data,
                              GError **error);
void input_bytes_free (InputBytes *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (InputBytes, input_bytes_free)

/* Starts at the first byte. Free the result with ffmpeg_free_io() before the next call. */
AVIOContext *input_bytes_start (InputBytes *self);
/* Copies bytes that have been read before. Returns how many of them are still there. */
gint input_bytes_peek (InputBytes *self, gint64 offset, gpointer bytes, gint size);

gboolean input_bytes_is_pipe (const InputBytes *self);
/* FALSE also for a pipe that has been spooled to its end. */
gboolean input_bytes_is_file (const InputBytes *self);
/* 0 for a pipe. */
gint64 input_bytes_get_size (const InputBytes *self);
/* TRUE if the input has turned out to have no byte at all. */
gboolean input_bytes_is_empty (const InputBytes *self);

void input_bytes_stop_spooling (InputBytes *self);
/* Reads a pipe to its end. From then on the spool stands for it, as a file. */
gboolean input_bytes_spool_all (InputBytes *self, GError **error);

/* Fails if a read has, which a demuxer may have taken for the end. */
gboolean input_bytes_check (const InputBytes *self, GError **error);
