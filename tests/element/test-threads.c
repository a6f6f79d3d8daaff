/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Other threads set properties, query, flush and stop while audio flows. Meant for TSan. */
#include <stdatomic.h>

#include "rig.h"

#define ROUNDS 20
#define BUFFERS_IN_ROUND 200

typedef struct {
  GstElement *element;
  GstPad *src, *sink;
  GstBuffer *loud, *silent;
  gboolean changes_action;
  atomic_uint pushed; /* relaxed, so that it does not order what TSan is to watch */
} Flow;

static gpointer
push_until_refused (gpointer data)
{
  Flow *flow = data;
  GstFlowReturn result = GST_FLOW_OK;

  for (guint i = 0; result == GST_FLOW_OK; i++) {
    result = gst_pad_push (flow->src, gst_buffer_ref (i % 20 < 3 ? flow->loud : flow->silent));
    atomic_store_explicit (&flow->pushed, i, memory_order_relaxed);
  }
  return GINT_TO_POINTER (result);
}

static void
meddle (Flow *flow, guint step)
{
  g_autoptr (GstQuery) latency = gst_query_new_latency ();
  GstClockTime saved;
  gdouble threshold;
  gint64 time;

  g_object_set (flow->element, "threshold", -30.0 - step % 20, "auto-threshold", step % 7 == 0,
                "alarm-time", step % 3 * GST_SECOND, "post-messages", step % 2, "pad-after",
                step * GST_MSECOND, NULL);
  if (flow->changes_action)
    gst_util_set_object_arg (G_OBJECT (flow->element), "action", step % 2 ? "skip" : "pass");
  g_object_get (flow->element, "time-saved", &saved, "threshold", &threshold, NULL);
  g_assert_cmpfloat (threshold, ==, -30.0 - step % 20);
  g_object_get (flow->element, "effective-threshold", &threshold, NULL);
  g_assert_cmpfloat (threshold, <, -29);
  g_assert_true (gst_pad_peer_query (flow->sink, latency));
  g_assert_true (gst_pad_peer_query_position (flow->sink, GST_FORMAT_TIME, &time));
  gst_pad_peer_query_duration (flow->sink, GST_FORMAT_TIME, &time);
}

static GstBuffer *
new_unstamped (Rig *rig, gboolean loud)
{
  GstBuffer *buffer = rig_buffer (rig, 100, loud);

  GST_BUFFER_PTS (buffer) = GST_CLOCK_TIME_NONE;
  return buffer;
}

static const gchar *const actions[] = {"action=pass attach-meta=false", "action=mute",
                                       "action=drop", "action=squash",
                                       "action=skip attach-meta=false"};

GST_START_TEST (test_meddling_while_audio_flows)
{
  g_autoptr (Rig) rig = rig_new_live (actions[__i__]);
  g_autoptr (GstBuffer) loud = new_unstamped (rig, TRUE);
  g_autoptr (GstBuffer) silent = new_unstamped (rig, FALSE);
  Flow flow = {rig->element,
               rig->harness->srcpad,
               rig->harness->sinkpad,
               loud,
               silent,
               strstr (actions[__i__], "skip") != NULL,
               0};

  rig_stop_logging (rig);
  for (guint round = 0; round < ROUNDS; round++) {
    flow.pushed = 0;

    GThread *source = g_thread_new ("source", push_until_refused, &flow);

    for (guint step = 0; step < BUFFERS_IN_ROUND; step++) {
      while (atomic_load_explicit (&flow.pushed, memory_order_relaxed) < step)
        g_thread_yield ();
      meddle (&flow, step);
    }
    if (round % 2)
      gst_element_set_state (rig->element, GST_STATE_READY);
    else
      rig_event (rig, gst_event_new_flush_start ());
    assert_equals_int (GPOINTER_TO_INT (g_thread_join (source)), GST_FLOW_FLUSHING);

    if (round % 2)
      rig_restart (rig);
    else
      rig_event (rig, gst_event_new_flush_stop (TRUE));
    rig_caps (rig, GST_AUDIO_FORMAT_S16, 1000, 1);
    rig_segment (rig, 0, GST_CLOCK_TIME_NONE, 0);
  }
}
GST_END_TEST

static Suite *
threads_suite (void)
{
  Suite *suite = suite_create ("threads");
  TCase *tests = tcase_create ("threads");

  suite_add_tcase (suite, tests);
  tcase_add_loop_test (tests, test_meddling_while_audio_flows, 0, G_N_ELEMENTS (actions));
  return suite;
}

GST_CHECK_MAIN (threads)
