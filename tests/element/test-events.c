/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Events, flushes, state changes and flow returns. */
#include "rig.h"

GST_START_TEST (test_events_keep_their_place_in_held_and_removed_audio)
{
  g_autoptr (Rig) rig = rig_new ("action=drop");

  rig_play (rig, 500);
  rig_tag (rig);
  rig_play (rig, 400);
  rig_event (rig,
             gst_event_new_custom (GST_EVENT_CUSTOM_DOWNSTREAM, gst_structure_new_empty ("x")));
  rig_play (rig, 100, 100, 400);
  rig_tag (rig);
  rig_eos (rig);
  assert_output (rig, "gap:0-500 tag gap:500-800 !audio:800-900 custom-downstream audio:900-1350 "
                      "gap:1350-1500 tag eos");
}
GST_END_TEST

GST_START_TEST (test_unserialized_events_overtake)
{
  g_autoptr (Rig) rig = rig_new ("");

  rig_play (rig, 100);
  rig_event (rig,
             gst_event_new_custom (GST_EVENT_CUSTOM_DOWNSTREAM_OOB, gst_structure_new_empty ("x")));
  assert_output (rig, "custom-downstream-oob");
}
GST_END_TEST

GST_START_TEST (test_events_that_end_a_stretch_come_after_its_audio)
{
  g_autoptr (Rig) rig = rig_new ("");

  rig_play (rig, 0, 100);
  rig_caps (rig, GST_AUDIO_FORMAT_F32, 1000, 1);
  rig_play (rig, 0, 100);
  rig_event (rig, gst_event_new_segment_done (GST_FORMAT_TIME, 0));
  rig_play (rig, 0, 100);
  rig_event (rig, gst_event_new_stream_group_done (1));
  rig_event (rig, gst_event_new_stream_start ("second"));
  rig_play (rig, 0, 100);
  rig_event (rig, gst_event_new_stream_start ("third"));
  rig_play (rig, 0, 100);
  rig_segment (rig, 0, GST_CLOCK_TIME_NONE, GST_SECOND);
  assert_output (rig, "audio:0-100 caps audio:100-200 segment-done audio:200-300 "
                      "stream-group-done stream-start audio:300-400 stream-start audio:400-500 "
                      "segment");
  assert_messages (rig, "start:0 region:0-100 start:100 region:100-200 start:200 region:200-300 "
                        "start:300 region:300-400 start:400 region:400-500");
}
GST_END_TEST

GST_START_TEST (test_tail_after_stream_group_done_belongs_to_its_region)
{
  g_autoptr (Rig) rig = rig_new ("");

  rig_play (rig, 0, 100);
  rig_event (rig, gst_event_new_stream_group_done (1));
  rig_play (rig, 0, 2);
  rig_eos (rig);
  assert_messages (rig, "start:0 region:0-102 summary");
}
GST_END_TEST

GST_START_TEST (test_stream_group_done_drains_if_nothing_follows)
{
  g_autoptr (Rig) rig = rig_new ("reference=peak");

  rig_play (rig, 0, 100);
  rig_event (rig, gst_event_new_stream_group_done (1));
  rig_await_event (rig, GST_EVENT_STREAM_GROUP_DONE);
  assert_output (rig, "audio:0-100 stream-group-done");
}
GST_END_TEST

GST_START_TEST (test_repeats_and_reconfiguring_do_not_cut_a_region)
{
  g_autoptr (Rig) rig = rig_new ("");
  const GstSegment segment = *rig_get_segment (rig);

  rig_play (rig, 0, 100);
  rig_caps (rig, GST_AUDIO_FORMAT_S16, 1000, 1);
  rig_event (rig, gst_event_new_segment (&segment));
  gst_harness_push_upstream_event (rig->harness, gst_event_new_reconfigure ());
  rig_play (rig, 0, 100);
  rig_eos (rig);
  assert_messages (rig, "start:0 region:0-200 summary");
}
GST_END_TEST

GST_START_TEST (test_flush_discards_audio_but_not_tags_or_the_index)
{
  g_autoptr (Rig) rig = rig_new ("action=squash");

  rig_play (rig, 0, 100, 400);
  rig_tag (rig);
  assert_output (rig, "!audio:0-340");
  rig_flush (rig);
  rig_segment (rig, 5 * GST_SECOND, GST_CLOCK_TIME_NONE, 5 * GST_SECOND);
  rig_play (rig, 0, 100);
  rig_eos (rig);
  assert_output (rig, "segment tag !audio:5000-5100 eos");
  assert_messages (rig, "start:0 start:5000 region:5000-5100 summary");
  assert_equals_uint64 (get_count (rig_get_message (rig, "nsr-region"), "index"), 1);
  assert_equals_uint64 (rig_get_segment (rig)->base, 0);
}
GST_END_TEST

