/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Draws an input's waveform, level, threshold and regions. */
#pragma once

#include "media/media.h"

typedef struct {
  OutputSet *files;
  const gchar *format; /* "png" or "svg" */
  const gchar *title;  /* UTF-8 */
  GstClockTime from;
  GstClockTime to; /* GST_CLOCK_TIME_NONE for the end */
} PlotOutput;

/* A failure leaves no file. */
gboolean plot_draw (const MediaInput *input, const PlotOutput *output, MediaReport *report,
                    GError **error);
