/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Extreme properties and caps, and every refusal. */
#include "rig.h"

static const struct {
  const gchar *description, *cause;
} refusals[] = {
    {"nsrdetect reference=peak auto-threshold=true", "auto-threshold"},
    {"nsrdetect reference=peak alarm-time=1", "alarm-time"},
    {"nsrdetect backend=hip device-id=4294967295", "GPU"},
    {"nsrdetect detector=speech model=no-such.onnx", "speech"},
};

GST_START_TEST (test_refusal_is_one_error_before_any_audio)
{
  g_autoptr (GstElement) element =
      gst_object_ref_sink (gst_parse_launch (refusals[__i__].description, NULL));
  g_autoptr (GstBus) bus = gst_bus_new ();
  g_autoptr (GError) error = NULL;

  gst_element_set_bus (element, bus);
  assert_equals_int (gst_element_set_state (element, GST_STATE_PAUSED), GST_STATE_CHANGE_FAILURE);

  g_autoptr (GstMessage) message = gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR);

  gst_message_parse_error (message, &error, NULL);
  fail_unless (strstr (error->message, refusals[__i__].cause), "%s", error->message);
  fail_if (gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR));

  gst_util_set_object_arg (G_OBJECT (element), "reference", "full-scale");
  gst_util_set_object_arg (G_OBJECT (element), "backend", "cpu");
  gst_util_set_object_arg (G_OBJECT (element), "detector", "level");
  assert_equals_int (gst_element_set_state (element, GST_STATE_PAUSED), GST_STATE_CHANGE_SUCCESS);
  gst_element_set_state (element, GST_STATE_NULL);
  gst_bus_set_flushing (bus, TRUE);
}
GST_END_TEST

GST_START_TEST (test_window_of_too_many_frames_is_refused)
{
  g_autoptr (Rig) rig = rig_new ("window-time=10000000000");

  rig_caps (rig, GST_AUDIO_FORMAT_S16, 768000, 1);
  assert_equals_int (gst_harness_push (rig->harness, rig_buffer (rig, 10, TRUE)), GST_FLOW_ERROR);
  rig_assert_error (rig, "4194304");
}
GST_END_TEST

static const struct {
  const gchar *properties, *cause;
  guint rate, channels;
} needs[] = {{"channel=5", "channel", 1000, 6}, {"highpass=20000", "highpass", 44100, 1}};

GST_START_TEST (test_property_is_judged_by_the_real_format)
{
  g_autoptr (Rig) rig = rig_new_bare (needs[__i__].properties, FALSE);

  rig_caps (rig, GST_AUDIO_FORMAT_S16, needs[__i__].rate, needs[__i__].channels);
  assert_equals_int (rig_count_messages (rig, GST_MESSAGE_ERROR), 0);
  rig_caps (rig, GST_AUDIO_FORMAT_S16, 1000, 2);
  rig_assert_error (rig, needs[__i__].cause);
}
GST_END_TEST

static const gchar *const unusable_caps[] = {
    "audio/x-raw, format=S8, rate=1000, channels=257, layout=interleaved",
    "audio/x-raw, format=S8, rate=1000, channels=2, layout=non-interleaved",
    "audio/x-raw, format=" GST_AUDIO_OE (S16) ", rate=1000, channels=1, layout=interleaved",
};

GST_START_TEST (test_other_caps_are_not_accepted)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (GstCaps) caps = gst_caps_from_string (unusable_caps[__i__]);

  fail_if (gst_pad_peer_query_accept_caps (rig->harness->srcpad, caps));
}
GST_END_TEST

static const struct {
  guint rate, channels;
} shapes[] = {{1, 1}, {3, 65}, {768000, 1}, {1000, 256}, {G_MAXINT, 1}};

GST_START_TEST (test_extreme_caps_are_exact)
{
  g_autoptr (Rig) rig = rig_new ("action=drop pad-before=0 pad-after=0 min-silence=0");

  rig_caps (rig, GST_AUDIO_FORMAT_S16, shapes[__i__].rate, shapes[__i__].channels);
  rig_play (rig, 7, 5, 9);
  rig_eos (rig);
  assert_equals_uint64 (get_count (rig_get_message (rig, "nsr-region"), "start-frame"), 7);
  assert_equals_uint64 (get_count (rig_get_message (rig, "nsr-region"), "end-frame"), 12);
}
GST_END_TEST

GST_START_TEST (test_hole_that_rounds_up_is_not_followed_by_a_jump_back)
{
  g_autoptr (Rig) rig = rig_new ("min-silence=5000000000");

  rig_caps (rig, GST_AUDIO_FORMAT_S16, 1, 1);
  for (guint i = 0; i < 3; i++) {
    GstBuffer *buffer = rig_buffer (rig, 1, TRUE);

    GST_BUFFER_PTS (buffer) += i > 0 ? 600 * GST_MSECOND : 0;
    rig_push (rig, buffer);
  }
  rig_eos (rig);
  assert_messages (rig, "start:0 region:0-4000 summary");
}
GST_END_TEST

