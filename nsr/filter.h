/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The first stage: gives the sources interleaved frames of what `channel` and `highpass` leave of
 * the audio. Where it has nothing to do, the caller's frames pass without a copy. */
#pragma once

#include "nsr/audio.h"

typedef struct NsrFilter NsrFilter;
typedef gboolean (*NsrAudioFunc) (gpointer data, const NsrAudio *audio, GError **error);

/* Whether the sources get other samples than the caller gives. */
gboolean nsr_filter_alters (const NsrSettings *settings);
/* Checked `settings` as the later stages see them: with the filter's format and channels. */
NsrSettings nsr_filter_get_output (const NsrSettings *settings);

NsrFilter *nsr_filter_new (const NsrSettings *settings);
void nsr_filter_free (NsrFilter *filter);
void nsr_filter_reset (NsrFilter *filter);
/* Hands the next frames, which are in host memory, to `next`, in one part or several. */
gboolean nsr_filter_run (NsrFilter *filter, const NsrAudio *audio, NsrAudioFunc next, gpointer data,
                         GError **error);
