/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Timestamps, holes, segments' bounds, and buffers of odd sizes. */
#include "rig.h"

static void
assert_region_frames (Rig *rig, guint64 start, guint64 end)
{
  const GstStructure *region = rig_get_message (rig, "nsr-region");

  assert_equals_uint64 (get_count (region, "start-frame"), start);
  assert_equals_uint64 (get_count (region, "end-frame"), end);
}

static GstBuffer *
without_times (GstBuffer *buffer)
{
  GST_BUFFER_PTS (buffer) = GST_BUFFER_DURATION (buffer) = GST_CLOCK_TIME_NONE;
  return buffer;
}

static GstBuffer *
moved (GstBuffer *buffer, GstClockTimeDiff shift)
{
  GST_BUFFER_PTS (buffer) += shift;
  return buffer;
}

GST_START_TEST (test_missing_timestamps_count_from_the_segment_start)
{
  g_autoptr (Rig) rig = rig_new ("action=drop");

  rig_segment (rig, 5 * GST_SECOND, GST_CLOCK_TIME_NONE, 5 * GST_SECOND);
  for (guint i = 0; i < 3; i++)
    rig_push (rig, without_times (rig_buffer (rig, 1000, i == 1)));
  rig_caps (rig, GST_AUDIO_FORMAT_S16, 2000, 1);
  rig_push (rig, without_times (rig_buffer (rig, 2000, TRUE)));
  rig_eos (rig);
  assert_output (rig, "segment gap:5000-5800 !audio:5800-7250 gap:7250-8000 caps "
                      "!audio:8000-9000 eos");
}
GST_END_TEST

GST_START_TEST (test_byte_segment_becomes_one_in_time)
{
  g_autoptr (Rig) rig = rig_new ("action=drop");
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_BYTES);
  segment.stop = 4000;
  rig_event (rig, gst_event_new_segment (&segment));
  rig_play (rig, 1000, 100, 900);
  assert_messages (rig, "start:800 region:800-1350");
  assert_equals_int (rig_get_segment (rig)->format, GST_FORMAT_TIME);
}
GST_END_TEST

static const struct {
  GstClockTimeDiff shift;
  const gchar *messages;
} shifts[] = {
    {40 * GST_MSECOND, "start:800 region:800-1450"},
    {-40 * GST_MSECOND, "start:800 region:800-1450"},
    {41 * GST_MSECOND, "start:800 region:800-1491"},
    {-41 * GST_MSECOND, "start:800 region:800-1409"},
};

GST_START_TEST (test_only_more_than_40_ms_is_a_jump)
{
  g_autoptr (Rig) rig = rig_new ("");

  rig_play (rig, 1000, 100);

  GstBuffer *buffer = moved (rig_buffer (rig, 100, TRUE), shifts[__i__].shift);

  GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DISCONT);
  rig_push (rig, buffer);
  rig_push (rig, without_times (rig_buffer (rig, 1000, FALSE)));
  assert_messages (rig, shifts[__i__].messages);
}
GST_END_TEST

GST_START_TEST (test_jitter_is_kept_but_never_turns_time_back)
{
  g_autoptr (Rig) rig = rig_new ("");

  rig_push (rig, rig_buffer (rig, 10, TRUE));
  rig_push (rig, moved (rig_buffer (rig, 10, TRUE), 15 * GST_MSECOND));
  rig_push (rig, rig_buffer (rig, 10, TRUE));
  rig_push (rig, moved (rig_buffer (rig, 10, TRUE), -8 * GST_MSECOND));
  rig_eos (rig);
  assert_output (rig, "audio:0-10 audio:25-35 audio:25-35 audio:25-35 eos");
}
GST_END_TEST

GST_START_TEST (test_small_jump_backward_keeps_its_timestamps)
{
  g_autoptr (Rig) rig = rig_new ("action=drop");

  rig_play (rig, 0, 100);
  rig->frame -= 45;
  rig_play (rig, 0, 100);
  rig_eos (rig);
  assert_output (rig, "!audio:0-100 audio:55-155 eos");
}
GST_END_TEST

