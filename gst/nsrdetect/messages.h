/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The element's bus messages. */
#pragma once

#include <gst/gst.h>

#include "nsr/nsr.h"

/* A place in the input. */
typedef struct {
  guint64 frame;
  GstClockTime stream_time, running_time;
} GstNsrPlace;

/* Of the regions that have been reported. */
typedef struct {
  guint64 starts;
  guint64 regions; /* completed ones */
  guint64 frames;  /* in those */
} GstNsrTotals;

GstMessage *gst_nsr_message_new_start (GstElement *element, guint64 index, const GstNsrPlace *start,
                                       gdouble level_db);
void gst_nsr_message_parse_start (GstMessage *message, guint64 *index, GstClockTime *start);
/* It lacks its output start until that is set. */
GstMessage *gst_nsr_message_new_region (GstElement *element, guint64 index,
                                        const GstNsrPlace *start, const GstNsrPlace *end,
                                        gdouble peak_db);
void gst_nsr_message_set_output_start (GstMessage *message, GstClockTime output_start);
GstMessage *gst_nsr_message_new_alarm (GstElement *element, const GstNsrPlace *start,
                                       gdouble level_db);
GstMessage *gst_nsr_message_new_summary (GstElement *element, guint64 frames,
                                         const GstNsrTotals *totals, const NsrDetector *detector);

/* Posts `error`, which is in NSR_ERROR or one of GStreamer's domains, as an error of `element`. */
void gst_nsr_post_error (GstElement *element, const GError *error);
