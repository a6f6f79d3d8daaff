/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What each action does to the audio, and the meta on it. */
#include "rig.h"

static const struct {
  const gchar *properties, *two_sounds, *only_silence;
} actions[] = {
    {"action=pass", "audio:0-4000 eos", "audio:0-1000 eos"},
    {"action=pass attach-meta=false", "audio:0-4000 eos", "audio:0-1000 eos"},
    {"action=mute",
     "zeros:0-805 audio:805-1355 zeros:1355-2805 audio:2805-3355 zeros:3355-4000 eos",
     "zeros:0-1000 eos"},
    {"action=drop", "gap:0-805 !audio:805-1355 gap:1355-2805 !audio:2805-3355 gap:3355-4000 eos",
     "gap:0-1000 audio:1000-1000 eos"},
    {"action=squash", "gap:0-0 !audio:0-1100 eos", "gap:0-0 audio:0-0 eos"},
    {"action=trim", "gap:0-0 !audio:0-2550 eos", "gap:0-0 audio:0-0 eos"},
    {"action=split", "!audio:805-1355 gap:1355-2805 !audio:2805-3355 gap:3355-4000 eos",
     "zeros:1000-1001 eos"},
    {"action=skip", "segment !audio:805-1355 segment audio:2805-3355 segment eos",
     "segment audio:1000-1000 eos"},
};

GST_START_TEST (test_action_on_two_sounds)
{
  g_autoptr (Rig) rig = rig_new (actions[__i__].properties);

  rig_play (rig, 1005, 100, 1900, 100, 895);
  rig_eos (rig);
  assert_output (rig, actions[__i__].two_sounds);
}
GST_END_TEST

GST_START_TEST (test_action_on_silence_gives_a_muxer_one_buffer)
{
  g_autoptr (Rig) rig = rig_new (actions[__i__].properties);

  rig_play (rig, 1000);
  rig_eos (rig);
  assert_output (rig, actions[__i__].only_silence);
  assert_messages (rig, "summary");
}
GST_END_TEST

GST_START_TEST (test_action_on_empty_input_gives_a_segment_and_one_buffer)
{
  g_autoptr (Rig) rig = rig_new_bare (actions[__i__].properties, FALSE);

  rig_caps (rig, GST_AUDIO_FORMAT_S16, 1000, 1);
  rig_output (rig);
  rig_eos (rig);
  assert_output (rig, strstr (actions[__i__].properties, "split") ? "segment zeros:0-1 eos"
                                                                  : "segment audio:0-0 eos");
}
GST_END_TEST

GST_START_TEST (test_eos_sends_the_undecided_tail)
{
  g_autoptr (Rig) rig = rig_new ("action=trim pad-after=400000000");

  rig_play (rig, 0, 100, 300);
  rig_eos (rig);
  assert_output (rig, "!audio:0-400 eos");
}
GST_END_TEST

GST_START_TEST (test_trim_discards_clicks_at_the_ends_only)
{
  g_autoptr (Rig) rig = rig_new ("action=trim min-sound=50000000");

  rig_play (rig, 100, 2, 898, 100, 900, 2, 998, 100, 900, 2, 98);
  rig_eos (rig);
  assert_messages (rig, "start:800 region:800-3350 summary");
  assert_output (rig, "gap:0-0 !audio:0-2550 eos");
}
GST_END_TEST

static void
begin_chained_stream (Rig *rig, guint rate)
{
  rig_event (rig, gst_event_new_stream_start ("next"));
  rig_caps (rig, GST_AUDIO_FORMAT_S16, rate, 1);
  rig_segment (rig, 0, GST_CLOCK_TIME_NONE, 0);
}

GST_START_TEST (test_trim_keeps_pauses_between_streams)
{
  g_autoptr (Rig) rig = rig_new ("action=trim");

  rig_play (rig, 1000, 100, 900);
  begin_chained_stream (rig, 2000);
  gst_harness_push_upstream_event (rig->harness, gst_event_new_reconfigure ());
  rig_play (rig, 2000);
  begin_chained_stream (rig, 4000);
  rig_play (rig, 4000, 400, 3600);
  begin_chained_stream (rig, 1000);
  rig_play (rig, 1000);
  rig_eos (rig);
  assert_output (rig, "gap:0-0 !audio:0-1200 stream-start caps segment audio:0-1000 "
                      "stream-start caps segment audio:0-1350 stream-start caps segment eos");
}
GST_END_TEST

