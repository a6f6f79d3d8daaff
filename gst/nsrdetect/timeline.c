/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "timeline.h"

#include "nsr/nsr.h"

/* Timestamps this close to the frame count are continuous. */
#define MAX_JITTER (40 * GST_MSECOND)

static GstClockTime
frames_to_time (guint64 frames, guint rate)
{
  return gst_util_uint64_scale_int (frames, GST_SECOND, (gint) rate);
}

guint64
gst_nsr_time_to_frames (GstClockTime time, guint rate)
{
  const guint64 frames = gst_util_uint64_scale_int_round (time, (gint) rate, GST_SECOND);

  return MIN (frames, NSR_MAX_FRAMES);
}

guint64
gst_nsr_limit_to_frames (GstClockTime time, guint rate)
{
  const guint64 frames = gst_nsr_time_to_frames (time, rate);

  return MAX (frames, time > 0);
}

void
gst_nsr_timeline_anchor (GstNsrTimeline *timeline, guint rate, GstClockTime pts)
{
  timeline->rate = rate;
  timeline->anchor = pts;
  timeline->origin =
      gst_nsr_time_to_frames (gst_nsr_timeline_pts_to_stream_time (timeline, pts), rate);
  timeline->origin_time = frames_to_time (timeline->origin, rate);
  timeline->frame_time = (gdouble) GST_SECOND / rate;
  /* A hole is whole frames long, which leaves half a frame of drift. Timestamps are rounded too. */
  timeline->tolerance = MAX ((gdouble) MAX_JITTER, timeline->frame_time / 2) + 1;
}

GstClockTime
gst_nsr_timeline_get_pts (const GstNsrTimeline *timeline, guint64 frame)
{
  /* Counting from the origin rounds a frame's time the same way wherever the run began. */
  const GstClockTime time = frames_to_time (timeline->origin + frame, timeline->rate);

  return gst_nsr_time_add (timeline->anchor, time - timeline->origin_time);
}

GstClockTime
gst_nsr_timeline_get_duration (const GstNsrTimeline *timeline, guint64 start, guint64 end)
{
  return gst_nsr_timeline_get_pts (timeline, end) - gst_nsr_timeline_get_pts (timeline, start);
}

guint64
gst_nsr_timeline_get_frame (const GstNsrTimeline *timeline, GstClockTime pts)
{
  return pts > timeline->anchor ? gst_nsr_time_to_frames (pts - timeline->anchor, timeline->rate)
                                : 0;
}

/* The _full conversions take a time that rounding or jitter has put just outside the segment. */
GstClockTime
gst_nsr_timeline_pts_to_stream_time (const GstNsrTimeline *timeline, GstClockTime pts)
{
  GstClockTime time;

  return gst_segment_to_stream_time_full (&timeline->segment, GST_FORMAT_TIME, pts, &time) > 0
             ? time
             : 0;
}

GstClockTime
gst_nsr_timeline_get_stream_time (const GstNsrTimeline *timeline, guint64 frame)
{
  return gst_nsr_timeline_pts_to_stream_time (timeline, gst_nsr_timeline_get_pts (timeline, frame));
}

GstClockTime
gst_nsr_timeline_get_running_time (const GstNsrTimeline *timeline, guint64 frame)
{
  const GstClockTime pts = gst_nsr_timeline_get_pts (timeline, frame);
  GstClockTime time;

  return gst_segment_to_running_time_full (&timeline->segment, GST_FORMAT_TIME, pts, &time) > 0
             ? time
             : 0;
}

guint64
gst_nsr_timeline_get_stream_frame (const GstNsrTimeline *timeline, guint64 frame)
{
  if (timeline->segment.applied_rate == 1.0)
    return timeline->origin + frame;
  return gst_nsr_time_to_frames (gst_nsr_timeline_get_stream_time (timeline, frame),
                                 timeline->rate);
}
