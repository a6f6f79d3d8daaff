/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "model.h"

#define OPEN_END G_MAXUINT64
/* Times are rounded to nanoseconds at several steps. */
#define ROUNDING 3

typedef struct {
  guint64 index, start, end;
  GstClockTime start_time, output_start;
} Region;

typedef struct {
  RunStart start;
  guint64 origin;
  GByteArray *analysed; /* with zeros for holes and for buffers flagged GAP */
  GByteArray *pushed;   /* with zeros for holes only */
  GArray *regions;      /* of Region, as the messages have them */
  GArray *alarms;       /* of their start frames */
  guint64 frames, frames_collected;
  gboolean adjusted, ended;
} Run;

/* A frame that was pushed in a buffer. */
typedef struct {
  const Run *run;
  guint64 position;
  guint markers_before;
  gboolean flagged_gap;
  const Region *region;
} Frame;

typedef struct {
  GstMiniObject *object;
  const Run *run;        /* at the time */
  guint64 frames_before; /* of that run, before the push that brought the object out */
} Sent;

struct Model {
  Rig *rig;
  ModelOptions options;
  gboolean mutes, removes, closes_up, splits, untouched;
  guint64 next_index;
  GPtrArray *runs;
  Run *run;
  GArray *frames, *sent;
  guint markers, jumps_back;
};

/* How far the check of the output has come. */
typedef struct {
  guint frames, markers, steps_back;
  GstAudioInfo info;
  GstSegment segment;
  GstClockTime pts, end;
} Progress;

static void
run_free (gpointer data)
{
  Run *run = data;

  g_byte_array_unref (run->analysed);
  g_byte_array_unref (run->pushed);
  g_array_unref (run->regions);
  g_array_unref (run->alarms);
  g_free (run);
}

Model *
model_new (Rig *rig, const ModelOptions *options, guint64 first_index)
{
  Model *model = g_new0 (Model, 1);
  const gboolean passes = g_str_equal (options->action, "pass");

  model->rig = rig;
  model->options = *options;
  model->mutes = g_str_equal (options->action, "mute");
  model->removes = !passes && !model->mutes;
  model->closes_up =
      g_str_equal (options->action, "squash") || g_str_equal (options->action, "trim");
  model->splits = g_str_equal (options->action, "split");
  model->untouched = passes && !options->attach_meta;
  model->next_index = first_index;
  model->runs = g_ptr_array_new_with_free_func (run_free);
  model->frames = g_array_new (FALSE, FALSE, sizeof (Frame));
  model->sent = g_array_new (FALSE, FALSE, sizeof (Sent));
  return model;
}

static GstClockTime
time_of (const Run *run, guint64 frames)
{
  return gst_util_uint64_scale (frames, GST_SECOND, run->start.info.rate);
}

static GstClockTime
stream_time_of (const Run *run, guint64 frame)
{
  return run->start.anchor - run->start.segment.start + run->start.segment.time +
         time_of (run, frame);
}

static void
assert_near (GstClockTime time, GstClockTime expected, GstClockTime tolerance)
{
  g_assert_cmpuint (time, <=, expected + tolerance + ROUNDING);
  g_assert_cmpuint (expected, <=, time + tolerance + ROUNDING);
}

void
model_begin_run (Model *model, const RunStart *start)
{
  Run *run = g_new0 (Run, 1);

  run->start = *start;
  run->origin = gst_util_uint64_scale_round (stream_time_of (run, 0), start->info.rate, GST_SECOND);
  run->analysed = g_byte_array_new ();
  run->pushed = g_byte_array_new ();
  run->regions = g_array_new (FALSE, FALSE, sizeof (Region));
  run->alarms = g_array_new (FALSE, FALSE, sizeof (guint64));
  run->adjusted = start->settings.auto_threshold;
  model->jumps_back += start->jumps_back;
  g_ptr_array_add (model->runs, run);
  model->run = run;
}

void
model_end_run (Model *model)
{
  model->run->ended = TRUE;
}

void
model_note_adjustment (Model *model)
{
  model->run->adjusted = TRUE;
}

static void
append_zeros (GByteArray *bytes, const Run *run, gsize frames)
{
  const gsize size = frames * run->start.info.bpf;

  g_byte_array_set_size (bytes, bytes->len + size);
  gst_audio_format_info_fill_silence (run->start.info.finfo, bytes->data + bytes->len - size, size);
}

void
model_add_buffer (Model *model, const Signal *audio, gboolean flagged_gap)
{
  Run *run = model->run;

  g_byte_array_append (run->pushed, audio->data, audio->frames * audio->frame_size);
  if (flagged_gap)
    append_zeros (run->analysed, run, audio->frames);
  else
    g_byte_array_append (run->analysed, audio->data, audio->frames * audio->frame_size);
  for (gsize i = 0; i < audio->frames; i++) {
    const Frame frame = {run, run->frames++, model->markers, flagged_gap, NULL};

    g_array_append_val (model->frames, frame);
  }
}