GST_START_TEST (test_caps_that_trim_holds_outlive_a_flush)
{
  g_autoptr (Rig) rig = rig_new ("action=trim");

  rig_play (rig, 0, 100, 900);
  rig_caps (rig, GST_AUDIO_FORMAT_S16, 2000, 1);
  rig_flush (rig);
  rig_segment (rig, 0, GST_CLOCK_TIME_NONE, 0);
  rig_play (rig, 0, 200);
  rig_eos (rig);
  assert_output (rig, "!audio:0-350 caps segment !audio:0-100 eos");
}
GST_END_TEST

GST_START_TEST (test_peak_reference_decides_at_the_end)
{
  g_autoptr (Rig) rig = rig_new ("action=drop reference=peak threshold=-3");

  rig_play (rig, 1000, 100, 900);
  assert_output (rig, "");
  rig_eos (rig);
  assert_output (rig, "gap:0-800 !audio:800-1350 gap:1350-2000 eos");
}
GST_END_TEST

static const GstAudioFormat formats[] = {
    GST_AUDIO_FORMAT_S8,     GST_AUDIO_FORMAT_U8,  GST_AUDIO_FORMAT_S16, GST_AUDIO_FORMAT_S24,
    GST_AUDIO_FORMAT_S24_32, GST_AUDIO_FORMAT_S32, GST_AUDIO_FORMAT_F32, GST_AUDIO_FORMAT_F64,
};

GST_START_TEST (test_mute_writes_silence_without_touching_the_input)
{
  g_autoptr (Rig) rig = rig_new ("action=mute threshold=-11");

  rig_caps (rig, formats[__i__], 1000, 3);

  g_autoptr (GstBuffer) input = rig_buffer (rig, 100, TRUE);
  g_autoptr (GstBuffer) loud = rig_buffer (rig, 100, TRUE);
  g_autoptr (GstBuffer) silent = rig_buffer (rig, 100, FALSE);

  rig_push (rig, gst_buffer_ref (input));
  rig_eos (rig);

  g_autoptr (GPtrArray) sent = rig_get_buffers (rig);

  assert_equals_int (sent->len, 1);
  assert_same_audio (sent->pdata[0], silent);
  assert_same_audio (input, loud);
}
GST_END_TEST

GST_START_TEST (test_each_format_is_scaled_to_full_scale)
{
  g_autoptr (Rig) rig = rig_new ("threshold=-12.1");

  rig_caps (rig, formats[__i__], 1000, 2);
  rig_play (rig, 1000, 100, 900);
  g_object_set (rig->element, "threshold", -12.0, NULL);
  rig_play (rig, 1000, 100, 900);
  assert_messages (rig, "start:800 region:800-1350");
}
GST_END_TEST

GST_START_TEST (test_split_makes_a_key_unit_of_each_first_buffer)
{
  g_autoptr (Rig) rig = rig_new ("action=split attach-meta=false");

  rig_play (rig, 1000, 100, 1900, 100, 900);

  g_autoptr (GPtrArray) sent = rig_get_buffers (rig);

  assert_equals_int (sent->len, 110);
  for (guint i = 0; i < sent->len; i++)
    assert_equals_int (GST_BUFFER_FLAG_IS_SET (sent->pdata[i], GST_BUFFER_FLAG_DELTA_UNIT),
                       i % 55 != 0);
}
GST_END_TEST

/* Each buffer that opens or closes a region, as "0[800" and "1350]0": the index, and the time at
 * which the buffer starts or ends. */
static void
assert_edges (Rig *rig, const gchar *expected)
{
  g_autoptr (GPtrArray) sent = rig_get_buffers (rig);
  g_autoptr (GString) edges = g_string_new (NULL);

  for (guint i = 0; i < sent->len; i++) {
    GstBuffer *buffer = sent->pdata[i];
    const GstStructure *meta = get_region_meta (buffer);
    const guint start = GST_TIME_AS_MSECONDS (GST_BUFFER_PTS (buffer));
    const guint end = start + GST_TIME_AS_MSECONDS (GST_BUFFER_DURATION (buffer));

    if (meta && get_flag (meta, "first"))
      g_string_append_printf (edges, "%u[%u ", (guint) get_count (meta, "index"), start);
    if (meta && get_flag (meta, "last"))
      g_string_append_printf (edges, "%u]%u ", end, (guint) get_count (meta, "index"));
  }
  assert_equals_string (g_strchomp (edges->str), expected);
}

