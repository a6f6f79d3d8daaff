/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Records the stream, and checks each message as it comes. */
#include "model-record.h"

#define LAST(array, type) (&g_array_index (array, type, (array)->len - 1))

static void
stretch_free (gpointer data)
{
  Stretch *stretch = data;

  g_array_unref (stretch->updates);
  g_array_unref (stretch->anchors);
  g_byte_array_unref (stretch->analysed);
  g_byte_array_unref (stretch->pushed);
  g_array_unref (stretch->silences);
  g_array_unref (stretch->regions);
  g_array_unref (stretch->alarms);
  g_free (stretch);
}

GstClockTime
stretch_get_duration (const Stretch *stretch, guint64 frames)
{
  return gst_util_uint64_scale (frames, GST_SECOND, stretch->info.rate);
}

GstClockTime
stretch_get_pts (const Stretch *stretch, guint64 frame)
{
  const Anchor *anchor = LAST (stretch->anchors, Anchor);

  while (anchor->frame > frame)
    anchor--;
  return anchor->pts + stretch_get_duration (stretch, frame - anchor->frame);
}

GstClockTime
stretch_get_end_pts (const Stretch *stretch, guint64 end)
{
  return end > 0 ? stretch_get_pts (stretch, end - 1) + stretch_get_duration (stretch, 1)
                 : g_array_index (stretch->anchors, Anchor, 0).pts;
}

GstClockTime
stretch_to_stream_time (const Stretch *stretch, GstClockTime pts)
{
  return pts - stretch->segment.start + stretch->segment.time;
}

const NsrSettings *
stretch_get_settings (const Stretch *stretch)
{
  return &g_array_index (stretch->updates, Update, 0).settings;
}

Signal
stretch_view (const Stretch *stretch, guint8 *data, gsize frames)
{
  const NsrSettings *settings = stretch_get_settings (stretch);

  return (Signal){settings->format, settings->channels, frames, stretch->info.bpf, data, NULL};
}

void
assert_near (GstClockTime time, GstClockTime expected, GstClockTime tolerance)
{
  g_assert_cmpuint (time, <=, expected + tolerance + ROUNDING);
  g_assert_cmpuint (expected, <=, time + tolerance + ROUNDING);
}

Model *
model_new (Rig *rig, guint64 first_index, guint stop_after)
{
  Model *model = g_new0 (Model, 1);

  model->rig = rig;
  model->next_index = first_index;
  model->stop_after = stop_after;
  model->stretches = g_ptr_array_new_with_free_func (stretch_free);
  model->treatments = g_ptr_array_new_with_free_func (g_free);
  model->frames = g_array_new (FALSE, FALSE, sizeof (Frame));
  model->sent = g_array_new (FALSE, FALSE, sizeof (Sent));
  return model;
}

void
model_begin_stretch (Model *model, const GstSegment *segment, GstClockTime pts,
                     const NsrSettings *settings)
{
  Stretch *stretch = g_new0 (Stretch, 1);

  stretch->info = model->rig->info;
  stretch->segment = *segment;
  stretch->origin = gst_util_uint64_scale_round (stretch_to_stream_time (stretch, pts),
                                                 stretch->info.rate, GST_SECOND);
  stretch->updates = g_array_new (FALSE, FALSE, sizeof (Update));
  stretch->anchors = g_array_new (FALSE, FALSE, sizeof (Anchor));
  stretch->analysed = g_byte_array_new ();
  stretch->pushed = g_byte_array_new ();
  stretch->silences = g_array_new (FALSE, FALSE, sizeof (Range));
  stretch->regions = g_array_new (FALSE, FALSE, sizeof (Region));
  stretch->alarms = g_array_new (FALSE, FALSE, sizeof (Alarm));
  g_ptr_array_add (model->stretches, stretch);
  model->stretch = stretch;
  model_update_settings (model, settings);
  model_add_anchor (model, pts);
}

void
model_end_stretch (Model *model)
{
  model->stretch->ended = TRUE;
}

void
model_set_treatment (Model *model, const Treatment *treatment)
{
  Treatment *copy = g_memdup2 (treatment, sizeof *treatment);

  g_ptr_array_add (model->treatments, copy);
  model->treatment = copy;
}

void
model_update_settings (Model *model, const NsrSettings *settings)
{
  const Update update = {model->stretch->frames, *settings};

  g_array_append_val (model->stretch->updates, update);
}

void
model_add_anchor (Model *model, GstClockTime pts)
{
  Stretch *stretch = model->stretch;
  const Anchor anchor = {stretch->frames, pts};

  model->steps_back += stretch->anchors->len > 0 && pts < stretch_get_pts (stretch, anchor.frame);
  g_array_append_val (stretch->anchors, anchor);
}