void
model_add_hole (Model *model, guint64 frames)
{
  append_zeros (model->run->pushed, model->run, frames);
  append_zeros (model->run->analysed, model->run, frames);
  model->run->frames += frames;
}

GstEvent *
model_add_marker (Model *model)
{
  return gst_event_new_custom (
      GST_EVENT_CUSTOM_DOWNSTREAM,
      gst_structure_new ("marker", "id", G_TYPE_UINT64, (guint64) model->markers++, NULL));
}

static Region *
last_region (const Run *run)
{
  return run->regions->len > 0 ? &g_array_index (run->regions, Region, run->regions->len - 1)
                               : NULL;
}

static void
collect_message (Model *model, const GstStructure *fields)
{
  Run *run = model->run;

  g_assert (run);

  const Region *previous = last_region (run);
  const GstClockTime start_time = get_count (fields, "start");
  const guint64 start = gst_util_uint64_scale_round (
      start_time + ROUNDING - stream_time_of (run, 0), run->start.info.rate, GST_SECOND);

  assert_near (start_time, stream_time_of (run, start), 0);
  g_assert_cmpuint (get_count (fields, "running-time"), ==,
                    start_time - run->start.segment.time + run->start.segment.base);
  if (gst_structure_has_name (fields, "nsr-alarm")) {
    g_array_append_val (run->alarms, start);
    return;
  }

  g_assert_cmpuint (get_count (fields, "start-frame"), ==, run->origin + start);
  if (gst_structure_has_name (fields, "nsr-start")) {
    const Region region = {model->next_index++, start, OPEN_END, start_time, 0};

    g_assert_true (!previous || previous->end <= start);
    g_array_append_val (run->regions, region);
  } else {
    Region *region = last_region (run);

    g_assert_true (region && region->start == start && region->end == OPEN_END);
    region->end = get_count (fields, "end-frame") - run->origin;
    region->output_start = get_count (fields, "output-start");
    g_assert_true (start < region->end && region->end <= run->frames);
    assert_near (get_count (fields, "end"), stream_time_of (run, region->end), 0);
  }
  g_assert_cmpuint (get_count (fields, "index"), ==, last_region (run)->index);
}

void
model_collect (Model *model)
{
  GPtrArray *log = model->rig->log;

  for (guint i = 0; i < log->len; i++) {
    gpointer entry = log->pdata[i];

    if (!GST_IS_MESSAGE (entry)) {
      const Sent sent = {gst_mini_object_ref (entry), model->run,
                         model->run ? model->run->frames_collected : 0};

      g_array_append_val (model->sent, sent);
    } else if (GST_MESSAGE_TYPE (entry) != GST_MESSAGE_LATENCY) {
      g_assert_cmpstr (GST_MESSAGE_TYPE_NAME (entry), ==, "element");
      if (!gst_message_has_name (entry, "nsr-summary"))
        collect_message (model, gst_message_get_structure (entry));
    }
  }
  g_ptr_array_set_size (log, 0);
  if (model->run)
    model->run->frames_collected = model->run->frames;
}

/* Pieces that max-region cut touch one another, and other regions never do. */
static void
check_regions (const Run *run, const GArray *expected)
{
  const guint64 longest = run->start.settings.max_region;
  guint next = 0;
  guint64 start = expected->len > 0 ? RANGE (expected, 0).start : 0;

  for (guint i = 0; i < run->regions->len; i++) {
    const Region *region = &g_array_index (run->regions, Region, i);

    g_assert_cmpuint (next, <, expected->len);
    g_assert_cmpuint (region->start, ==, start);
    if (region->end == OPEN_END)
      break;
    g_assert_true (longest == 0 || region->end - region->start <= longest);
    start = region->end;
    if (region->end != RANGE (expected, next).end)
      g_assert_true (longest > 0 && RANGE (expected, next).end - region->start > longest);
    else if (++next < expected->len)
      start = RANGE (expected, next).start;
  }
  g_assert_true (!run->ended || next == expected->len);
}

static void
check_messages (const Run *run)
{
  const NsrSettings *settings = &run->start.settings;
  const Signal signal = {settings->format,    settings->channels,  run->frames,
                         run->start.info.bpf, run->analysed->data, NULL};
  g_autoptr (GArray) regions = reference_regions (&signal, settings);

  check_regions (run, regions);
  if (settings->alarm == 0) {
    g_assert_cmpuint (run->alarms->len, ==, 0);
  } else if (run->ended) {
    g_autoptr (GArray) alarms = reference_alarms (&signal, settings);

    g_assert_cmpuint (run->alarms->len, ==, alarms->len);
    for (guint i = 0; i < alarms->len; i++)
      g_assert_cmpuint (g_array_index (run->alarms, guint64, i), ==, RANGE (alarms, i).start);
  }
}

