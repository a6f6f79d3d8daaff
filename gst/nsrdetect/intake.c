/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "intake.h"

#include <math.h>

#include "buffers.h"
#include "debug.h"
#include "meta.h"
#include "times.h"

/* How long a buffer can be in doubt. So large a jump is believed as soon as two buffers agree. */
#define MAX_DOUBT GST_SECOND
/* Timestamps that move off the count by no more than this a buffer are drifting, beyond doubt. */
#define MAX_CREEP (2 * GST_MSECOND)

/* Buffers in doubt, and the events among them. Their frames are numbered as if no hole came first.
 */
typedef struct {
  GstNsrQueue items;
  guint64 end;
  gdouble latest_lateness;
  /* The buffer nearest to the count, which is the best measure of the step. */
  gdouble least_lateness;
  guint64 least_frame;
  GstClockTime least_pts;
} Doubt;

struct GstNsrIntake {
  GstElement *element;
  const GstNsrSnapshot *snapshot;
  GstNsrTimeline *timeline;
  const GstSegment *segment;
  GstNsrDetection *next;

  gboolean in_stretch;
  gboolean anchored; /* at the next audio */
  guint64 end;
  guint64 buffer_frames;
  guint64 presumed;      /* the last frames, a hole that no timestamp has borne out yet */
  gdouble tolerance;     /* the largest lateness that is continuous */
  gdouble lateness;      /* of the last buffer that was */
  GstMemory *partial;    /* the bytes of an incomplete frame */
  GstClockTime next_pts; /* where the last stretch ended, or the segment starts */
  Doubt doubt;
};

GstNsrIntake *
gst_nsr_intake_new (GstElement *element, const GstNsrSnapshot *snapshot, GstNsrTimeline *timeline,
                    GstNsrDetection *next)
{
  GstNsrIntake *self = g_new0 (GstNsrIntake, 1);

  self->element = element;
  self->snapshot = snapshot;
  self->timeline = timeline;
  self->segment = gst_nsr_timeline_get_segment (timeline);
  self->next = next;
  return self;
}

static void
forget_stretch (GstNsrIntake *self)
{
  gst_nsr_queue_clear (&self->doubt.items);
  g_clear_pointer (&self->partial, gst_memory_unref);
  self->in_stretch = FALSE;
  self->end = self->buffer_frames = self->presumed = 0;
}

void
gst_nsr_intake_free (GstNsrIntake *self)
{
  forget_stretch (self);
  g_free (self);
}

void
gst_nsr_intake_begin_segment (GstNsrIntake *self, const GstSegment *segment)
{
  forget_stretch (self);
  gst_nsr_timeline_set_segment (self->timeline, segment);
  gst_nsr_detection_begin_segment (self->next);
  self->next_pts = segment->start;
}

static guint
get_rate (const GstNsrIntake *self)
{
  return self->snapshot->detector.rate;
}

static void
begin_stretch (GstNsrIntake *self, GstClockTime pts)
{
  GST_DEBUG_OBJECT (self->element, "a stretch begins at %" GST_TIME_FORMAT, GST_TIME_ARGS (pts));
  self->end = gst_nsr_timeline_begin (self->timeline, get_rate (self), pts);
  self->in_stretch = self->anchored = TRUE;
  self->lateness = 0;
  /* A hole is whole frames long, which leaves half a frame of drift. Timestamps are rounded too. */
  self->tolerance = fmax (GST_NSR_MAX_JITTER, 0.5 * GST_SECOND / get_rate (self)) + 1;
  gst_nsr_detection_begin_stretch (self->next, self->end);
}

static gboolean
is_continuous (const GstNsrIntake *self, gdouble lateness)
{
  return fabs (lateness) <= self->tolerance;
}

/* `gap` may be NULL. */
static gboolean
hand_on_hole (GstNsrIntake *self, guint64 end, GstEvent *gap, GError **error)
{
  const GstNsrItem item = {.event = gap,
                           .start = self->end,
                           .end = MAX (end, self->end),
                           .kind = end > self->end ? GST_NSR_ITEM_HOLE : GST_NSR_ITEM_EVENT};

  self->end = item.end;
  return (item.start == item.end && !gap) || gst_nsr_detection_put (self->next, &item, error);
}

