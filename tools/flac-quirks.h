/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeps GStreamer's FLAC elements from misplacing channels, or skipping damage in silence. */
#pragma once

#include <gst/audio/audio.h>

/* Takes audio for flacenc or from flacdec, and returns it with its channels set right. */
GstBuffer *flac_quirks_reorder (GstBuffer *buffer, const GstAudioInfo *info);

/* Sets the decoder's channels right. If it decodes a `native` FLAC file, missing frames are an
 * error; a track in a container may have been cut without a change to its header. */
void flac_quirks_watch_decoder (GstElement *flacdec, gboolean native);