GST_START_TEST (test_meta_marks_edges_that_fall_between_buffers)
{
  g_autoptr (Rig) rig = rig_new ("");

  rig_play (rig, 1000, 100, 1900, 100);
  rig_eos (rig);
  assert_edges (rig, "0[800 1350]0 1[2800 3100]1");
}
GST_END_TEST

GST_START_TEST (test_meta_marks_the_audio_next_to_edges_in_holes)
{
  g_autoptr (Rig) rig = rig_new ("");

  rig_gap (rig, 1000);
  rig_play (rig, 0, 100);
  for (guint i = 0; i < 100; i++)
    rig_gap (rig, 10);
  assert_edges (rig, "0[1000 1100]0");
  assert_messages (rig, "start:800 region:800-1350");
}
GST_END_TEST

GST_START_TEST (test_meta_replaces_that_of_an_earlier_element)
{
  g_autoptr (Rig) earlier = rig_new ("pad-before=500000000");
  g_autoptr (Rig) rig = rig_new ("");

  rig_play (earlier, 1000, 100, 900);
  rig_eos (earlier);

  g_autoptr (GPtrArray) marked = rig_get_buffers (earlier);

  for (guint i = 0; i < marked->len; i++)
    rig_push (rig, gst_buffer_ref (marked->pdata[i]));
  assert_edges (rig, "0[800 1350]0");
  assert_edges (earlier, "0[500 1350]0");
}
GST_END_TEST

GST_START_TEST (test_max_region_cuts_in_the_pause)
{
  g_autoptr (Rig) rig = rig_new ("action=split max-region=1000000000 pad-before=0 pad-after=0");

  /* The pause is one cell of the grid. */
  rig_play (rig, 0, 800, 16, 700, 1000);
  assert_messages (rig, "start:0 region:0-808 start:808 region:808-1516");
  assert_edges (rig, "0[0 808]0 1[808 1516]1");
}
GST_END_TEST

GST_START_TEST (test_piece_inside_a_hole_has_messages_but_no_buffer)
{
  g_autoptr (Rig) rig =
      rig_new ("action=squash min-silence=-1 max-region=1000000000 pad-before=0 pad-after=0");

  rig_play (rig, 0, 100);
  rig_gap (rig, 2400);
  rig_play (rig, 0, 100);
  rig_eos (rig);
  assert_messages (rig, "start:0 region:0-984 start:984 region:984-1976 start:1976 "
                        "region:1976-2600 summary");
  assert_edges (rig, "0[0 100]0 2[100 200]2");
}
GST_END_TEST

static Suite *
actions_suite (void)
{
  Suite *suite = suite_create ("actions");
  TCase *tests = tcase_create ("actions");

  suite_add_tcase (suite, tests);
  tcase_add_loop_test (tests, test_action_on_two_sounds, 0, G_N_ELEMENTS (actions));
  tcase_add_loop_test (tests, test_action_on_silence_gives_a_muxer_one_buffer, 0,
                       G_N_ELEMENTS (actions));
  tcase_add_loop_test (tests, test_action_on_empty_input_gives_a_segment_and_one_buffer, 0,
                       G_N_ELEMENTS (actions));
  tcase_add_test (tests, test_eos_sends_the_undecided_tail);
  tcase_add_test (tests, test_trim_discards_clicks_at_the_ends_only);
  tcase_add_test (tests, test_trim_keeps_pauses_between_streams);
  tcase_add_test (tests, test_caps_that_trim_holds_outlive_a_flush);
  tcase_add_test (tests, test_peak_reference_decides_at_the_end);
  tcase_add_loop_test (tests, test_mute_writes_silence_without_touching_the_input, 0,
                       G_N_ELEMENTS (formats));
  tcase_add_loop_test (tests, test_each_format_is_scaled_to_full_scale, 0, G_N_ELEMENTS (formats));
  tcase_add_test (tests, test_split_makes_a_key_unit_of_each_first_buffer);
  tcase_add_test (tests, test_meta_marks_edges_that_fall_between_buffers);
  tcase_add_test (tests, test_meta_marks_the_audio_next_to_edges_in_holes);
  tcase_add_test (tests, test_meta_replaces_that_of_an_earlier_element);
  tcase_add_test (tests, test_max_region_cuts_in_the_pause);
  tcase_add_test (tests, test_piece_inside_a_hole_has_messages_but_no_buffer);
  return suite;
}

GST_CHECK_MAIN (actions)
