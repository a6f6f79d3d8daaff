/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Drives the row of stages that the input passes through:
 *
 *   intake -> detection -> backlog -> actor -> fader -> sender
 *
 * It puts changed properties in force, knows which events end a stretch, and posts errors itself.
 * Functions need the sink pad's stream lock unless they say otherwise. */
#pragma once

#include "controls.h"
#include "intake.h"

typedef struct GstNsrStream GstNsrStream;

/* `element` and `controls` outlive it. */
GstNsrStream *gst_nsr_stream_new (GstBaseTransform *element, GstNsrControls *controls);
void gst_nsr_stream_free (GstNsrStream *self);

/* FALSE if the properties are of no use for any audio. */
gboolean gst_nsr_stream_start (GstNsrStream *self);
/* Frees all that is held, and forgets the stream. */
void gst_nsr_stream_stop (GstNsrStream *self);

/* Takes and analyses `buffer`. If that is OK, gst_nsr_stream_send() has to follow. */
GstFlowReturn gst_nsr_stream_submit (GstNsrStream *self, GstBuffer *buffer);
/* Sends all that is decided. */
GstFlowReturn gst_nsr_stream_send (GstNsrStream *self);
/* Takes a serialized event. */
gboolean gst_nsr_stream_event (GstNsrStream *self, GstEvent *event);

/* For how long from now on no input would be a stall; 0 if it never would. */
GstClockTime gst_nsr_stream_get_stall_time (const GstNsrStream *self);
/* No input has come for the time `waited`. Returns the time that makes a stall if that is longer,
 * and otherwise 0. */
GstClockTime gst_nsr_stream_stall (GstNsrStream *self, GstClockTime waited);

/* Whether it is waiting for input that a demuxer may not send until its other streams have moved
 * on, while those wait for this one's output. If no input comes soon, it has to stop waiting. */
gboolean gst_nsr_stream_may_block_others (const GstNsrStream *self);
void gst_nsr_stream_unblock_others (GstNsrStream *self);

/* Whether audio of an earlier format may still have to go out. */
gboolean gst_nsr_stream_spans_stretches (const GstNsrStream *self);
/* For their readings and queries. Any thread may call these. */
GstNsrDetection *gst_nsr_stream_get_detection (const GstNsrStream *self);
GstNsrRetimer *gst_nsr_stream_get_retimer (const GstNsrStream *self);
