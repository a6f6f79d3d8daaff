/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Long streams, many pipelines and many starts. Sanitizers would hide the heap that it measures. */
#include <malloc.h>
#include <sys/resource.h>

#include "rig.h"

#define KIB ((gint64) 1024)
#define MIB (1024 * KIB)

static gint64
heap_in_use (void)
{
  const struct mallinfo2 heap = mallinfo2 ();

  return (gint64) (heap.uordblks + heap.hblkhd);
}

/* Pushes the audio of `model` again, with the next timestamp. */
static void
push_again (Rig *rig, GstBuffer *model)
{
  GstBuffer *buffer = gst_buffer_copy (model);

  GST_BUFFER_PTS (buffer) = gst_util_uint64_scale (rig->frame, GST_SECOND, rig->info.rate);
  rig->frame += gst_buffer_get_size (model) / rig->info.bpf;
  rig_push (rig, buffer);
  /* The harness would keep the segments of `skip`. */
  for (GstEvent *event; (event = gst_harness_try_pull_event (rig->harness));)
    gst_event_unref (event);
}

GST_START_TEST (test_positions_are_exact_past_2_to_the_32_frames)
{
  g_autoptr (Rig) rig = rig_new ("action=drop pad-before=0 pad-after=0 window-length=882");

  rig_caps (rig, GST_AUDIO_FORMAT_S16, 44100, 1);

  g_autoptr (GstBuffer) silent = rig_buffer (rig, 100003, FALSE);

  for (rig->frame = 0; rig->frame <= G_MAXUINT32;)
    push_again (rig, silent);

  const guint64 start = rig->frame - 881, end = rig->frame + 100 + 881;

  rig_play (rig, 0, 100, 44100);
  rig_eos (rig);

  const GstStructure *region = rig_get_message (rig, "nsr-region");
  g_autoptr (GPtrArray) sent = rig_get_buffers (rig);

  assert_equals_uint64 (get_count (region, "start-frame"), start);
  assert_equals_uint64 (get_count (region, "end-frame"), end);
  assert_equals_uint64 (get_count (region, "end"), gst_util_uint64_scale (end, GST_SECOND, 44100));
  assert_equals_uint64 (GST_BUFFER_PTS (sent->pdata[0]), get_count (region, "start"));
  assert_equals_uint64 (get_count (rig_get_message (rig, "nsr-summary"), "frames"), rig->frame);
}
GST_END_TEST

static const gchar *const bounded[] = {
    "action=pass",   "attach-meta=false",
    "action=mute",   "action=drop auto-threshold=true alarm-time=500000000",
    "action=squash", "action=split max-region=1000000000",
    "action=skip",
};

GST_START_TEST (test_memory_is_flat_from_one_hour_to_ten)
{
  g_autoptr (Rig) rig = rig_new (bounded[__i__]);

  rig_caps (rig, GST_AUDIO_FORMAT_S16, 1000, 1);
  rig_stop_logging (rig);

  g_autoptr (GstBuffer) loud = rig_buffer (rig, 250, TRUE);
  g_autoptr (GstBuffer) silent = rig_buffer (rig, 250, FALSE);
  gint64 after_one_hour = 0;

  for (guint hour = 1; hour <= 10; hour++) {
    for (guint i = 0; i < 4 * 3600; i++)
      push_again (rig, i % 12 < 5 ? loud : silent);
    if (hour == 1)
      after_one_hour = heap_in_use ();
  }
  g_assert_cmpint (heap_in_use () - after_one_hour, <, 32 * KIB);
}
GST_END_TEST

GST_START_TEST (test_defaults_need_less_than_2_mib)
{
  rig_free (rig_new (""));

  const gint64 before = heap_in_use ();
  g_autoptr (Rig) rig = rig_new_bare ("", FALSE);

  rig_stop_logging (rig);
  rig_caps (rig, GST_AUDIO_FORMAT_F64, 48000, 2);
  rig_segment (rig, 0, GST_CLOCK_TIME_NONE, 0);
  for (guint i = 0; i < 1000; i++) {
    rig_push (rig, rig_buffer (rig, 480, i % 100 < 30));
    g_assert_cmpint (heap_in_use () - before, <, 2 * MIB);
  }
}
GST_END_TEST