/* An hour of buffers of 100 ms, each stamped by `stamp`. */
static void
play_hour (Rig *rig, gboolean loud, GstClockTime (*stamp) (guint64 index))
{
  g_autoptr (GstBuffer) audio = rig_buffer (rig, 100, loud);

  for (guint64 i = 0; i < 36000; i++) {
    GstBuffer *buffer = gst_buffer_copy_deep (audio);

    GST_BUFFER_PTS (buffer) = stamp (i);
    rig_push (rig, buffer);
  }
  rig_eos (rig);
}

static GstClockTime
slow_clock (guint64 index)
{
  return index * 99990 * GST_USECOND;
}

static GstClockTime
fast_clock (guint64 index)
{
  return index * 100010 * GST_USECOND;
}

/* It needs more anchors than the element keeps. */
static GstClockTime
very_slow_clock (guint64 index)
{
  return index * 99 * GST_MSECOND;
}

static GstClockTime
late_buffers (guint64 index)
{
  return (index * 100 + (index % 600 == 300 ? 250 : 0)) * GST_MSECOND;
}

static GstClockTime
early_buffers (guint64 index)
{
  return (index * 100 - (index % 600 == 300 ? 250 : 0)) * GST_MSECOND;
}

/* Buffers are held up, and are then stamped as they arrive all at once. */
static GstClockTime
bursts (guint64 index)
{
  return (index % 600 / 5 == 60 ? index - index % 5 + 5 : index) * 100 * GST_MSECOND;
}

static GstClockTime (*const clocks[]) (guint64) = {
    slow_clock, fast_clock, very_slow_clock, late_buffers, early_buffers, bursts,
};

GST_START_TEST (test_unbroken_sound_is_one_region_by_any_clock)
{
  g_autoptr (Rig) rig = rig_new ("action=squash min-silence=0 pad-before=0 pad-after=0");

  play_hour (rig, TRUE, clocks[__i__]);

  const GstClockTime end = get_count (rig_get_message (rig, "nsr-region"), "end");

  assert_region_frames (rig, 0, 3600000);
  fail_unless (ABS (GST_CLOCK_DIFF (end, clocks[__i__](36000))) <= 50 * GST_MSECOND);
  assert_output (rig, "!audio:0-3600000 eos");
}
GST_END_TEST

GST_START_TEST (test_long_alarm_fires_once_by_any_clock)
{
  g_autoptr (Rig) rig = rig_new ("attach-meta=false alarm-time=3000000000000");

  play_hour (rig, FALSE, clocks[__i__]);
  assert_messages (rig, "alarm:0 summary");
}
GST_END_TEST

GST_START_TEST (test_lone_late_buffer_is_restamped_and_loses_nothing)
{
  g_autoptr (Rig) rig = rig_new ("action=drop");

  rig_play (rig, 1000, 100);
  rig_push (rig, moved (rig_buffer (rig, 10, FALSE), 900 * GST_MSECOND));
  rig_tag (rig);
  rig_play (rig, 890);
  assert_output (rig, "gap:0-800 !audio:800-1110 tag audio:1110-1350 gap:1350-1750");
}
GST_END_TEST

GST_START_TEST (test_hole_without_discont_is_placed_where_the_audio_is_missing)
{
  g_autoptr (Rig) rig = rig_new ("action=drop");

  rig_play (rig, 0, 100);
  rig->frame += 600;
  rig_play (rig, 0, 100, 1000);
  assert_messages (rig, "start:0 region:0-350 start:500 region:500-1050");
}
GST_END_TEST

GST_START_TEST (test_regions_follow_a_step_back_but_never_overlap)
{
  g_autoptr (Rig) rig = rig_new ("");

  rig_play (rig, 5000, 1000, 900);
  rig->frame = 1000;
  rig_play (rig, 1000, 100, 9900, 100, 900);
  assert_messages (rig, "start:4800 region:4800-6250 start:6250 region:6250-6800 "
                        "start:11800 region:11800-12350");
  assert_region_frames (rig, 17700, 18250);
}
GST_END_TEST

GST_START_TEST (test_one_wild_timestamp_spoils_nothing)
{
  g_autoptr (Rig) rig = rig_new ("alarm-time=5000000000");

  rig_segment (rig, 0, 100 * GST_SECOND, 0);
  rig_play (rig, 500);
  rig_push (rig, moved (rig_buffer (rig, 10, FALSE), 60 * GST_SECOND));
  rig_play (rig, 490, 50);
  rig_push (rig, moved (rig_buffer (rig, 10, TRUE), 3600 * GST_SECOND));
  rig_play (rig, 0, 40, 900);
  rig_eos (rig);
  assert_messages (rig, "start:800 region:800-1350 summary");
  assert_output (rig, "segment audio:0-2000 eos");
}
GST_END_TEST

