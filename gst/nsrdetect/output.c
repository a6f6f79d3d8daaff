/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "output.h"

#include "buffers.h"
#include "meta.h"

/* A GAP event costs more than analysing a small buffer, so one tells of this much unless live. */
#define GAPS_PER_SECOND 5

#define NO_FRAME G_MAXUINT64

static void
set_position (GstNsrOutput *output, GstClockTime position)
{
  atomic_store_explicit (&output->position, position, memory_order_relaxed);
}

void
gst_nsr_output_init (GstNsrOutput *output, GstPad *pad, const GstAudioInfo *info,
                     const GstNsrTimeline *input)
{
  output->pad = pad;
  output->info = info;
  output->input = input;
  gst_nsr_output_reset (output);
}

void
gst_nsr_output_reset (GstNsrOutput *output)
{
  GST_OBJECT_LOCK (output->pad);
  output->has_segment = FALSE;
  gst_segment_init (&output->timeline.segment, GST_FORMAT_TIME);
  set_position (output, 0);
  GST_OBJECT_UNLOCK (output->pad);
  output->flow = GST_FLOW_OK;
  output->latest_pts = 0;
  output->gap_start = output->gap_end = 0;
  output->has_prerolled = output->has_resumed = FALSE;
  g_clear_pointer (&output->silence, gst_memory_unref);
}

static gboolean
is_flowing (const GstNsrOutput *output)
{
  return output->flow == GST_FLOW_OK || output->flow == GST_FLOW_NOT_LINKED;
}

static void
advance (GstNsrOutput *output, GstClockTime pts, GstClockTime duration)
{
  output->latest_pts = pts;
  set_position (output,
                GST_CLOCK_TIME_IS_VALID (duration) ? gst_nsr_time_add (pts, duration) : pts);
}

void
gst_nsr_output_pass (GstNsrOutput *output, GstBuffer *buffer)
{
  if (GST_BUFFER_PTS_IS_VALID (buffer))
    advance (output, GST_BUFFER_PTS (buffer), GST_BUFFER_DURATION (buffer));
  output->has_prerolled = output->has_resumed = output->has_sent = TRUE;
  if (G_LIKELY (is_flowing (output)))
    output->flow = gst_pad_push (output->pad, buffer);
  else
    gst_buffer_unref (buffer);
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
push_gap (GstNsrOutput *output, GstEvent *gap)
{
  GstClockTime pts, duration;

  gst_event_parse_gap (gap, &pts, &duration);
  advance (output, pts, duration);
  /* splitmuxsink hangs on a GAP that comes before its first buffer. */
  if (!is_flowing (output) || (output->policy.splits && !output->has_resumed)) {
    gst_event_unref (gap);
    return;
  }
  output->has_prerolled = TRUE;
  output->flow =
      gst_pad_push_event (output->pad, gap) ? GST_FLOW_OK : explain_refused_event (output->pad);
}

/* A timeline without holes has no use for GAP events, except for one that prerolls the sink. */
static void
preroll (GstNsrOutput *output)
{
  if (!output->has_prerolled)
    push_gap (output, gst_event_new_gap (output->position, 0));
}

static gboolean
has_gap (const GstNsrOutput *output)
{
  return output->gap_start != output->gap_end;
}

static void
send_gap_until (GstNsrOutput *output, GstClockTime end)
{
  output->gap_start = output->gap_end;
  if (output->policy.closes_up)
    preroll (output);
  else if (end > output->position)
    push_gap (output, gst_event_new_gap (output->position, end - output->position));
}

static void
send_gap (GstNsrOutput *output)
{
  if (has_gap (output))
    send_gap_until (output, gst_nsr_timeline_get_pts (output->input, output->gap_end));
}

void
gst_nsr_output_mark_time (GstNsrOutput *output, gboolean live)
{
  if (live || !output->has_prerolled ||
      output->gap_end - output->gap_start >= output->input->rate / GAPS_PER_SECOND)
    send_gap (output);
}

void
gst_nsr_output_begin_run (GstNsrOutput *output, gboolean jumps_back)
{
  const GstClockTime anchor = output->input->anchor;

  output->sent_end = NO_FRAME;
  if (output->policy.closes_up) {
    gst_nsr_timeline_anchor (&output->timeline, output->input->rate, output->position);
    output->closed_frames = 0;
  } else {
    advance (output, jumps_back ? anchor : MAX (anchor, output->latest_pts), 0);
  }
}

void
gst_nsr_output_end_run (GstNsrOutput *output)
{
  send_gap (output);
  /* The next run may have another format. */
  g_clear_pointer (&output->silence, gst_memory_unref);
}

static GstBuffer *
mute (GstNsrOutput *output, GstBuffer *buffer, gsize size)
{
  if (!output->silence || output->silence->size < size) {
    g_clear_pointer (&output->silence, gst_memory_unref);
    output->silence = gst_nsr_silence_new (output->info->finfo, size);
  }
  buffer = gst_buffer_make_writable (buffer);
  gst_buffer_replace_all_memory (
      buffer, output->silence->size == size ? gst_memory_ref (output->silence)
                                            : gst_memory_share (output->silence, 0, (gssize) size));
  GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_GAP);
  return buffer;
}

