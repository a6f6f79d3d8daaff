/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "retimer.h"

#include <math.h>
#include <stdatomic.h>

#include "debug.h"
#include "times.h"

/* An audio sink buffers 200 ms by default, and its device may take as much again ahead of the
 * clock. So it can bridge a wait of MAX_WAIT, and after a longer one audio needs a HEAD_START. */
#define MAX_WAIT (150 * GST_MSECOND)
#define HEAD_START (250 * GST_MSECOND)

struct GstNsrRetimer {
  GstElement *element;
  const GstNsrSnapshot *snapshot;
  const GstAudioInfo *format;
  GstNsrTiming timing;
  _Atomic GstClockTime position;
  _Atomic gdouble time_saved;

  gboolean is_counting;
  guint64 next_frame; /* at the position, counted from the output's stream time 0 */

  GstSegment input; /* in time */
  guint32 seqnum;
  gboolean sent_other_format;     /* downstream has the input's segment, which is not in time */
  gboolean has_stamped;           /* since the last flush */
  GstClockTimeDiff lead;          /* by how much running times are earlier than the input's */
  GstClockTime stale_base_time;   /* the element's at the last flush */
  gboolean pause_is_in_real_time; /* so skipping it saves nothing */
  GstClockTime pause_began;       /* by the clock, in running time */

  GMutex lock; /* for other threads to read the two below */
  gboolean has_segment;
  GstSegment output;
};

GstNsrRetimer *
gst_nsr_retimer_new (GstElement *element, const GstNsrSnapshot *snapshot,
                     const GstAudioInfo *format)
{
  GstNsrRetimer *self = g_new0 (GstNsrRetimer, 1);

  self->element = element;
  self->snapshot = snapshot;
  self->format = format;
  g_mutex_init (&self->lock);
  gst_nsr_retimer_restart (self);
  return self;
}

void
gst_nsr_retimer_free (GstNsrRetimer *self)
{
  g_mutex_clear (&self->lock);
  g_free (self);
}

void
gst_nsr_retimer_set_position (GstNsrRetimer *self, GstClockTime position)
{
  atomic_store_explicit (&self->position, position, memory_order_relaxed);
}

GstClockTime
gst_nsr_retimer_get_position (const GstNsrRetimer *self)
{
  return atomic_load_explicit (&self->position, memory_order_relaxed);
}

static void
set_output (GstNsrRetimer *self, const GstSegment *segment, gboolean has_segment)
{
  g_mutex_lock (&self->lock);
  self->has_segment = has_segment;
  self->output = *segment;
  gst_nsr_retimer_set_position (self, segment->start);
  g_mutex_unlock (&self->lock);
  self->is_counting = self->sent_other_format = FALSE;
}

static gboolean
is_reversed (const GstNsrRetimer *self)
{
  return self->input.rate < 0 || self->input.applied_rate < 0;
}

static void
choose_timing (GstNsrRetimer *self)
{
  self->timing = is_reversed (self) ? GST_NSR_TIMING_KEEP : self->snapshot->policy.timing;
}

void
gst_nsr_retimer_reset (GstNsrRetimer *self)
{
  self->stale_base_time = gst_element_get_base_time (self->element);
  gst_segment_init (&self->input, GST_FORMAT_TIME);
  set_output (self, &self->input, FALSE);
  choose_timing (self);
  self->has_stamped = FALSE;
  self->lead = 0;
  self->pause_began = 0;
  self->pause_is_in_real_time = FALSE;
}

void
gst_nsr_retimer_restart (GstNsrRetimer *self)
{
  gst_nsr_retimer_reset (self);
  self->stale_base_time = GST_CLOCK_TIME_NONE;
  self->time_saved = 0;
}

GstNsrTiming
gst_nsr_retimer_get_timing (const GstNsrRetimer *self)
{
  return self->timing;
}

static GstEvent *
announce (GstNsrRetimer *self, const GstSegment *segment)
{
  GstEvent *event = gst_event_new_segment (segment);

  set_output (self, segment, TRUE);
  gst_event_set_seqnum (event, self->seqnum);
  return event;
}

