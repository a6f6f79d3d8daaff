/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "scenario.h"

#include "scenario-properties.h"

#define MAX_JITTER (15 * GST_MSECOND)
/* Beyond the element's tolerance, whatever the jitter. */
#define MIN_STEP (57 * GST_MSECOND)
/* So many such steps take the timestamps just past that tolerance. */
#define DRIFT_STEP (7 * GST_MSECOND)
#define DRIFT_STEPS 6
#define MAX_STEPS 400

typedef struct {
  Choices choices;
  guint steps;
  GRand *noise;
  Rig *rig;
  GstPad *sinkpad; /* the element's */
  Setup setup;
  Model *model;
  ModelTotals totals;
  gboolean has_stalled;

  NsrFormat format;
  GstSegment segment;
  GstClockTime jitter;
  gboolean in_stretch;
  GstClockTime anchor; /* the latest, or else the start of the next stretch */
  guint64 frames;      /* since the anchor */
  /* After a step, the element may be in doubt for so many more frames. It measures the step by
   * their timestamps, so they have no jitter. */
  guint64 doubt;
} Scenario;

/* How a buffer is stamped. */
typedef struct {
  GstClockTimeDiff shift;
  gboolean exact;   /* it has no jitter, keeps its timestamp and is pushed whole */
  gboolean discont; /* if it is exact */
} Stamp;

static guint
get_rate (const Scenario *scenario)
{
  return scenario->rig->info.rate;
}

static NsrSettings
get_settings (const Scenario *scenario)
{
  return setup_get_settings (&scenario->setup, scenario->format, &scenario->rig->info);
}

/* GST_CLOCK_TIME_NONE if audio may be held without bound. */
static GstClockTime
get_latency (const Scenario *scenario)
{
  const NsrSettings settings = get_settings (scenario);

  if (settings.reference == NSR_REFERENCE_PEAK || settings.min_silence == NSR_UNBOUNDED ||
      (settings.min_region > 0 && settings.max_region == 0) ||
      g_str_equal (scenario->setup.treatment.action, "trim"))
    return GST_CLOCK_TIME_NONE;
  return rig_get_latency (scenario->rig);
}

static void
ensure_stretch (Scenario *scenario)
{
  if (scenario->in_stretch)
    return;

  const NsrSettings settings = get_settings (scenario);

  model_begin_stretch (scenario->model, &scenario->segment, scenario->anchor, &settings);
  model_set_latency (scenario->model, get_latency (scenario));
  scenario->in_stretch = TRUE;
}

static GstClockTime
now (const Scenario *scenario)
{
  return scenario->anchor +
         gst_util_uint64_scale (scenario->frames, GST_SECOND, get_rate (scenario));
}

/* For when the element has been made to end the stretch, and the next begins at `anchor`. */
static void
end_stretch (Scenario *scenario, GstClockTime anchor)
{
  model_collect (scenario->model);
  if (scenario->in_stretch)
    model_end_stretch (scenario->model);
  scenario->in_stretch = FALSE;
  scenario->anchor = anchor;
  scenario->frames = scenario->doubt = 0;
}

static gboolean
is_over (const Scenario *scenario)
{
  return model_is_over (scenario->model);
}

static void
push (Scenario *scenario, GstBuffer *buffer)
{
  const Treatment *treatment = &scenario->setup.treatment;
  const gboolean was_over = is_over (scenario);
  g_autoptr (GstBuffer) kept = g_str_equal (treatment->action, "pass") && !treatment->attach_meta
                                   ? gst_buffer_ref (buffer)
                                   : NULL;
  const GstFlowReturn flow = gst_harness_push (scenario->rig->harness, buffer);

  /* Only the end of skipping may make an untouched buffer DISCONT. */
  if (kept && !was_over && !g_ptr_array_find (scenario->rig->log, kept, NULL)) {
    g_autoptr (GPtrArray) sent = rig_get_buffers (scenario->rig);

    g_assert_true (sent->len == 1 && GST_BUFFER_IS_DISCONT (sent->pdata[0]));
  }
  model_collect (scenario->model);
  g_assert_cmpint (flow, ==, is_over (scenario) ? GST_FLOW_EOS : GST_FLOW_OK);
}

