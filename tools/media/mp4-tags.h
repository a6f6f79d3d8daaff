/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* iTunes's free-form tags, which FFmpeg reads but does not write. Its other way to store any tag,
 * use_metadata_tags, replaces the usual ones and the cover art, and music players ignore it. */
#pragma once

#include "ffmpeg.h"

/* Adds those of `tags` that the muxer has left out to the file that it has just completed. On
 * failure, sets errno. */
gboolean mp4_add_free_form_tags (gint fd, const AVDictionary *tags);
