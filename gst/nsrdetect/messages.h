/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The contents of the element's bus messages. Frames are those of `timeline`. */
#pragma once

#include "nsr/nsr.h"
#include "timeline.h"

typedef struct {
  guint64 regions;      /* completed ones */
  guint64 frames;       /* analysed, holes included */
  guint64 sound_frames; /* in completed regions */
} GstNsrTotals;

GstStructure *gst_nsr_message_start (const GstNsrTimeline *timeline, guint64 index, guint64 start);
GstStructure *gst_nsr_message_region (const GstNsrTimeline *timeline, guint64 index, guint64 start,
                                      guint64 end, GstClockTime output_start);
GstStructure *gst_nsr_message_alarm (const GstNsrTimeline *timeline, guint64 start);
GstStructure *gst_nsr_message_summary (const GstNsrTotals *totals, const NsrDetector *detector);

/* Posts `error`, which is in NSR_ERROR or one of GStreamer's domains, as an error of `element`. */
void gst_nsr_post_error (GstElement *element, const GError *error);
