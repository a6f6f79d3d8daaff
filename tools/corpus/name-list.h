/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The list of names that --files-from reads. */
#pragma once

#include <glib.h>

/* The names in the file at `path`, or on standard input for "-", in order. */
GPtrArray *name_list_read (const gchar *path, GError **error);
