/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stream.h"

#include "buffers.h"

GST_DEBUG_CATEGORY (gst_nsr_debug);
#define GST_CAT_DEFAULT gst_nsr_debug

static void
forget_run (GstNsrStream *stream)
{
  stream->running = FALSE;
  g_clear_pointer (&stream->partial, gst_memory_unref);
}

static void
flush (GstNsrStream *stream)
{
  forget_run (stream);
  gst_nsr_analysis_reset (&stream->analysis);
  gst_nsr_output_reset (&stream->output);
  gst_segment_init (&stream->timeline.segment, GST_FORMAT_TIME);
  stream->reverse = stream->failed = FALSE;
  stream->next_pts = 0;
}

void
gst_nsr_stream_init (GstNsrStream *stream, GstElement *element, GstPad *sinkpad, GstPad *srcpad)
{
  stream->pad = sinkpad;
  gst_nsr_output_init (&stream->output, srcpad, &stream->info, &stream->timeline);
  gst_nsr_analysis_init (&stream->analysis, element, &stream->timeline, &stream->output);
  gst_nsr_stream_stop (stream);
}

void
gst_nsr_stream_stop (GstNsrStream *stream)
{
  gst_nsr_analysis_clear (&stream->analysis);
  flush (stream);
  gst_audio_info_init (&stream->info);
  stream->has_begun = stream->output.has_sent = FALSE;
}

/* Takes `error`, and returns FALSE. */
static gboolean
fail (GstNsrStream *stream, GError *error)
{
  if (!stream->failed)
    gst_nsr_post_error (stream->analysis.element, error);
  g_error_free (error);
  stream->failed = TRUE;
  forget_run (stream);
  gst_nsr_analysis_reset (&stream->analysis);
  return FALSE;
}

static gboolean
has_format (const GstNsrStream *stream)
{
  return GST_AUDIO_INFO_BPF (&stream->info) > 0;
}

static gboolean
upstream_is_live (GstNsrStream *stream)
{
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  gboolean live = FALSE;

  if (gst_pad_peer_query (stream->pad, query))
    gst_query_parse_latency (query, &live, NULL, NULL);
  return live;
}

static gboolean
configure (GstNsrStream *stream)
{
  const gboolean negotiated = has_format (stream);
  GstAudioInfo info = stream->info;
  GError *error = NULL;

  /* A stand-in format shows conflicting properties or a missing GPU before any audio does. */
  if (!negotiated)
    gst_audio_info_set_format (&info, GST_AUDIO_FORMAT_S16, 8000, 1, NULL);
  if (gst_nsr_analysis_configure (&stream->analysis, &info, negotiated && upstream_is_live (stream),
                                  &error))
    return TRUE;
  gst_audio_info_init (&stream->info);
  return fail (stream, error);
}

gboolean
gst_nsr_stream_set_properties (GstNsrStream *stream, const GstNsrProperties *properties)
{
  GError *error = NULL;

  if (!stream->has_begun) {
    stream->analysis.properties = *properties;
    return configure (stream);
  }
  gst_nsr_properties_copy_mutable (&stream->analysis.properties, properties);
  return gst_nsr_analysis_adjust (&stream->analysis, &error) || fail (stream, error);
}

static gboolean
begin_run (GstNsrStream *stream, GstClockTime pts)
{
  /* Upstream may have changed, or not have known, since it sent the caps. */
  if (upstream_is_live (stream) != stream->analysis.live && !configure (stream))
    return FALSE;
  gst_nsr_timeline_anchor (&stream->timeline, GST_AUDIO_INFO_RATE (&stream->info), pts);
  gst_nsr_output_begin_run (&stream->output,
                            gst_nsr_timeline_compare (&stream->timeline, stream->next_pts, 0) > 0);
  GST_DEBUG_OBJECT (stream->pad, "run begins at %" GST_TIME_FORMAT, GST_TIME_ARGS (pts));
  stream->has_begun = stream->running = TRUE;
  return TRUE;
}

