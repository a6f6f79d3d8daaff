/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The files written for one input, which appear whole or not at all. Each is written under a
 * hidden name beside its place, and renamed when the set is committed.
 *
 * A commit puts its first file in place last, so that file shows that all others are there, even
 * after a kill. A hidden name follows from the place, so the next try removes what a kill left. */
#pragma once

#include <glib.h>
#include <stdio.h>

typedef struct OutputSet OutputSet;
typedef struct OutputFile OutputFile;

/* What happens to a file that is in an output's place. An input is always refused. */
typedef enum {
  EXISTING_REFUSE,
  EXISTING_REPLACE,
  EXISTING_KEEP, /* it stands for the new one if it has the same size, and is refused otherwise */
} Existing;

/* Has the signals that end the process remove what is uncommitted. Call it before any thread
 * starts. */
void output_sets_init (void);
/* No output will replace this file, under any name. "-" is standard input. Not for use while a set
 * exists. */
void output_sets_protect (const gchar *path);
gboolean output_sets_protects (const gchar *path);

/* With `numbered`, the files are the pieces of `path`. Otherwise there is one, at `path`. */
OutputSet *output_set_new (const gchar *path, gboolean numbered, Existing existing);
/* Starts the next file, making missing folders. The set owns it. */
OutputFile *output_set_open (OutputSet *self, GError **error);
/* Puts the files closed since the last commit in their places. No signal comes between two. */
gboolean output_set_commit (OutputSet *self, GError **error);
/* Removes the files that were not committed. */
void output_set_free (OutputSet *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (OutputSet, output_set_free)

/* The name of piece `index` of `path`, which ends in an extension. */
gchar *output_piece_path (const gchar *path, guint index);

/* Its place. */
const gchar *output_file_path (const OutputFile *self);
/* Open for reading, writing and seeking, until the file is closed. */
FILE *output_file_stream (const OutputFile *self);
/* Sets `error` to say that the file cannot be written because of `cause`, and returns FALSE. */
gboolean output_file_fail (const OutputFile *self, const gchar *cause, GError **error);
gboolean output_file_close (OutputFile *self, GError **error);