void
model_set_latency (Model *model, GstClockTime latency)
{
  model->latency = latency;
  model->latency_from = model->stretch->frames;
}

void
model_allow_jitter (Model *model, GstClockTime jitter)
{
  model->jitter = MAX (model->jitter, jitter);
}

void
model_allow_catching_up (Model *model)
{
  model->catches_up = TRUE;
}

static void
append_zeros (GByteArray *bytes, const Stretch *stretch, gsize frames)
{
  const gsize size = frames * stretch->info.bpf;

  g_byte_array_set_size (bytes, bytes->len + size);
  gst_audio_format_info_fill_silence (stretch->info.finfo, bytes->data + bytes->len - size, size);
}

static void
add_silence (Stretch *stretch, guint64 frames)
{
  const Range silence = {stretch->frames, stretch->frames + frames};

  append_zeros (stretch->analysed, stretch, frames);
  g_array_append_val (stretch->silences, silence);
}

void
model_add_buffer (Model *model, const Signal *audio, gboolean flagged_gap)
{
  Stretch *stretch = model->stretch;

  g_byte_array_append (stretch->pushed, audio->data, audio->frames * audio->frame_size);
  if (flagged_gap)
    add_silence (stretch, audio->frames);
  else
    g_byte_array_append (stretch->analysed, audio->data, audio->frames * audio->frame_size);
  for (gsize i = 0; i < audio->frames; i++) {
    const Frame frame = {stretch, model->treatment, stretch->frames++, model->markers,
                         .flagged_gap = flagged_gap};

    g_array_append_val (model->frames, frame);
  }
}

void
model_add_hole (Model *model, guint64 frames)
{
  append_zeros (model->stretch->pushed, model->stretch, frames);
  add_silence (model->stretch, frames);
  model->stretch->frames += frames;
}

GstEvent *
model_add_marker (Model *model)
{
  return gst_event_new_custom (
      GST_EVENT_CUSTOM_DOWNSTREAM,
      gst_structure_new ("marker", "id", G_TYPE_UINT64, (guint64) model->markers++, NULL));
}

static GstClockTime
to_pts (const Stretch *stretch, GstClockTime stream_time)
{
  return stream_time - stretch->segment.time + stretch->segment.start;
}

static void
check_running_time (const Stretch *stretch, const GstStructure *fields)
{
  g_assert_cmpuint (get_count (fields, "running-time"), ==,
                    get_count (fields, "start") - stretch->segment.time + stretch->segment.base);
}

/* Regions follow the stream's clock, but within a segment they never go back. */
static GstClockTime
get_earliest_start (const Model *model)
{
  const Stretch *previous = model->region_stretch;

  if (!previous || !gst_segment_is_equal (&previous->segment, &model->stretch->segment))
    return 0;
  return to_pts (previous, LAST (previous->regions, Region)->end_time);
}

static void
collect_start (Model *model, const GstStructure *fields)
{
  Stretch *stretch = model->stretch;
  const GstClockTime earliest = get_earliest_start (model);
  const Region region = {model->next_index++, get_count (fields, "start-frame") - stretch->origin,
                         OPEN_END, get_count (fields, "start"),
                         .level_db = get_double (fields, "level-db")};

  g_assert_true (stretch->regions->len == 0 ||
                 LAST (stretch->regions, Region)->end <= region.start);
  g_assert_cmpuint (get_count (fields, "index"), ==, region.index);
  check_running_time (stretch, fields);
  g_assert_cmpuint (to_pts (stretch, region.start_time), >=, earliest);
  assert_near (to_pts (stretch, region.start_time),
               MAX (stretch_get_pts (stretch, region.start), earliest), 0);
  g_array_append_val (stretch->regions, region);
  model->region_stretch = stretch;
}

