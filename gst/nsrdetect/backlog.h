/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Holds items until the detector has decided on their frames. It then cuts audio at the edges of
 * regions, and hands everything to the actor. */
#pragma once

#include "actor.h"

typedef struct GstNsrBacklog GstNsrBacklog;

/* `snapshot` and `next` outlive it. */
GstNsrBacklog *gst_nsr_backlog_new (const GstNsrSnapshot *snapshot, GstNsrActor *next);
void gst_nsr_backlog_free (GstNsrBacklog *self);
/* Discards all that is held. */
void gst_nsr_backlog_reset (GstNsrBacklog *self);

/* For audio, holes and events. */
void gst_nsr_backlog_put (GstNsrBacklog *self, const GstNsrItem *item);
/* Releases all frames before `edge->end`, and then `edge`, where a region starts or ends or the
 * stretch ends. */
void gst_nsr_backlog_put_edge (GstNsrBacklog *self, GstNsrItem *edge);
/* Releases what can go, given that no edge lies before `decided`. A buffer that is decided only in
 * part stays whole unless it starts before `overdue`. */
void gst_nsr_backlog_release (GstNsrBacklog *self, guint64 decided, guint64 overdue);

guint64 gst_nsr_backlog_get_bytes (const GstNsrBacklog *self);