static gboolean
finish_run (GstNsrStream *stream)
{
  GError *error = NULL;

  if (!stream->running)
    return TRUE;
  stream->running = FALSE;
  stream->next_pts = gst_nsr_timeline_get_pts (&stream->timeline, stream->analysis.frames);
  GST_DEBUG_OBJECT (stream->pad, "run ends at %" GST_TIME_FORMAT, GST_TIME_ARGS (stream->next_pts));
  if (!gst_nsr_analysis_finish (&stream->analysis, &error))
    return fail (stream, error);
  gst_nsr_output_end_run (&stream->output);
  return TRUE;
}

/* For events after which no bytes can complete a partial frame. */
static void
drain (GstNsrStream *stream)
{
  finish_run (stream);
  if (stream->partial)
    GST_WARNING_OBJECT (stream->pad, "the audio ends in part of a frame");
  forget_run (stream);
}

void
gst_nsr_stream_set_format (GstNsrStream *stream, const GstAudioInfo *info)
{
  if (has_format (stream) && gst_audio_info_is_equal (info, &stream->info))
    return;
  drain (stream);
  stream->info = *info;
  configure (stream);
}

static gboolean
add_hole_until (GstNsrStream *stream, guint64 end)
{
  GError *error = NULL;

  return end <= stream->analysis.frames ||
         gst_nsr_analysis_add_hole (&stream->analysis, end - stream->analysis.frames, &error) ||
         fail (stream, error);
}

/* Makes the frame count continuous with `pts`, by a hole or by ending the run. */
static inline gboolean
follow_timestamp (GstNsrStream *stream, GstClockTime pts)
{
  if (!stream->running || !GST_CLOCK_TIME_IS_VALID (pts))
    return TRUE;

  const gint jump = gst_nsr_timeline_compare (&stream->timeline, pts, stream->analysis.frames);

  if (G_LIKELY (jump == 0))
    return TRUE;
  GST_DEBUG_OBJECT (stream->pad, "timestamps jump to %" GST_TIME_FORMAT, GST_TIME_ARGS (pts));
  if (jump < 0)
    return finish_run (stream);

  const GstClockTime end = MIN (pts, stream->timeline.segment.stop);

  return add_hole_until (stream, gst_nsr_timeline_get_frame (&stream->timeline, end));
}

/* Takes `buffer`, and returns the part of it that lies in the segment, or NULL. It rounds to the
 * nearest frame, where gst_audio_buffer_clip() would often be one frame off. */
static GstBuffer *
clip (const GstNsrStream *stream, GstBuffer *buffer, gsize *frames)
{
  const GstSegment *segment = &stream->timeline.segment;
  const GstClockTime pts = GST_BUFFER_PTS (buffer);
  const guint rate = GST_AUDIO_INFO_RATE (&stream->info);
  guint64 from = 0, to = *frames;
  GstBuffer *inside = NULL;

  if (!GST_CLOCK_TIME_IS_VALID (pts))
    return buffer;
  /* Within a run, a timestamp before the segment is only jitter. */
  if (!stream->running && pts < segment->start)
    from = gst_nsr_time_to_frames (segment->start - pts, rate);
  if (GST_CLOCK_TIME_IS_VALID (segment->stop))
    to = pts < segment->stop ? gst_nsr_time_to_frames (segment->stop - pts, rate) : 0;
  to = MIN (to, *frames);
  if (to - from == *frames)
    return buffer;

  if (from < to) {
    *frames = to - from;
    inside = gst_nsr_buffer_cut (buffer, GST_AUDIO_INFO_BPF (&stream->info), from, *frames);
    GST_BUFFER_PTS (inside) =
        gst_nsr_time_add (pts, gst_util_uint64_scale (from, GST_SECOND, rate));
  }
  gst_buffer_unref (buffer);
  return inside;
}

