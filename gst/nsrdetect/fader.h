/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fades kept audio out before each cut and in after it, and hands everything to the sender. A cut
 * is audio that is muted or removed, or a hole. The last `fade-time` of kept audio waits here until
 * it is known what follows. */
#pragma once

#include "sender.h"

typedef struct GstNsrFader GstNsrFader;

/* `snapshot` and `next` outlive it. */
GstNsrFader *gst_nsr_fader_new (const GstNsrSnapshot *snapshot, GstNsrSender *next);
void gst_nsr_fader_free (GstNsrFader *self);
/* Discards all that waits. */
void gst_nsr_fader_reset (GstNsrFader *self);

void gst_nsr_fader_put (GstNsrFader *self, GstNsrItem *item);
/* There is a cut after the items so far. */
void gst_nsr_fader_cut (GstNsrFader *self);
/* Hands on all that waits, without a fade-out. */
void gst_nsr_fader_flush (GstNsrFader *self);
/* Splits a buffer rather than let it wait longer than the fade beyond frame `overdue`. */
void gst_nsr_fader_hurry (GstNsrFader *self, guint64 overdue);

guint64 gst_nsr_fader_get_bytes (const GstNsrFader *self);
