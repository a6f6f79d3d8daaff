/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sender.h"

#include "buffers.h"
#include "meta.h"
#include "times.h"

/* A GAP event costs more than analysing a small buffer, so one tells of this much unless live. */
#define GAPS_PER_SECOND 5

/* The end of a piece of input, as a time that is worked out only when it is needed. */
typedef struct {
  GstClockTime pts;
  guint64 start, end;
} Extent;

struct GstNsrSender {
  GstBaseTransform *element;
  const GstNsrSnapshot *snapshot;
  GstNsrRetimer *retimer;

  GstFlowReturn flow;
  gboolean refused;
  gboolean has_prerolled; /* a buffer or GAP has gone out since the last flush */
  gboolean has_resumed;   /* a buffer has gone out since the last flush */
  gboolean has_sent;      /* a buffer has gone out at all */

  Extent latest_input;
  gboolean follows_on;     /* the next audio comes straight after audio that was sent */
  gboolean resyncs;        /* the next buffer is to be DISCONT */
  guint64 untold_frames;   /* removed, with no GAP event or segment yet to say so */
  GstClockTime latest_pts; /* of the last buffer or GAP; jitter must not put the next before it */

  guint64 region_index;
  GstClockTime region_start, region_output_start;
  gboolean region_has_audio;
  GstNsrTotals totals;

  GstMemory *silence; /* shared by all muted buffers */
  GstAudioInfo format;
};

GstNsrSender *
gst_nsr_sender_new (GstBaseTransform *element, const GstNsrSnapshot *snapshot)
{
  GstNsrSender *self = g_new0 (GstNsrSender, 1);

  self->element = element;
  self->snapshot = snapshot;
  self->retimer = gst_nsr_retimer_new (GST_ELEMENT (element), snapshot, &self->format);
  gst_nsr_sender_restart (self);
  return self;
}

void
gst_nsr_sender_free (GstNsrSender *self)
{
  g_clear_pointer (&self->silence, gst_memory_unref);
  gst_nsr_retimer_free (self->retimer);
  g_free (self);
}

void
gst_nsr_sender_reset (GstNsrSender *self)
{
  gst_nsr_retimer_reset (self->retimer);
  self->flow = GST_FLOW_OK;
  self->has_prerolled = self->has_resumed = self->follows_on = self->resyncs = FALSE;
  self->latest_input = (Extent){0};
  self->untold_frames = self->latest_pts = 0;
  g_clear_pointer (&self->silence, gst_memory_unref);
}

void
gst_nsr_sender_restart (GstNsrSender *self)
{
  gst_nsr_sender_reset (self);
  gst_nsr_retimer_restart (self->retimer);
  gst_audio_info_init (&self->format);
  self->has_sent = FALSE;
  self->totals = (GstNsrTotals){0};
}

static GstClockTime
get_position (const GstNsrSender *self)
{
  return gst_nsr_retimer_get_position (self->retimer);
}

static GstNsrTiming
get_timing (const GstNsrSender *self)
{
  return gst_nsr_retimer_get_timing (self->retimer);
}

static GstClockTime
get_input_position (const GstNsrSender *self)
{
  const Extent *latest = &self->latest_input;

  if (latest->start == latest->end)
    return latest->pts;
  return gst_nsr_time_add (latest->pts, gst_nsr_time_between (latest->start, latest->end,
                                                              GST_AUDIO_INFO_RATE (&self->format)));
}

static GstClockTime
get_end (GstClockTime pts, GstClockTime duration)
{
  return GST_CLOCK_TIME_IS_VALID (duration) ? gst_nsr_time_add (pts, duration) : pts;
}

static void
advance (GstNsrSender *self, GstClockTime pts, GstClockTime duration)
{
  self->latest_pts = pts;
  gst_nsr_retimer_set_position (self->retimer, get_end (pts, duration));
}

static gboolean
is_flowing (const GstNsrSender *self)
{
  return self->flow == GST_FLOW_OK || self->flow == GST_FLOW_NOT_LINKED;
}

/* The base class would put a DISCONT from the input on whichever buffer it was handed next, and
 * cannot place events between buffers. So the buffers are pushed here. */
