/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Input that stops coming, by the harness's test clock. */
#include "rig.h"

#define ALARM "alarm-time=2000000000 "

/* Checks that nothing comes of `time` going by, as far as a short look can tell. */
static void
assert_no_stall (Rig *rig, GstClockTime time)
{
  g_autoptr (GstPad) sinkpad = gst_element_get_static_pad (rig->element, "sink");

  for (guint look = 0; look < 20; look++) {
    rig_wait (rig, look == 0 ? time : 0);
    g_usleep (1000);
  }
  GST_PAD_STREAM_LOCK (sinkpad);
  assert_messages (rig, "");
  GST_PAD_STREAM_UNLOCK (sinkpad);
}

static const struct {
  const gchar *properties, *output;
  gboolean live;
} feeds[] = {
    {ALARM "action=drop", "!audio:0-1000", TRUE},
    {ALARM "action=drop fade-time=10000000", "!audio:0-1000", TRUE},
    {ALARM "action=drop min-silence=9000000000", "!audio:0-1000", TRUE},
    {ALARM "attach-meta=false", "audio:0-1000", TRUE},
    {ALARM "action=drop", "!audio:0-1000", FALSE},
    {ALARM "action=trim", "!audio:0-1000", FALSE},
};

GST_START_TEST (test_stall_completes_the_region_and_raises_the_alarm)
{
  g_autoptr (Rig) rig = (feeds[__i__].live ? rig_new_live : rig_new) (feeds[__i__].properties);

  rig_play (rig, 0, 1000);
  assert_messages (rig, "start:0");
  assert_no_stall (rig, 1999 * GST_MSECOND);
  rig_stall (rig, GST_MSECOND);

  const gchar *messages = rig_messages (rig);

  fail_unless (strstr (messages, "region:0-1250") && strstr (messages, "alarm:1000"), "%s",
               messages);
  assert_output (rig, feeds[__i__].output);
  assert_no_stall (rig, 60 * GST_SECOND);
}
GST_END_TEST

GST_START_TEST (test_silence_before_a_stall_counts_and_has_one_alarm)
{
  g_autoptr (Rig) rig = rig_new_live ("alarm-time=10000000000");

  rig_play (rig, 0, 1000, 7000);
  rig_messages (rig);
  assert_no_stall (rig, 2999 * GST_MSECOND);
  rig_stall (rig, GST_MSECOND);
  assert_messages (rig, "alarm:1000");
  rig->frame = 30000;
  rig_play (rig, 20000, 100);
  assert_messages (rig, "start:49800");
}
GST_END_TEST

GST_START_TEST (test_feed_may_return_with_the_timestamps_that_were_due)
{
  g_autoptr (Rig) rig = rig_new (ALARM);

  rig_play (rig, 0, 1000);
  rig_stall (rig, 5 * GST_SECOND);
  rig_play (rig, 0, 1000, 1000, 100, 900);
  rig_eos (rig);
  assert_messages (rig, "start:0 region:0-1250 alarm:1000 start:1250 region:1250-2250 start:2800 "
                        "region:2800-3350 summary");
  assert_equals_uint64 (get_count (rig_get_message (rig, "nsr-region"), "start-frame"), 2800);
  assert_equals_uint64 (get_count (rig_get_message (rig, "nsr-summary"), "frames"), 4000);
}
GST_END_TEST

GST_START_TEST (test_feed_that_never_starts_has_one_alarm)
{
  g_autoptr (Rig) rig = rig_new_bare (ALARM, TRUE);

  rig_stall (rig, 2 * GST_SECOND);
  assert_messages (rig, "alarm:0");
  rig_caps (rig, GST_AUDIO_FORMAT_S16, 1000, 1);
  rig_segment (rig, 0, GST_CLOCK_TIME_NONE, 0);
  rig_play (rig, 5000);
  assert_messages (rig, "");
}
GST_END_TEST

GST_START_TEST (test_alarm_time_can_be_set_during_a_stall)
{
  g_autoptr (Rig) rig = rig_new_live ("");

  rig_play (rig, 100);
  rig_set (rig, "alarm-time", "2000000000");
  rig_stall (rig, 2 * GST_SECOND);
  assert_messages (rig, "alarm:0");
}
GST_END_TEST

