/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The sink pad's side: places buffers and GAP events on the timeline, and knows which events end a
 * run. It posts errors itself. All of it runs in the streaming thread, or while that is stopped. */
#pragma once

#include "analysis.h"

GST_DEBUG_CATEGORY_EXTERN (gst_nsr_debug);

typedef struct {
  GstPad *pad;
  GstAudioInfo info; /* its frame size is 0 until there are usable caps */
  GstNsrTimeline timeline;
  GstNsrAnalysis analysis;
  GstNsrOutput output;

  gboolean has_begun;    /* there has been a run, so only the mutable properties still change */
  gboolean running;      /* the timeline is anchored */
  gboolean reverse;      /* everything passes unanalysed */
  gboolean failed;       /* an error was posted; nothing more is analysed until a flush */
  GstClockTime next_pts; /* where the last run ended, or the segment starts */
  GstMemory *partial;    /* the bytes of an incomplete frame */
} GstNsrStream;

/* `stream` is zeroed, and the element and its pads outlive it. */
void gst_nsr_stream_init (GstNsrStream *stream, GstElement *element, GstPad *sinkpad,
                          GstPad *srcpad);
/* Frees everything. Setting properties starts the stream anew. */
void gst_nsr_stream_stop (GstNsrStream *stream);

gboolean gst_nsr_stream_set_properties (GstNsrStream *stream, const GstNsrProperties *properties);
/* Call this before the caps go downstream. */
void gst_nsr_stream_set_format (GstNsrStream *stream, const GstAudioInfo *info);

/* These take their buffer or event, which is serialized and is not a caps event. */
GstFlowReturn gst_nsr_stream_chain (GstNsrStream *stream, GstBuffer *buffer);
gboolean gst_nsr_stream_event (GstNsrStream *stream, GstEvent *event);