GST_START_TEST (test_hole_reaches_no_further_than_the_segment)
{
  g_autoptr (Rig) rig = rig_new ("");

  rig_segment (rig, 0, 2 * GST_SECOND, 0);
  rig_play (rig, 0, 100);
  rig->frame = 5000;
  rig_play (rig, 0, 100);
  rig_eos (rig);
  assert_output (rig, "segment audio:0-100 eos");
  assert_equals_uint64 (get_count (rig_get_message (rig, "nsr-summary"), "frames"), 2000);
}
GST_END_TEST

GST_START_TEST (test_discont_stays_on_its_own_frame)
{
  g_autoptr (Rig) rig = rig_new ("action=mute");

  rig_play (rig, 700);

  GstBuffer *buffer = rig_buffer (rig, 300, FALSE);

  GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DISCONT);
  rig_push (rig, buffer);
  rig_play (rig, 0, 100);
  rig_eos (rig);
  assert_output (rig, "zeros:0-700 !zeros:700-800 audio:800-1100 eos");
}
GST_END_TEST

static const struct {
  const gchar *properties, *output;
} holes[] = {
    {"action=pass", "audio:0-100 gap:100-200 audio:200-300 audio:400-500 eos"},
    {"action=mute", "audio:0-100 gap:100-200 audio:200-300 audio:400-500 eos"},
    {"action=drop", "!audio:0-100 gap:100-200 !audio:200-300 !audio:400-500 eos"},
    {"action=squash", "!audio:0-300 eos"},
};

GST_START_TEST (test_no_audio_is_invented_for_holes)
{
  g_autoptr (Rig) rig = rig_new (holes[__i__].properties);

  rig_play (rig, 0, 100);
  rig_gap (rig, 100);
  rig_play (rig, 0, 100);
  rig->frame += 100;
  rig_play (rig, 0, 100);
  rig_eos (rig);
  assert_output (rig, holes[__i__].output);
  assert_messages (rig, "start:0 region:0-500 summary");
}
GST_END_TEST

GST_START_TEST (test_gaps_of_fractional_length_do_not_drift)
{
  g_autoptr (Rig) rig = rig_new ("");

  rig_caps (rig, GST_AUDIO_FORMAT_S16, 22050, 1);
  for (guint i = 0; i < 3000; i++)
    rig_event (rig, gst_event_new_gap (i * 10 * GST_MSECOND, 10 * GST_MSECOND));
  rig_eos (rig);
  assert_equals_uint64 (get_count (rig_get_message (rig, "nsr-summary"), "frames"), 30 * 22050);
}
GST_END_TEST

GST_START_TEST (test_jitter_does_not_change_the_length_of_a_gap)
{
  g_autoptr (Rig) rig = rig_new ("");

  rig_play (rig, 100);
  rig_event (rig, gst_event_new_gap (130 * GST_MSECOND, 900 * GST_MSECOND));
  rig->frame = 1030;
  rig_play (rig, 0, 100, 900);
  assert_region_frames (rig, 800, 1350);
}
GST_END_TEST

GST_START_TEST (test_gaps_that_overlap_audio_or_have_no_duration)
{
  g_autoptr (Rig) rig = rig_new ("action=drop attach-meta=false");

  rig_play (rig, 0, 100);
  rig_event (rig, gst_event_new_gap (0, 50 * GST_MSECOND));
  rig_event (rig, gst_event_new_gap (0, 200 * GST_MSECOND));
  assert_output (rig, "!audio:0-100 gap:100-200");
  rig_event (rig, gst_event_new_gap (GST_SECOND, GST_CLOCK_TIME_NONE));
  assert_messages (rig, "start:0 region:0-350");
}
GST_END_TEST

GST_START_TEST (test_buffer_flagged_gap_counts_as_zeros)
{
  g_autoptr (Rig) rig = rig_new ("");
  GstBuffer *buffer = rig_buffer (rig, 1000, TRUE);

  GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_GAP);
  rig_push (rig, buffer);
  rig_play (rig, 0, 100, 900);
  assert_messages (rig, "start:800 region:800-1350");
}
GST_END_TEST