static inline void
push_buffer (GstNsrSender *self, GstBuffer *buffer)
{
  if (G_LIKELY (GST_BUFFER_PTS_IS_VALID (buffer)))
    advance (self, GST_BUFFER_PTS (buffer), GST_BUFFER_DURATION (buffer));
  self->has_prerolled = self->has_resumed = self->has_sent = self->follows_on = TRUE;
  if (G_LIKELY (is_flowing (self)))
    self->flow = gst_pad_push (GST_BASE_TRANSFORM_SRC_PAD (self->element), buffer);
  else
    gst_buffer_unref (buffer);
}

/* The base class sees each event as it leaves, which is also when it negotiates caps. */
static void
push_event (GstNsrSender *self, GstEvent *event)
{
  const GstBaseTransformClass *base = g_type_class_peek (GST_TYPE_BASE_TRANSFORM);

  self->refused = !base->sink_event (self->element, event);
}

/* `event` may be NULL. */
static void
push_segment (GstNsrSender *self, GstEvent *event)
{
  if (!event)
    return;
  self->latest_pts = 0;
  push_event (self, event);
}

/* Pushing an event gives no flow, and upstream must hear of a dead end during silence too. */
static GstFlowReturn
explain_refused_event (GstPad *pad)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);

  if (!peer)
    return GST_FLOW_NOT_LINKED;

  GST_OBJECT_LOCK (peer);
  const GstFlowReturn flow = GST_PAD_IS_FLUSHING (peer) ? GST_FLOW_FLUSHING
                             : GST_PAD_IS_EOS (peer)    ? GST_FLOW_EOS
                                                        : GST_FLOW_OK;
  GST_OBJECT_UNLOCK (peer);
  return flow;
}

static void
push_gap (GstNsrSender *self, GstEvent *gap)
{
  GstPad *pad = GST_BASE_TRANSFORM_SRC_PAD (self->element);
  GstClockTime pts, duration;

  gst_event_parse_gap (gap, &pts, &duration);
  advance (self, pts, duration);
  /* splitmuxsink hangs on a GAP that comes before its first buffer. */
  if (!is_flowing (self) || (self->snapshot->policy.splits && !self->has_resumed)) {
    gst_event_unref (gap);
    return;
  }
  self->has_prerolled = TRUE;
  self->flow = gst_pad_push_event (pad, gap) ? GST_FLOW_OK : explain_refused_event (pad);
}

static void
push_gap_until (GstNsrSender *self, GstClockTime end)
{
  const GstClockTime position = get_position (self);

  self->untold_frames = 0;
  if (end > position)
    push_gap (self, gst_event_new_gap (position, end - position));
}

/* A timeline without holes has no use for GAP events, except for one that prerolls the sink. */
void
gst_nsr_sender_preroll (GstNsrSender *self)
{
  if (!self->has_prerolled)
    push_gap (self, gst_event_new_gap (get_position (self), 0));
}

static void
tell_of_removed_audio (GstNsrSender *self)
{
  if (self->untold_frames == 0)
    return;
  switch (get_timing (self)) {
  case GST_NSR_TIMING_KEEP:
    push_gap_until (self, get_input_position (self));
    break;
  case GST_NSR_TIMING_SQUASH:
    self->untold_frames = 0;
    gst_nsr_sender_preroll (self);
    break;
  case GST_NSR_TIMING_SKIP:
    /* Prerolling starts a player's clock, so it had better wait for sound. */
    if (self->snapshot->detector.live)
      gst_nsr_sender_preroll (self);
    break;
  }
}

void
gst_nsr_sender_mark_time (GstNsrSender *self)
{
  if (self->untold_frames > 0 &&
      (self->snapshot->detector.live || !self->has_prerolled ||
       self->untold_frames >= (guint) GST_AUDIO_INFO_RATE (&self->format) / GAPS_PER_SECOND))
    tell_of_removed_audio (self);
}

gboolean
gst_nsr_sender_delays_preroll (const GstNsrSender *self)
{
  return !self->has_prerolled && self->untold_frames > 0 &&
         get_timing (self) == GST_NSR_TIMING_SKIP;
}

static void
skip_to (GstNsrSender *self, GstClockTime pts)
{
  const GstNsrJoin join = self->untold_frames == 0                    ? GST_NSR_JOIN_AT_ONCE
                          : self->has_prerolled && !self->has_resumed ? GST_NSR_JOIN_AFTER_PREROLL
                                                                      : GST_NSR_JOIN_AFTER_PAUSE;

  self->untold_frames = 0;
  push_segment (self, gst_nsr_retimer_skip_to (self->retimer, pts, join, &self->resyncs));
}

