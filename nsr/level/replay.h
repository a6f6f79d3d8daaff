/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Audio that is kept to be analysed again, once the threshold for it is known. */
#pragma once

#include "nsr/nsr.h"

typedef struct {
  const guint8 *data; /* NULL for silence */
  guint64 frames;
  GBytes *owner;
} NsrReplayPart;

typedef struct {
  GArray *parts; /* of NsrReplayPart */
  gsize frame_size;
  guint8 *spare; /* room after the last part, for copies */
  gsize spare_size;
} NsrReplay;

void nsr_replay_init (NsrReplay *replay, gsize frame_size);
void nsr_replay_clear (NsrReplay *replay);
void nsr_replay_empty (NsrReplay *replay);

/* Appends frames: silence if `data` is NULL, by reference if it has an `owner`, else as a copy. */
gboolean nsr_replay_add (NsrReplay *replay, const guint8 *data, guint64 frames, GBytes *owner,
                         GError **error);
