/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The map between the input's frames and its times.
 *
 * A stretch is input that is counted as one: it ends with its segment, stream or format. Its frames
 * are numbered on from the stream time of its first, whatever the timestamps do. An anchor gives
 * one frame a timestamp, and the frames up to the next anchor follow at the nominal rate. */
#pragma once

#include <gst/gst.h>

typedef struct GstNsrTimeline GstNsrTimeline;

GstNsrTimeline *gst_nsr_timeline_new (void);
void gst_nsr_timeline_free (GstNsrTimeline *self);

/* `segment` is in time, and not in reverse if a stretch is to begin in it. */
void gst_nsr_timeline_set_segment (GstNsrTimeline *self, const GstSegment *segment);
const GstSegment *gst_nsr_timeline_get_segment (const GstNsrTimeline *self);

/* Begins a stretch at `pts`, and returns the number of its first frame. */
guint64 gst_nsr_timeline_begin (GstNsrTimeline *self, guint rate, GstClockTime pts);
/* `frame` is not before the last anchor. The number of anchors is bounded: the recent ones stay
 * exact, and of the old ones, those that matter least are forgotten. */
void gst_nsr_timeline_add_anchor (GstNsrTimeline *self, guint64 frame, GstClockTime pts);

/* The same where `surplus` frames of a hole have turned out not to be missing from the input. */
void gst_nsr_timeline_take_back (GstNsrTimeline *self, guint64 frame, GstClockTime pts,
                                 guint64 surplus);
/* All such frames in the stretch. */
guint64 gst_nsr_timeline_get_surplus (const GstNsrTimeline *self);

GstClockTime gst_nsr_timeline_get_pts (const GstNsrTimeline *self, guint64 frame);
/* The time at which the frame before `end` ends. */
GstClockTime gst_nsr_timeline_get_end_pts (const GstNsrTimeline *self, guint64 end);
/* The number that messages give `frame`: less the surplus, and scaled by an applied rate. */
guint64 gst_nsr_timeline_get_stream_frame (const GstNsrTimeline *self, guint64 frame);

/* These go by the last anchor: the frame nearest to `pts`, and the nanoseconds by which `pts` is
 * after the time of `frame`. */
guint64 gst_nsr_timeline_get_frame (const GstNsrTimeline *self, GstClockTime pts);
gdouble gst_nsr_timeline_get_lateness (const GstNsrTimeline *self, guint64 frame, GstClockTime pts);