GST_START_TEST (test_frames_are_exact_after_seeks_at_44100_hz)
{
  g_autoptr (Rig) rig = rig_new ("action=drop pad-before=0 pad-after=0 min-silence=0");

  rig_caps (rig, GST_AUDIO_FORMAT_S16, 44100, 1);
  for (GstClockTime target = GST_SECOND; target < 2 * GST_SECOND; target += GST_MSECOND) {
    rig_flush (rig);
    rig_segment (rig, target, GST_CLOCK_TIME_NONE, target);

    const guint64 first = rig->frame;

    rig_play (rig, 7, 5, 9);
    assert_region_frames (rig, first + 7, first + 12);
    g_ptr_array_set_size (rig->log, 0);
  }
}
GST_END_TEST

GST_START_TEST (test_audio_outside_the_segment_is_clipped_to_the_frame)
{
  g_autoptr (Rig) rig = rig_new ("action=squash");

  rig_caps (rig, GST_AUDIO_FORMAT_S16, 44100, 1);
  rig_segment (rig, gst_util_uint64_scale (1234, GST_SECOND, 44100),
               gst_util_uint64_scale (4321, GST_SECOND, 44100),
               gst_util_uint64_scale (1234, GST_SECOND, 44100));
  rig->frame = 0;
  rig_play (rig, 0, 10000);
  rig_eos (rig);
  assert_region_frames (rig, 1234, 4321);
  assert_output (rig, "caps segment !audio:27-97 eos");
}
GST_END_TEST

GST_START_TEST (test_rates_scale_running_time_and_stream_time)
{
  g_autoptr (Rig) rig = rig_new ("");
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.rate = 4;
  segment.applied_rate = 2;
  rig_event (rig, gst_event_new_segment (&segment));
  rig_play (rig, 1000, 100, 900);
  assert_region_frames (rig, 1600, 2700);
  assert_equals_uint64 (get_count (rig_get_message (rig, "nsr-region"), "running-time"),
                        200 * GST_MSECOND);
}
GST_END_TEST

GST_START_TEST (test_reverse_playback_passes_unanalysed)
{
  g_autoptr (Rig) rig = rig_new ("action=squash");
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.rate = -1;
  segment.stop = 2 * GST_SECOND;
  rig_event (rig, gst_event_new_segment (&segment));
  rig_push (rig, moved (rig_buffer (rig, 1000, TRUE), GST_SECOND));
  rig_push (rig, moved (rig_buffer (rig, 1000, FALSE), -GST_SECOND));
  assert_output (rig, "segment audio:1000-2000 audio:0-1000");
  assert_messages (rig, "");
  assert_equals_uint64 (rig_get_segment (rig)->stop, 2 * GST_SECOND);
}
GST_END_TEST

GST_START_TEST (test_frames_may_straddle_buffers)
{
  g_autoptr (Rig) rig = rig_new ("action=squash pad-before=0 pad-after=0");

  rig_caps (rig, GST_AUDIO_FORMAT_S24, 1000, 2);

  g_autoptr (GstBuffer) sound = rig_buffer (rig, 100, TRUE);
  g_autoptr (GstBuffer) whole =
      gst_buffer_append (rig_buffer (rig, 100, FALSE), gst_buffer_ref (sound));
  g_autoptr (GstBuffer) joined = gst_buffer_new ();

  for (gsize offset = 0; offset < gst_buffer_get_size (whole); offset += 5)
    rig_push (rig, gst_buffer_copy_region (whole, GST_BUFFER_COPY_MEMORY, offset, 5));
  rig_eos (rig);
  assert_region_frames (rig, 100, 200);

  g_autoptr (GPtrArray) sent = rig_get_buffers (rig);

  for (guint i = 0; i < sent->len; i++)
    joined = gst_buffer_append (joined, gst_buffer_ref (sent->pdata[i]));
  assert_same_audio (joined, sound);
}
GST_END_TEST

GST_START_TEST (test_discont_discards_a_partial_frame)
{
  g_autoptr (Rig) rig = rig_new ("");
  GstBuffer *ragged = rig_buffer (rig, 1001, FALSE), *next = rig_buffer (rig, 100, TRUE);

  gst_buffer_set_size (ragged, 2001);
  GST_BUFFER_FLAG_SET (next, GST_BUFFER_FLAG_DISCONT);
  rig_push (rig, ragged);
  rig_push (rig, next);
  rig_play (rig, 900);
  assert_region_frames (rig, 800, 1350);
}
GST_END_TEST

