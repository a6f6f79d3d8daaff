/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The account of the audio that an input should have had, and its wording. */
#pragma once

#include "codec.h"

#define LOSS_PLACES_NAMED 3

typedef enum {
  LOSS_UNDECODED, /* there was data, but it gave no audio */
  LOSS_HOLE,      /* there was no data */
  LOSS_JUMP,      /* a hole too long to be true */
  LOSS_KINDS,
} LossKind;

typedef struct {
  guint64 count;
  GstClockTime places[LOSS_PLACES_NAMED];
  GstClockTime latest;
  GstClockTime time;
  Undecoded estimated; /* of those whose length no time stamp tells */
} LossTally;

/* Starts zeroed. */
typedef struct {
  LossTally tallies[LOSS_KINDS];
} Losses;

void losses_add (Losses *self, LossKind kind, GstClockTime place, GstClockTime length);
/* Adds undecoded data of unknown length. */
void losses_add_data (Losses *self, GstClockTime place, Undecoded data);

/* A sentence on the losses of one kind, or NULL if there are none. `byte_time` is the nanoseconds
 * of audio that a byte holds on average. */
gchar *losses_describe (const Losses *self, LossKind kind, gdouble byte_time);
