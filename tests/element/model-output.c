/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checks the buffers and events that came out, given the regions that the messages told of. */
#include <math.h>

#include "model-record.h"

#define SKIP_FADE_TIME ((GstClockTime) 5 * GST_MSECOND)

/* How far the check has come. */
typedef struct {
  guint next;          /* the frame that has to come out next, or the number of frames */
  const Frame *before; /* the last that has */
  guint markers, steps_back;
  gboolean has_closed_up;
  GstAudioInfo info;
  GstSegment segment;
  GstClockTime pts, end;
} Progress;

static gboolean
is (const Treatment *treatment, const gchar *action)
{
  return g_str_equal (treatment->action, action);
}

static gboolean
squashes (const Treatment *treatment)
{
  return is (treatment, "squash") || is (treatment, "trim");
}

static gboolean
closes_up (const Treatment *treatment)
{
  return squashes (treatment) || is (treatment, "skip");
}

static gboolean
is_untouched (const Treatment *treatment)
{
  return is (treatment, "pass") && !treatment->attach_meta;
}

static Frame *
frame_at (const Model *model, guint index)
{
  return index < model->frames->len ? &g_array_index (model->frames, Frame, index) : NULL;
}

static gboolean
continues (const Frame *before, const Frame *after)
{
  return before && after && before->stretch == after->stretch &&
         before->position + 1 == after->position;
}

static guint64
get_fade_frames (const Frame *frame)
{
  const Treatment *treatment = frame->treatment;
  const GstClockTime time = MAX (treatment->fade_time, is (treatment, "skip") * SKIP_FADE_TIME);
  const guint64 frames = GST_CLOCK_TIME_TO_FRAMES (time, frame->stretch->info.rate);

  return is (treatment, "pass") ? 0 : MAX (frames, time > 0);
}

static void
decide_fates (Model *model)
{
  guint64 begun = 0, total = 0;
  guint next = 0, k = 0;

  for (guint i = 0; i < model->stretches->len; i++)
    total += ((const Stretch *) model->stretches->pdata[i])->regions->len;
  for (guint i = 0; i < model->frames->len; i++) {
    Frame *frame = frame_at (model, i);

    for (; model->stretches->pdata[k] != frame->stretch; k++, next = 0)
      begun += ((const Stretch *) model->stretches->pdata[k])->regions->len;

    const GArray *regions = frame->stretch->regions;

    while (next < regions->len && g_array_index (regions, Region, next).end <= frame->position)
      next++;
    if (next < regions->len && g_array_index (regions, Region, next).start <= frame->position)
      frame->region = &g_array_index (regions, Region, next);

    const gboolean after_all = !frame->region && begun + next == total;
    /* Until the end, any pause may turn out to have a region after it. */
    const gboolean between = begun + next > 0 && !(after_all && model_is_over (model));

    if (after_all && model_has_stopped (model) && !is_untouched (frame->treatment))
      frame->fate = REMOVED;
    else if (frame->region || is (frame->treatment, "pass") ||
             (between && is (frame->treatment, "trim")))
      frame->fate = KEPT;
    else
      frame->fate = is (frame->treatment, "mute") ? MUTED : REMOVED;
  }
}

/* Frames `from` to `to` are kept and continuous, and those around them are not. */
static void
decide_gains_between (Model *model, guint from, guint to)
{
  const Frame *first = frame_at (model, from), *last = frame_at (model, to - 1);
  const gdouble fade = (gdouble) get_fade_frames (first);
  const gboolean fades_in = fade > 0 && first->position > 0;
  const gboolean fades_out = fade > 0 && last->position + 1 < last->stretch->frames;

  for (guint i = from; i < to; i++)
    frame_at (model, i)->gain = (fades_in ? fmin ((i - from) / fade, 1) : 1) *
                                (fades_out ? fmin ((to - 1 - i) / fmin (fade, to - from), 1) : 1);
}

static void
decide_gains (Model *model)
{
  for (guint from = 0, to = 1; from < model->frames->len; to++) {
    const Frame *last = frame_at (model, to - 1), *next = frame_at (model, to);

    if (continues (last, next) && next->fate == last->fate)
      continue;
    if (last->fate == KEPT)
      decide_gains_between (model, from, to);
    from = to;
  }
}

/* The first frame from `index` on that has to come out. */
static guint
pass_over_removed (const Model *model, guint index)
{
  while (index < model->frames->len && frame_at (model, index)->fate == REMOVED)
    index++;
  return index;
}

