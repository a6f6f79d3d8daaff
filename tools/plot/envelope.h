/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A stream of any length, reduced to the columns of a picture. */
#pragma once

#include "media/block.h"

#define ENVELOPE_COLUMNS 2400

typedef struct {
  gboolean filled;
  gfloat low, high;                /* samples, of any channel */
  gdouble quietest_db, loudest_db; /* levels */
  gdouble threshold_db;
} Column;

/* Starts zeroed but for `start_seconds`. A stream that fills all columns is squeezed into half of
 * them. */
typedef struct {
  Column columns[ENVELOPE_COLUMNS];
  gdouble column_seconds;
  gdouble start_seconds, end_seconds;
} Envelope;

/* The most frames that the next block should have, for the picture to show all that it can. */
gint64 envelope_get_step (const Envelope *self, gint rate);
/* The level and the threshold are the element's, after the block. */
void envelope_add (Envelope *self, const Block *block, gdouble level_db, gdouble threshold_db);
/* For all blocks so far. */
void envelope_set_threshold (Envelope *self, gdouble threshold_db);