static GstBuffer *
fill_in_times (const GstNsrStream *stream, GstBuffer *buffer, gsize frames)
{
  const guint64 start = stream->analysis.frames;

  buffer = gst_buffer_make_writable (buffer);
  if (!GST_BUFFER_PTS_IS_VALID (buffer))
    GST_BUFFER_PTS (buffer) = gst_nsr_timeline_get_pts (&stream->timeline, start);
  GST_BUFFER_DURATION (buffer) =
      gst_nsr_timeline_get_duration (&stream->timeline, start, start + frames);
  return buffer;
}

static inline void
analyse (GstNsrStream *stream, GstBuffer *buffer)
{
  const gsize frame_size = GST_AUDIO_INFO_BPF (&stream->info), size = gst_buffer_get_size (buffer);
  gsize frames = size / frame_size;
  GError *error = NULL;

  if (G_UNLIKELY (stream->partial || size % frame_size != 0 || size == 0)) {
    if (GST_BUFFER_IS_DISCONT (buffer))
      g_clear_pointer (&stream->partial, gst_memory_unref);
    buffer = gst_nsr_buffer_align (buffer, frame_size, &stream->partial);
    if (!buffer)
      return;
    frames = gst_buffer_get_size (buffer) / frame_size;
  }
  if (!follow_timestamp (stream, GST_BUFFER_PTS (buffer))) {
    gst_buffer_unref (buffer);
    return;
  }
  if (!stream->running || GST_CLOCK_TIME_IS_VALID (stream->timeline.segment.stop)) {
    buffer = clip (stream, buffer, &frames);
    if (!buffer)
      return;
  }
  if (G_UNLIKELY (!stream->running) &&
      !begin_run (stream,
                  GST_BUFFER_PTS_IS_VALID (buffer) ? GST_BUFFER_PTS (buffer) : stream->next_pts)) {
    gst_buffer_unref (buffer);
    return;
  }
  if (G_UNLIKELY (!GST_BUFFER_PTS_IS_VALID (buffer) || !GST_BUFFER_DURATION_IS_VALID (buffer)) &&
      stream->analysis.holds)
    buffer = fill_in_times (stream, buffer, frames);
  if (!gst_nsr_analysis_add_buffer (&stream->analysis, buffer, frames, frames * frame_size, &error))
    fail (stream, error);
}

GstFlowReturn
gst_nsr_stream_chain (GstNsrStream *stream, GstBuffer *buffer)
{
  if (G_UNLIKELY (stream->failed || !has_format (stream))) {
    gst_buffer_unref (buffer);
    return stream->failed ? GST_FLOW_ERROR : GST_FLOW_NOT_NEGOTIATED;
  }

  const gboolean untouched = stream->reverse || !stream->analysis.holds;

  if (G_LIKELY (!stream->reverse))
    analyse (stream, untouched ? gst_buffer_ref (buffer) : buffer);
  if (untouched)
    gst_nsr_output_pass (&stream->output, buffer);

  const GstFlowReturn flow = stream->output.flow;

  stream->output.flow = GST_FLOW_OK;
  return G_UNLIKELY (stream->failed) ? GST_FLOW_ERROR : flow;
}

static gboolean
send_in_order (GstNsrStream *stream, GstEvent *event)
{
  GError *error = NULL;

  if (stream->reverse || !stream->analysis.holds)
    return gst_pad_push_event (stream->output.pad, event);
  if (stream->analysis.hold.queue.length == 0)
    return gst_nsr_output_event (&stream->output, event);
  return gst_nsr_analysis_add_event (&stream->analysis, event, &error) || fail (stream, error);
}

