/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The last stage: everything that leaves the source pad or goes on the bus in stream order. It
 * carries out each piece's fate, and keeps flags, metas and GAP events right. */
#pragma once

#include <gst/base/gstbasetransform.h>

#include "messages.h"
#include "retimer.h"

typedef struct GstNsrSender GstNsrSender;

/* `element` and `snapshot` outlive it. */
GstNsrSender *gst_nsr_sender_new (GstBaseTransform *element, const GstNsrSnapshot *snapshot);
void gst_nsr_sender_free (GstNsrSender *self);
/* Goes back to the state after a flush. */
void gst_nsr_sender_reset (GstNsrSender *self);
/* Goes back to the state of a new one. */
void gst_nsr_sender_restart (GstNsrSender *self);

void gst_nsr_sender_put (GstNsrSender *self, GstNsrItem *item);
/* These take a buffer or event that has gone round the other stages, and send it as it is, but for
 * a segment that has to make up for time saved earlier. */
void gst_nsr_sender_pass_buffer (GstNsrSender *self, GstBuffer *buffer);
void gst_nsr_sender_pass_event (GstNsrSender *self, GstEvent *event);
/* Takes one of the element's own messages, and posts it if messages are wanted. */
void gst_nsr_sender_post (GstNsrSender *self, GstMessage *message);

/* Tells downstream of removed audio: at once on live input, otherwise when enough has gathered. */
void gst_nsr_sender_mark_time (GstNsrSender *self);
/* Whether the sink could preroll, but is left to wait for the first sound. */
gboolean gst_nsr_sender_delays_preroll (const GstNsrSender *self);
/* Lets the sink preroll if it has not, by an empty GAP event. */
void gst_nsr_sender_preroll (GstNsrSender *self);
/* The action has changed. */
void gst_nsr_sender_change_action (GstNsrSender *self);
/* If no buffer has gone out, sends the least that lets a muxer finish its file. */
void gst_nsr_sender_ensure_buffer (GstNsrSender *self);

/* Downstream's answer since the last call. After a failure, buffers are discarded until then. */
GstFlowReturn gst_nsr_sender_take_flow (GstNsrSender *self);
GstFlowReturn gst_nsr_sender_get_flow (const GstNsrSender *self);
/* Whether downstream refused the last event that was sent since the last call. */
gboolean gst_nsr_sender_take_refusal (GstNsrSender *self);

const GstNsrTotals *gst_nsr_sender_get_totals (const GstNsrSender *self);
/* That of the last caps event that has gone out. */
const GstAudioInfo *gst_nsr_sender_get_format (const GstNsrSender *self);
/* For queries about the output's timeline. */
GstNsrRetimer *gst_nsr_sender_get_retimer (const GstNsrSender *self);