#define LONGEST "=18446744073709551615"

static const struct {
  const gchar *properties, *messages;
} extremes[] = {
    {"pad-before" LONGEST, "start:0 region:0-1350 summary"},
    {"pad-after" LONGEST, "start:800 region:800-2000 summary"},
    {"min-sound" LONGEST, "summary"},
    {"min-silence=9223372036854775807", "start:800 region:800-1350 summary"},
    {"max-region" LONGEST " alarm-time" LONGEST, "start:800 region:800-1350 summary"},
    {"backend=cpu batch-time" LONGEST, "start:800 region:800-1350 summary"},
    {"window-length=4194304 threshold=-300", "start:0 region:0-2000 summary"},
    {"threshold=100", "summary"},
};

GST_START_TEST (test_extreme_properties_work)
{
  g_autoptr (Rig) rig = rig_new (extremes[__i__].properties);

  rig_play (rig, 1000, 100, 900);
  rig_eos (rig);
  assert_messages (rig, extremes[__i__].messages);
  assert_output (rig, "audio:0-2000 eos");
}
GST_END_TEST

GST_START_TEST (test_max_region_below_a_frame_is_one_frame)
{
  g_autoptr (Rig) rig = rig_new ("max-region=1");

  rig_play (rig, 0, 2);
  rig_eos (rig);
  assert_messages (rig, "start:0 region:0-1 start:1 region:1-2 summary");
}
GST_END_TEST

GST_START_TEST (test_latency_that_no_clock_can_hold_is_refused)
{
  g_autoptr (Rig) rig = rig_new_live ("pad-before" LONGEST);

  rig_assert_error (rig, "pad-before");
}
GST_END_TEST

GST_START_TEST (test_times_stop_at_the_last_valid_one)
{
  g_autoptr (Rig) rig = rig_new ("action=drop");
  const guint64 last_ms = GST_CLOCK_TIME_NONE / GST_MSECOND;

  rig_play (rig, 0, 100);
  rig->frame = last_ms - 50;

  GstBuffer *buffer = rig_buffer (rig, 100, TRUE);

  GST_BUFFER_DURATION (buffer) = 100 * GST_MSECOND;
  rig_push (rig, buffer);
  rig_event (rig, gst_event_new_gap (GST_CLOCK_TIME_NONE - 1, GST_SECOND));
  rig_eos (rig);

  const GstStructure *region = rig_get_message (rig, "nsr-region");

  assert_equals_uint64 (get_count (region, "start-frame"), last_ms - 250);
  assert_equals_uint64 (get_count (region, "end-frame"), last_ms + 50);
  assert_equals_uint64 (get_count (region, "end"), GST_CLOCK_TIME_NONE - 1);
}
GST_END_TEST

static GstClockTime
wild_time (GRand *random)
{
  static const GstClockTime landmarks[] = {0, GST_SECOND, G_MAXINT64, G_MAXUINT64 - GST_SECOND};

  return landmarks[g_rand_int (random) % G_N_ELEMENTS (landmarks)] +
         g_rand_int (random) % GST_SECOND;
}

static void
push_wild_segment (Rig *rig, GRand *random)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = wild_time (random);
  segment.time = wild_time (random);
  segment.base = wild_time (random);
  segment.stop = wild_time (random);
  if (segment.stop < segment.start)
    segment.stop = GST_CLOCK_TIME_NONE;
  rig_event (rig, gst_event_new_segment (&segment));
}

static const gchar *const actions[] = {"action=mute",   "action=drop alarm-time=1",
                                       "action=squash", "action=trim",
                                       "action=split",  "action=skip"};

GST_START_TEST (test_wild_times_give_valid_ones)
{
  g_autoptr (Rig) rig = rig_new (actions[__i__]);
  g_autoptr (GRand) random = g_rand_new_with_seed (__i__);

  rig_caps (rig, GST_AUDIO_FORMAT_S16, 44100, 1);
  for (guint i = 0; i < 3000; i++) {
    GstBuffer *buffer = rig_buffer (rig, 1 + g_rand_int (random) % 2000, g_rand_boolean (random));
    const GstClockTime pts = wild_time (random), duration = wild_time (random);

    GST_BUFFER_PTS (buffer) = i % 3 == 0 ? GST_CLOCK_TIME_NONE : pts;
    GST_BUFFER_DURATION (buffer) = GST_CLOCK_TIME_NONE;
    if (i % 5 == 0)
      rig_event (rig, gst_event_new_gap (pts, duration));
    if (i % 7 == 0)
      push_wild_segment (rig, random);
    rig_push (rig, buffer);
  }
  rig_eos (rig);

  g_autoptr (GPtrArray) sent = rig_get_buffers (rig);

  fail_unless (sent->len > 100);
  for (guint i = 0; i < sent->len; i++) {
    fail_unless (GST_BUFFER_PTS_IS_VALID (sent->pdata[i]));
    fail_unless (GST_BUFFER_DURATION (sent->pdata[i]) < 50 * GST_MSECOND);
  }
}
GST_END_TEST