static gboolean
count_gap (GstNsrStream *stream, GstEvent *gap)
{
  const GstNsrTimeline *timeline = &stream->timeline;
  GstClockTime pts, duration;

  gst_event_parse_gap (gap, &pts, &duration);

  const GstClockTime claimed_end =
      gst_nsr_time_add (pts, GST_CLOCK_TIME_IS_VALID (duration) ? duration : 0);
  const GstClockTime start = MAX (pts, timeline->segment.start);
  const GstClockTime end = MIN (claimed_end, timeline->segment.stop);

  if (end < start)
    return TRUE;
  g_clear_pointer (&stream->partial, gst_memory_unref);
  if (!stream->running && !begin_run (stream, start))
    return FALSE;

  guint64 end_frame = gst_nsr_timeline_get_frame (timeline, end);

  /* Jitter moves a GAP, but does not change its length. */
  if (gst_nsr_timeline_compare (timeline, start, stream->analysis.frames) == 0)
    end_frame += stream->analysis.frames - gst_nsr_timeline_get_frame (timeline, start);
  return add_hole_until (stream, end_frame);
}

static gboolean
handle_gap (GstNsrStream *stream, GstEvent *gap)
{
  if (stream->failed || (has_format (stream) && !stream->reverse && !count_gap (stream, gap))) {
    gst_event_unref (gap);
    return FALSE;
  }
  return send_in_order (stream, gap);
}

static gboolean
handle_segment (GstNsrStream *stream, GstEvent *event)
{
  GstSegment segment;

  gst_event_copy_segment (event, &segment);
  if (segment.format != GST_FORMAT_TIME)
    gst_segment_init (&segment, GST_FORMAT_TIME);
  /* A repeat tells nobody anything new. */
  if (stream->running && gst_segment_is_equal (&segment, &stream->timeline.segment)) {
    gst_event_unref (event);
    return TRUE;
  }

  drain (stream);
  stream->timeline.segment = segment;
  stream->next_pts = segment.start;
  stream->reverse = segment.rate < 0 || segment.applied_rate < 0;
  if (stream->reverse || !stream->analysis.holds) {
    gst_nsr_output_note_segment (&stream->output, &segment);
    return gst_pad_push_event (stream->output.pad, event);
  }

  const guint32 seqnum = gst_event_get_seqnum (event);

  gst_event_unref (event);
  return gst_nsr_output_segment (&stream->output, &segment, seqnum);
}

static gboolean
handle_eos (GstNsrStream *stream, GstEvent *event)
{
  drain (stream);
  if (!stream->failed) {
    if (has_format (stream))
      gst_nsr_output_ensure_buffer (&stream->output);
    /* No buffer is left whose flow could take this failure upstream. */
    if (stream->output.flow < GST_FLOW_EOS)
      GST_ELEMENT_FLOW_ERROR (stream->analysis.element, stream->output.flow);
    gst_nsr_analysis_post_summary (&stream->analysis);
  }
  return gst_pad_push_event (stream->output.pad, event);
}

static gboolean
restore_sticky_event (GstPad *sinkpad, GstEvent **event, gpointer srcpad)
{
  if (GST_EVENT_TYPE (*event) > GST_EVENT_SEGMENT)
    gst_pad_store_sticky_event (srcpad, *event);
  return TRUE;
}

static gboolean
handle_flush_stop (GstNsrStream *stream, GstEvent *event)
{
  flush (stream);

  const gboolean ok = gst_pad_push_event (stream->output.pad, event);

  /* Tags and the like outlive a flush, also those that were still held. */
  gst_pad_sticky_events_foreach (stream->pad, restore_sticky_event, stream->output.pad);
  return ok;
}

gboolean
gst_nsr_stream_event (GstNsrStream *stream, GstEvent *event)
{
  switch (GST_EVENT_TYPE (event)) {
  case GST_EVENT_FLUSH_STOP:
    return handle_flush_stop (stream, event);
  case GST_EVENT_SEGMENT:
    return handle_segment (stream, event);
  case GST_EVENT_GAP:
    return handle_gap (stream, event);
  case GST_EVENT_EOS:
    return handle_eos (stream, event);
  case GST_EVENT_STREAM_START:
  case GST_EVENT_STREAM_GROUP_DONE:
  case GST_EVENT_SEGMENT_DONE:
    drain (stream);
    return send_in_order (stream, event);
  default:
    return send_in_order (stream, event);
  }
}
