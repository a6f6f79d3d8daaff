/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The sample arithmetic of a fade. */
#pragma once

#include <gst/audio/audio.h>

typedef enum {
  GST_NSR_RAMP_IN = 1,
  GST_NSR_RAMP_OUT = -1,
} GstNsrRampDirection;

/* Fades `frames` interleaved frames at `data`, in place. A frame that has `k` others between it and
 * the cut is scaled by k / `length`, and is not touched if that is 1 or more. `distance` is k for
 * the first frame; it grows from there in a fade-in, and shrinks in a fade-out, at most to 0. */
void gst_nsr_ramp_apply (const GstAudioInfo *info, gpointer data, gsize frames, guint64 distance,
                         guint64 length, GstNsrRampDirection direction);
