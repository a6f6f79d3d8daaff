/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "scenario.h"

#include "model.h"

#define MAX_JITTER (15 * GST_MSECOND)
/* Beyond the element's tolerance, whatever the jitter. */
#define MIN_JUMP (41 * GST_MSECOND)
#define MAX_STEPS 400

#define PICK(scenario, array) (array)[choose (scenario, G_N_ELEMENTS (array))]

typedef struct {
  const guint8 *choices;
  gsize choices_left;
  guint steps;
  GRand *noise;
  Rig *rig;
  ModelOptions options;
  Model *model;
  ModelTotals totals;

  NsrFormat format;
  GstSegment segment;
  gboolean running, jumps_back;
  GstClockTime anchor; /* of this run, or else of the next */
  guint64 frames;      /* of this run */
} Scenario;

/* From 0 to `count` - 1. */
static guint
choose (Scenario *scenario, guint count)
{
  if (scenario->choices_left == 0)
    return 0;
  scenario->choices_left--;
  return *scenario->choices++ % count;
}

/* From 0 to 1023, and small as often as large. */
static guint
choose_length (Scenario *scenario)
{
  const guint length = choose (scenario, 256) * 4 + 3;

  return length >> choose (scenario, 8);
}

static GstClockTime
choose_time (Scenario *scenario, guint zero_one_in)
{
  return choose (scenario, zero_one_in) == 0 ? 0 : choose_length (scenario) * 100 * GST_USECOND;
}

/* The fraction keeps integer samples from meeting the threshold exactly. */
static gdouble
choose_threshold (Scenario *scenario)
{
  return -15.123 - choose (scenario, 40);
}

static void
choose_mutable_properties (Scenario *scenario)
{
  GObject *element = G_OBJECT (scenario->rig->element);
  gint reference;

  g_object_get (element, "reference", &reference, NULL);

  const gboolean streams = reference == NSR_REFERENCE_FULL_SCALE;
  const gboolean follows = choose (scenario, 8) == 7 && streams;
  const GstClockTime alarm = streams ? choose_time (scenario, 2) : 0;

  /* An alarm must not come with the first frame of a run; see jump_backward(). */
  g_object_set (element, "auto-threshold", follows, "alarm-time",
                alarm ? alarm + 2 * GST_MSECOND : 0, "threshold", choose_threshold (scenario),
                NULL);
}

static void
choose_properties (Scenario *scenario)
{
  static const gchar *const actions[] = {"pass", "mute", "drop", "squash", "trim", "split"};
  static const gchar *const times[] = {"min-sound", "pad-before", "pad-after", "max-region"};
  GObject *element = G_OBJECT (scenario->rig->element);
  ModelOptions *options = &scenario->options;
  const gboolean peak = choose (scenario, 6) == 5, keeps_pauses = choose (scenario, 8) == 7;

  options->action = PICK (scenario, actions);
  options->attach_meta = choose (scenario, 4) > 0;
  options->jitter = choose (scenario, 2) * MAX_JITTER;
  options->live =
      choose (scenario, 2) && !peak && !keeps_pauses && !g_str_equal (options->action, "trim");
  gst_harness_set_live (scenario->rig->harness, options->live);
  gst_util_set_object_arg (element, "action", options->action);
  gst_util_set_object_arg (element, "reference", peak ? "peak" : "full-scale");
  g_object_set (element, "attach-meta", options->attach_meta, "window-length",
                1 + choose_length (scenario) / 16, NULL);
  g_object_set (element, "min-silence", keeps_pauses ? -1 : (gint64) choose_time (scenario, 8),
                NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (times); i++)
    g_object_set (element, times[i], choose_time (scenario, 2), NULL);
  choose_mutable_properties (scenario);
}

static guint64
get_frames (const Scenario *scenario, const gchar *property)
{
  const gboolean zero_is_off =
      g_str_equal (property, "max-region") || g_str_equal (property, "alarm-time");
  GstClockTime time;

  g_object_get (scenario->rig->element, property, &time, NULL);
  if (!GST_CLOCK_TIME_IS_VALID (time))
    return NSR_UNBOUNDED;

  const guint64 frames = GST_CLOCK_TIME_TO_FRAMES (time, scenario->rig->info.rate);

  return frames == 0 && time > 0 && zero_is_off ? 1 : frames;
}