static inline void
note_removal (GstNsrSender *self, const GstNsrItem *item)
{
  const GstNsrTiming timing = get_timing (self);

  if (timing == GST_NSR_TIMING_SKIP && self->untold_frames == 0)
    gst_nsr_retimer_begin_pause (self->retimer);
  if (timing != GST_NSR_TIMING_KEEP && !item->presumed)
    gst_nsr_retimer_count_saved (self->retimer, item->end - item->start);
  self->untold_frames += item->end - item->start;
  self->follows_on = FALSE;
  self->resyncs |= timing == GST_NSR_TIMING_KEEP;
}

static GstBuffer *
mute (GstNsrSender *self, GstBuffer *buffer, gsize size)
{
  if (!self->silence || self->silence->size < size) {
    g_clear_pointer (&self->silence, gst_memory_unref);
    self->silence = gst_nsr_silence_new (self->format.finfo, size);
  }
  buffer = gst_nsr_buffer_make_writable (buffer);
  gst_buffer_replace_all_memory (buffer, self->silence->size == size
                                             ? gst_memory_ref (self->silence)
                                             : gst_memory_share (self->silence, 0, (gssize) size));
  GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_GAP);
  return buffer;
}

static GstBuffer *
set_flag (GstBuffer *buffer, GstBufferFlags flag, gboolean wanted)
{
  if (GST_BUFFER_FLAG_IS_SET (buffer, flag) != wanted) {
    buffer = gst_nsr_buffer_make_writable (buffer);
    GST_BUFFER_FLAGS (buffer) ^= flag;
  }
  return buffer;
}

/* A sink resyncs on DISCONT and a resampler restarts, so a join has none. */
static GstBuffer *
close_up (GstNsrSender *self, const GstNsrItem *item)
{
  GstBuffer *buffer = gst_nsr_buffer_make_writable (item->buffer);

  if (get_timing (self) == GST_NSR_TIMING_SKIP && (!self->follows_on || item->anchored))
    skip_to (self, GST_BUFFER_PTS (buffer));
  gst_nsr_retimer_stamp (self->retimer, buffer, item->end - item->start);
  GST_BUFFER_FLAG_UNSET (buffer, GST_BUFFER_FLAG_RESYNC);
  buffer = set_flag (buffer, GST_BUFFER_FLAG_DISCONT, !self->has_resumed || self->resyncs);
  self->resyncs = FALSE;
  self->untold_frames = 0;
  return buffer;
}

static GstBuffer *
keep_time (GstNsrSender *self, GstBuffer *buffer)
{
  if (G_UNLIKELY (!self->follows_on)) {
    if (self->untold_frames > 0)
      push_gap_until (self, GST_BUFFER_PTS (buffer));
    if (self->resyncs || self->snapshot->policy.fate == GST_NSR_FATE_REMOVE)
      buffer = set_flag (buffer, GST_BUFFER_FLAG_DISCONT, TRUE);
    self->resyncs = FALSE;
  }
  if (G_UNLIKELY (GST_BUFFER_PTS (buffer) < self->latest_pts)) {
    buffer = gst_nsr_buffer_make_writable (buffer);
    GST_BUFFER_PTS (buffer) = self->latest_pts;
  }
  return buffer;
}

static GstBuffer *
mark_region (GstNsrSender *self, GstBuffer *buffer, gboolean last)
{
  if (self->snapshot->policy.splits)
    buffer = set_flag (buffer, GST_BUFFER_FLAG_DELTA_UNIT, self->region_has_audio);
  if (self->snapshot->attach_meta) {
    buffer = gst_nsr_buffer_make_writable (buffer);
    gst_nsr_meta_add (buffer, self->region_index, self->region_start, !self->region_has_audio,
                      last);
  }
  self->region_has_audio = TRUE;
  return buffer;
}

/* The output's timestamps follow the input's to an anchor, back too unless that is only jitter. */
static void
follow_anchor (GstNsrSender *self, GstClockTime pts)
{
  tell_of_removed_audio (self);

  const gboolean steps_back = gst_nsr_subtract (get_position (self), pts) > GST_NSR_MAX_JITTER;

  advance (self, steps_back ? pts : MAX (pts, self->latest_pts), 0);
}