/* Pushes `buffer` as two that meet at any byte. */
static void
push_in_two (Scenario *scenario, GstBuffer *buffer)
{
  const gsize size = gst_buffer_get_size (buffer),
              first = choose_length (&scenario->choices) % size;
  GstBuffer *rest = gst_buffer_copy_region (buffer, GST_BUFFER_COPY_MEMORY, first, size - first);

  GST_BUFFER_FLAGS (rest) = GST_BUFFER_FLAGS (buffer) & GST_BUFFER_FLAG_GAP;
  gst_buffer_set_size (buffer, (gssize) first);
  GST_BUFFER_DURATION (buffer) = GST_CLOCK_TIME_NONE;
  model_set_latency (scenario->model, GST_CLOCK_TIME_NONE);
  push (scenario, buffer);
  push (scenario, rest);
  model_set_latency (scenario->model, get_latency (scenario));
}

static void
lessen_doubt (Scenario *scenario, guint64 frames)
{
  if (scenario->doubt > 0 && frames >= scenario->doubt)
    model_set_latency (scenario->model, get_latency (scenario));
  scenario->doubt -= MIN (frames, scenario->doubt);
}

static void
push_audio (Scenario *scenario, Stamp stamp)
{
  static const gdouble levels[] = {-400, -400, -80, -45, -30, -10};
  Choices *choices = &scenario->choices;
  const gsize frames = 1 + choose_length (choices), edge = choose_length (choices) % frames;
  g_autoptr (Signal) audio = signal_new (scenario->format, scenario->rig->info.channels, frames, 0);
  const guint quirk = choose (choices, 16);
  const gboolean exact = stamp.exact || !scenario->in_stretch || scenario->doubt > 0;

  if (is_over (scenario))
    return;
  signal_fill_noise (audio, 0, edge, PICK (choices, levels), scenario->noise);
  signal_fill_noise (audio, edge, frames, PICK (choices, levels), scenario->noise);
  ensure_stretch (scenario);
  model_add_buffer (scenario->model, audio, quirk == 1);

  GstBuffer *buffer = gst_buffer_new_memdup (audio->data, frames * audio->frame_size);
  const GstClockTime pts = now (scenario), jitter = exact ? 0 : scenario->jitter;
  const GstClockTime late = pts + jitter * choose (choices, 101) / 50;

  scenario->frames += frames;
  GST_BUFFER_PTS (buffer) = MAX (late, scenario->segment.start + jitter) - jitter + stamp.shift;
  GST_BUFFER_DURATION (buffer) = now (scenario) - pts;
  if (quirk == 1)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_GAP);
  if (stamp.exact ? stamp.discont : quirk == 2)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DISCONT);
  if (quirk == 3)
    GST_BUFFER_DURATION (buffer) = GST_CLOCK_TIME_NONE;
  if (quirk == 4 && !exact)
    GST_BUFFER_PTS (buffer) = GST_BUFFER_DURATION (buffer) = GST_CLOCK_TIME_NONE;
  if (quirk == 6 && !exact)
    push_in_two (scenario, buffer);
  else
    push (scenario, buffer);
  if (quirk == 5)
    push (scenario, gst_buffer_new ());
  lessen_doubt (scenario, frames);
}

static GstClockTime
add_hole (Scenario *scenario, guint64 frames)
{
  const GstClockTime start = now (scenario);

  ensure_stretch (scenario);
  model_add_hole (scenario->model, frames);
  scenario->frames += frames;
  return start;
}

/* It ends all doubt. */
static void
push_gap_of (Scenario *scenario, guint64 frames)
{
  if (is_over (scenario))
    return;

  const GstClockTime start = add_hole (scenario, frames);
  const gboolean accepted = gst_harness_push_event (
      scenario->rig->harness, gst_event_new_gap (start, now (scenario) - start));

  model_collect (scenario->model);
  g_assert_true (accepted || is_over (scenario));
  lessen_doubt (scenario, G_MAXUINT64);
}

static void
push_gap (Scenario *scenario)
{
  push_gap_of (scenario, 1 + choose_length (&scenario->choices));
}