GST_START_TEST (test_ready_forgets_everything)
{
  g_autoptr (Rig) rig = rig_new ("action=squash");

  rig_play (rig, 1000, 100, 900, 100);
  gst_element_set_state (rig->element, GST_STATE_READY);
  g_object_set (rig->element, "pad-before", (guint64) 0, NULL);
  rig_restart (rig);
  rig_caps (rig, GST_AUDIO_FORMAT_S16, 1000, 1);
  rig_segment (rig, 0, GST_CLOCK_TIME_NONE, 0);
  rig_output (rig);
  rig_play (rig, 100, 100);
  rig_eos (rig);
  assert_output (rig, "gap:0-0 !audio:0-100 eos");
  assert_equals_uint64 (get_count (rig_get_message (rig, "nsr-region"), "index"), 0);
  assert_equals_uint64 (get_count (rig_get_message (rig, "nsr-summary"), "frames"), 200);
}
GST_END_TEST

GST_START_TEST (test_squash_closes_up_across_segments)
{
  g_autoptr (Rig) rig = rig_new ("action=squash");
  GstEvent *done = gst_event_new_segment_done (GST_FORMAT_TIME, 2 * GST_SECOND);
  const guint32 seqnum = gst_event_get_seqnum (done);
  gint64 end;

  rig_segment (rig, 0, 2 * GST_SECOND, 0);
  assert_equals_uint64 (rig_get_segment (rig)->stop, GST_CLOCK_TIME_NONE);
  rig_play (rig, 1000, 100, 900);
  rig_event (rig, done);
  done = rig->log->pdata[rig->log->len - 1];
  gst_event_parse_segment_done (done, NULL, &end);
  assert_equals_int64 (end, 550 * GST_MSECOND);
  assert_equals_int (gst_event_get_seqnum (done), seqnum);

  rig_segment (rig, 0, 2 * GST_SECOND, 0);
  assert_equals_uint64 (rig_get_segment (rig)->base, 550 * GST_MSECOND);
}
GST_END_TEST

GST_START_TEST (test_buffer_lists_are_taken_in_order)
{
  g_autoptr (Rig) rig = rig_new ("action=drop");
  GstBufferList *list = gst_buffer_list_new ();

  for (guint i = 0; i < 3; i++)
    gst_buffer_list_add (list, rig_buffer (rig, 1000, i == 1));
  assert_equals_int (gst_pad_push_list (rig->harness->srcpad, list), GST_FLOW_OK);
  assert_output (rig, "gap:0-800 !audio:800-2250");
}
GST_END_TEST

GST_START_TEST (test_late_audio_is_not_discarded_for_qos)
{
  g_autoptr (Rig) rig = rig_new ("qos=true");

  gst_harness_push_upstream_event (
      rig->harness, gst_event_new_qos (GST_QOS_TYPE_UNDERFLOW, 2, GST_SECOND, GST_SECOND));
  rig_play (rig, 0, 100);
  rig_eos (rig);
  assert_output (rig, "audio:0-100 eos");
}
GST_END_TEST

static const GstFlowReturn failures[] = {
    GST_FLOW_NOT_LINKED, GST_FLOW_FLUSHING, GST_FLOW_EOS, GST_FLOW_NOT_NEGOTIATED, GST_FLOW_ERROR,
};

GST_START_TEST (test_downstream_flow_comes_back)
{
  g_autoptr (Rig) rig = rig_new ("action=drop attach-meta=false");

  rig_play (rig, 1000);
  rig->flow = failures[__i__];
  assert_equals_int (gst_harness_push (rig->harness, rig_buffer (rig, 50, TRUE)), rig->flow);
  assert_equals_int (rig_count_messages (rig, GST_MESSAGE_ERROR), 0);
  assert_output (rig, rig->flow == GST_FLOW_NOT_LINKED ? "gap:0-800 !audio:800-1050"
                                                       : "gap:0-800 !audio:800-810");
  rig->flow = GST_FLOW_OK;
  rig_play (rig, 0, 10);
  assert_output (rig, "audio:1050-1060");
}
GST_END_TEST