GST_START_TEST (test_new_alarm_time_does_not_take_long_buffers_for_stalls)
{
  g_autoptr (Rig) rig = rig_new_live ("");

  rig_push (rig, rig_buffer (rig, 1000, TRUE));
  rig_messages (rig);
  rig_set (rig, "alarm-time", "500000000");
  assert_no_stall (rig, GST_SECOND);
  rig_stall (rig, 250 * GST_MSECOND);
  assert_messages (rig, "region:0-1250 alarm:1000");
}
GST_END_TEST

GST_START_TEST (test_pipe_goes_on_from_within_a_frame)
{
  g_autoptr (Rig) rig = rig_new (ALARM "action=trim");
  GstBuffer *audio = rig_buffer (rig, 1000, TRUE);
  GstBuffer *rest = gst_buffer_copy_region (audio, GST_BUFFER_COPY_MEMORY, 1001, 999);
  GstClockTime saved;

  gst_buffer_set_size (audio, 1001);
  rig_push (rig, audio);
  rig_stall (rig, 2 * GST_SECOND);
  rig_push (rig, rest);
  rig_eos (rig);
  g_object_get (rig->element, "time-saved", &saved, NULL);
  assert_output (rig, "!audio:0-1000 eos");
  assert_equals_uint64 (get_count (rig_get_message (rig, "nsr-summary"), "frames"), 1000);
  assert_equals_uint64 (saved, 0);
}
GST_END_TEST

GST_START_TEST (test_pausing_and_the_end_raise_no_alarm)
{
  g_autoptr (Rig) rig = rig_new_live (ALARM);

  rig_play (rig, 100);
  gst_element_set_state (rig->element, GST_STATE_PAUSED);
  assert_no_stall (rig, 60 * GST_SECOND);
  gst_element_set_state (rig->element, GST_STATE_PLAYING);
  assert_no_stall (rig, GST_SECOND);
  rig_eos (rig);
  assert_messages (rig, "summary");
  assert_no_stall (rig, 60 * GST_SECOND);
}
GST_END_TEST

static GstPadProbeReturn
take_a_minute (GstPad *pad, GstPadProbeInfo *probe, gpointer rig)
{
  assert_no_stall (rig, 60 * GST_SECOND);
  return GST_PAD_PROBE_REMOVE;
}

GST_START_TEST (test_waiting_for_downstream_raises_no_alarm)
{
  g_autoptr (Rig) rig = rig_new_live (ALARM "attach-meta=false");
  g_autoptr (GstPad) srcpad = gst_element_get_static_pad (rig->element, "src");

  gst_pad_add_probe (srcpad, GST_PAD_PROBE_TYPE_BUFFER, take_a_minute, rig, NULL);
  rig_play (rig, 10);
  assert_no_stall (rig, 0);
}
GST_END_TEST

GST_START_TEST (test_slow_file_raises_no_alarm)
{
  g_autoptr (Rig) rig = rig_new_on_file (ALARM);

  rig_play (rig, 100);
  assert_no_stall (rig, 60 * GST_SECOND);
}
GST_END_TEST

static Suite *
stalls_suite (void)
{
  Suite *suite = suite_create ("stalls");
  TCase *tests = tcase_create ("stalls");

  suite_add_tcase (suite, tests);
  tcase_add_loop_test (tests, test_stall_completes_the_region_and_raises_the_alarm, 0,
                       G_N_ELEMENTS (feeds));
  tcase_add_test (tests, test_silence_before_a_stall_counts_and_has_one_alarm);
  tcase_add_test (tests, test_feed_may_return_with_the_timestamps_that_were_due);
  tcase_add_test (tests, test_feed_that_never_starts_has_one_alarm);
  tcase_add_test (tests, test_alarm_time_can_be_set_during_a_stall);
  tcase_add_test (tests, test_pausing_and_the_end_raise_no_alarm);
  tcase_add_test (tests, test_waiting_for_downstream_raises_no_alarm);
  tcase_add_test (tests, test_slow_file_raises_no_alarm);
  tcase_add_test (tests, test_new_alarm_time_does_not_take_long_buffers_for_stalls);
  tcase_add_test (tests, test_pipe_goes_on_from_within_a_frame);
  return suite;
}

GST_CHECK_MAIN (stalls)