/* Returns whether there is a stretch to go on with, and makes sure that nothing is in doubt. */
static gboolean
settle (Scenario *scenario)
{
  if (scenario->doubt > 0)
    push_gap_of (scenario, 0);
  return scenario->in_stretch && !is_over (scenario);
}

/* ---- Shapes of timestamps ---- */

/* The next buffer is the first after a step. */
static void
push_first_after_step (Scenario *scenario)
{
  const gboolean discont = one_in (&scenario->choices, 3);

  model_set_latency (scenario->model, GST_CLOCK_TIME_NONE);
  push_audio (scenario, (Stamp){.exact = TRUE, .discont = discont});
  scenario->doubt = discont ? 1 : get_rate (scenario);
  lessen_doubt (scenario, discont);
}

static void
move_anchor (Scenario *scenario, GstClockTimeDiff shift)
{
  scenario->anchor = now (scenario) + shift;
  scenario->frames = 0;
  model_add_anchor (scenario->model, scenario->anchor);
}

static GstClockTime
choose_step (Scenario *scenario)
{
  const GstClockTime time = choose_time (&scenario->choices, 2);

  return MIN_STEP + time * (1 + choose (&scenario->choices, 8));
}

static gboolean
can_go_back (const Scenario *scenario, GstClockTime distance)
{
  return now (scenario) >= scenario->segment.start + distance;
}

static void
jump_forward (Scenario *scenario)
{
  if (!settle (scenario))
    return;
  add_hole (scenario, 1 + GST_CLOCK_TIME_TO_FRAMES (choose_step (scenario), get_rate (scenario)));
  push_first_after_step (scenario);
}

static void
step_back (Scenario *scenario)
{
  const GstClockTime distance = choose_step (scenario);

  if (!settle (scenario) || !can_go_back (scenario, distance))
    return;
  move_anchor (scenario, -(GstClockTimeDiff) distance);
  push_first_after_step (scenario);
}

/* As a decoder does that makes up audio for a packet which was reported lost. */
static void
conceal_loss (Scenario *scenario)
{
  const guint64 frames = 1 + GST_CLOCK_TIME_TO_FRAMES (choose_step (scenario), get_rate (scenario));
  const GstClockTime start = now (scenario);

  push_gap_of (scenario, frames);
  if (is_over (scenario))
    return;
  move_anchor (scenario, GST_CLOCK_DIFF (now (scenario), start));
  push_first_after_step (scenario);
}

static void
drift (Scenario *scenario)
{
  const GstClockTimeDiff step = one_in (&scenario->choices, 2) ? DRIFT_STEP : -DRIFT_STEP;

  if (!settle (scenario) || !can_go_back (scenario, DRIFT_STEPS * DRIFT_STEP))
    return;
  model_allow_jitter (scenario->model, DRIFT_STEPS * DRIFT_STEP + MAX_JITTER);
  for (gint i = 1; i < DRIFT_STEPS; i++)
    push_audio (scenario, (Stamp){i * step, .exact = TRUE});
  if (is_over (scenario))
    return;
  move_anchor (scenario, DRIFT_STEPS * step);
  push_first_after_step (scenario);
}

/* One buffer is late or early, or a few if the element has the time to wait for them. */
static void
stray (Scenario *scenario)
{
  const GstClockTime distance = choose_step (scenario);
  const gboolean early = one_in (&scenario->choices, 3);
  const gboolean patient = !scenario->setup.live && get_rate (scenario) > 4 * MODEL_MAX_BUFFER;

  if (!settle (scenario) || (early && !can_go_back (scenario, distance)))
    return;
  model_set_latency (scenario->model, GST_CLOCK_TIME_NONE);
  for (guint left = patient ? 1 + choose (&scenario->choices, 3) : 1; left > 0; left--)
    push_audio (scenario,
                (Stamp){(GstClockTimeDiff) (early ? -distance : distance), .exact = TRUE});
  push_audio (scenario, (Stamp){.exact = TRUE});
  model_set_latency (scenario->model, get_latency (scenario));
}

