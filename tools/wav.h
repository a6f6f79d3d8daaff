/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* WAV files that turn into RF64 (EBU Tech 3306) if they outgrow 4 GiB. wavenc has to be told
 * which of the two to write before the length is known, and it drops surround positions.
 *
 * On failure these set errno. */
#pragma once

#include <gst/audio/audio.h>
#include <stdio.h>

/* The header's size does not depend on `frames`. */
gboolean wav_write_header (FILE *file, const GstAudioInfo *info, guint64 frames);
gboolean wav_write_samples (FILE *file, GstBuffer *samples);
/* Ends the samples, and writes the header again. */
gboolean wav_finish (FILE *file, const GstAudioInfo *info, guint64 frames);