static void
check_contents (GstBuffer *buffer, const Frame *first, gsize frames)
{
  const Stretch *stretch = first->stretch;
  const gsize frame_size = stretch->info.bpf;
  const Signal in = stretch_view (stretch, stretch->pushed->data, stretch->frames);
  const GstAudioFormatInfo *format = stretch->info.finfo;
  /* A frame may be rounded once for each of the two fades. */
  const gdouble step = GST_AUDIO_FORMAT_INFO_IS_FLOAT (format) ? 1e-6 : exp2 (1 - format->depth);
  GstMapInfo map;

  g_assert_cmpint (GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP), ==,
                   first->fate == MUTED || first->flagged_gap);
  g_assert_true (gst_buffer_map (buffer, &map, GST_MAP_READ));

  const Signal out = stretch_view (stretch, map.data, frames);

  for (gsize i = 0; i < frames; i++) {
    const Frame *frame = first + i;

    if (frame->fate == KEPT && (frame->gain == 1 || frame->flagged_gap)) {
      g_assert_true (memcmp (out.data + i * frame_size, in.data + frame->position * frame_size,
                             frame_size) == 0);
      continue;
    }
    for (guint c = 0; c < out.channels; c++)
      g_assert_cmpfloat (
          fabs (signal_get (&out, i, c) - signal_get (&in, frame->position, c) * frame->gain), <=,
          frame->gain > 0 ? step : 0);
  }
  gst_buffer_unmap (buffer, &map);
}

static void
check_marks (GstBuffer *buffer, const Frame *before, const Frame *first, const Frame *after,
             gboolean catches_up)
{
  const Treatment *treatment = first->treatment;
  const Region *region = first->region;
  const GstStructure *meta = get_region_meta (buffer);
  const gboolean opens = !before || before->region != region;

  if (is (treatment, "split"))
    g_assert_cmpint (GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_DELTA_UNIT), ==, !opens);
  if (closes_up (treatment) && !catches_up && (!before || before->treatment == treatment))
    g_assert_cmpint (GST_BUFFER_IS_DISCONT (buffer), ==, !before);
  else if ((is (treatment, "drop") || is (treatment, "split")) && !continues (before, first))
    g_assert_true (GST_BUFFER_IS_DISCONT (buffer));

  g_assert_cmpint (meta != NULL, ==, region && treatment->attach_meta);
  if (!meta)
    return;
  g_assert_cmpuint (get_count (meta, "index"), ==, region->index);
  g_assert_cmpuint (get_count (meta, "start"), ==, region->start_time);
  g_assert_cmpint (get_flag (meta, "first"), ==, opens);
  g_assert_cmpint (get_flag (meta, "last"), ==, !after || after->region != region);
}

/* Times that jitter has put before the segment count on backward. */
static GstClockTimeDiff
to_stream_time (const GstSegment *segment, GstClockTime pts)
{
  return (GstClockTimeDiff) (pts - segment->start + segment->time);
}

static void
check_times (const Model *model, GstBuffer *buffer, const Frame *first, gsize frames,
             const Progress *progress)
{
  const Stretch *stretch = first->stretch;
  const Region *region = first->region;
  const GstClockTime pts = GST_BUFFER_PTS (buffer);
  const GstClockTime time = to_stream_time (&progress->segment, pts);

  assert_near (GST_BUFFER_DURATION (buffer), stretch_get_duration (stretch, frames), 0);
  /* Under an earlier `split`, time may have gone by with no GAP event to show for it. */
  if (closes_up (first->treatment) && (progress->before || model->treatments->len == 1))
    g_assert_cmpuint (pts, ==, progress->end);
  if (!squashes (first->treatment)) {
    assert_near (pts, stretch_get_pts (stretch, first->position), model->jitter);
    assert_near (time, stretch_to_stream_time (stretch, pts), 0);
  }
  if (!progress->has_closed_up)
    g_assert_true (gst_segment_is_equal (&progress->segment, &stretch->segment));

  /* A region that starts in a hole may have begun under the action before. */
  if (region && region->end != OPEN_END && first->position == region->start)
    g_assert_cmpuint (region->output_start, ==,
                      squashes (first->treatment) ? time : region->start_time);
}

static void
check_wait (const Model *model, const Sent *sent, guint from, guint to)
{
  const Frame *first = frame_at (model, from);
  const gboolean live = stretch_get_settings (first->stretch)->live;
  const guint64 fade = get_fade_frames (first);
  /* Unless the input is live, a buffer is not cut just to send part of it sooner. */
  const guint64 slack = live ? 0 : MODEL_MAX_BUFFER * (fade > 0 ? 3 : 1);

  /* The last frame before a hole waits in case it has to carry `last`, and its fade with it. */
  for (guint i = to; first->treatment->attach_meta && i <= to + fade + (live ? 0 : slack); i++)
    if (!continues (frame_at (model, i - 1), frame_at (model, i)) &&
        (!live || fade > 0 || to == from + 1))
      return;
  if (sent->stretch == first->stretch && first->position >= sent->latency_from &&
      sent->frames > first->position + slack)
    g_assert_cmpuint (stretch_get_duration (first->stretch, sent->frames - first->position - slack),
                      <=, sent->latency);
}

static void
check_order (const Model *model, GstClockTime pts, GstClockTime duration, Progress *progress)
{
  const gboolean goes_back =
      pts < progress->pts || (model->jitter == 0 && pts + ROUNDING < progress->end);

  /* Each step back in the input explains one in the output. */
  g_assert_true (!goes_back || progress->steps_back++ < model->steps_back);
  progress->pts = pts;
  progress->end = pts + duration;
}

