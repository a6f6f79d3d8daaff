/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "times.h"

#include "nsr/nsr.h"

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

GstClockTime
gst_nsr_time_between (guint64 start, guint64 end, guint rate)
{
  return gst_util_uint64_scale_int (end, GST_SECOND, (gint) rate) -
         gst_util_uint64_scale_int (start, GST_SECOND, (gint) rate);
}

GstClockTime
gst_nsr_to_stream_time (const GstSegment *segment, GstClockTime pts)
{
  GstClockTime time;

  return gst_segment_to_stream_time_full (segment, GST_FORMAT_TIME, pts, &time) > 0 ? time : 0;
}

GstClockTime
gst_nsr_to_running_time (const GstSegment *segment, GstClockTime pts)
{
  GstClockTime time;

  return gst_segment_to_running_time_full (segment, GST_FORMAT_TIME, pts, &time) > 0 ? time : 0;
}
