/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The bitrate that a track spends on its sound. Its plain average may be far lower, since most
 * codecs spend little on the silence that is about to be removed. */
#pragma once

#include "container.h"

/* Bits a second, or 0 if unknown. `path` is what `container` reads; a file is opened once more. */
gint64 bitrate_of_sound (const Container *container, const gchar *path);
