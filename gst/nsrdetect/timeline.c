/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "timeline.h"

#include "times.h"

/* A clock that is 100 ppm off needs an anchor every 400 s, so this is enough for two days. */
#define MAX_ANCHORS 512

typedef struct {
  guint64 frame;
  GstClockTime pts;
  guint64 surplus; /* before `frame` */
} Anchor;

struct GstNsrTimeline {
  Anchor last;
  gdouble frame_time;
  guint rate;
  GArray *anchors; /* in order, the last included */
  GstSegment segment;
};

#define ANCHOR(self, index) (&g_array_index ((self)->anchors, Anchor, index))

GstNsrTimeline *
gst_nsr_timeline_new (void)
{
  GstNsrTimeline *self = g_new0 (GstNsrTimeline, 1);

  self->anchors = g_array_new (FALSE, FALSE, sizeof (Anchor));
  gst_segment_init (&self->segment, GST_FORMAT_TIME);
  return self;
}

void
gst_nsr_timeline_free (GstNsrTimeline *self)
{
  g_array_unref (self->anchors);
  g_free (self);
}

void
gst_nsr_timeline_set_segment (GstNsrTimeline *self, const GstSegment *segment)
{
  self->segment = *segment;
}

const GstSegment *
gst_nsr_timeline_get_segment (const GstNsrTimeline *self)
{
  return &self->segment;
}

guint64
gst_nsr_timeline_begin (GstNsrTimeline *self, guint rate, GstClockTime pts)
{
  const guint64 first = gst_nsr_time_to_frames (gst_nsr_to_stream_time (&self->segment, pts), rate);

  self->rate = rate;
  self->frame_time = (gdouble) GST_SECOND / rate;
  self->last.surplus = 0;
  g_array_set_size (self->anchors, 0);
  gst_nsr_timeline_add_anchor (self, first, pts);
  return first;
}

/* This runs for every buffer, so it does not divide. */
static gdouble
get_lateness (const GstNsrTimeline *self, const Anchor *anchor, guint64 frame, GstClockTime pts)
{
  const gdouble elapsed =
      pts >= anchor->pts ? (gdouble) (pts - anchor->pts) : -(gdouble) (anchor->pts - pts);

  return elapsed - (gdouble) (frame - anchor->frame) * self->frame_time;
}

static void
forget_smallest_old_step (GstNsrTimeline *self)
{
  gdouble smallest = G_MAXDOUBLE;
  guint found = 1;

  for (guint i = 1; i <= MAX_ANCHORS / 2; i++) {
    const Anchor *anchor = ANCHOR (self, i);
    const gdouble step = get_lateness (self, anchor - 1, anchor->frame, anchor->pts);

    if (ABS (step) < smallest) {
      smallest = ABS (step);
      found = i;
    }
  }
  g_array_remove_index (self->anchors, found);
}

void
gst_nsr_timeline_take_back (GstNsrTimeline *self, guint64 frame, GstClockTime pts, guint64 surplus)
{
  if (self->anchors->len == MAX_ANCHORS)
    forget_smallest_old_step (self);
  self->last = (Anchor){frame, pts, self->last.surplus + surplus};
  g_array_append_val (self->anchors, self->last);
}

void
gst_nsr_timeline_add_anchor (GstNsrTimeline *self, guint64 frame, GstClockTime pts)
{
  gst_nsr_timeline_take_back (self, frame, pts, 0);
}

guint64
gst_nsr_timeline_get_surplus (const GstNsrTimeline *self)
{
  return self->last.surplus;
}

static const Anchor *
find_anchor (const GstNsrTimeline *self, guint64 frame)
{
  const Anchor *anchor = ANCHOR (self, self->anchors->len - 1);

  while (anchor->frame > frame && anchor > ANCHOR (self, 0))
    anchor--;
  return anchor;
}

static GstClockTime
extrapolate (const GstNsrTimeline *self, const Anchor *anchor, guint64 frame)
{
  return gst_nsr_time_add (anchor->pts, gst_nsr_time_between (anchor->frame, frame, self->rate));
}

GstClockTime
gst_nsr_timeline_get_pts (const GstNsrTimeline *self, guint64 frame)
{
  return extrapolate (self, find_anchor (self, frame), frame);
}

GstClockTime
gst_nsr_timeline_get_end_pts (const GstNsrTimeline *self, guint64 end)
{
  return extrapolate (self, find_anchor (self, gst_nsr_subtract (end, 1)), end);
}

guint64
gst_nsr_timeline_get_stream_frame (const GstNsrTimeline *self, guint64 frame)
{
  const Anchor *first = ANCHOR (self, 0);
  const guint64 counted =
      first->frame + gst_nsr_subtract (frame - first->frame, find_anchor (self, frame)->surplus);

  if (self->segment.applied_rate == 1.0)
    return counted;
  return gst_nsr_time_to_frames (
      gst_nsr_to_stream_time (&self->segment, extrapolate (self, first, counted)), self->rate);
}

guint64
gst_nsr_timeline_get_frame (const GstNsrTimeline *self, GstClockTime pts)
{
  return self->last.frame +
         gst_nsr_time_to_frames (gst_nsr_subtract (pts, self->last.pts), self->rate);
}

gdouble
gst_nsr_timeline_get_lateness (const GstNsrTimeline *self, guint64 frame, GstClockTime pts)
{
  return get_lateness (self, &self->last, frame, pts);
}