static void
ensure_run (Scenario *scenario)
{
  const GstAudioInfo *info = &scenario->rig->info;
  RunStart start = {*info, scenario->segment, {0}, scenario->anchor, scenario->jumps_back, 0};
  NsrSettings *settings = &start.settings;
  guint window;

  if (scenario->running)
    return;
  nsr_settings_init (settings, scenario->format, info->channels, info->rate);
  g_object_get (scenario->rig->element, "threshold", &settings->threshold_db, "reference",
                &settings->reference, "auto-threshold", &settings->auto_threshold, "window-length",
                &window, NULL);
  settings->window = window;
  settings->min_silence = g_str_equal (scenario->options.action, "trim")
                              ? NSR_UNBOUNDED
                              : get_frames (scenario, "min-silence");
  settings->min_sound = get_frames (scenario, "min-sound");
  settings->pad_before = get_frames (scenario, "pad-before");
  settings->pad_after = get_frames (scenario, "pad-after");
  settings->max_region = get_frames (scenario, "max-region");
  settings->alarm = get_frames (scenario, "alarm-time");
  start.latency =
      settings->reference == NSR_REFERENCE_PEAK || settings->min_silence == NSR_UNBOUNDED
          ? GST_CLOCK_TIME_NONE
          : rig_get_latency (scenario->rig);
  model_begin_run (scenario->model, &start);
  scenario->running = TRUE;
  scenario->jumps_back = FALSE;
}

static GstClockTime
now (const Scenario *scenario)
{
  return scenario->anchor +
         gst_util_uint64_scale (scenario->frames, GST_SECOND, scenario->rig->info.rate);
}

/* For when the element has been made to end the run, and the next begins at `anchor`. */
static void
end_run (Scenario *scenario, GstClockTime anchor)
{
  model_collect (scenario->model);
  if (scenario->running)
    model_end_run (scenario->model);
  scenario->running = FALSE;
  scenario->anchor = anchor;
  scenario->frames = 0;
}

static Signal *
new_signal (const Scenario *scenario, gsize frames)
{
  return signal_new (scenario->format, scenario->rig->info.channels, frames, 0);
}

static GstBuffer *
stamp_buffer (Scenario *scenario, const Signal *audio)
{
  GstBuffer *buffer = gst_buffer_new_memdup (audio->data, audio->frames * audio->frame_size);

  GST_BUFFER_PTS (buffer) = now (scenario);
  scenario->frames += audio->frames;
  GST_BUFFER_DURATION (buffer) = now (scenario) - GST_BUFFER_PTS (buffer);
  return buffer;
}

static void
push (Scenario *scenario, GstBuffer *buffer)
{
  const GPtrArray *log = scenario->rig->log;

  rig_push (scenario->rig, buffer);
  if (g_str_equal (scenario->options.action, "pass") && !scenario->options.attach_meta)
    g_assert_true (log->len > 0 && log->pdata[log->len - 1] == buffer);
}

/* Pushes `buffer` as two that meet at any byte. */
static void
push_in_two (Scenario *scenario, GstBuffer *buffer)
{
  const gsize size = gst_buffer_get_size (buffer), first = choose_length (scenario) % size;
  GstBuffer *rest = gst_buffer_copy_region (buffer, GST_BUFFER_COPY_MEMORY, first, size - first);

  GST_BUFFER_FLAGS (rest) = GST_BUFFER_FLAGS (buffer) & GST_BUFFER_FLAG_GAP;
  gst_buffer_set_size (buffer, (gssize) first);
  GST_BUFFER_DURATION (buffer) = GST_CLOCK_TIME_NONE;
  push (scenario, buffer);
  push (scenario, rest);
}

