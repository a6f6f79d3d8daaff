/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Arithmetic on times and frames. All results saturate. */
#pragma once

#include <gst/gst.h>

/* Timestamps this close to the frame count are continuous. */
#define GST_NSR_MAX_JITTER (40 * GST_MSECOND)

/* Rounds to the nearest, up to NSR_MAX_FRAMES. */
guint64 gst_nsr_time_to_frames (GstClockTime time, guint rate);
/* The same for a time where 0 means "off", which no other time rounds to. */
guint64 gst_nsr_limit_to_frames (GstClockTime time, guint rate);
/* The time from frame `start` to frame `end`. Such times add up without rounding errors. */
GstClockTime gst_nsr_time_between (guint64 start, guint64 end, guint rate);

/* These take a timestamp that rounding or jitter has put just outside `segment`. */
GstClockTime gst_nsr_to_stream_time (const GstSegment *segment, GstClockTime pts);
GstClockTime gst_nsr_to_running_time (const GstSegment *segment, GstClockTime pts);

/* The sum is a valid time even if it overflows. */
static inline GstClockTime
gst_nsr_time_add (GstClockTime time, GstClockTime duration)
{
  GstClockTime sum;

  return g_uint64_checked_add (&sum, time, duration) && GST_CLOCK_TIME_IS_VALID (sum)
             ? sum
             : GST_CLOCK_TIME_NONE - 1;
}

/* For times or frames. The difference is 0 where it would be negative. */
static inline guint64
gst_nsr_subtract (guint64 value, guint64 amount)
{
  return value > amount ? value - amount : 0;
}