static inline void
put_audio (GstNsrSender *self, const GstNsrItem *item)
{
  const gboolean keeps_time = get_timing (self) == GST_NSR_TIMING_KEEP;

  if (G_UNLIKELY (item->anchored) && keeps_time)
    follow_anchor (self, GST_BUFFER_PTS (item->buffer));
  self->latest_input = (Extent){GST_BUFFER_PTS (item->buffer), item->start, item->end};
  if (item->fate == GST_NSR_FATE_REMOVE) {
    note_removal (self, item);
    gst_buffer_unref (item->buffer);
    return;
  }

  GstBuffer *buffer = keeps_time ? keep_time (self, item->buffer) : close_up (self, item);

  if (item->in_region)
    buffer = mark_region (self, buffer, item->last);
  else if (item->fate == GST_NSR_FATE_MUTE)
    buffer = mute (self, buffer, item->size);
  push_buffer (self, buffer);
}

static void
put_gap (GstNsrSender *self, GstEvent *gap)
{
  GstClockTime pts, duration;

  gst_event_parse_gap (gap, &pts, &duration);
  if (get_timing (self) == GST_NSR_TIMING_KEEP && pts >= self->latest_pts) {
    push_gap (self, gap);
  } else {
    gst_event_unref (gap);
    if (get_timing (self) == GST_NSR_TIMING_KEEP)
      push_gap_until (self, get_end (pts, duration));
    else if (get_timing (self) == GST_NSR_TIMING_SQUASH || duration == 0)
      gst_nsr_sender_preroll (self);
  }
  self->refused = self->flow != GST_FLOW_OK;
}

static void
put_hole (GstNsrSender *self, const GstNsrItem *hole)
{
  GstClockTime pts, duration;

  tell_of_removed_audio (self);
  if (hole->event) {
    gst_event_parse_gap (hole->event, &pts, &duration);
    self->latest_input = (Extent){get_end (pts, duration), hole->end, hole->end};
    put_gap (self, hole->event);
  } else {
    self->latest_input.end += hole->end - hole->start;
  }
  self->follows_on = FALSE;
  if (get_timing (self) != GST_NSR_TIMING_KEEP)
    note_removal (self, hole);
}

void
gst_nsr_sender_pass_event (GstNsrSender *self, GstEvent *event)
{
  GstClockTime pts, duration;
  GstCaps *caps;

  if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT) {
    event = gst_nsr_retimer_map_segment (self->retimer, event);
    self->latest_input = (Extent){.pts = get_position (self)};
    /* Downstream has had enough of the old segment, not of this one. */
    if (self->flow == GST_FLOW_EOS)
      self->flow = GST_FLOW_OK;
    push_segment (self, event);
    return;
  }
  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS) {
    gst_event_parse_caps (event, &caps);
    gst_audio_info_from_caps (&self->format, caps);
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_GAP) {
    gst_event_parse_gap (event, &pts, &duration);
    advance (self, pts, duration);
    self->latest_input = (Extent){.pts = get_position (self)};
    self->has_prerolled = TRUE;
  }
  push_event (self, event);
}

static GstClockTime
get_output_time (GstNsrSender *self)
{
  GstClockTime time;
  GstSegment segment;

  gst_nsr_retimer_locate (self->retimer, &segment, &time);
  return time;
}

static void
put_event (GstNsrSender *self, GstEvent *event)
{
  tell_of_removed_audio (self);
  if (GST_EVENT_TYPE (event) == GST_EVENT_GAP) {
    put_gap (self, event);
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT_DONE &&
             get_timing (self) == GST_NSR_TIMING_SQUASH) {
    GstEvent *done = gst_event_new_segment_done (GST_FORMAT_TIME, (gint64) get_output_time (self));

    gst_event_set_seqnum (done, gst_event_get_seqnum (event));
    gst_event_unref (event);
    push_event (self, done);
  } else {
    gst_nsr_sender_pass_event (self, event);
  }
}

/* Brings the output's timeline up to the input's end. */
static void
account_for_removed_audio (GstNsrSender *self)
{
  if (get_timing (self) == GST_NSR_TIMING_SKIP && self->untold_frames > 0)
    skip_to (self, get_input_position (self));
  else
    tell_of_removed_audio (self);
}

static void
end_stretch (GstNsrSender *self)
{
  account_for_removed_audio (self);
  self->latest_input = (Extent){.pts = get_input_position (self)};
  self->follows_on = FALSE;
  gst_nsr_retimer_end_stretch (self->retimer);
  g_clear_pointer (&self->silence, gst_memory_unref);
}

