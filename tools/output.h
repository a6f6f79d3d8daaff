/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Output files that appear whole or not at all. Each is written under a hidden name beside its
 * place, and renamed when it is committed. */
#pragma once

#include <stdio.h>

#include "options.h"

typedef struct Output Output;

/* Protects the inputs, and has the signals that end the process remove what is uncommitted. Call
 * it before any thread starts. */
void outputs_init (const Options *options);

/* Refuses an input's path, and an existing file unless --force was given. */
Output *output_open (const gchar *path, GError **error);
/* Valid until the output is closed. */
FILE *output_file (const Output *output);
/* Sets `error` to say that `output` cannot be written because of `cause`, and returns FALSE. */
gboolean output_fail (const Output *output, const gchar *cause, GError **error);
gboolean output_close (Output *output, GError **error);
/* Puts closed outputs in their places. No signal comes between two of them. */
gboolean outputs_commit (Output *const *outputs, guint count, GError **error);
/* Removes the file unless it was committed. */
void output_free (Output *output);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Output, output_free)
