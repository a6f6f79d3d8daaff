/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A file of lines that several threads, processes and machines add to, each under a lock. */
#pragma once

#include <glib.h>

/* Adds whole lines. Makes the file and its folders if they are missing. */
gboolean shared_log_append (const gchar *path, const GString *lines, GError **error);

/* Removes lines from `text`, which holds the whole file, or fails. */
typedef gboolean (*SharedLogFilter) (GString *text, gpointer data, GError **error);

/* Replaces the file with what `filter` leaves of it, in one step. Makes it if it is missing. */
gboolean shared_log_filter (const gchar *path, SharedLogFilter filter, gpointer data,
                            GError **error);
