/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a format holds and FFmpeg reads, but its muxer does not write. It is added to the file that
 * the muxer has just completed. On failure, these set errno. */
#pragma once

#include "ffmpeg.h"

/* iTunes's free-form tags. The muxer's own way to store any tag, use_metadata_tags, replaces the
 * usual ones and the cover art, and music players ignore it. */
gboolean late_tags_add_to_mp4 (gint fd, const AVFormatContext *muxer);

/* The chapters, as named cue points. Their time base is one frame. */
gboolean late_tags_add_to_wav (gint fd, const AVFormatContext *muxer);
