/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the files in a tree of folders. */
#pragma once

#include <glib.h>

typedef struct {
  const gchar *path;
  const gchar *below; /* the end of `path`, below the root */
  gint64 size;        /* -1 if unknown */
  gint problem;       /* an errno, for a folder or a name that could not be read */
} WalkEntry;

typedef void (*WalkFunc) (const WalkEntry *entry, gpointer data);

/* Calls `found` for each regular file and dangling link, in the order of their names, but for
 * hidden ones and those in the folder `avoided`, which may be NULL.
 *
 * Links to folders are followed last, and only to a folder that has not been walked and does not
 * hold the root. */
void walk (const gchar *root, const gchar *avoided, WalkFunc found, gpointer data);

/* Whether the absolute `path` is `folder` or lies in it, by their names alone. */
gboolean path_is_within (const gchar *path, const gchar *folder);
