/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Holds buffers and events until the detector has decided on their frames, then cuts the buffers at
 * the edges of regions and hands everything to the output in order. */
#pragma once

#include "output.h"
#include "queue.h"

typedef struct {
  GstNsrQueue queue;
  GstNsrOutput *output;
  GstNsrRegion *region; /* the one that the oldest held frame is in, or NULL */
} GstNsrHold;

/* Sends all frames before `edge`, where a region starts or ends, or the run does. */
void gst_nsr_hold_release_to_edge (GstNsrHold *hold, guint64 edge);
/* Sends what can go, given that no edge lies before `decided`. A buffer that is decided only in
 * part stays whole unless it starts before `overdue`. */
void gst_nsr_hold_release (GstNsrHold *hold, guint64 decided, guint64 overdue);
/* Copies the newest item if it is a buffer that upstream needs back. */
void gst_nsr_hold_return_borrowed (GstNsrHold *hold);