static const struct {
  const gchar *properties;
  gsize frames, buffers_allowed;
} hoards[] = {
    {"max-hold-bytes=1000000 reference=peak", 5000, 100},
    {"max-hold-bytes=1000000 reference=peak attach-meta=false", 5000, 100},
    {"max-hold-bytes=1000000 pad-before" LONGEST, 5000, 100},
    {"max-hold-bytes=51200 reference=peak", 1, 100},
    {"max-hold-bytes=51200 reference=peak attach-meta=false", 1, 100},
};

GST_START_TEST (test_passing_max_hold_bytes_is_one_error)
{
  g_autoptr (Rig) rig = rig_new (hoards[__i__].properties);
  const gsize frames = hoards[__i__].frames;

  for (gsize i = 0; i < hoards[__i__].buffers_allowed; i++)
    rig_push (rig, rig_buffer (rig, frames, FALSE));
  for (guint i = 0; i < 2; i++)
    assert_equals_int (gst_harness_push (rig->harness, rig_buffer (rig, frames, FALSE)),
                       GST_FLOW_ERROR);
  rig_assert_error (rig, "max-hold-bytes");

  rig_flush (rig);
  rig_segment (rig, 0, GST_CLOCK_TIME_NONE, 0);
  rig_play (rig, 0, 10);
  rig_eos (rig);
  assert_messages (rig, "start:0 region:0-10 summary");
}
GST_END_TEST

GST_START_TEST (test_held_events_count_against_max_hold_bytes)
{
  g_autoptr (Rig) rig = rig_new ("max-hold-bytes=51200 reference=peak");

  rig_play (rig, 1);
  for (guint i = 0; i < 99; i++)
    rig_gap (rig, 1);
  fail_if (gst_harness_push_event (rig->harness, gst_event_new_gap (GST_SECOND, GST_SECOND)));
  rig_assert_error (rig, "max-hold-bytes");
}
GST_END_TEST

GST_START_TEST (test_buffer_larger_than_max_hold_bytes_is_cut_to_fit)
{
  g_autoptr (Rig) rig = rig_new ("max-hold-bytes=1000");

  for (guint i = 0; i < 3; i++)
    rig_push (rig, rig_buffer (rig, 10000, i == 1));
  rig_eos (rig);
  assert_output (rig, "audio:0-30000 eos");
}
GST_END_TEST

static Suite *
limits_suite (void)
{
  Suite *suite = suite_create ("limits");
  TCase *tests = tcase_create ("limits");

  suite_add_tcase (suite, tests);
  tcase_add_loop_test (tests, test_refusal_is_one_error_before_any_audio, 0,
                       G_N_ELEMENTS (refusals));
  tcase_add_loop_test (tests, test_property_is_judged_by_the_real_format, 0, G_N_ELEMENTS (needs));
  tcase_add_test (tests, test_window_of_too_many_frames_is_refused);
  tcase_add_loop_test (tests, test_other_caps_are_not_accepted, 0, G_N_ELEMENTS (unusable_caps));
  tcase_add_loop_test (tests, test_extreme_caps_are_exact, 0, G_N_ELEMENTS (shapes));
  tcase_add_test (tests, test_hole_that_rounds_up_is_not_followed_by_a_jump_back);
  tcase_add_loop_test (tests, test_extreme_properties_work, 0, G_N_ELEMENTS (extremes));
  tcase_add_test (tests, test_max_region_below_a_frame_is_one_frame);
  tcase_add_test (tests, test_latency_that_no_clock_can_hold_is_refused);
  tcase_add_test (tests, test_times_stop_at_the_last_valid_one);
  tcase_add_loop_test (tests, test_wild_times_give_valid_ones, 0, G_N_ELEMENTS (actions));
  tcase_add_loop_test (tests, test_passing_max_hold_bytes_is_one_error, 0, G_N_ELEMENTS (hoards));
  tcase_add_test (tests, test_held_events_count_against_max_hold_bytes);
  tcase_add_test (tests, test_buffer_larger_than_max_hold_bytes_is_cut_to_fit);
  return suite;
}

GST_CHECK_MAIN (limits)
