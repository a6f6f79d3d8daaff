/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Brings mono floats to NSR_SPEECH_RATE, with no shift in time. */
#pragma once

#include "nsr/nsr.h"

typedef struct {
  guint rate;
  gpointer soxr; /* NULL until it is needed */
} NsrResampler;

/* The most frames that can have gone in after one that has not come out. */
guint64 nsr_resampler_get_lag (guint rate);
/* Forgets all that went in, and frees what it holds. */
void nsr_resampler_reset (NsrResampler *resampler);
/* Advances `*input` and lowers `*left` by what it takes, and sets `*made`. More may come out
 * without further input unless `*left` is 0 and `*made` is under `room`. */
gboolean nsr_resampler_run (NsrResampler *resampler, const gfloat **input, gsize *left,
                            gfloat *output, gsize room, gsize *made, GError **error);