static GstBuffer *
set_flag (GstBuffer *buffer, GstBufferFlags flag, gboolean wanted)
{
  if (GST_BUFFER_FLAG_IS_SET (buffer, flag) != wanted) {
    buffer = gst_buffer_make_writable (buffer);
    GST_BUFFER_FLAGS (buffer) ^= flag;
  }
  return buffer;
}

static GstBuffer *
close_up (GstNsrOutput *output, GstBuffer *buffer, guint64 frames)
{
  buffer = gst_buffer_make_writable (buffer);
  GST_BUFFER_OFFSET (buffer) = output->timeline.origin + output->closed_frames;
  GST_BUFFER_OFFSET_END (buffer) = GST_BUFFER_OFFSET (buffer) + frames;
  output->closed_frames += frames;
  GST_BUFFER_DTS (buffer) = GST_CLOCK_TIME_NONE;
  GST_BUFFER_PTS (buffer) = output->position;
  GST_BUFFER_DURATION (buffer) =
      gst_nsr_timeline_get_pts (&output->timeline, output->closed_frames) - output->position;
  GST_BUFFER_FLAG_UNSET (buffer, GST_BUFFER_FLAG_RESYNC);
  return set_flag (buffer, GST_BUFFER_FLAG_DISCONT, !output->has_resumed);
}

static GstBuffer *
keep_time (GstNsrOutput *output, GstBuffer *buffer, guint64 start)
{
  if (output->policy.removes && start != output->sent_end) {
    if (has_gap (output))
      send_gap_until (output, GST_BUFFER_PTS (buffer));
    buffer = set_flag (buffer, GST_BUFFER_FLAG_DISCONT, TRUE);
  }
  if (G_UNLIKELY (GST_BUFFER_PTS (buffer) < output->latest_pts)) {
    buffer = gst_buffer_make_writable (buffer);
    GST_BUFFER_PTS (buffer) = output->latest_pts;
  }
  return buffer;
}

void
gst_nsr_output_audio (GstNsrOutput *output, GstBuffer *buffer, guint64 start, guint64 end,
                      GstNsrRegion *region, gboolean last)
{
  const GstNsrPolicy *policy = &output->policy;

  if (!region && policy->removes) {
    if (!has_gap (output))
      output->gap_start = start;
    output->gap_end = end;
    gst_buffer_unref (buffer);
    return;
  }

  buffer = policy->closes_up ? close_up (output, buffer, end - start)
                             : keep_time (output, buffer, start);
  output->sent_end = end;
  if (output->attach_meta)
    buffer = gst_nsr_meta_strip (buffer);
  if (region) {
    if (policy->splits)
      buffer = set_flag (buffer, GST_BUFFER_FLAG_DELTA_UNIT, region->has_audio);
    if (output->attach_meta) {
      buffer = gst_buffer_make_writable (buffer);
      gst_nsr_meta_add (buffer, region->index, region->start, !region->has_audio, last);
    }
    region->has_audio = TRUE;
  } else if (policy->mutes) {
    buffer = mute (output, buffer, (end - start) * GST_AUDIO_INFO_BPF (output->info));
  }
  gst_nsr_output_pass (output, buffer);
}