static void
start_region (GstNsrSender *self, GstMessage *message)
{
  gst_nsr_message_parse_start (message, &self->region_index, &self->region_start);
  self->region_output_start =
      get_timing (self) == GST_NSR_TIMING_SQUASH ? get_output_time (self) : self->region_start;
  self->region_has_audio = FALSE;
  self->totals.starts++;
  gst_nsr_sender_post (self, message);
}

static void
end_region (GstNsrSender *self, const GstNsrItem *region)
{
  if (self->flow != GST_FLOW_FLUSHING) {
    self->totals.regions++;
    self->totals.frames += region->end - region->start;
  }
  gst_nsr_message_set_output_start (region->message, self->region_output_start);
  gst_nsr_sender_post (self, region->message);
}

void
gst_nsr_sender_put (GstNsrSender *self, GstNsrItem *item)
{
  if (G_LIKELY (item->kind == GST_NSR_ITEM_AUDIO)) {
    put_audio (self, item);
  } else if (item->kind == GST_NSR_ITEM_HOLE) {
    put_hole (self, item);
  } else if (item->kind == GST_NSR_ITEM_EVENT) {
    put_event (self, item->event);
  } else if (item->kind == GST_NSR_ITEM_REGION_START) {
    start_region (self, item->message);
  } else if (item->kind == GST_NSR_ITEM_REGION_END) {
    end_region (self, item);
  } else {
    end_stretch (self);
  }
}

void
gst_nsr_sender_pass_buffer (GstNsrSender *self, GstBuffer *buffer)
{
  if (G_UNLIKELY (self->resyncs))
    buffer = set_flag (buffer, GST_BUFFER_FLAG_DISCONT, TRUE);
  self->resyncs = FALSE;
  self->region_has_audio = TRUE;
  push_buffer (self, buffer);
  self->latest_input = (Extent){.pts = get_position (self)};
}

void
gst_nsr_sender_post (GstNsrSender *self, GstMessage *message)
{
  /* Audio that a flush is discarding must not be reported. */
  if (self->snapshot->post_messages && self->flow != GST_FLOW_FLUSHING)
    gst_element_post_message (GST_ELEMENT (self->element), message);
  else
    gst_message_unref (message);
}

void
gst_nsr_sender_change_action (GstNsrSender *self)
{
  account_for_removed_audio (self);
  push_segment (self, gst_nsr_retimer_change_action (self->retimer, get_input_position (self)));
}

void
gst_nsr_sender_ensure_buffer (GstNsrSender *self)
{
  GstClockTime time;
  GstSegment segment;

  if (self->has_sent || GST_AUDIO_INFO_BPF (&self->format) == 0)
    return;
  if (!gst_nsr_retimer_locate (self->retimer, &segment, &time))
    gst_nsr_sender_pass_event (self, gst_event_new_segment (&segment));

  GstBuffer *buffer = gst_buffer_new ();

  GST_BUFFER_PTS (buffer) = get_position (self);
  GST_BUFFER_DURATION (buffer) = 0;
  /* An empty buffer is enough for wavenc, but splitmuxsink needs a frame. */
  if (self->snapshot->policy.splits) {
    buffer = mute (self, buffer, GST_AUDIO_INFO_BPF (&self->format));
    GST_BUFFER_DURATION (buffer) = GST_SECOND / GST_AUDIO_INFO_RATE (&self->format);
  }
  push_buffer (self, buffer);
}

GstFlowReturn
gst_nsr_sender_take_flow (GstNsrSender *self)
{
  const GstFlowReturn flow = self->flow;

  self->flow = GST_FLOW_OK;
  return flow;
}

GstFlowReturn
gst_nsr_sender_get_flow (const GstNsrSender *self)
{
  return self->flow;
}

gboolean
gst_nsr_sender_take_refusal (GstNsrSender *self)
{
  const gboolean refused = self->refused;

  self->refused = FALSE;
  return refused;
}

const GstNsrTotals *
gst_nsr_sender_get_totals (const GstNsrSender *self)
{
  return &self->totals;
}

const GstAudioInfo *
gst_nsr_sender_get_format (const GstNsrSender *self)
{
  return &self->format;
}

GstNsrRetimer *
gst_nsr_sender_get_retimer (const GstNsrSender *self)
{
  return self->retimer;
}
