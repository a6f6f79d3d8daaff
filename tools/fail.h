/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Errors that are only ever printed, and so have no codes. */
#pragma once

#include <glib.h>

/* Sets `error` and returns FALSE. */
gboolean fail (GError **error, const gchar *format, ...) G_GNUC_PRINTF (2, 3);