/* Leaves in `frames` those that must come out, each with its region. */
static void
apply_action (Model *model)
{
  const Run *run = NULL;
  guint kept = 0, next = 0;

  for (guint i = 0; i < model->frames->len; i++) {
    Frame frame = g_array_index (model->frames, Frame, i);
    const Region *regions = (const Region *) (gconstpointer) frame.run->regions->data;

    if (frame.run != run)
      next = 0;
    run = frame.run;
    while (next < run->regions->len && regions[next].end <= frame.position)
      next++;
    if (next < run->regions->len && regions[next].start <= frame.position)
      frame.region = &regions[next];
    if (frame.region || !model->removes)
      g_array_index (model->frames, Frame, kept++) = frame;
  }
  g_array_set_size (model->frames, kept);
}

static const Frame *
frame_at (const Model *model, guint index)
{
  return index < model->frames->len ? &g_array_index (model->frames, Frame, index) : NULL;
}

static gboolean
continues (const Frame *before, const Frame *after)
{
  return before && after && before->run == after->run && before->position + 1 == after->position;
}

static void
check_contents (const Model *model, GstBuffer *buffer, const Frame *first, gsize frames)
{
  const Run *run = first->run;
  const gboolean muted = model->mutes && !first->region;
  g_autoptr (GByteArray) zeros = g_byte_array_new ();

  append_zeros (zeros, run, frames);
  g_assert_cmpint (
      gst_buffer_memcmp (buffer, 0,
                         muted ? zeros->data
                               : run->pushed->data + first->position * run->start.info.bpf,
                         zeros->len),
      ==, 0);
  g_assert_cmpint (GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP), ==,
                   muted || first->flagged_gap);
}

static void
check_marks (const Model *model, GstBuffer *buffer, guint from, guint to)
{
  const Frame *before = frame_at (model, from - 1), *first = frame_at (model, from);
  const Frame *after = frame_at (model, to);
  const Region *region = first->region;
  const GstStructure *meta = get_region_meta (buffer);
  const gboolean opens = !before || before->region != region;

  if (model->splits)
    g_assert_cmpint (GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_DELTA_UNIT), ==, !opens);
  if (model->closes_up)
    g_assert_cmpint (GST_BUFFER_IS_DISCONT (buffer), ==, !before);
  else if (model->removes && !continues (before, first))
    g_assert_true (GST_BUFFER_IS_DISCONT (buffer));

  g_assert_cmpint (meta != NULL, ==, region && model->options.attach_meta);
  if (!meta)
    return;
  g_assert_cmpuint (get_count (meta, "index"), ==, region->index);
  g_assert_cmpuint (get_count (meta, "start"), ==, region->start_time);
  g_assert_cmpint (get_flag (meta, "first"), ==, opens);
  g_assert_cmpint (get_flag (meta, "last"), ==, !after || after->region != region);
}

static void
check_times (const Model *model, GstBuffer *buffer, guint from, guint to, Progress *progress)
{
  const Frame *before = frame_at (model, from - 1), *first = frame_at (model, from);
  const Run *run = first->run;
  const Region *region = first->region;
  const GstClockTime pts = GST_BUFFER_PTS (buffer);

  assert_near (GST_BUFFER_DURATION (buffer), time_of (run, to - from), 0);
  g_assert_cmpuint (progress->segment.start, ==, run->start.segment.start);
  g_assert_cmpuint (progress->segment.time, ==, run->start.segment.time);
  if (model->closes_up)
    g_assert_cmpuint (pts, ==, progress->end);
  else
    assert_near (pts, run->start.anchor + time_of (run, first->position), model->options.jitter);

  if (region && region->end != OPEN_END && (!before || before->region != region))
    g_assert_cmpuint (region->output_start, ==,
                      model->closes_up
                          ? gst_segment_to_stream_time (&progress->segment, GST_FORMAT_TIME, pts)
                          : region->start_time);
}

static void
check_wait (const Model *model, const Sent *sent, guint from, guint to)
{
  const Frame *first = frame_at (model, from);
  const Run *run = first->run;
  /* Unless the input is live, a buffer is not cut just to send part of it sooner. */
  const guint64 slack = model->options.live ? 0 : MODEL_MAX_BUFFER;
  const gboolean waits_to_carry_last =
      first->region && model->options.attach_meta &&
      !continues (frame_at (model, to - 1), frame_at (model, to)) &&
      (!model->options.live || to == from + 1);

  if (sent->run == run && !run->adjusted && sent->frames_before > first->position + slack &&
      !waits_to_carry_last)
    g_assert_cmpuint (time_of (run, sent->frames_before - first->position - slack), <=,
                      run->start.latency);
}