/* Takes `buffer`, and returns `frames` frames of it after the first `skip`; NULL for none. */
static GstBuffer *
keep_part (const GstNsrIntake *self, GstBuffer *buffer, guint64 skip, guint64 frames)
{
  GstBuffer *part = NULL;

  if (frames > 0) {
    part = gst_nsr_buffer_cut (buffer, GST_AUDIO_INFO_BPF (&self->snapshot->info), skip, frames);
    GST_BUFFER_PTS (part) =
        gst_nsr_time_add (GST_BUFFER_PTS (buffer), gst_nsr_time_between (0, skip, get_rate (self)));
  }
  gst_buffer_unref (buffer);
  return part;
}

/* These two round to the nearest frame, where gst_audio_buffer_clip() would often be one off. */
static GstBuffer *
clip_at_start (const GstNsrIntake *self, GstBuffer *buffer, guint64 *frames)
{
  const guint64 early = gst_nsr_time_to_frames (
      gst_nsr_subtract (self->segment->start, GST_BUFFER_PTS (buffer)), get_rate (self));

  if (early == 0)
    return buffer;
  *frames = gst_nsr_subtract (*frames, early);
  return keep_part (self, buffer, early, *frames);
}

static GstBuffer *
clip_at_stop (const GstNsrIntake *self, GstBuffer *buffer, guint64 *frames)
{
  const guint64 room = gst_nsr_time_to_frames (
      gst_nsr_subtract (self->segment->stop, GST_BUFFER_PTS (buffer)), get_rate (self));

  if (room >= *frames || !GST_BUFFER_PTS_IS_VALID (buffer))
    return buffer;
  *frames = room;
  return keep_part (self, buffer, 0, room);
}

static GstBuffer *
fill_in_times (const GstNsrIntake *self, GstBuffer *buffer, guint64 frames)
{
  buffer = gst_buffer_make_writable (buffer);
  if (!GST_BUFFER_PTS_IS_VALID (buffer))
    GST_BUFFER_PTS (buffer) = gst_nsr_timeline_get_pts (self->timeline, self->end);
  GST_BUFFER_DURATION (buffer) =
      gst_nsr_time_between (self->end, self->end + frames, get_rate (self));
  return buffer;
}

static inline gboolean
hand_on_audio (GstNsrIntake *self, GstBuffer *buffer, guint64 frames, GError **error)
{
  if (GST_CLOCK_TIME_IS_VALID (self->segment->stop)) {
    buffer = clip_at_stop (self, buffer, &frames);
    if (!buffer)
      return TRUE;
  }
  if (G_UNLIKELY (!GST_BUFFER_PTS_IS_VALID (buffer) || !GST_BUFFER_DURATION_IS_VALID (buffer)) &&
      self->snapshot->holds)
    buffer = fill_in_times (self, buffer, frames);

  const GstNsrItem item = {.buffer = buffer,
                           .start = self->end,
                           .end = self->end + frames,
                           .size = frames * GST_AUDIO_INFO_BPF (&self->snapshot->info),
                           .kind = GST_NSR_ITEM_AUDIO,
                           .anchored = self->anchored};

  self->end = item.end;
  self->presumed = 0;
  self->anchored = FALSE;
  return gst_nsr_detection_put (self->next, &item, error);
}

/* Hands on what was in doubt. A buffer that is still off the count was stamped wrongly. */
static gboolean
end_doubt (GstNsrIntake *self, GError **error)
{
  gboolean ok = TRUE;

  while (ok && gst_nsr_queue_peek (&self->doubt.items)) {
    GstNsrItem item = gst_nsr_queue_pop (&self->doubt.items);

    if (item.kind == GST_NSR_ITEM_EVENT) {
      ok = hand_on_hole (self, self->end, item.event, error);
      continue;
    }
    if (GST_BUFFER_PTS_IS_VALID (item.buffer)) {
      const gdouble lateness =
          gst_nsr_timeline_get_lateness (self->timeline, self->end, GST_BUFFER_PTS (item.buffer));

      if (is_continuous (self, lateness)) {
        self->lateness = lateness;
      } else {
        item.buffer = gst_buffer_make_writable (item.buffer);
        GST_BUFFER_PTS (item.buffer) = gst_nsr_timeline_get_pts (self->timeline, self->end);
      }
    }
    ok = hand_on_audio (self, item.buffer, item.end - item.start, error);
  }
  return ok;
}

static gboolean
is_in_doubt (const GstNsrIntake *self)
{
  return gst_nsr_queue_peek (&self->doubt.items) != NULL;
}

