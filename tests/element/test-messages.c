/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The bus messages and the read-only properties. */
#include "rig.h"

GST_START_TEST (test_region_has_every_field)
{
  g_autoptr (Rig) rig = rig_new ("action=squash");

  rig_segment (rig, 10 * GST_SECOND, GST_CLOCK_TIME_NONE, 60 * GST_SECOND);
  rig_play (rig, 1000, 100, 1900, 100, 900);

  g_autoptr (GstStructure) region = gst_structure_from_string (
      "nsr-region, index=(guint64)1, start=(guint64)62800000000, end=(guint64)63350000000, "
      "start-frame=(guint64)62800, end-frame=(guint64)63350, "
      "output-start=(guint64)60550000000, running-time=(guint64)2800000000, peak-db=-12.0",
      NULL);
  g_autoptr (GstStructure) start = gst_structure_copy (region);

  gst_structure_set_name (start, "nsr-start");
  gst_structure_remove_fields (start, "end", "end-frame", "output-start", "peak-db", NULL);
  gst_structure_set (start, "level-db", G_TYPE_DOUBLE, -12.0, NULL);
  fail_unless (gst_structure_is_equal (rig_get_message (rig, "nsr-region"), region));
  fail_unless (gst_structure_is_equal (rig_get_message (rig, "nsr-start"), start));
}
GST_END_TEST

GST_START_TEST (test_start_and_region_come_as_soon_as_they_are_known)
{
  g_autoptr (Rig) rig = rig_new ("");

  /* The start waits until the sound's level has been measured. */
  rig_play (rig, 1000, 40);
  assert_messages (rig, "start:800");
  rig_play (rig, 499);
  assert_messages (rig, "");
  rig_play (rig, 1);
  assert_messages (rig, "region:800-1290");
}
GST_END_TEST

GST_START_TEST (test_summary_counts_across_stretches_and_comes_before_eos)
{
  g_autoptr (Rig) rig = rig_new ("window-time=20000000 backend=cpu");

  rig_play (rig, 1000, 100, 900);
  rig_caps (rig, GST_AUDIO_FORMAT_F32, 1000, 2);
  rig_play (rig, 1000, 100, 400);
  rig_gap (rig, 500);
  rig_eos (rig);

  const GstStructure *summary = rig_get_message (rig, "nsr-summary");
  const gdouble peak = get_double (summary, "peak-db");

  assert_equals_uint64 (get_count (summary, "regions"), 2);
  assert_equals_uint64 (get_count (summary, "frames"), 4000);
  assert_equals_uint64 (get_count (summary, "sound-frames"), 2 * (200 + 19 + 100 + 19 + 250));
  assert_equals_string (gst_structure_get_string (summary, "backend"), "cpu");
  g_assert_cmpfloat_with_epsilon (peak, -12, 1);
  fail_unless (get_double (summary, "floor-db") <= peak);
  fail_unless (get_double (summary, "suggested-threshold") < peak);
  assert_equals_int (GST_EVENT_TYPE (rig->log->pdata[rig->log->len - 1]), GST_EVENT_EOS);
}
GST_END_TEST

GST_START_TEST (test_summary_of_a_stream_without_caps)
{
  g_autoptr (Rig) rig = rig_new_bare ("", FALSE);

  rig_eos (rig);

  const GstStructure *summary = rig_get_message (rig, "nsr-summary");

  assert_equals_uint64 (get_count (summary, "frames"), 0);
  assert_equals_float (get_double (summary, "peak-db"), -300);
}
GST_END_TEST

GST_START_TEST (test_alarm_fires_once_while_each_silence_lasts)
{
  g_autoptr (Rig) rig = rig_new_live ("attach-meta=false alarm-time=120000000000");

  rig_play (rig, 119999);
  assert_messages (rig, "");
  rig_play (rig, 1);
  assert_messages (rig, "alarm:0");
  rig_gap (rig, 880000);
  rig_play (rig, 0, 100);
  assert_messages (rig, "start:999800");
  rig_gap (rig, 120000);
  assert_messages (rig, "region:999800-1000350 alarm:1000100");
}
GST_END_TEST

static void
assert_effective_threshold (Rig *rig, gdouble expected, gdouble tolerance)
{
  gdouble threshold;

  g_object_get (rig->element, "effective-threshold", &threshold, NULL);
  g_assert_cmpfloat_with_epsilon (threshold, expected, tolerance);
}

