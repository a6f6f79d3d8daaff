/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Latency, how long audio is held, and the answers about the timeline. */
#include "rig.h"

static gboolean
query_element (Rig *rig, GstQuery *query)
{
  return gst_pad_peer_query (rig->harness->sinkpad, query);
}

static guint
get_position_ms (Rig *rig)
{
  gint64 position;

  g_assert_true (gst_pad_peer_query_position (rig->harness->sinkpad, GST_FORMAT_TIME, &position));
  return position / GST_MSECOND;
}

static const struct {
  const gchar *properties;
  guint ms;
} latencies[] = {
    {"attach-meta=false", 0},
    {"attach-meta=false min-silence=-1", 0},
    {"window-time=20000000", 271},
    {"action=drop pad-before=900000000", 902},
    {"action=split max-region=10000000000", 5252},
    {"action=pass fade-time=30000000", 252},
    {"action=mute fade-time=30000000", 282},
    {"action=skip", 257},
};

GST_START_TEST (test_latency_adds_the_hold)
{
  g_autoptr (Rig) rig = rig_new_live (latencies[__i__].properties);

  gst_harness_set_upstream_latency (rig->harness, 10 * GST_MSECOND);
  assert_equals_uint64 (rig_get_latency (rig), (10 + latencies[__i__].ms) * GST_MSECOND);
}
GST_END_TEST

GST_START_TEST (test_live_latency_is_right_before_the_caps)
{
  g_autoptr (Rig) rig = rig_new_bare ("", TRUE);

  fail_unless (rig_get_latency (rig) <= 300 * GST_MSECOND);
}
GST_END_TEST

GST_START_TEST (test_odd_timestamps_delay_live_audio_by_one_buffer_at_most)
{
  g_autoptr (Rig) rig = rig_new_live ("action=mute");
  const guint latency = rig_get_latency (rig) / GST_MSECOND;

  for (guint i = 0; i < 400; i++) {
    /* A step back in sound, in the padding and in silence. */
    if (i % 130 == 80 || i == 130)
      rig->frame -= 60;
    rig_push (rig, rig_buffer (rig, 10, i < 100));
    fail_unless (get_position_ms (rig) + latency + 10 >= rig->frame);
  }
}
GST_END_TEST

GST_START_TEST (test_changed_latency_is_announced)
{
  g_autoptr (Rig) rig = rig_new_live ("window-length=100");
  const guint before = rig_count_messages (rig, GST_MESSAGE_LATENCY);

  rig_caps (rig, GST_AUDIO_FORMAT_F32, 1000, 1);
  assert_equals_int (rig_count_messages (rig, GST_MESSAGE_LATENCY), before);
  rig_caps (rig, GST_AUDIO_FORMAT_F32, 2000, 1);
  assert_equals_int (rig_count_messages (rig, GST_MESSAGE_LATENCY), before + 1);
}
GST_END_TEST

static const gchar *const timed_actions[] = {"action=pass", "action=mute", "action=drop"};

GST_START_TEST (test_live_output_keeps_within_the_latency)
{
  g_autoptr (Rig) rig = rig_new_live (timed_actions[__i__]);
  const guint latency = rig_get_latency (rig) / GST_MSECOND;

  for (guint i = 0; i < 100; i++) {
    rig_push (rig, rig_buffer (rig, i % 5 == 0 ? 700 : 90, i % 13 < 3));
    fail_unless (get_position_ms (rig) + latency >= rig->frame);
  }
}
GST_END_TEST

GST_START_TEST (test_defaults_hold_live_input_for_at_most_300_ms)
{
  g_autoptr (Rig) rig = rig_new_bare (timed_actions[__i__], TRUE);

  rig_caps (rig, GST_AUDIO_FORMAT_S16, 1000, 1);
  rig_segment (rig, 0, GST_CLOCK_TIME_NONE, 0);
  for (guint i = 0; i < 500; i++) {
    rig_push (rig, rig_buffer (rig, 30, i % 47 < 3));
    fail_unless (get_position_ms (rig) + 300 >= rig->frame);
  }
  fail_unless (rig_get_latency (rig) <= 300 * GST_MSECOND);
}
GST_END_TEST

GST_START_TEST (test_sound_is_not_held_without_the_meta)
{
  g_autoptr (Rig) rig = rig_new ("action=mute attach-meta=false");

  rig_play (rig, 0, 50);
  assert_output (rig, "audio:0-50");
}
GST_END_TEST

static const gchar *const unbounded[] = {"reference=peak", "action=trim", "min-silence=-1",
                                         "min-region=5000000"};

GST_START_TEST (test_unbounded_hold_is_refused_on_live_input)
{
  g_autoptr (Rig) rig = rig_new_live (unbounded[__i__]);

  g_autofree gchar *name = g_strndup (unbounded[__i__], strcspn (unbounded[__i__], "="));

  rig_assert_error (rig, name);
  assert_equals_int (gst_harness_push (rig->harness, rig_buffer (rig, 10, TRUE)), GST_FLOW_ERROR);
  rig_eos (rig);
  rig_assert_error (rig, "live input");
  assert_messages (rig, "");
}
GST_END_TEST