gboolean
gst_nsr_intake_settle (GstNsrIntake *self, GError **error)
{
  const Doubt *doubt = &self->doubt;

  if (!is_in_doubt (self))
    return TRUE;

  const GstClockTime pts = gst_nsr_subtract (
      doubt->least_pts, gst_nsr_time_between (self->end, doubt->least_frame, get_rate (self)));
  const gdouble step = doubt->least_lateness - self->lateness;

  GST_DEBUG_OBJECT (self->element, "timestamps are %.1f ms off from %" GST_TIME_FORMAT " on: %s",
                    doubt->least_lateness / GST_MSECOND, GST_TIME_ARGS (pts),
                    is_continuous (self, step) ? "drift"
                    : step > 0                 ? "a hole"
                                               : "a step back");
  if (step > self->tolerance) {
    const guint64 end = gst_nsr_timeline_get_frame (self->timeline, MIN (pts, self->segment->stop));

    if (!hand_on_hole (self, end, NULL, error))
      return FALSE;
  } else {
    gst_nsr_timeline_add_anchor (self->timeline, self->end, pts);
    self->anchored = TRUE;
  }
  return end_doubt (self, error);
}

/* Ends the doubt if `pts`, the next timestamp, decides it. */
static gboolean
weigh (GstNsrIntake *self, GstClockTime pts, GError **error)
{
  const Doubt *doubt = &self->doubt;
  const gdouble lateness = gst_nsr_timeline_get_lateness (self->timeline, doubt->end, pts);

  if (is_continuous (self, lateness) || (lateness > 0) != (doubt->least_lateness > 0)) {
    GST_DEBUG_OBJECT (self->element, "timestamps are back on the count at %" GST_TIME_FORMAT,
                      GST_TIME_ARGS (pts));
    return end_doubt (self, error);
  }
  /* A further jump forward bears the first one out. */
  return lateness < 0 || lateness - doubt->latest_lateness <= self->tolerance ||
         gst_nsr_intake_settle (self, error);
}

/* On live input, the wait has to fit into the latency that earlier audio has left. */
static guint64
get_patience (const GstNsrIntake *self)
{
  const guint64 most = gst_nsr_time_to_frames (MAX_DOUBT, get_rate (self));

  if (!self->snapshot->detector.live)
    return most;

  const guint64 held =
      self->snapshot->holds ? self->end - gst_nsr_detection_get_decided (self->next) : 0;
  const guint64 left = gst_nsr_subtract (self->snapshot->delay, held);

  return MIN (left, most);
}

static gboolean
add_to_doubt (GstNsrIntake *self, GstBuffer *buffer, guint64 frames, GError **error)
{
  Doubt *doubt = &self->doubt;
  const gboolean is_first = !is_in_doubt (self);
  const guint64 start = is_first ? self->end : doubt->end;
  const GstClockTime pts = GST_BUFFER_PTS (buffer);
  gboolean is_believed = FALSE;

  if (GST_CLOCK_TIME_IS_VALID (pts)) {
    const gdouble lateness = gst_nsr_timeline_get_lateness (self->timeline, start, pts);

    doubt->latest_lateness = lateness;
    if (is_first || fabs (lateness) < fabs (doubt->least_lateness)) {
      doubt->least_lateness = lateness;
      doubt->least_frame = start;
      doubt->least_pts = pts;
    }
    is_believed =
        is_first ? GST_BUFFER_IS_DISCONT (buffer) || fabs (lateness - self->lateness) <= MAX_CREEP
                 : fabs (doubt->least_lateness) >= MAX_DOUBT;
  }
  doubt->end = start + frames;
  if (!self->snapshot->holds && gst_nsr_buffer_is_borrowed (buffer))
    buffer = gst_nsr_buffer_detach (buffer);
  gst_nsr_queue_push (&doubt->items, &(GstNsrItem){.buffer = buffer,
                                                   .start = start,
                                                   .end = doubt->end,
                                                   .size = gst_buffer_get_size (buffer),
                                                   .kind = GST_NSR_ITEM_AUDIO});
  /* The wait ends before a further buffer of this size would overrun it. */
  if (is_believed || (!is_first && doubt->end + frames - self->end > get_patience (self)))
    return gst_nsr_intake_settle (self, error);
  return TRUE;
}

/* Less was missing than was presumed. The anchor goes before the hole's end, since the padding of a
 * region may reach back into the hole. */
