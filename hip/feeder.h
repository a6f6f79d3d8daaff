/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gets a stream's audio into GPU memory, where the newest frames lie right after their history. */
#pragma once

#include "hip/device.h"

typedef struct {
  /* Frames `origin` to `origin + held` of the stream are at `audio`, or on their way. */
  guint8 *audio;
  gsize capacity;
  guint64 origin;
  gsize held;
  gsize pending; /* of those, the last ones: not yet handed over */

  /* Private. */
  const NsrGpu *gpu;
  gsize frame_size, history, alignment, intake;
  guint8 silent_byte;
  gpointer stream, arrived;
  guint8 *stages; /* two, in pinned memory: one is filled while the other is sent */
  gsize stage_frames, staged;
  guint stage;
  gboolean borrows;
} NsrFeeder;

/* Keeps `history` frames before at most `intake` pending ones. The origin stays a multiple of
 * `alignment`. All but nsr_feeder_gather() are for a visit to the GPU. */
gboolean nsr_feeder_init (NsrFeeder *feeder, const NsrGpu *gpu, NsrFormat format, guint channels,
                          gsize history, gsize alignment, gsize intake, GError **error);
/* Also after a failed init. */
void nsr_feeder_clear (NsrFeeder *feeder);
/* Goes back to frame 0. Work on the audio must be over before more is sent. */
void nsr_feeder_rewind (NsrFeeder *feeder);

/* Takes frames, NULL for silence, if that needs no GPU call. */
gboolean nsr_feeder_gather (NsrFeeder *feeder, const guint8 *data, gsize frames);
/* Takes any that fit in the intake, and may go on reading them until nsr_feeder_release(). */
gboolean nsr_feeder_send (NsrFeeder *feeder, const guint8 *data, gsize frames, GError **error);
gboolean nsr_feeder_release (NsrFeeder *feeder, GError **error);
gboolean nsr_feeder_send_gathered (NsrFeeder *feeder, GError **error);

/* Makes later work on `stream` wait for the pending frames, which must all be sent. Work on frames
 * that were handed over earlier must be done before more are sent. */
gboolean nsr_feeder_hand_over (NsrFeeder *feeder, gpointer stream, GError **error);
/* With none pending, makes room for an intake: if need be, `stream` moves the history to the start,
 * and the origin changes. Work on the last intake may still read it in its old place. */
gboolean nsr_feeder_make_room (NsrFeeder *feeder, gpointer stream, GError **error);