static void
check_buffer (const Model *model, const Sent *sent, Progress *progress)
{
  g_assert (progress->info.bpf > 0);

  GstBuffer *buffer = GST_BUFFER (sent->object);
  const gsize size = gst_buffer_get_size (buffer);
  const guint from = progress->frames, to = from + size / progress->info.bpf;
  const Frame *first = frame_at (model, from);

  if (!first) {
    /* This is only there to let a muxer finish. */
    g_assert_cmpuint (from, ==, 0);
    g_assert_cmpuint (size, ==, model->splits ? progress->info.bpf : 0);
    g_assert_null (get_region_meta (buffer));
    return;
  }
  g_assert_true (size > 0 && size % progress->info.bpf == 0 && to <= model->frames->len);
  g_assert_true (gst_audio_info_is_equal (&progress->info, &first->run->start.info));
  for (guint i = from; i < to; i++) {
    g_assert_true (i == from || continues (frame_at (model, i - 1), frame_at (model, i)));
    g_assert_true (frame_at (model, i)->region == first->region);
    g_assert_cmpuint (frame_at (model, i)->markers_before, ==, progress->markers);
  }
  check_contents (model, buffer, first, to - from);
  check_marks (model, buffer, from, to);
  check_times (model, buffer, from, to, progress);
  check_wait (model, sent, from, to);
  progress->frames = to;
}

static void
check_order (const Model *model, GstClockTime pts, GstClockTime duration, Progress *progress)
{
  const gboolean goes_back =
      pts < progress->pts || (model->options.jitter == 0 && pts + ROUNDING < progress->end);

  /* Each jump backward in the input explains one in the output. */
  g_assert_true (!goes_back || (!model->closes_up && progress->steps_back++ < model->jumps_back));
  progress->pts = pts;
  progress->end = pts + duration;
}

static void
check_event (const Model *model, GstEvent *event, Progress *progress)
{
  GstClockTime pts, duration;
  GstSegment segment;
  GstCaps *caps;

  switch (GST_EVENT_TYPE (event)) {
  case GST_EVENT_CAPS:
    gst_event_parse_caps (event, &caps);
    g_assert_true (gst_audio_info_from_caps (&progress->info, caps));
    break;
  case GST_EVENT_SEGMENT:
    gst_event_copy_segment (event, &segment);
    if (model->closes_up && progress->segment.format == GST_FORMAT_TIME)
      g_assert_cmpuint (segment.base, ==,
                        progress->segment.base + progress->end - progress->segment.start);
    progress->segment = segment;
    progress->pts = progress->end = segment.start;
    break;
  case GST_EVENT_GAP:
    gst_event_parse_gap (event, &pts, &duration);
    g_assert_true (!model->splits || progress->frames > 0);
    g_assert_true (!model->closes_up || (duration == 0 && progress->frames == 0));
    check_order (model, pts, duration, progress);
    break;
  case GST_EVENT_CUSTOM_DOWNSTREAM:
    g_assert_cmpuint (get_count (gst_event_get_structure (event), "id"), ==, progress->markers++);
    break;
  default:
    break;
  }
}

static void
check_output (Model *model)
{
  Progress progress = {0};

  apply_action (model);
  for (guint i = 0; i < model->sent->len; i++) {
    const Sent *sent = &g_array_index (model->sent, Sent, i);

    if (GST_IS_BUFFER (sent->object)) {
      check_buffer (model, sent, &progress);
      check_order (model, GST_BUFFER_PTS (sent->object), GST_BUFFER_DURATION (sent->object),
                   &progress);
    } else {
      check_event (model, GST_EVENT (sent->object), &progress);
    }
  }

  const Frame *unsent = frame_at (model, progress.frames);

  g_assert_true (!unsent || !unsent->run->ended);
  g_assert_true (progress.markers == model->markers || (model->run && !model->run->ended));
}

void
model_finish (Model *model, ModelTotals *totals)
{
  for (guint i = 0; i < model->runs->len; i++) {
    const Run *run = model->runs->pdata[i];

    if (!run->adjusted)
      check_messages (run);
    totals->frames += run->frames;
    for (guint k = 0; k < run->regions->len; k++) {
      const Region *region = &g_array_index (run->regions, Region, k);

      g_assert_true (region->end != OPEN_END || !run->ended);
      totals->regions += region->end != OPEN_END;
      totals->sound_frames += region->end != OPEN_END ? region->end - region->start : 0;
    }
  }
  totals->next_index = model->next_index;
  if (!model->untouched)
    check_output (model);

  for (guint i = 0; i < model->sent->len; i++)
    gst_mini_object_unref (g_array_index (model->sent, Sent, i).object);
  g_array_unref (model->sent);
  g_array_unref (model->frames);
  g_ptr_array_unref (model->runs);
  g_free (model);
}