/* The scenario checks that these come out as they go in. */
static void
pass_over_untouched (const Model *model, GstBuffer *buffer, Progress *progress)
{
  for (const Frame *frame;
       (frame = frame_at (model, progress->next)) && is_untouched (frame->treatment);
       progress->before = frame)
    progress->next = pass_over_removed (model, progress->next + 1);
  progress->pts = 0;
  if (GST_BUFFER_PTS_IS_VALID (buffer))
    progress->end = GST_BUFFER_PTS (buffer) +
                    (GST_BUFFER_DURATION_IS_VALID (buffer) ? GST_BUFFER_DURATION (buffer) : 0);
}

static void
check_buffer (const Model *model, const Sent *sent, Progress *progress)
{
  g_assert (progress->info.bpf > 0);

  GstBuffer *buffer = GST_BUFFER (sent->object);
  const gsize size = gst_buffer_get_size (buffer), frames = size / progress->info.bpf;
  const guint from = progress->next, to = from + frames;
  const Frame *first = frame_at (model, from);

  if (!first) {
    /* This is only there to let a muxer finish. */
    g_assert_null (progress->before);
    g_assert_cmpuint (size, ==, is (sent->treatment, "split") ? progress->info.bpf : 0);
    g_assert_null (get_region_meta (buffer));
    return;
  }
  g_assert_true (size > 0 && size % progress->info.bpf == 0 && to <= model->frames->len);
  g_assert_true (gst_audio_info_is_equal (&progress->info, &first->stretch->info));
  for (const Frame *frame = first; frame < first + frames; frame++) {
    g_assert_true (frame == first || continues (frame - 1, frame));
    g_assert_true (frame->region == first->region && frame->fate == first->fate);
    g_assert_cmpuint (frame->markers_before, ==, progress->markers);
  }
  progress->next = pass_over_removed (model, to);
  check_contents (buffer, first, frames);
  check_marks (buffer, progress->before, first, frame_at (model, progress->next),
               model->catches_up);
  check_times (model, buffer, first, frames, progress);
  check_wait (model, sent, from, to);
  check_order (model, GST_BUFFER_PTS (buffer), GST_BUFFER_DURATION (buffer), progress);
  progress->before = first + frames - 1;
}

static void
check_segment (const Model *model, const Sent *sent, Progress *progress)
{
  const GstSegment *old = &progress->segment;
  const GstClockTime reached = old->base + progress->end - old->start;
  GstSegment segment;

  gst_event_copy_segment (GST_EVENT (sent->object), &segment);
  if (closes_up (sent->treatment) && progress->before &&
      progress->before->treatment == sent->treatment) {
    g_assert_cmpuint (segment.base, >=, reached);
    g_assert_true (segment.base == reached || model->catches_up);
  }
  progress->segment = segment;
  progress->end = segment.start;
  progress->pts = 0;
}

static void
check_event (const Model *model, const Sent *sent, Progress *progress)
{
  GstEvent *event = GST_EVENT (sent->object);
  GstClockTime pts, duration;
  GstCaps *caps;

  switch (GST_EVENT_TYPE (event)) {
  case GST_EVENT_CAPS:
    gst_event_parse_caps (event, &caps);
    g_assert_true (gst_audio_info_from_caps (&progress->info, caps));
    break;
  case GST_EVENT_SEGMENT:
    check_segment (model, sent, progress);
    break;
  case GST_EVENT_GAP:
    gst_event_parse_gap (event, &pts, &duration);
    g_assert_true (!is (sent->treatment, "split") || progress->before);
    g_assert_true (!closes_up (sent->treatment) || (duration == 0 && !progress->before));
    if (is_untouched (sent->treatment))
      progress->end = pts + duration;
    else
      check_order (model, pts, duration, progress);
    break;
  case GST_EVENT_CUSTOM_DOWNSTREAM:
    g_assert_cmpuint (get_count (gst_event_get_structure (event), "id"), ==, progress->markers++);
    break;
  default:
    break;
  }
}

void
model_check_output (Model *model)
{
  Progress progress = {0};

  decide_fates (model);
  decide_gains (model);
  progress.next = pass_over_removed (model, 0);
  for (guint i = 0; i < model->sent->len; i++) {
    const Sent *sent = &g_array_index (model->sent, Sent, i);

    progress.has_closed_up |= closes_up (sent->treatment);
    if (!GST_IS_BUFFER (sent->object))
      check_event (model, sent, &progress);
    else if (is_untouched (sent->treatment))
      pass_over_untouched (model, GST_BUFFER (sent->object), &progress);
    else
      check_buffer (model, sent, &progress);
  }

  const Frame *unsent = frame_at (model, progress.next);
  const gboolean all_ended = !model->stretch || model->stretch->ended;
  const gboolean may_wait = !model_is_over (model) && is (model->treatment, "trim");

  g_assert_true (!unsent || may_wait || (!unsent->stretch->ended && !model_is_over (model)));
  if (all_ended && !may_wait && !model_has_stopped (model))
    g_assert_cmpuint (progress.markers, ==, model->markers);
}