/* Long enough for the detector to decide all it has, and to raise the alarm. */
static guint64
get_frames_to_rest (const Scenario *scenario)
{
  const NsrSettings settings = get_settings (scenario);
  g_autoptr (NsrDetector) detector = nsr_detector_new (&settings, NULL);

  /* The half second is for a GPU's batches. */
  return 2 * nsr_detector_get_delay (detector) + settings.pad_after + settings.min_silence +
         settings.alarm + get_rate (scenario) / 2;
}

static void
stall (Scenario *scenario)
{
  if (!scenario->setup.live || !settle (scenario) || get_settings (scenario).alarm == 0)
    return;

  const guint64 frames = get_frames_to_rest (scenario) + 2 * MODEL_MAX_BUFFER;

  /* Without input in between, two stalls would be one. */
  push_gap_of (scenario, 0);
  add_hole (scenario, frames);
  scenario->has_stalled = TRUE;
  model_allow_catching_up (scenario->model);
  GST_PAD_STREAM_UNLOCK (scenario->sinkpad);
  rig_stall (scenario->rig, GST_FRAMES_TO_CLOCK_TIME (frames, get_rate (scenario)));
  GST_PAD_STREAM_LOCK (scenario->sinkpad);
  model_collect (scenario->model);
  /* This bears the hole out, which a step back would not. */
  push_gap (scenario);
}

/* ---- Events ---- */

static void
push_marker (Scenario *scenario)
{
  if (is_over (scenario))
    return;
  if (one_in (&scenario->choices, 2))
    rig_tag (scenario->rig);
  rig_event (scenario->rig, model_add_marker (scenario->model));
  model_collect (scenario->model);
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
  const GstClockTime end = now (scenario);
  const guint format = choose (&scenario->choices, G_N_ELEMENTS (formats));
  const guint rate = PICK (&scenario->choices, rates);

  rig_caps (scenario->rig, formats[format].gst, rate, 1 + choose (&scenario->choices, 2));
  scenario->format = formats[format].nsr;
  if (!scenario->in_stretch || !gst_audio_info_is_equal (&old, &scenario->rig->info))
    end_stretch (scenario, end);
}

static void
push_segment (Scenario *scenario)
{
  GstSegment *segment = &scenario->segment;

  segment->start = segment->position = choose_time (&scenario->choices, 2);
  segment->time = choose_time (&scenario->choices, 2);
  segment->base += GST_SECOND;
  rig_event (scenario->rig, gst_event_new_segment (segment));
  end_stretch (scenario, segment->start + choose_time (&scenario->choices, 2));
}

static void
push_draining_event (Scenario *scenario)
{
  rig_event (scenario->rig, one_in (&scenario->choices, 2)
                                ? gst_event_new_stream_start ("next")
                                : gst_event_new_segment_done (GST_FORMAT_TIME, 0));
  end_stretch (scenario, now (scenario));
}

/* ---- Properties ---- */

/* Any serialized event makes the element take up a change. Audio that the old settings hold back
 * may hold up what follows, so the wait is not checked for now. */
static void
announce_change (Scenario *scenario)
{
  if (scenario->in_stretch) {
    const NsrSettings settings = get_settings (scenario);

    model_update_settings (scenario->model, &settings);
    model_set_latency (scenario->model, GST_CLOCK_TIME_NONE);
  }
  push_marker (scenario);
}

static void
change_rule (Scenario *scenario)
{
  settle (scenario);
  if (is_over (scenario))
    return;
  setup_choose_rule (&scenario->setup, &scenario->choices);
  announce_change (scenario);
}

/* A new action is for the audio not yet sent. In a long hole, the model knows which that is. */
static void
change_treatment (Scenario *scenario)
{
  if (!GST_CLOCK_TIME_IS_VALID (get_latency (scenario)))
    return;
  push_gap_of (scenario, get_frames_to_rest (scenario));
  if (is_over (scenario))
    return;
  setup_choose_treatment (&scenario->setup, &scenario->choices);
  model_set_treatment (scenario->model, &scenario->setup.treatment);
  announce_change (scenario);
  push_gap_of (scenario, 1);
}

