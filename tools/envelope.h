/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A stream of any length, reduced to the columns of a picture. */
#pragma once

#include "analysis.h"
#include <nsr/nsr.h>

#define ENVELOPE_COLUMNS 2400

typedef struct {
  gboolean filled;           /* FALSE in a hole of the stream */
  gfloat low, high;          /* samples, of any channel */
  gdouble quietest, loudest; /* levels, as mean squares */
  gdouble threshold_db;
} Column;

/* Starts zeroed. A stream that fills all columns is squeezed into half of them. */
typedef struct {
  Column columns[ENVELOPE_COLUMNS];
  gdouble column_seconds;
  gdouble end_seconds;

  /* The level is for the eye only. Its window moves in steps of about an eighth. */
  gdouble energies[16][NSR_MAX_CHANNELS];
  guint step;
  guint64 frames_in_step;
  gdouble level;
} Envelope;

void envelope_add (Envelope *self, const Stream *stream, GstBuffer *buffer);