static void
correct_presumed_hole (GstNsrIntake *self, GstClockTime pts, gdouble lateness)
{
  const guint rate = get_rate (self);
  const guint64 surplus = gst_nsr_time_to_frames ((GstClockTime) fmin (-lateness, 0x1p63), rate);
  const guint64 room = gst_util_uint64_scale_int (pts, (gint) rate, GST_SECOND);
  const guint64 frame = self->end - MIN (self->presumed, room);

  GST_DEBUG_OBJECT (self->element, "after the stall, input goes on at %" GST_TIME_FORMAT,
                    GST_TIME_ARGS (pts));
  gst_nsr_timeline_take_back (self->timeline, frame,
                              gst_nsr_subtract (pts, gst_nsr_time_between (frame, self->end, rate)),
                              MIN (surplus, self->presumed));
  self->anchored = TRUE;
}

static gboolean
place (GstNsrIntake *self, GstBuffer *buffer, guint64 frames, GError **error)
{
  const GstClockTime pts = GST_BUFFER_PTS (buffer);

  if (G_UNLIKELY (is_in_doubt (self))) {
    if (GST_CLOCK_TIME_IS_VALID (pts) && !weigh (self, pts, error)) {
      gst_buffer_unref (buffer);
      return FALSE;
    }
    if (is_in_doubt (self))
      return add_to_doubt (self, buffer, frames, error);
  }
  if (G_LIKELY (GST_CLOCK_TIME_IS_VALID (pts))) {
    const gdouble lateness = gst_nsr_timeline_get_lateness (self->timeline, self->end, pts);

    if (G_LIKELY (is_continuous (self, lateness)))
      self->lateness = lateness;
    else if (self->presumed > 0 && lateness < 0)
      correct_presumed_hole (self, pts, lateness);
    else
      return add_to_doubt (self, buffer, frames, error);
  }
  return hand_on_audio (self, buffer, frames, error);
}

/* Audio from beyond the segment is of no use, unless it may tell of a hole or be stamped wrongly.
 */
static gboolean
is_past_stop (const GstNsrIntake *self, GstClockTime pts)
{
  const GstClockTime stop = self->segment->stop;

  if (G_LIKELY (pts < stop) || !GST_CLOCK_TIME_IS_VALID (pts))
    return FALSE;
  return !self->in_stretch ||
         gst_nsr_timeline_get_lateness (self->timeline, self->end, stop) <= self->tolerance;
}

/* Takes `buffer`, and returns it fit to be held: without what upstream may be waiting to get back,
 * and without a meta that would be taken for this element's. */
static inline GstBuffer *
adopt (const GstNsrIntake *self, GstBuffer *buffer)
{
  const GstNsrSnapshot *snapshot = self->snapshot;
  const gboolean detector_keeps =
      snapshot->detector.reference == NSR_REFERENCE_PEAK && !snapshot->detector.peak_only;
  gpointer state = NULL;

  if (G_LIKELY (!buffer->pool && !gst_buffer_iterate_meta (buffer, &state)))
    return buffer;
  if ((snapshot->holds || detector_keeps) && gst_nsr_buffer_is_borrowed (buffer))
    buffer = gst_nsr_buffer_detach (buffer);
  return snapshot->attach_meta ? gst_nsr_meta_strip (buffer) : buffer;
}

gboolean
gst_nsr_intake_put_buffer (GstNsrIntake *self, GstBuffer *buffer, GError **error)
{
  const gsize frame_size = GST_AUDIO_INFO_BPF (&self->snapshot->info);
  const gsize size = gst_buffer_get_size (buffer);
  /* Most buffers are as long as the last, and dividing is slow. */
  guint64 frames =
      size == self->buffer_frames * frame_size ? self->buffer_frames : size / frame_size;

  buffer = adopt (self, buffer);
  if (G_UNLIKELY (self->partial || size != frames * frame_size || size == 0)) {
    if (GST_BUFFER_IS_DISCONT (buffer))
      g_clear_pointer (&self->partial, gst_memory_unref);
    buffer = gst_nsr_buffer_align (buffer, frame_size, &self->partial);
    if (!buffer)
      return TRUE;
    frames = gst_buffer_get_size (buffer) / frame_size;
  }
  self->buffer_frames = frames;

  if (is_past_stop (self, GST_BUFFER_PTS (buffer))) {
    gst_buffer_unref (buffer);
    return TRUE;
  }
  /* Within a stretch, a timestamp before the segment is only jitter or a step. */
  if (G_UNLIKELY (!self->in_stretch)) {
    buffer = clip_at_start (self, buffer, &frames);
    if (!buffer)
      return TRUE;
    begin_stretch (self,
                   GST_BUFFER_PTS_IS_VALID (buffer) ? GST_BUFFER_PTS (buffer) : self->next_pts);
  }
  return place (self, buffer, frames, error);
}