GST_START_TEST (test_audio_that_a_flush_overtakes_is_not_reported)
{
  g_autoptr (Rig) rig = rig_new ("reference=peak");

  rig_play (rig, 0, 100, 1900, 100, 900);
  rig->flow = GST_FLOW_FLUSHING;
  rig_eos (rig);
  assert_messages (rig, "start:0");
}
GST_END_TEST

GST_START_TEST (test_downstream_eos_ends_with_its_segment)
{
  g_autoptr (Rig) rig = rig_new ("action=drop");

  rig_play (rig, 0, 10);
  rig->flow = GST_FLOW_EOS;
  rig_segment (rig, GST_SECOND, GST_CLOCK_TIME_NONE, 0);
  rig->flow = GST_FLOW_OK;
  rig_play (rig, 0, 60);
  assert_output (rig, "!audio:0-10 segment !audio:1000-1050");
}
GST_END_TEST

GST_START_TEST (test_dead_end_comes_back_while_only_gaps_go_out)
{
  g_autoptr (Rig) rig = rig_new ("action=drop");
  g_autoptr (GstPad) srcpad = gst_element_get_static_pad (rig->element, "src");

  gst_pad_send_event (rig->harness->sinkpad, gst_event_new_eos ());
  assert_equals_int (gst_harness_push (rig->harness, rig_buffer (rig, 1000, FALSE)), GST_FLOW_OK);
  assert_equals_int (gst_harness_push (rig->harness, rig_buffer (rig, 1000, FALSE)), GST_FLOW_EOS);
  gst_pad_unlink (srcpad, rig->harness->sinkpad);
  assert_equals_int (gst_harness_push (rig->harness, rig_buffer (rig, 1000, FALSE)),
                     GST_FLOW_NOT_LINKED);
}
GST_END_TEST

GST_START_TEST (test_failure_while_draining_at_eos_is_an_error)
{
  g_autoptr (Rig) rig = rig_new ("reference=peak");

  rig_play (rig, 0, 100);
  rig->flow = GST_FLOW_NOT_NEGOTIATED;
  rig_eos (rig);
  assert_equals_int (rig_count_messages (rig, GST_MESSAGE_ERROR), 1);
}
GST_END_TEST

GST_START_TEST (test_audio_before_caps_is_not_negotiated)
{
  g_autoptr (Rig) rig = rig_new_bare ("", FALSE);

  gst_audio_info_set_format (&rig->info, GST_AUDIO_FORMAT_S16, 1000, 1, NULL);
  rig_segment (rig, 0, GST_CLOCK_TIME_NONE, 0);
  assert_equals_int (gst_harness_push (rig->harness, rig_buffer (rig, 10, TRUE)),
                     GST_FLOW_NOT_NEGOTIATED);
}
GST_END_TEST

static Suite *
events_suite (void)
{
  Suite *suite = suite_create ("events");
  TCase *tests = tcase_create ("events");

  suite_add_tcase (suite, tests);
  tcase_add_test (tests, test_events_keep_their_place_in_held_and_removed_audio);
  tcase_add_test (tests, test_unserialized_events_overtake);
  tcase_add_test (tests, test_events_that_end_a_stretch_come_after_its_audio);
  tcase_add_test (tests, test_tail_after_stream_group_done_belongs_to_its_region);
  tcase_add_test (tests, test_stream_group_done_drains_if_nothing_follows);
  tcase_add_test (tests, test_repeats_and_reconfiguring_do_not_cut_a_region);
  tcase_add_test (tests, test_flush_discards_audio_but_not_tags_or_the_index);
  tcase_add_test (tests, test_ready_forgets_everything);
  tcase_add_test (tests, test_squash_closes_up_across_segments);
  tcase_add_test (tests, test_buffer_lists_are_taken_in_order);
  tcase_add_test (tests, test_late_audio_is_not_discarded_for_qos);
  tcase_add_loop_test (tests, test_downstream_flow_comes_back, 0, G_N_ELEMENTS (failures));
  tcase_add_test (tests, test_audio_that_a_flush_overtakes_is_not_reported);
  tcase_add_test (tests, test_downstream_eos_ends_with_its_segment);
  tcase_add_test (tests, test_dead_end_comes_back_while_only_gaps_go_out);
  tcase_add_test (tests, test_failure_while_draining_at_eos_is_an_error);
  tcase_add_test (tests, test_audio_before_caps_is_not_negotiated);
  return suite;
}

GST_CHECK_MAIN (events)