GST_START_TEST (test_empty_buffers_change_nothing)
{
  g_autoptr (Rig) rig = rig_new ("action=drop");

  rig_push (rig, moved (rig_buffer (rig, 0, FALSE), 9 * GST_SECOND));
  rig_play (rig, 0, 100);
  rig_push (rig, gst_buffer_new ());
  rig_play (rig, 0, 100);
  rig_eos (rig);
  assert_output (rig, "!audio:0-200 eos");
}
GST_END_TEST

GST_START_TEST (test_pieces_have_their_own_offsets_and_audio_meta)
{
  g_autoptr (Rig) rig = rig_new ("");
  GstBuffer *buffer = rig_buffer (rig, 1000, FALSE);

  GST_BUFFER_OFFSET (buffer) = 0;
  gst_buffer_add_audio_meta (buffer, &rig->info, 1000, NULL);
  rig_push (rig, buffer);
  rig_play (rig, 0, 100);

  g_autoptr (GPtrArray) sent = rig_get_buffers (rig);

  assert_equals_int (gst_buffer_get_audio_meta (sent->pdata[0])->samples, 800);
  assert_equals_int (gst_buffer_get_audio_meta (sent->pdata[1])->samples, 200);
  assert_equals_uint64 (GST_BUFFER_OFFSET (sent->pdata[1]), 800);
  assert_equals_uint64 (GST_BUFFER_OFFSET_END (sent->pdata[1]), 1000);
}
GST_END_TEST

static Suite *
time_suite (void)
{
  Suite *suite = suite_create ("time");
  TCase *tests = tcase_create ("time");

  suite_add_tcase (suite, tests);
  tcase_add_test (tests, test_missing_timestamps_count_from_the_segment_start);
  tcase_add_test (tests, test_byte_segment_becomes_one_in_time);
  tcase_add_loop_test (tests, test_only_more_than_40_ms_is_a_jump, 0, G_N_ELEMENTS (shifts));
  tcase_add_test (tests, test_jitter_is_kept_but_never_turns_time_back);
  tcase_add_test (tests, test_small_jump_backward_keeps_its_timestamps);
  tcase_add_loop_test (tests, test_unbroken_sound_is_one_region_by_any_clock, 0,
                       G_N_ELEMENTS (clocks));
  tcase_add_loop_test (tests, test_long_alarm_fires_once_by_any_clock, 0, G_N_ELEMENTS (clocks));
  tcase_add_test (tests, test_lone_late_buffer_is_restamped_and_loses_nothing);
  tcase_add_test (tests, test_hole_without_discont_is_placed_where_the_audio_is_missing);
  tcase_add_test (tests, test_regions_follow_a_step_back_but_never_overlap);
  tcase_add_test (tests, test_discont_stays_on_its_own_frame);
  tcase_add_loop_test (tests, test_no_audio_is_invented_for_holes, 0, G_N_ELEMENTS (holes));
  tcase_add_test (tests, test_gaps_of_fractional_length_do_not_drift);
  tcase_add_test (tests, test_jitter_does_not_change_the_length_of_a_gap);
  tcase_add_test (tests, test_gaps_that_overlap_audio_or_have_no_duration);
  tcase_add_test (tests, test_buffer_flagged_gap_counts_as_zeros);
  tcase_add_test (tests, test_frames_are_exact_after_seeks_at_44100_hz);
  tcase_add_test (tests, test_audio_outside_the_segment_is_clipped_to_the_frame);
  tcase_add_test (tests, test_rates_scale_running_time_and_stream_time);
  tcase_add_test (tests, test_reverse_playback_passes_unanalysed);
  tcase_add_test (tests, test_frames_may_straddle_buffers);
  tcase_add_test (tests, test_discont_discards_a_partial_frame);
  tcase_add_test (tests, test_empty_buffers_change_nothing);
  tcase_add_test (tests, test_pieces_have_their_own_offsets_and_audio_meta);
  tcase_add_test (tests, test_one_wild_timestamp_spoils_nothing);
  tcase_add_test (tests, test_hole_reaches_no_further_than_the_segment);
  return suite;
}

GST_CHECK_MAIN (time)