static GstEvent *
replace_event (GstEvent *old, GstEvent *replacement)
{
  gst_event_set_seqnum (replacement, gst_event_get_seqnum (old));
  gst_event_unref (old);
  return replacement;
}

static void
forward_gap (GstNsrOutput *output, GstEvent *gap)
{
  GstClockTime pts, duration;

  gst_event_parse_gap (gap, &pts, &duration);
  if (output->policy.closes_up) {
    gst_event_unref (gap);
    preroll (output);
  } else if (pts >= output->latest_pts) {
    push_gap (output, gap);
  } else {
    gst_event_unref (gap);
    if (GST_CLOCK_TIME_IS_VALID (duration))
      send_gap_until (output, gst_nsr_time_add (pts, duration));
  }
}

gboolean
gst_nsr_output_event (GstNsrOutput *output, GstEvent *event)
{
  send_gap (output);
  if (GST_EVENT_TYPE (event) == GST_EVENT_GAP) {
    forward_gap (output, event);
    return output->flow == GST_FLOW_OK;
  }
  if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT_DONE && output->policy.closes_up) {
    const GstClockTime end =
        gst_nsr_timeline_pts_to_stream_time (&output->timeline, output->position);

    event = replace_event (event, gst_event_new_segment_done (GST_FORMAT_TIME, (gint64) end));
  }
  return gst_pad_push_event (output->pad, event);
}

void
gst_nsr_output_note_segment (GstNsrOutput *output, const GstSegment *segment)
{
  GST_OBJECT_LOCK (output->pad);
  output->has_segment = TRUE;
  output->timeline.segment = *segment;
  set_position (output, segment->start);
  GST_OBJECT_UNLOCK (output->pad);
  output->latest_pts = 0;
  /* Downstream has had enough of the old segment, not of this one. */
  if (output->flow == GST_FLOW_EOS)
    output->flow = GST_FLOW_OK;
}

gboolean
gst_nsr_output_segment (GstNsrOutput *output, const GstSegment *segment, guint32 seqnum)
{
  GstSegment adapted = *segment;

  if (output->policy.closes_up) {
    GstClockTime reached;

    if (output->has_segment &&
        gst_segment_to_running_time_full (&output->timeline.segment, GST_FORMAT_TIME,
                                          output->position, &reached) > 0)
      adapted.base = reached;
    adapted.offset = 0;
    adapted.position = adapted.start;
    adapted.stop = adapted.duration = GST_CLOCK_TIME_NONE;
  }
  gst_nsr_output_note_segment (output, &adapted);

  GstEvent *event = gst_event_new_segment (&adapted);

  gst_event_set_seqnum (event, seqnum);
  return gst_pad_push_event (output->pad, event);
}

void
gst_nsr_output_ensure_buffer (GstNsrOutput *output)
{
  if (output->has_sent)
    return;
  if (!output->has_segment)
    gst_nsr_output_segment (output, &output->input->segment, gst_util_seqnum_next ());

  GstBuffer *buffer = gst_buffer_new ();

  GST_BUFFER_PTS (buffer) = output->position;
  GST_BUFFER_DURATION (buffer) = 0;
  /* An empty buffer is enough for wavenc, but splitmuxsink needs a frame. */
  if (output->policy.splits) {
    buffer = mute (output, buffer, GST_AUDIO_INFO_BPF (output->info));
    GST_BUFFER_DURATION (buffer) = GST_SECOND / GST_AUDIO_INFO_RATE (output->info);
  }
  gst_nsr_output_pass (output, buffer);
}

GstClockTime
gst_nsr_output_get_region_start (const GstNsrOutput *output, guint64 frame)
{
  return output->policy.closes_up
             ? gst_nsr_timeline_pts_to_stream_time (&output->timeline, output->position)
             : gst_nsr_timeline_get_stream_time (output->input, frame);
}

gboolean
gst_nsr_output_get_position (GstNsrOutput *output, GstSegment *segment, GstClockTime *position)
{
  GST_OBJECT_LOCK (output->pad);
  const gboolean known = output->has_segment;
  *segment = output->timeline.segment;
  *position = gst_nsr_timeline_pts_to_stream_time (&output->timeline, output->position);
  GST_OBJECT_UNLOCK (output->pad);
  return known;
}