static GstClockTime
get_running_time_reached (const GstNsrRetimer *self)
{
  return gst_nsr_to_running_time (&self->output, gst_nsr_retimer_get_position (self));
}

/* The part of `segment` from `pts` on, with the running time `base` there. */
static GstSegment
rest_of (const GstSegment *segment, GstClockTime pts, GstClockTime base)
{
  GstSegment rest = *segment;

  rest.start = rest.position = MIN (pts, segment->stop);
  rest.time = gst_nsr_to_stream_time (segment, rest.start);
  rest.base = base;
  rest.offset = 0;
  return rest;
}

/* Nobody knows where audio that is closed up will end. */
static void
remove_end (GstSegment *segment)
{
  segment->stop = segment->duration = GST_CLOCK_TIME_NONE;
}

GstEvent *
gst_nsr_retimer_map_segment (GstNsrRetimer *self, GstEvent *event)
{
  gst_event_copy_segment (event, &self->input);
  self->seqnum = gst_event_get_seqnum (event);

  const gboolean in_time = self->input.format == GST_FORMAT_TIME;

  if (!in_time)
    gst_segment_init (&self->input, GST_FORMAT_TIME);
  choose_timing (self);

  GstSegment segment = self->input;

  if (self->timing == GST_NSR_TIMING_KEEP) {
    segment.base = self->lead > 0 ? gst_nsr_subtract (segment.base, self->lead)
                                  : gst_nsr_time_add (segment.base, -(guint64) self->lead);
  } else if (self->has_stamped || self->lead != 0 ||
             (self->has_segment && self->timing == GST_NSR_TIMING_SQUASH)) {
    segment = rest_of (&segment, segment.start, get_running_time_reached (self));
    self->lead = GST_CLOCK_DIFF (segment.base, self->input.base);
  }
  if (self->timing == GST_NSR_TIMING_SQUASH) {
    segment = rest_of (&segment, segment.start, segment.base);
    remove_end (&segment);
  }

  if (gst_segment_is_equal (&segment, &self->input) && (in_time || !self->snapshot->holds)) {
    set_output (self, &segment, TRUE);
    self->sent_other_format = !in_time;
    return event;
  }
  gst_event_unref (event);
  return announce (self, &segment);
}

/* The running time by the pipeline's clock, or GST_CLOCK_TIME_NONE if that is not running. After a
 * flush it is not, until the pipeline has prerolled again and has chosen a new base time. */
static GstClockTime
read_clock (const GstNsrRetimer *self)
{
  GST_OBJECT_LOCK (self->element);
  const gboolean runs = GST_STATE (self->element) == GST_STATE_PLAYING &&
                        (GstClockTime) self->element->base_time != self->stale_base_time;
  GST_OBJECT_UNLOCK (self->element);
  return runs ? gst_element_get_current_running_time (self->element) : GST_CLOCK_TIME_NONE;
}

void
gst_nsr_retimer_begin_pause (GstNsrRetimer *self)
{
  const GstClockTime now = read_clock (self);

  self->pause_began = GST_CLOCK_TIME_IS_VALID (now) ? now : 0;
  self->pause_is_in_real_time =
      self->snapshot->detector.live && self->pause_began > get_running_time_reached (self);
}

/* Reading through a long blank takes time, and a sink discards audio whose time has passed. */
static GstClockTime
catch_up (const GstNsrRetimer *self, GstClockTime reached, GstClockTime pts, GstNsrJoin join)
{
  const GstClockTime now = read_clock (self);
  const gboolean live = self->snapshot->detector.live;
  /* Live audio cannot be played before it has arrived, however short the pause. */
  const gboolean starved = live || join == GST_NSR_JOIN_AFTER_PREROLL
                               ? now > reached
                               : gst_nsr_subtract (now, self->pause_began) > MAX_WAIT;

  if (!GST_CLOCK_TIME_IS_VALID (now) || !starved)
    return reached;

  const GstClockTime in_time =
      live ? gst_nsr_to_running_time (&self->input, pts) : gst_nsr_time_add (now, HEAD_START);

  GST_DEBUG_OBJECT (self->element, "skipping took until running time %" GST_TIME_FORMAT,
                    GST_TIME_ARGS (now));
  return MAX (reached, in_time);
}

