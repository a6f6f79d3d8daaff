/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The segments of action=skip. tests/jobs plays them through real sinks. */
#include "rig.h"

/* Each segment in which audio came out, as "800@0": its stream time and running time, in ms. */
static void
assert_segments (Rig *rig, const gchar *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);
  const GstSegment *segment = NULL;

  for (guint i = 0; i < rig->log->len; i++) {
    gpointer entry = rig->log->pdata[i];

    if (GST_IS_EVENT (entry) && GST_EVENT_TYPE (entry) == GST_EVENT_SEGMENT)
      gst_event_parse_segment (entry, &segment);
    if (GST_IS_BUFFER (entry) && segment) {
      g_string_append_printf (text, "%s%u@%u ", GST_BUFFER_IS_DISCONT (entry) ? "!" : "",
                              (guint) GST_TIME_AS_MSECONDS (segment->time),
                              (guint) GST_TIME_AS_MSECONDS (segment->base));
      segment = NULL;
    }
  }
  assert_equals_string (g_strchomp (text->str), expected);
}

static void
assert_saved (Rig *rig, guint ms)
{
  GstClockTime saved;

  g_object_get (rig->element, "time-saved", &saved, NULL);
  assert_equals_uint64 (saved, ms * GST_MSECOND);
}

static const struct {
  gdouble rate, applied_rate;
  const gchar *segments;
  guint saved;
} rates[] = {
    {1, 1, "!60800@0 62800@550", 2900},
    {2, 1, "!60800@0 62800@275", 1450},
    {1, 2, "!61600@0 65600@550", 2900},
};

GST_START_TEST (test_only_running_time_closes_up)
{
  g_autoptr (Rig) rig = rig_new ("action=skip");
  const GstSegment segment = {.rate = rates[__i__].rate,
                              .applied_rate = rates[__i__].applied_rate,
                              .format = GST_FORMAT_TIME,
                              .stop = 4 * GST_SECOND,
                              .time = 60 * GST_SECOND};
  GstEvent *event = gst_event_new_segment (&segment);
  const guint32 seqnum = gst_event_get_seqnum (event);

  rig_event (rig, event);
  rig_play (rig, 1000, 100, 1900, 100, 900);
  rig_eos (rig);
  assert_segments (rig, rates[__i__].segments);
  assert_saved (rig, rates[__i__].saved);
  assert_equals_uint64 (rig_get_segment (rig)->stop, segment.stop);

  g_autoptr (GstEvent) last =
      gst_pad_get_sticky_event (rig->harness->sinkpad, GST_EVENT_SEGMENT, 0);

  assert_equals_int (gst_event_get_seqnum (last), seqnum);
}
GST_END_TEST

static void
begin_track (Rig *rig, guint base_ms)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.base = base_ms * GST_MSECOND;
  rig->frame = 0;
  rig_event (rig, gst_event_new_stream_start ("next"));
  rig_event (rig, gst_event_new_segment (&segment));
}

GST_START_TEST (test_time_saved_carries_over_to_later_tracks_until_a_flush)
{
  g_autoptr (Rig) rig = rig_new ("action=skip");

  rig_play (rig, 1000, 100, 900);
  begin_track (rig, 2000);
  rig_play (rig, 0, 100, 1900);
  begin_track (rig, 4000);
  rig_set (rig, "action", "pass");
  rig_play (rig, 1000);
  begin_track (rig, 5000);
  rig_play (rig, 1000);
  rig_flush (rig);
  begin_track (rig, 0);
  rig_play (rig, 1000);
  assert_segments (rig, "!800@0 0@550 0@900 0@1900 0@0");
  assert_saved (rig, 3100);
}
GST_END_TEST

static const gchar *const passes[] = {"attach-meta=true", "attach-meta=false"};

