/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The picture that gst-nsr plot makes. */
#pragma once

#include <cairo.h>

#include "envelope.h"
#include "media/advice.h"
#include "media/media.h"

#define CHART_WIDTH 1200
#define CHART_HEIGHT 520

typedef struct {
  gdouble start, end; /* seconds */
} Region;

typedef struct {
  const gchar *title;
  Envelope envelope;
  GArray *regions; /* all of the input's, also those outside the envelope */
  const MediaReport *report;
  const Findings *findings;
} Chart;

void chart_draw (const Chart *chart, cairo_t *cr);