GST_START_TEST (test_input_that_proves_live_after_its_caps_is_refused_too)
{
  g_autoptr (Rig) rig = rig_new ("reference=peak attach-meta=false");

  gst_harness_set_live (rig->harness, TRUE);
  assert_equals_int (gst_harness_push (rig->harness, rig_buffer (rig, 10, TRUE)), GST_FLOW_ERROR);
  rig_assert_error (rig, "live input");
}
GST_END_TEST

static const struct {
  const gchar *properties;
  guint position_ms;
  gboolean keeps_timeline;
} timelines[] = {
    {"attach-meta=false", 62000, TRUE}, {"action=pass", 62000, TRUE},
    {"action=drop", 62000, TRUE},       {"action=split", 62000, TRUE},
    {"action=squash", 60550, FALSE},    {"action=trim", 60550, FALSE},
    {"action=skip", 62000, TRUE},
};

GST_START_TEST (test_position_includes_what_eos_drained)
{
  g_autoptr (Rig) rig = rig_new (timelines[__i__].properties);

  rig_segment (rig, GST_SECOND, GST_CLOCK_TIME_NONE, 60 * GST_SECOND);
  assert_equals_int (get_position_ms (rig), 60000);
  rig_play (rig, 1000, 100, 900);
  rig_eos (rig);
  assert_equals_int (get_position_ms (rig), timelines[__i__].position_ms);
}
GST_END_TEST

GST_START_TEST (test_closed_up_timeline_has_no_end_and_no_seeking)
{
  g_autoptr (Rig) rig = rig_new_on_file (timelines[__i__].properties);
  g_autoptr (GstQuery) seeking = gst_query_new_seeking (GST_FORMAT_TIME);
  g_autoptr (GstQuery) segment = gst_query_new_segment (GST_FORMAT_TIME);
  const gboolean kept = timelines[__i__].keeps_timeline;
  gint64 duration, stop;
  gboolean seekable;

  fail_unless (gst_pad_peer_query_duration (rig->harness->sinkpad, GST_FORMAT_TIME, &duration));
  fail_unless (query_element (rig, seeking) && query_element (rig, segment));
  gst_query_parse_seeking (seeking, NULL, &seekable, NULL, NULL);
  gst_query_parse_segment (segment, NULL, NULL, NULL, &stop);
  assert_equals_int64 (duration, kept ? 9 * GST_SECOND : -1);
  assert_equals_int64 (stop, duration);
  assert_equals_int (seekable, kept);
  assert_equals_int (
      gst_harness_push_upstream_event (
          rig->harness, gst_event_new_seek (1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                                            GST_SEEK_TYPE_SET, 0, GST_SEEK_TYPE_NONE, 0)),
      kept);
}
GST_END_TEST

GST_START_TEST (test_pull_mode_is_not_offered)
{
  g_autoptr (Rig) rig = rig_new_on_file ("");
  g_autoptr (GstQuery) query = gst_query_new_scheduling ();

  fail_unless (query_element (rig, query));
  fail_unless (gst_query_has_scheduling_mode (query, GST_PAD_MODE_PUSH));
  fail_if (gst_query_has_scheduling_mode (query, GST_PAD_MODE_PULL));
}
GST_END_TEST

static Suite *
queries_suite (void)
{
  Suite *suite = suite_create ("queries");
  TCase *tests = tcase_create ("queries");

  suite_add_tcase (suite, tests);
  tcase_add_loop_test (tests, test_latency_adds_the_hold, 0, G_N_ELEMENTS (latencies));
  tcase_add_test (tests, test_changed_latency_is_announced);
  tcase_add_loop_test (tests, test_live_output_keeps_within_the_latency, 0,
                       G_N_ELEMENTS (timed_actions));
  tcase_add_loop_test (tests, test_defaults_hold_live_input_for_at_most_300_ms, 0,
                       G_N_ELEMENTS (timed_actions));
  tcase_add_test (tests, test_sound_is_not_held_without_the_meta);
  tcase_add_loop_test (tests, test_unbounded_hold_is_refused_on_live_input, 0,
                       G_N_ELEMENTS (unbounded));
  tcase_add_test (tests, test_input_that_proves_live_after_its_caps_is_refused_too);
  tcase_add_loop_test (tests, test_position_includes_what_eos_drained, 0, G_N_ELEMENTS (timelines));
  tcase_add_loop_test (tests, test_closed_up_timeline_has_no_end_and_no_seeking, 0,
                       G_N_ELEMENTS (timelines));
  tcase_add_test (tests, test_pull_mode_is_not_offered);
  tcase_add_test (tests, test_live_latency_is_right_before_the_caps);
  tcase_add_test (tests, test_odd_timestamps_delay_live_audio_by_one_buffer_at_most);
  return suite;
}

GST_CHECK_MAIN (queries)