/* If `continuous`, the element is not relying on this buffer's timestamp. */
static void
push_audio (Scenario *scenario, gboolean continuous)
{
  static const gdouble levels[] = {-400, -400, -80, -45, -30, -10};
  g_autoptr (Signal) audio = new_signal (scenario, 1 + choose_length (scenario));
  const gsize edge = choose_length (scenario) % audio->frames;
  const guint quirk = choose (scenario, 16);
  const gboolean flagged_gap = quirk == 1;

  signal_fill_noise (audio, 0, edge, PICK (scenario, levels), scenario->noise);
  signal_fill_noise (audio, edge, audio->frames, PICK (scenario, levels), scenario->noise);
  ensure_run (scenario);
  model_add_buffer (scenario->model, audio, flagged_gap);

  GstBuffer *buffer = stamp_buffer (scenario, audio);

  if (continuous) {
    const GstClockTime jitter = scenario->options.jitter;
    const GstClockTime late = GST_BUFFER_PTS (buffer) + jitter * choose (scenario, 101) / 50;

    GST_BUFFER_PTS (buffer) = MAX (late, scenario->anchor + jitter) - jitter;
  }
  if (flagged_gap)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_GAP);
  if (quirk == 2)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DISCONT);
  if (quirk == 3)
    GST_BUFFER_DURATION (buffer) = GST_CLOCK_TIME_NONE;
  if (quirk == 4 && continuous)
    GST_BUFFER_PTS (buffer) = GST_BUFFER_DURATION (buffer) = GST_CLOCK_TIME_NONE;
  if (quirk == 5)
    push (scenario, gst_buffer_new ());
  if (quirk == 6 && continuous)
    push_in_two (scenario, buffer);
  else
    push (scenario, buffer);
}

static void
push_next_audio (Scenario *scenario)
{
  push_audio (scenario, scenario->running);
}

static GstClockTime
add_hole (Scenario *scenario, guint64 frames)
{
  const GstClockTime start = now (scenario);

  ensure_run (scenario);
  model_add_hole (scenario->model, frames);
  scenario->frames += frames;
  return start;
}

static void
push_gap (Scenario *scenario)
{
  const GstClockTime start = add_hole (scenario, 1 + choose_length (scenario));

  rig_event (scenario->rig, gst_event_new_gap (start, now (scenario) - start));
}

static void
jump_forward (Scenario *scenario)
{
  if (scenario->running)
    add_hole (scenario, GST_CLOCK_TIME_TO_FRAMES (MIN_JUMP, scenario->rig->info.rate) +
                            choose_length (scenario));
  push_audio (scenario, FALSE);
}

/* It jumps with one silent frame, so that all messages of that push belong to the old run. */
static void
jump_backward (Scenario *scenario)
{
  const GstClockTime distance = MIN_JUMP + choose_time (scenario, 2);

  if (!scenario->running || now (scenario) < scenario->segment.start + distance)
    return;

  g_autoptr (Signal) audio = new_signal (scenario, 1);
  const GstClockTime anchor = now (scenario) - distance;

  scenario->anchor = anchor;
  scenario->frames = 0;
  push (scenario, stamp_buffer (scenario, audio));
  end_run (scenario, anchor);
  scenario->jumps_back = TRUE;
  ensure_run (scenario);
  model_add_buffer (scenario->model, audio, FALSE);
  scenario->frames = 1;
}

static void
push_marker (Scenario *scenario)
{
  if (choose (scenario, 2))
    rig_tag (scenario->rig);
  rig_event (scenario->rig, model_add_marker (scenario->model));
}

static void
push_caps (Scenario *scenario)
{
  static const struct {
    GstAudioFormat gst;
    NsrFormat nsr;
  } formats[] = {
      {GST_AUDIO_FORMAT_S16, NSR_FORMAT_S16}, {GST_AUDIO_FORMAT_S8, NSR_FORMAT_S8},
      {GST_AUDIO_FORMAT_U8, NSR_FORMAT_U8},   {GST_AUDIO_FORMAT_S24, NSR_FORMAT_S24},
      {GST_AUDIO_FORMAT_S32, NSR_FORMAT_S32}, {GST_AUDIO_FORMAT_S24_32, NSR_FORMAT_S24_32},
      {GST_AUDIO_FORMAT_F32, NSR_FORMAT_F32}, {GST_AUDIO_FORMAT_F64, NSR_FORMAT_F64},
  };
  static const guint rates[] = {1000, 8000, 11025, 44100};
  const GstAudioInfo old = scenario->rig->info;
  const GstClockTime end = scenario->running ? now (scenario) : scenario->anchor;
  const guint format = choose (scenario, G_N_ELEMENTS (formats)), rate = PICK (scenario, rates);

  rig_caps (scenario->rig, formats[format].gst, rate, 1 + choose (scenario, 2));
  scenario->format = formats[format].nsr;
  if (!scenario->running || !gst_audio_info_is_equal (&old, &scenario->rig->info))
    end_run (scenario, end);
}