gboolean
gst_nsr_intake_put_gap (GstNsrIntake *self, GstEvent *gap, GError **error)
{
  GstClockTime pts, duration;

  gst_event_parse_gap (gap, &pts, &duration);

  const GstClockTime claimed_end =
      gst_nsr_time_add (pts, GST_CLOCK_TIME_IS_VALID (duration) ? duration : 0);
  const GstClockTime start = MAX (pts, self->segment->start);
  const GstClockTime end = MIN (claimed_end, self->segment->stop);

  if (end < start)
    return gst_nsr_intake_put_event (self, gap, error);
  g_clear_pointer (&self->partial, gst_memory_unref);
  if (!self->in_stretch)
    begin_stretch (self, start);
  if (is_in_doubt (self) && !(weigh (self, start, error) && gst_nsr_intake_settle (self, error))) {
    gst_event_unref (gap);
    return FALSE;
  }

  const gdouble lateness = gst_nsr_timeline_get_lateness (self->timeline, self->end, start);
  guint64 end_frame = gst_nsr_timeline_get_frame (self->timeline, end);

  /* Jitter moves a GAP, but does not change its length. */
  if (is_continuous (self, lateness))
    end_frame += self->end - gst_nsr_timeline_get_frame (self->timeline, start);
  else if (end_frame > self->end)
    self->lateness = 0;
  if (end_frame > self->end)
    self->presumed = 0;
  return hand_on_hole (self, end_frame, gap, error);
}

gboolean
gst_nsr_intake_put_event (GstNsrIntake *self, GstEvent *event, GError **error)
{
  if (!is_in_doubt (self))
    return hand_on_hole (self, self->end, event, error);
  gst_nsr_queue_push (&self->doubt.items,
                      &(GstNsrItem){.event = event, .kind = GST_NSR_ITEM_EVENT});
  return TRUE;
}

gboolean
gst_nsr_intake_presume_hole (GstNsrIntake *self, guint64 frames, GError **error)
{
  if (!gst_nsr_intake_settle (self, error))
    return FALSE;
  self->presumed += frames;
  self->lateness = 0;

  const GstNsrItem hole = {
      .start = self->end, .end = self->end + frames, .kind = GST_NSR_ITEM_HOLE, .presumed = TRUE};

  self->end = hole.end;
  return gst_nsr_detection_put (self->next, &hole, error);
}

gboolean
gst_nsr_intake_interrupt_stretch (GstNsrIntake *self, GError **error)
{
  GstMemory *partial = g_steal_pointer (&self->partial);
  const GstClockTime pts = gst_nsr_timeline_get_pts (self->timeline, self->end - self->presumed);

  gst_nsr_timeline_take_back (self->timeline, self->end, pts, self->presumed);

  const gboolean ok = gst_nsr_intake_end_stretch (self, "the input has stalled", error);

  self->partial = partial;
  return ok;
}

gboolean
gst_nsr_intake_end_stretch (GstNsrIntake *self, const gchar *reason, GError **error)
{
  if (!gst_nsr_intake_settle (self, error))
    return FALSE;
  if (self->partial)
    GST_WARNING_OBJECT (self->element, "the audio ends in part of a frame");
  if (self->in_stretch) {
    self->next_pts = gst_nsr_timeline_get_pts (self->timeline, self->end);
    GST_DEBUG_OBJECT (self->element, "the stretch ends at %" GST_TIME_FORMAT " because %s",
                      GST_TIME_ARGS (self->next_pts), reason);
  }
  forget_stretch (self);
  return gst_nsr_detection_end_stretch (self->next, reason, error);
}

gboolean
gst_nsr_intake_is_in_stretch (const GstNsrIntake *self)
{
  return self->in_stretch;
}

guint64
gst_nsr_intake_get_end (const GstNsrIntake *self)
{
  return self->end;
}

GstClockTime
gst_nsr_intake_get_next_pts (const GstNsrIntake *self)
{
  return self->next_pts;
}

guint64
gst_nsr_intake_get_buffer_frames (const GstNsrIntake *self)
{
  return self->buffer_frames;
}

guint64
gst_nsr_intake_get_bytes (const GstNsrIntake *self)
{
  return gst_nsr_queue_get_bytes (&self->doubt.items);
}
