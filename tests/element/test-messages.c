/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The bus messages, and properties that change while playing. */
#include "rig.h"

GST_START_TEST (test_region_has_every_field)
{
  g_autoptr (Rig) rig = rig_new ("action=squash");

  rig_segment (rig, 10 * GST_SECOND, GST_CLOCK_TIME_NONE, 60 * GST_SECOND);
  rig_play (rig, 1000, 100, 1900, 100, 900);

  g_autoptr (GstStructure) region = gst_structure_from_string (
      "nsr-region, index=(guint64)1, start=(guint64)62800000000, end=(guint64)63350000000, "
      "start-frame=(guint64)62800, end-frame=(guint64)63350, "
      "output-start=(guint64)60550000000, running-time=(guint64)2800000000",
      NULL);
  g_autoptr (GstStructure) start = gst_structure_copy (region);

  gst_structure_set_name (start, "nsr-start");
  gst_structure_remove_fields (start, "end", "end-frame", "output-start", NULL);
  fail_unless (gst_structure_is_equal (rig_get_message (rig, "nsr-region"), region));
  fail_unless (gst_structure_is_equal (rig_get_message (rig, "nsr-start"), start));
}
GST_END_TEST

GST_START_TEST (test_start_and_region_come_as_soon_as_they_are_known)
{
  g_autoptr (Rig) rig = rig_new ("");

  rig_play (rig, 1000, 1);
  assert_messages (rig, "start:800");
  rig_play (rig, 499);
  assert_messages (rig, "");
  rig_play (rig, 1);
  assert_messages (rig, "region:800-1251");
}
GST_END_TEST

GST_START_TEST (test_summary_counts_across_runs_and_comes_before_eos)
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

GST_START_TEST (test_alarm_time_changes_while_playing)
{
  g_autoptr (Rig) rig = rig_new ("");

  rig_play (rig, 2000);
  g_object_set (rig->element, "alarm-time", (guint64) GST_SECOND, NULL);
  rig_play (rig, 1);
  assert_messages (rig, "alarm:0");
}
GST_END_TEST

GST_START_TEST (test_post_messages_changes_while_playing)
{
  g_autoptr (Rig) rig = rig_new ("post-messages=false");

  rig_play (rig, 1000, 100, 900);
  g_object_set (rig->element, "post-messages", TRUE, NULL);
  rig_play (rig, 1000, 100, 900);
  assert_messages (rig, "start:2800 region:2800-3350");
  assert_equals_uint64 (get_count (rig_get_message (rig, "nsr-region"), "index"), 1);
}
GST_END_TEST

GST_START_TEST (test_other_properties_wait_for_the_next_start_once_audio_flows)
{
  g_autoptr (Rig) rig = rig_new ("");

  g_object_set (rig->element, "pad-before", (guint64) 0, NULL);
  rig_play (rig, 1000, 100, 900);
  g_object_set (rig->element, "pad-after", (guint64) 0, NULL);
  rig_caps (rig, GST_AUDIO_FORMAT_F32, 1000, 1);
  rig_play (rig, 1000, 100, 900);
  assert_messages (rig, "start:1000 region:1000-1350 start:3000 region:3000-3350");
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

GST_START_TEST (test_auto_threshold_changes_while_playing)
{
  g_autoptr (Rig) rig = rig_new_live ("window-time=20000000");
  const guint announced = rig_count_messages (rig, GST_MESSAGE_LATENCY);
  const GstClockTime latency = rig_get_latency (rig);

  for (guint i = 0; i < 6; i++) {
    GstBuffer *hum = rig_buffer (rig, 1000, FALSE);

    /* Samples of 0x0101 are at -42 dB. */
    gst_buffer_memset (hum, 0, 1, gst_buffer_get_size (hum));
    rig_push (rig, hum);
    if (i == 1) {
      assert_messages (rig, "start:0");
      assert_effective_threshold (rig, -60, 0.01);
      g_object_set (rig->element, "auto-threshold", TRUE, NULL);
    }
  }
  fail_unless (g_str_has_prefix (rig_messages (rig), "region:0-"));
  assert_effective_threshold (rig, -38, 2);
  fail_unless (rig_get_latency (rig) > latency);
  assert_equals_int (rig_count_messages (rig, GST_MESSAGE_LATENCY), announced + 1);
}
GST_END_TEST

static GstBusSyncReply
raise_threshold (GstBus *bus, GstMessage *message, gpointer starts)
{
  if (gst_message_has_name (message, "nsr-start")) {
    g_object_set (GST_MESSAGE_SRC (message), "threshold", 0.0, NULL);
    ++*(guint *) starts;
  }
  gst_message_unref (message);
  return GST_BUS_DROP;
}

GST_START_TEST (test_synchronous_handler_may_set_properties)
{
  g_autoptr (Rig) rig = rig_new ("action=drop");
  g_autoptr (GstBus) bus = gst_bus_new ();
  static guint starts;

  gst_bus_set_sync_handler (bus, raise_threshold, &starts, NULL);
  gst_element_set_bus (rig->element, bus);
  rig_play (rig, 0, 2000);
  rig_eos (rig);
  assert_equals_int (starts, 1);
  assert_output (rig, "!audio:0-260 gap:260-2000 eos");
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
  tcase_add_test (tests, test_summary_counts_across_runs_and_comes_before_eos);
  tcase_add_test (tests, test_summary_of_a_stream_without_caps);
  tcase_add_test (tests, test_alarm_fires_once_while_each_silence_lasts);
  tcase_add_test (tests, test_alarm_time_changes_while_playing);
  tcase_add_test (tests, test_post_messages_changes_while_playing);
  tcase_add_test (tests, test_other_properties_wait_for_the_next_start_once_audio_flows);
  tcase_add_test (tests, test_effective_threshold_follows_the_peak);
  tcase_add_test (tests, test_auto_threshold_changes_while_playing);
  tcase_add_test (tests, test_synchronous_handler_may_set_properties);
  return suite;
}

GST_CHECK_MAIN (messages)