static void
push_segment (Scenario *scenario)
{
  GstSegment *segment = &scenario->segment;

  segment->start = segment->position = choose_time (scenario, 2);
  segment->time = choose_time (scenario, 2);
  segment->base += GST_SECOND;
  rig_event (scenario->rig, gst_event_new_segment (segment));
  end_run (scenario, segment->start + choose_time (scenario, 2));
}

static void
push_draining_event (Scenario *scenario)
{
  rig_event (scenario->rig, choose (scenario, 2) ? gst_event_new_stream_start ("next")
                                                 : gst_event_new_segment_done (GST_FORMAT_TIME, 0));
  end_run (scenario, now (scenario));
}

static void
adjust (Scenario *scenario)
{
  choose_mutable_properties (scenario);
  /* Any serialized event makes the element take the change, and report its new latency. */
  push_marker (scenario);
  if (scenario->running)
    model_note_adjustment (scenario->model);
}

static void
check_summary (const GstStructure *summary, const ModelTotals *totals)
{
  g_assert_cmpuint (get_count (summary, "regions"), ==, totals->regions);
  g_assert_cmpuint (get_count (summary, "frames"), ==, totals->frames);
  g_assert_cmpuint (get_count (summary, "sound-frames"), ==, totals->sound_frames);
}

static gboolean
has_more (const Scenario *scenario)
{
  return scenario->choices_left > 0 && scenario->steps < MAX_STEPS;
}

/* Plays up to an EOS, or breaks off. */
static void
play (Scenario *scenario)
{
  static void (*const rare_steps[]) (Scenario *) = {
      push_gap,    push_gap,  push_gap,     jump_forward,        jump_backward, push_marker,
      push_marker, push_caps, push_segment, push_draining_event, adjust,
  };
  g_autoptr (GstStructure) summary = NULL;

  scenario->model = model_new (scenario->rig, &scenario->options, scenario->totals.next_index);
  scenario->running = FALSE;
  /* Equal caps would not come out again, and the model has to see them. */
  rig_caps (scenario->rig, GST_AUDIO_FORMAT_S16, 500, 1);
  push_caps (scenario);
  push_segment (scenario);
  for (; has_more (scenario) && choose (scenario, 64) != 63; scenario->steps++) {
    if (choose (scenario, 4) == 3)
      PICK (scenario, rare_steps) (scenario);
    else
      push_next_audio (scenario);
    model_collect (scenario->model);
  }
  if (choose (scenario, 2) == 0) {
    rig_eos (scenario->rig);
    summary = gst_structure_copy (rig_get_message (scenario->rig, "nsr-summary"));
    end_run (scenario, 0);
  }
  model_finish (scenario->model, &scenario->totals);
  if (summary)
    check_summary (summary, &scenario->totals);
}

static void
restart (Scenario *scenario)
{
  GstElement *element = scenario->rig->element;

  g_assert_cmpint (gst_element_set_state (element, GST_STATE_READY), ==, GST_STATE_CHANGE_SUCCESS);
  choose_properties (scenario);
  rig_restart (scenario->rig);
  scenario->totals = (ModelTotals){0};
}

void
scenario_run (const gchar *backend, const guint8 *choices, gsize size)
{
  g_autoptr (Rig) rig = rig_new_bare (backend, FALSE);
  g_autoptr (GRand) noise = g_rand_new_with_seed (1);
  Scenario scenario = {.choices = choices, .choices_left = size, .noise = noise, .rig = rig};

  gst_segment_init (&scenario.segment, GST_FORMAT_TIME);
  restart (&scenario);
  play (&scenario);
  for (; has_more (&scenario); scenario.steps++) {
    if (choose (&scenario, 2))
      restart (&scenario);
    else
      rig_flush (rig);
    play (&scenario);
  }
}

void
scenario_run_seeded (const gchar *backend, guint32 seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  guint8 choices[1500];

  for (gsize i = 0; i < sizeof choices; i++)
    choices[i] = g_rand_int (random);
  g_print ("seed %u\n", seed);
  scenario_run (backend, choices, sizeof choices);
}