/* The model is not told, since this must change nothing. */
static void
change_in_vain (Scenario *scenario)
{
  guint window, window_after;

  if (!scenario->in_stretch)
    return;
  g_object_get (scenario->rig->element, "window-length", &window, NULL);
  g_object_set (scenario->rig->element, "post-messages", TRUE, "window-length", window + 1, NULL);
  g_object_get (scenario->rig->element, "window-length", &window_after, NULL);
  g_assert_cmpuint (window_after, ==, window);
  g_assert_cmpuint (rig_count_messages (scenario->rig, GST_MESSAGE_WARNING), ==, 1);
  g_ptr_array_set_size (scenario->rig->log, 0);
}

/* ---- Whole streams ---- */

static gboolean
has_more (const Scenario *scenario)
{
  return scenario->choices.left > 0 && scenario->steps < MAX_STEPS;
}

/* Plays up to an EOS, or breaks off. */
static void
play (Scenario *scenario)
{
  static void (*const rare_steps[]) (Scenario *) = {
      push_gap,       push_gap,
      push_gap,       jump_forward,
      step_back,      conceal_loss,
      drift,          stray,
      stall,          push_marker,
      push_marker,    push_caps,
      push_segment,   push_draining_event,
      change_rule,    change_treatment,
      change_in_vain,
  };
  Choices *choices = &scenario->choices;

  /* However slowly this runs, the element's own threads must not take upstream for blocked. */
  GST_PAD_STREAM_LOCK (scenario->sinkpad);
  g_ptr_array_set_size (scenario->rig->log, 0);
  scenario->model =
      model_new (scenario->rig, scenario->totals.next_index, scenario->setup.stop_after);
  scenario->in_stretch = FALSE;
  scenario->frames = 0;
  scenario->jitter = choose (choices, 2) * MAX_JITTER;
  model_set_treatment (scenario->model, &scenario->setup.treatment);
  model_allow_jitter (scenario->model, scenario->jitter);
  if (scenario->has_stalled)
    model_allow_catching_up (scenario->model);
  /* Equal caps would not come out again, and the model has to see them. */
  rig_caps (scenario->rig, GST_AUDIO_FORMAT_S16, 500, 1);
  push_caps (scenario);
  push_segment (scenario);
  for (; has_more (scenario) && !is_over (scenario) && !one_in (choices, 64); scenario->steps++) {
    if (one_in (choices, 4))
      PICK (choices, rare_steps) (scenario);
    else
      push_audio (scenario, (Stamp){0});
    model_collect (scenario->model);
  }
  if (!is_over (scenario) && one_in (choices, 2)) {
    /* A flush discards what is in doubt without counting it. */
    settle (scenario);
  } else if (!is_over (scenario)) {
    rig_eos (scenario->rig);
    end_stretch (scenario, 0);
    g_assert_true (is_over (scenario));
  }
  model_finish (scenario->model, &scenario->totals);
  GST_PAD_STREAM_UNLOCK (scenario->sinkpad);
}

static void
restart (Scenario *scenario)
{
  GstElement *element = scenario->rig->element;

  g_assert_cmpint (gst_element_set_state (element, GST_STATE_READY), ==, GST_STATE_CHANGE_SUCCESS);
  setup_choose_all (&scenario->setup, &scenario->choices);
  gst_harness_set_live (scenario->rig->harness, scenario->setup.live);
  rig_restart (scenario->rig);
  scenario->totals = (ModelTotals){0};
}

void
scenario_run (const gchar *backend, const guint8 *choices, gsize size)
{
  g_autoptr (Rig) rig = rig_new_bare (backend, FALSE);
  g_autoptr (GRand) noise = g_rand_new_with_seed (1);
  g_autoptr (GstPad) sinkpad = gst_element_get_static_pad (rig->element, "sink");
  Scenario scenario = {{choices, size},
                       .noise = noise,
                       .rig = rig,
                       .sinkpad = sinkpad,
                       .setup.element = rig->element};

  scenario.setup.gives_threshold = !one_in (&scenario.choices, 4);
  gst_segment_init (&scenario.segment, GST_FORMAT_TIME);
  restart (&scenario);
  play (&scenario);
  for (; has_more (&scenario); scenario.steps++) {
    if (one_in (&scenario.choices, 2))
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