/* Goes on at the input's timestamp `pts`, with the running time `base`. */
static GstEvent *
rejoin_input (GstNsrRetimer *self, GstClockTime pts, GstClockTime base)
{
  const GstSegment segment = rest_of (&self->input, pts, base);

  self->lead = GST_CLOCK_DIFF (base, gst_nsr_to_running_time (&self->input, pts));
  return announce (self, &segment);
}

GstEvent *
gst_nsr_retimer_skip_to (GstNsrRetimer *self, GstClockTime pts, GstNsrJoin join, gboolean *resyncs)
{
  if (pts == gst_nsr_retimer_get_position (self))
    return NULL;

  const GstClockTime reached = get_running_time_reached (self);
  const GstClockTime base =
      join == GST_NSR_JOIN_AT_ONCE ? reached : catch_up (self, reached, pts, join);

  *resyncs |= base != reached;
  return rejoin_input (self, pts, base);
}

GstEvent *
gst_nsr_retimer_change_action (GstNsrRetimer *self, GstClockTime pts)
{
  const GstNsrTiming old = self->timing;
  const GstClockTime position = gst_nsr_retimer_get_position (self);

  choose_timing (self);
  if (!self->has_segment || is_reversed (self))
    return NULL;
  if (self->timing != old) {
    self->is_counting = FALSE;
    if (old == GST_NSR_TIMING_SQUASH)
      return rejoin_input (self, pts, get_running_time_reached (self));
  }

  GstSegment segment = rest_of (&self->output, position, get_running_time_reached (self));

  if (self->timing == GST_NSR_TIMING_SQUASH && GST_CLOCK_TIME_IS_VALID (segment.stop))
    remove_end (&segment);
  else if (!self->sent_other_format || !self->snapshot->holds)
    return NULL;
  return announce (self, &segment);
}

void
gst_nsr_retimer_stamp (GstNsrRetimer *self, GstBuffer *buffer, guint64 frames)
{
  const guint rate = GST_AUDIO_INFO_RATE (self->format);
  const GstClockTime position = gst_nsr_retimer_get_position (self);

  if (G_UNLIKELY (!self->is_counting)) {
    self->next_frame =
        gst_nsr_time_to_frames (gst_nsr_to_stream_time (&self->output, position), rate);
    self->is_counting = self->has_stamped = TRUE;
  }
  GST_BUFFER_DTS (buffer) = GST_CLOCK_TIME_NONE;
  GST_BUFFER_PTS (buffer) = position;
  GST_BUFFER_DURATION (buffer) =
      gst_nsr_time_between (self->next_frame, self->next_frame + frames, rate);
  GST_BUFFER_OFFSET (buffer) = self->next_frame;
  self->next_frame += frames;
  GST_BUFFER_OFFSET_END (buffer) = self->next_frame;
}

void
gst_nsr_retimer_end_stretch (GstNsrRetimer *self)
{
  self->is_counting = FALSE;
}

void
gst_nsr_retimer_count_saved (GstNsrRetimer *self, guint64 frames)
{
  if (self->timing == GST_NSR_TIMING_SKIP && self->pause_is_in_real_time)
    return;

  const gdouble before = atomic_load_explicit (&self->time_saved, memory_order_relaxed);
  const gdouble speed = GST_AUDIO_INFO_RATE (self->format) * self->input.rate;

  atomic_store_explicit (&self->time_saved, before + (gdouble) frames * GST_SECOND / speed,
                         memory_order_relaxed);
}

gboolean
gst_nsr_retimer_locate (GstNsrRetimer *self, GstSegment *segment, GstClockTime *time)
{
  g_mutex_lock (&self->lock);
  const gboolean known = self->has_segment;
  *segment = self->output;
  *time = gst_nsr_to_stream_time (segment, gst_nsr_retimer_get_position (self));
  g_mutex_unlock (&self->lock);
  return known;
}

GstClockTime
gst_nsr_retimer_get_time_saved (const GstNsrRetimer *self)
{
  return (GstClockTime) fmin (rint (atomic_load_explicit (&self->time_saved, memory_order_relaxed)),
                              0x1p63);
}
