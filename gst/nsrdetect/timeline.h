/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Converts between a run's frames and GStreamer's times. A run is a stretch of audio that is
 * counted as one, from its anchor at frame 0. All results saturate. */
#pragma once

#include <gst/gst.h>

typedef struct {
  GstSegment segment; /* in time, and not in reverse */
  guint rate;
  GstClockTime anchor;      /* the timestamp of frame 0 */
  guint64 origin;           /* frame 0, counted from stream time 0 */
  GstClockTime origin_time; /* `origin` frames as a time */
  gdouble frame_time;       /* the length of a frame */
  gdouble tolerance;        /* the largest drift that is continuous */
} GstNsrTimeline;

/* Rounds to the nearest, up to NSR_MAX_FRAMES. */
guint64 gst_nsr_time_to_frames (GstClockTime time, guint rate);
/* The same for a time where 0 means "off", which no other time rounds to. */
guint64 gst_nsr_limit_to_frames (GstClockTime time, guint rate);

/* The sum is a valid time even if it overflows. */
static inline GstClockTime
gst_nsr_time_add (GstClockTime time, GstClockTime duration)
{
  GstClockTime sum;

  return g_uint64_checked_add (&sum, time, duration) && GST_CLOCK_TIME_IS_VALID (sum)
             ? sum
             : GST_CLOCK_TIME_NONE - 1;
}

/* Starts a run whose frame 0 has the timestamp `pts`. */
void gst_nsr_timeline_anchor (GstNsrTimeline *timeline, guint rate, GstClockTime pts);

GstClockTime gst_nsr_timeline_get_pts (const GstNsrTimeline *timeline, guint64 frame);
GstClockTime gst_nsr_timeline_get_duration (const GstNsrTimeline *timeline, guint64 start,
                                            guint64 end);
/* The frame nearest to `pts`. */
guint64 gst_nsr_timeline_get_frame (const GstNsrTimeline *timeline, GstClockTime pts);

GstClockTime gst_nsr_timeline_pts_to_stream_time (const GstNsrTimeline *timeline, GstClockTime pts);
GstClockTime gst_nsr_timeline_get_stream_time (const GstNsrTimeline *timeline, guint64 frame);
GstClockTime gst_nsr_timeline_get_running_time (const GstNsrTimeline *timeline, guint64 frame);
/* `frame`, counted from stream time 0. */
guint64 gst_nsr_timeline_get_stream_frame (const GstNsrTimeline *timeline, guint64 frame);

/* 0 if `pts` is continuous with `frame`, 1 if it jumps forward from there, -1 if backward. This
 * runs for every buffer, so it does not divide. */
static inline gint
gst_nsr_timeline_compare (const GstNsrTimeline *timeline, GstClockTime pts, guint64 frame)
{
  const gdouble elapsed = pts >= timeline->anchor ? (gdouble) (pts - timeline->anchor)
                                                  : -(gdouble) (timeline->anchor - pts);
  const gdouble drift = elapsed - (gdouble) frame * timeline->frame_time;

  return (drift > timeline->tolerance) - (drift < -timeline->tolerance);
}
