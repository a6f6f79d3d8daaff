/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Properties: their order, changes while playing, and refusals. */
#include "rig.h"

static const struct {
  const gchar *properties;
  gboolean automatic;
  gdouble lowest, highest; /* the threshold after digital silence */
} thresholds[] = {
    {"", TRUE, -300, -70},
    {"auto-threshold=false", FALSE, -60, -60},
    {"threshold=-60", FALSE, -60, -60},
    {"threshold=-50 auto-threshold=true", TRUE, -50, -50},
    {"auto-threshold=true threshold=-50", TRUE, -50, -50},
};

GST_START_TEST (test_threshold_is_automatic_unless_given)
{
  g_autoptr (Rig) rig = rig_new_bare (thresholds[__i__].properties, FALSE);
  gboolean automatic;
  gdouble threshold;

  rig_caps (rig, GST_AUDIO_FORMAT_S16, 8000, 1);
  rig_segment (rig, 0, GST_CLOCK_TIME_NONE, 0);
  rig_play (rig, 16000);
  g_object_get (rig->element, "auto-threshold", &automatic, "effective-threshold", &threshold,
                NULL);
  assert_equals_int (automatic, thresholds[__i__].automatic);
  g_assert_cmpfloat (threshold, >, thresholds[__i__].lowest - 0.01);
  g_assert_cmpfloat (threshold, <, thresholds[__i__].highest + 0.01);
}
GST_END_TEST

static void
push_hiss (Rig *rig, GRand *random, gsize frames)
{
  GstBuffer *buffer = rig_buffer (rig, frames, FALSE);
  gint16 *samples = get_data (buffer);

  for (gsize i = 0; i < frames; i++)
    samples[i] = (gint16) g_rand_int_range (random, -200, 201);
  rig_push (rig, buffer);
}

GST_START_TEST (test_changes_in_the_opening_do_not_spoil_the_automatic_threshold)
{
  g_autoptr (Rig) rig = rig_new_bare ("", FALSE);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  rig_caps (rig, GST_AUDIO_FORMAT_S16, 8000, 1);
  rig_segment (rig, 0, GST_CLOCK_TIME_NONE, 0);
  for (guint i = 0; i < 100; i++) {
    g_object_set (rig->element, "pad-after", i * GST_MSECOND, NULL);
    push_hiss (rig, random, 160);
  }
  rig_eos (rig);
  assert_messages (rig, "summary");
}
GST_END_TEST

GST_START_TEST (test_auto_threshold_changes_while_playing)
{
  g_autoptr (Rig) rig = rig_new_live ("window-length=160");
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  rig_caps (rig, GST_AUDIO_FORMAT_S16, 8000, 1);
  push_hiss (rig, random, 16000);
  assert_messages (rig, "start:0");
  rig_set (rig, "auto-threshold", "true");
  push_hiss (rig, random, 48000);
  fail_unless (g_str_has_prefix (rig_messages (rig), "region:0-"));
}
GST_END_TEST

GST_START_TEST (test_timing_changes_with_a_latency_message)
{
  g_autoptr (Rig) rig = rig_new_live ("");

  rig_play (rig, 1000, 100);

  const guint announced = rig_count_messages (rig, GST_MESSAGE_LATENCY);

  rig_set (rig, "pad-before", "600000000");
  rig_set (rig, "pad-after", "0");
  rig_play (rig, 1900, 100, 900);
  assert_messages (rig, "start:800 region:800-1100 start:2400 region:2400-3100");
  assert_equals_int (rig_count_messages (rig, GST_MESSAGE_LATENCY), announced + 1);
  assert_equals_uint64 (rig_get_latency (rig), 602 * GST_MSECOND);
}
GST_END_TEST

GST_START_TEST (test_alarm_time_changes_while_playing)
{
  g_autoptr (Rig) rig = rig_new ("");

  rig_play (rig, 2000);
  rig_set (rig, "alarm-time", "1000000000");
  rig_play (rig, 1);
  assert_messages (rig, "alarm:0");
}
GST_END_TEST

GST_START_TEST (test_post_messages_changes_while_playing)
{
  g_autoptr (Rig) rig = rig_new ("post-messages=false");

  rig_play (rig, 1000, 100, 900);
  rig_set (rig, "post-messages", "true");
  rig_play (rig, 1000, 100, 900);
  assert_messages (rig, "start:2800 region:2800-3350");
  assert_equals_uint64 (get_count (rig_get_message (rig, "nsr-region"), "index"), 1);
}
GST_END_TEST

static const struct {
  const gchar *properties;
  gboolean live;
  const gchar *name, *value;
} refusals[] = {
    {"", FALSE, "window-length", "7"},
    {"", FALSE, "reference", "peak"},
    {"", FALSE, "model", "other.onnx"},
    {"reference=peak", FALSE, "auto-threshold", "true"},
    {"reference=peak", FALSE, "alarm-time", "5"},
    {"", TRUE, "action", "trim"},
    {"", TRUE, "min-silence", "-1"},
    {"", TRUE, "min-region", "1000000000"},
    {"min-region=1000000 max-region=2000000000", TRUE, "max-region", "0"},
};

static gchar *
describe (Rig *rig, const gchar *name)
{
  g_auto (GValue) value = G_VALUE_INIT;

  g_object_get_property (G_OBJECT (rig->element), name, &value);
  return g_strdup_value_contents (&value);
}

