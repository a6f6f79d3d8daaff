/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A stream kept whole, to be analysed again once its peak is known. */
#pragma once

#include "nsr/nsr.h"

typedef struct {
  const guint8 *data; /* NULL for silence */
  guint64 frames;
  GBytes *owner;
} NsrHeldPart;

typedef struct {
  GArray *parts; /* of NsrHeldPart */
  gsize frame_size;
  guint8 *spare; /* room after the last part, for copies */
  gsize spare_size;
} NsrHold;

void nsr_hold_init (NsrHold *hold, gsize frame_size);
void nsr_hold_clear (NsrHold *hold);
void nsr_hold_empty (NsrHold *hold);

/* Appends frames: silence if `data` is NULL, by reference if it has an `owner`, else as a copy. */
gboolean nsr_hold_add (NsrHold *hold, const guint8 *data, guint64 frames, GBytes *owner,
                       GError **error);
