/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Common ways to fail. */
#pragma once

#include "nsr/nsr.h"

/* Sets NSR_ERROR_INVALID and gives FALSE. */
#define NSR_REFUSE(error, ...)                                                                     \
  (g_set_error (error, NSR_ERROR, NSR_ERROR_INVALID, __VA_ARGS__), FALSE)

/* Memory whose size the caller's settings or audio decide, or NULL with NSR_ERROR_NO_MEMORY. */
gpointer nsr_try_alloc (gsize size, const gchar *purpose, GError **error);