static void
collect_region (Model *model, const GstStructure *fields)
{
  const Stretch *stretch = model->region_stretch;

  g_assert (stretch);

  Region *region = LAST (stretch->regions, Region);

  g_assert_cmpuint (region->end, ==, OPEN_END);
  g_assert_cmpuint (get_count (fields, "index"), ==, region->index);
  g_assert_cmpuint (get_count (fields, "start"), ==, region->start_time);
  g_assert_cmpuint (get_count (fields, "start-frame"), ==, stretch->origin + region->start);
  region->end = get_count (fields, "end-frame") - stretch->origin;
  region->end_time = get_count (fields, "end");
  region->output_start = get_count (fields, "output-start");
  region->peak_db = get_double (fields, "peak-db");
  g_assert_true (region->start < region->end && region->end <= stretch->frames);

  const GstClockTime start = to_pts (stretch, region->start_time),
                     end = to_pts (stretch, region->end_time);
  const GstClockTime by_clock = stretch_get_end_pts (stretch, region->end);
  const GstClockTime by_length =
      start + stretch_get_duration (stretch, region->end - region->start);
  /* Where the clock is within rounding of the start, either is right. */
  const gboolean goes_by_clock =
      by_clock > start + ROUNDING || (by_clock + ROUNDING > start && end <= start + 2 * ROUNDING);

  g_assert_cmpuint (end, >, start);
  assert_near (end, goes_by_clock ? by_clock : by_length, 0);
  check_running_time (stretch, fields);
  model->regions++;
}

static void
collect_message (Model *model, const GstStructure *fields)
{
  g_assert_null (model->summary);
  if (gst_structure_has_name (fields, "nsr-summary")) {
    model->summary = gst_structure_copy (fields);
    return;
  }
  g_assert (model->stretch);
  if (gst_structure_has_name (fields, "nsr-alarm")) {
    const Alarm alarm = {get_count (fields, "start"), get_double (fields, "level-db")};

    check_running_time (model->stretch, fields);
    g_array_append_val (model->stretch->alarms, alarm);
  } else if (gst_structure_has_name (fields, "nsr-start")) {
    g_assert_false (model_has_stopped (model));
    collect_start (model, fields);
  } else {
    collect_region (model, fields);
  }
}

void
model_collect (Model *model)
{
  GPtrArray *log = model->rig->log;

  for (guint i = 0; i < log->len; i++) {
    gpointer entry = log->pdata[i];

    if (!GST_IS_MESSAGE (entry)) {
      const Sent sent = {gst_mini_object_ref (entry),
                         model->stretch,
                         model->treatment,
                         model->stretch ? model->stretch->frames_collected : 0,
                         model->latency_from,
                         model->latency};

      g_array_append_val (model->sent, sent);
    } else if (GST_MESSAGE_TYPE (entry) != GST_MESSAGE_LATENCY) {
      g_assert_cmpstr (GST_MESSAGE_TYPE_NAME (entry), ==, "element");
      collect_message (model, gst_message_get_structure (entry));
    }
  }
  g_ptr_array_set_size (log, 0);
  if (model->stretch)
    model->stretch->frames_collected = model->stretch->frames;
}

gboolean
model_has_stopped (const Model *model)
{
  return model->stop_after > 0 && model->regions >= model->stop_after;
}

gboolean
model_is_over (const Model *model)
{
  return model->summary != NULL;
}

static void
check_summary (const Model *model, ModelTotals *totals)
{
  const guint64 frames = get_count (model->summary, "frames");

  /* Buffers in doubt have not been counted when the element stops by itself. */
  if (model_has_stopped (model) && frames < totals->frames)
    totals->frames = frames;
  g_assert_cmpuint (frames, ==, totals->frames);
  g_assert_cmpuint (get_count (model->summary, "regions"), ==, totals->regions);
  g_assert_cmpuint (get_count (model->summary, "sound-frames"), ==, totals->sound_frames);
}

void
model_finish (Model *model, ModelTotals *totals)
{
  for (guint i = 0; i < model->stretches->len; i++) {
    const Stretch *stretch = model->stretches->pdata[i];
    const gboolean complete =
        stretch->ended && !(stretch == model->stretch && model_has_stopped (model));

    model_check_regions (stretch, complete);
    totals->frames += stretch->frames;
    for (guint k = 0; k < stretch->regions->len; k++) {
      const Region *region = &g_array_index (stretch->regions, Region, k);

      /* Its end may have been waiting to be reported when a flush came. */
      if (region->end == OPEN_END) {
        g_assert_true (stretch == model->region_stretch && !model_is_over (model));
        g_assert_true (!stretch->ended || g_str_equal (model->treatment->action, "trim"));
        continue;
      }
      totals->regions++;
      totals->sound_frames += region->end - region->start;
    }
  }
  totals->next_index = model->next_index;
  model_check_output (model);
  if (model->summary)
    check_summary (model, totals);

  for (guint i = 0; i < model->sent->len; i++)
    gst_mini_object_unref (g_array_index (model->sent, Sent, i).object);
  gst_clear_structure (&model->summary);
  g_array_unref (model->sent);
  g_array_unref (model->frames);
  g_ptr_array_unref (model->treatments);
  g_ptr_array_unref (model->stretches);
  g_free (model);
}