GST_START_TEST (test_one_frame_buffers_reach_the_limit_before_a_memory_cap)
{
  g_autoptr (Rig) rig = rig_new ("reference=peak max-hold-bytes=67108864");
  const struct rlimit cap = {256 * MIB, 256 * MIB};

  assert_equals_int (setrlimit (RLIMIT_DATA, &cap), 0);
  while (gst_harness_push (rig->harness, rig_buffer (rig, 1, TRUE)) == GST_FLOW_OK)
    ;
  rig_assert_error (rig, "max-hold-bytes");
}
GST_END_TEST

GST_START_TEST (test_10000_starts_leave_nothing_behind)
{
  g_autoptr (Rig) rig = rig_new ("action=mute");
  gint64 early = 0;

  for (guint cycle = 0; cycle < 10000; cycle++) {
    rig_push (rig, rig_buffer (rig, 500, FALSE));
    rig_play (rig, 0, 20);
    rig_tag (rig);
    gst_element_set_state (rig->element, GST_STATE_NULL);
    rig_restart (rig);
    rig_caps (rig, GST_AUDIO_FORMAT_S16, 1000, 1);
    rig_segment (rig, 0, GST_CLOCK_TIME_NONE, 0);
    g_ptr_array_set_size (rig->log, 0);
    if (cycle == 100)
      early = heap_in_use ();
  }
  g_assert_cmpint (heap_in_use () - early, <, 32 * KIB);
}
GST_END_TEST

static void
run_pipelines_at_once (void)
{
  GstElement *pipelines[256];

  for (gsize i = 0; i < G_N_ELEMENTS (pipelines); i++) {
    pipelines[i] = gst_parse_launch (
        "audiotestsrc wave=ticks samplesperbuffer=800 num-buffers=30 ! audio/x-raw,rate=8000 ! "
        "nsrdetect action=squash ! fakesink",
        NULL);
    gst_element_set_state (pipelines[i], GST_STATE_PAUSED);
  }
  for (gsize i = 0; i < G_N_ELEMENTS (pipelines); i++)
    gst_element_set_state (pipelines[i], GST_STATE_PLAYING);
  for (gsize i = 0; i < G_N_ELEMENTS (pipelines); i++) {
    g_autoptr (GstElement) pipeline = pipelines[i];
    g_autoptr (GstMessage) message = NULL;

    do {
      gst_clear_message (&message);
      message = gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline), GST_CLOCK_TIME_NONE,
                                            GST_MESSAGE_ELEMENT | GST_MESSAGE_ERROR);
      g_assert_cmpint (GST_MESSAGE_TYPE (message), ==, GST_MESSAGE_ELEMENT);
    } while (!gst_message_has_name (message, "nsr-summary"));
    g_assert_cmpuint (get_count (gst_message_get_structure (message), "regions"), ==, 3);
    gst_element_set_state (pipeline, GST_STATE_NULL);
  }
}

GST_START_TEST (test_256_pipelines_at_once_leave_nothing_behind)
{
  run_pipelines_at_once ();

  const gint64 early = heap_in_use ();

  for (guint i = 0; i < 4; i++)
    run_pipelines_at_once ();
  g_assert_cmpint (heap_in_use () - early, <, 128 * KIB);
}
GST_END_TEST

static Suite *
long_suite (void)
{
  Suite *suite = suite_create ("long");
  TCase *tests = tcase_create ("long");

  suite_add_tcase (suite, tests);
  tcase_add_test (tests, test_positions_are_exact_past_2_to_the_32_frames);
  tcase_add_loop_test (tests, test_memory_is_flat_from_one_hour_to_ten, 0, G_N_ELEMENTS (bounded));
  tcase_add_test (tests, test_defaults_need_less_than_2_mib);
  tcase_add_test (tests, test_one_frame_buffers_reach_the_limit_before_a_memory_cap);
  tcase_add_test (tests, test_10000_starts_leave_nothing_behind);
  tcase_add_test (tests, test_256_pipelines_at_once_leave_nothing_behind);
  return suite;
}

GST_CHECK_MAIN (long)
