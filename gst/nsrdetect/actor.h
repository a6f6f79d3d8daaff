/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives each piece of audio the fate that the action has for it, and hands it to the fader. Where
 * the action keeps pauses, all that follows a region waits here for the next region or the end,
 * also across stretches. */
#pragma once

#include "fader.h"

typedef struct GstNsrActor GstNsrActor;

/* `snapshot` and `next` outlive it. */
GstNsrActor *gst_nsr_actor_new (const GstNsrSnapshot *snapshot, GstNsrFader *next);
void gst_nsr_actor_free (GstNsrActor *self);
/* Discards all that waits, and forgets that there was a region. */
void gst_nsr_actor_reset (GstNsrActor *self);

void gst_nsr_actor_put (GstNsrActor *self, GstNsrItem *item);
/* Hands on all that waits, with `fate` for its audio. */
void gst_nsr_actor_end_wait (GstNsrActor *self, GstNsrFate fate);
/* The action has changed. If `passed_untouched`, the audio until now went round the actor. */
void gst_nsr_actor_change_action (GstNsrActor *self, gboolean passed_untouched);

guint64 gst_nsr_actor_get_bytes (const GstNsrActor *self);