GST_START_TEST (test_switching_in_a_pause_takes_effect_there)
{
  g_autoptr (Rig) rig = rig_new (passes[__i__]);

  rig_play (rig, 1000);
  rig_set (rig, "action", "skip");
  rig_play (rig, 5000);
  rig_set (rig, "action", "pass");
  rig_play (rig, 1000);
  assert_segments (rig, __i__ == 0 ? "0@0 5800@805" : "0@0 5800@1005");
}
GST_END_TEST

GST_START_TEST (test_holes_are_skipped)
{
  g_autoptr (Rig) rig = rig_new ("action=skip");

  rig_play (rig, 0, 100);
  rig_gap (rig, 600000);
  rig_play (rig, 0, 100);
  rig_eos (rig);
  assert_output (rig, "!audio:0-100 segment audio:600100-600200 eos");
  assert_segments (rig, "!0@0 600100@100");
  assert_saved (rig, 600000);
}
GST_END_TEST

static const struct {
  guint ms;
  const gchar *segments;
} blanks[] = {{140, "!0@0 1800@350"}, {1000, "!0@0 !1800@1250"}};

GST_START_TEST (test_audio_after_a_blank_is_not_late)
{
  g_autoptr (Rig) rig = rig_new ("action=skip");

  rig_play (rig, 0, 100, 900);
  rig_wait (rig, blanks[__i__].ms * GST_MSECOND);
  rig_play (rig, 1000, 100);
  assert_segments (rig, blanks[__i__].segments);
}
GST_END_TEST

GST_START_TEST (test_live_input_is_not_played_before_it_arrives)
{
  g_autoptr (Rig) rig = rig_new_live ("action=skip");

  for (guint i = 0; i < 180; i++) {
    rig_wait (rig, 10 * GST_MSECOND);
    rig_push (rig, rig_buffer (rig, 10, i % 66 < 10));
  }
  assert_segments (rig, "!0@0 !460@460 !1120@1120");
  assert_saved (rig, 0);
}
GST_END_TEST

GST_START_TEST (test_clock_is_not_trusted_between_a_flush_and_the_next_preroll)
{
  g_autoptr (Rig) rig = rig_new ("action=skip");

  rig_wait (rig, 100 * GST_SECOND);
  rig_flush (rig);
  rig_flush (rig);
  rig_segment (rig, 0, GST_CLOCK_TIME_NONE, 0);
  rig_play (rig, 1000, 100, 1900, 100);
  assert_segments (rig, "!800@0 2800@550");
}
GST_END_TEST

GST_START_TEST (test_opening_blank_prerolls_if_upstream_is_held_up)
{
  g_autoptr (Rig) rig = rig_new ("action=skip");

  rig_play (rig, 11000);
  rig_await_event (rig, GST_EVENT_GAP);
  assert_output (rig, "gap:0-0");
  rig_wait (rig, GST_MSECOND);
  rig_play (rig, 0, 100);
  assert_segments (rig, "!10800@251");
}
GST_END_TEST

static Suite *
skip_suite (void)
{
  Suite *suite = suite_create ("skip");
  TCase *tests = tcase_create ("skip");

  suite_add_tcase (suite, tests);
  tcase_add_loop_test (tests, test_only_running_time_closes_up, 0, G_N_ELEMENTS (rates));
  tcase_add_test (tests, test_time_saved_carries_over_to_later_tracks_until_a_flush);
  tcase_add_loop_test (tests, test_switching_in_a_pause_takes_effect_there, 0,
                       G_N_ELEMENTS (passes));
  tcase_add_test (tests, test_holes_are_skipped);
  tcase_add_loop_test (tests, test_audio_after_a_blank_is_not_late, 0, G_N_ELEMENTS (blanks));
  tcase_add_test (tests, test_clock_is_not_trusted_between_a_flush_and_the_next_preroll);
  tcase_add_test (tests, test_opening_blank_prerolls_if_upstream_is_held_up);
  tcase_add_test (tests, test_live_input_is_not_played_before_it_arrives);
  return suite;
}

GST_CHECK_MAIN (skip)