GST_START_TEST (test_effective_threshold_follows_the_peak)
{
  g_autoptr (Rig) rig = rig_new ("reference=peak threshold=-20");

  rig_play (rig, 100, 100);
  rig_eos (rig);
  assert_effective_threshold (rig, -32.04, 0.01);
}
GST_END_TEST

GST_START_TEST (test_peak_only_holds_nothing_and_finds_the_threshold)
{
  g_autoptr (Rig) rig =
      rig_new ("reference=peak threshold=-20 peak-only=true max-hold-bytes=0 action=drop");

  rig_play (rig, 100, 100);
  assert_output (rig, "audio:0-200");
  rig_eos (rig);
  assert_messages (rig, "summary");
  assert_effective_threshold (rig, -32.04, 0.01);
}
GST_END_TEST

GST_START_TEST (test_level_is_that_of_the_latest_audio)
{
  g_autoptr (Rig) rig = rig_new ("");
  gdouble level;

  rig_play (rig, 110, 48);
  g_object_get (rig->element, "level", &level, NULL);
  g_assert_cmpfloat_with_epsilon (level, -12, 1);
  rig_play (rig, 40);
  g_object_get (rig->element, "level", &level, NULL);
  assert_equals_float (level, -300);
}
GST_END_TEST

GST_START_TEST (test_alarm_has_the_level_of_the_background)
{
  g_autoptr (Rig) rig = rig_new ("threshold=-6 alarm-time=1000000000");

  rig_play (rig, 0, 1100);
  g_assert_cmpfloat_with_epsilon (get_double (rig_get_message (rig, "nsr-alarm"), "level-db"), -12,
                                  1);
}
GST_END_TEST

static const struct {
  const gchar *properties, *output;
} stops[] = {
    {"action=pass", "audio:0-3350 eos"},
    {"action=drop", "gap:0-800 !audio:800-1350 gap:1350-2800 !audio:2800-3350 eos"},
    {"action=trim", "gap:0-0 !audio:0-2550 eos"},
    {"attach-meta=false", "audio:0-3600 eos"},
};

GST_START_TEST (test_stop_after_ends_the_stream_once)
{
  g_autoptr (Rig) rig = rig_new (stops[__i__].properties);

  g_object_set (rig->element, "stop-after", 2, NULL);
  rig_play (rig, 1000, 100, 1900, 100, 490);
  assert_equals_int (gst_harness_push (rig->harness, rig_buffer (rig, 10, FALSE)), GST_FLOW_EOS);
  assert_equals_int (gst_harness_push (rig->harness, rig_buffer (rig, 100, TRUE)), GST_FLOW_EOS);
  rig_eos (rig);
  assert_output (rig, stops[__i__].output);
  assert_messages (rig, "start:800 region:800-1350 start:2800 region:2800-3350 summary");

  rig_flush (rig);
  rig_segment (rig, 0, GST_CLOCK_TIME_NONE, 0);
  rig_play (rig, 1000, 100, 900);
  assert_messages (rig, "start:800 region:800-1350");
}
GST_END_TEST

static Suite *
messages_suite (void)
{
  Suite *suite = suite_create ("messages");
  TCase *tests = tcase_create ("messages");

  suite_add_tcase (suite, tests);
  tcase_add_test (tests, test_region_has_every_field);
  tcase_add_test (tests, test_start_and_region_come_as_soon_as_they_are_known);
  tcase_add_test (tests, test_summary_counts_across_stretches_and_comes_before_eos);
  tcase_add_test (tests, test_summary_of_a_stream_without_caps);
  tcase_add_test (tests, test_alarm_fires_once_while_each_silence_lasts);
  tcase_add_test (tests, test_effective_threshold_follows_the_peak);
  tcase_add_test (tests, test_peak_only_holds_nothing_and_finds_the_threshold);
  tcase_add_test (tests, test_level_is_that_of_the_latest_audio);
  tcase_add_test (tests, test_alarm_has_the_level_of_the_background);
  tcase_add_loop_test (tests, test_stop_after_ends_the_stream_once, 0, G_N_ELEMENTS (stops));
  return suite;
}

GST_CHECK_MAIN (messages)
