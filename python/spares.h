/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* libnsr's batch objects between calls. Making one costs more than analysing a short clip, and far
 * more on a GPU or with the speech model. A call takes one out, so no two threads share it. */
#pragma once

#include "python/stable-abi.h"

gboolean nsr_py_spares_init (void);

/* An object that was kept with these settings, or NULL. Their size tells the kind of object. */
gpointer nsr_py_take_spare (gconstpointer settings, gsize size);
/* Keeps `object`, and frees the oldest one if there are too many. */
void nsr_py_keep_spare (gconstpointer settings, gsize size, gpointer object,
                        GDestroyNotify destroy);
