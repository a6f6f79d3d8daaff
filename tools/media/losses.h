/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The account of the audio that an input should have had, and its wording. */
#pragma once

#include <gst/gst.h>

#define LOSS_PLACES_NAMED 3

typedef enum {
  LOSS_UNDECODED, /* there was data, but it gave no audio */
  LOSS_HOLE,      /* there was no data */
  LOSS_JUMP,      /* a hole too long to be true */
  LOSS_UNREAD,    /* the demuxer stopped before the data did */
  LOSS_KINDS,
} LossKind;

typedef struct {
  guint64 count;
  GstClockTime places[LOSS_PLACES_NAMED];
  GstClockTime latest;
  GstClockTime time;
} LossTally;

/* Starts zeroed. */
typedef struct {
  LossTally tallies[LOSS_KINDS];
} Losses;

void losses_add (Losses *self, LossKind kind, GstClockTime place, GstClockTime length);

/* A sentence on the losses of one kind, or NULL if there are none. */
gchar *losses_describe (const Losses *self, LossKind kind);