GST_START_TEST (test_change_that_cannot_take_effect_is_refused_with_a_warning)
{
  g_autoptr (Rig) rig =
      (refusals[__i__].live ? rig_new_live : rig_new) (refusals[__i__].properties);
  g_autofree gchar *before = describe (rig, refusals[__i__].name);

  rig_play (rig, 1000);
  rig_set (rig, refusals[__i__].name, refusals[__i__].value);
  rig_assert_warning (rig, refusals[__i__].name);

  g_autofree gchar *after = describe (rig, refusals[__i__].name);

  assert_equals_string (after, before);
  rig_play (rig, 0, 100, 900);
  rig_eos (rig);
  assert_messages (rig, "start:800 region:800-1350 summary");
}
GST_END_TEST

GST_START_TEST (test_any_property_changes_until_audio_flows)
{
  g_autoptr (Rig) rig = rig_new ("");

  rig_set (rig, "window-length", "11");
  rig_play (rig, 1000, 100, 900);
  rig_set (rig, "window-length", "11");
  assert_messages (rig, "start:790 region:790-1360");
  assert_equals_int (rig_count_messages (rig, GST_MESSAGE_WARNING), 0);
}
GST_END_TEST

GST_START_TEST (test_seeking_and_audio_follow_the_same_action)
{
  g_autoptr (Rig) rig = rig_new ("");
  gint64 duration = 0;

  rig_play (rig, 0, 100);
  rig_set (rig, "action", "squash");
  fail_if (gst_pad_peer_query_duration (rig->harness->sinkpad, GST_FORMAT_TIME, &duration));
  rig_play (rig, 1900, 100);
  fail_unless (gst_pad_peer_query_duration (rig->harness->sinkpad, GST_FORMAT_TIME, &duration));
  assert_equals_int64 (duration, -1);
  rig_eos (rig);
  assert_output (rig, "audio:0-650 eos");
}
GST_END_TEST

/* Each frame is its own number, and sound has a high bit set as well. */
#define LOUD (1 << 29)

static gboolean
is_sound (guint frame)
{
  return frame % 1500 >= 1000 && frame % 1500 < 1200;
}

static void
push_numbered (Rig *rig, gsize frames)
{
  const guint first = rig->frame;
  GstBuffer *buffer = rig_buffer (rig, frames, FALSE);
  gint32 *samples = get_data (buffer);

  for (guint i = 0; i < frames; i++)
    samples[i] = (gint32) (first + i) + (is_sound (first + i) ? LOUD : 0);
  rig_push (rig, buffer);
}

static const gchar *const actions[] = {"pass", "mute", "drop", "squash", "trim", "split", "skip"};

GST_START_TEST (test_switching_actions_at_random_loses_no_sound)
{
  g_autoptr (Rig) rig = rig_new (__i__ % 2 ? "attach-meta=false" : "");
  g_autoptr (GRand) random = g_rand_new_with_seed (__i__);
  GstClockTime reached = 0;
  GstSegment segment = *rig_get_segment (rig);
  guint next = 0;

  rig_caps (rig, GST_AUDIO_FORMAT_S32, 1000, 1);
  while (rig->frame < 60000) {
    if (g_rand_int (random) % 8 == 0)
      rig_set (rig, "action", actions[g_rand_int (random) % G_N_ELEMENTS (actions)]);
    push_numbered (rig, 1 + g_rand_int (random) % 100);
  }
  rig_eos (rig);

  for (guint i = 0; i < rig->log->len; i++) {
    gpointer entry = rig->log->pdata[i];

    if (GST_IS_EVENT (entry) && GST_EVENT_TYPE (entry) == GST_EVENT_SEGMENT)
      gst_event_copy_segment (entry, &segment);
    if (!GST_IS_BUFFER (entry))
      continue;

    const GstClockTime start =
        gst_segment_to_running_time (&segment, GST_FORMAT_TIME, GST_BUFFER_PTS (entry));
    const gint32 *samples = get_data (entry);

    /* Running time never goes back, and has a hole only where a buffer says so. */
    fail_unless (start == reached || (start > reached && GST_BUFFER_IS_DISCONT (entry)));
    reached = start + GST_BUFFER_DURATION (entry);
    for (gsize k = 0; k < gst_buffer_get_size (entry) / sizeof *samples; k++) {
      if (samples[k] < LOUD / 8)
        continue;
      while (!is_sound (next))
        next++;
      g_assert_cmpint (samples[k], ==, LOUD + next++);
    }
  }
  assert_equals_int (next, 60000 - 300);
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
  for (guint i = 0; i < 20; i++)
    rig_push (rig, rig_buffer (rig, 100, TRUE));
  rig_eos (rig);
  assert_equals_int (starts, 1);
  assert_output (rig, "!audio:0-350 gap:350-2000 eos");
}
GST_END_TEST

static Suite *
changes_suite (void)
{
  Suite *suite = suite_create ("changes");
  TCase *tests = tcase_create ("changes");

  suite_add_tcase (suite, tests);
  tcase_add_loop_test (tests, test_threshold_is_automatic_unless_given, 0,
                       G_N_ELEMENTS (thresholds));
  tcase_add_test (tests, test_changes_in_the_opening_do_not_spoil_the_automatic_threshold);
  tcase_add_test (tests, test_auto_threshold_changes_while_playing);
  tcase_add_test (tests, test_timing_changes_with_a_latency_message);
  tcase_add_test (tests, test_alarm_time_changes_while_playing);
  tcase_add_test (tests, test_post_messages_changes_while_playing);
  tcase_add_loop_test (tests, test_change_that_cannot_take_effect_is_refused_with_a_warning, 0,
                       G_N_ELEMENTS (refusals));
  tcase_add_test (tests, test_any_property_changes_until_audio_flows);
  tcase_add_test (tests, test_seeking_and_audio_follow_the_same_action);
  tcase_add_loop_test (tests, test_switching_actions_at_random_loses_no_sound, 0, 20);
  tcase_add_test (tests, test_synchronous_handler_may_set_properties);
  return suite;
}

GST_CHECK_MAIN (changes)
