/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where fade-time applies. The model checks the samples of every format. */
#include "rig.h"

/* The value of the rig's loud samples. */
#define FULL 8192

/* The samples that came out, as "0 1 2 3 4*92 3 2 1 0" in quarters of FULL. */
static void
assert_shape (Rig *rig, const gchar *expected)
{
  g_autoptr (GPtrArray) sent = rig_get_buffers (rig);
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  g_autoptr (GString) shape = g_string_new (NULL);

  for (guint i = 0; i < sent->len; i++)
    g_byte_array_append (bytes, get_data (sent->pdata[i]), gst_buffer_get_size (sent->pdata[i]));

  const gint16 *samples = (gconstpointer) bytes->data;

  for (guint i = 0, end, count = bytes->len / 2; i < count; i = end) {
    for (end = i; end < count && samples[end] == samples[i];)
      end++;
    g_string_append_printf (shape, end - i > 1 ? "%g*%u " : "%g ", 4.0 * samples[i] / FULL,
                            end - i);
  }
  assert_equals_string (g_strchomp (shape->str), expected);
}

#define UNPADDED "pad-before=0 pad-after=0 fade-time=4000000 "

static const struct {
  const gchar *properties, *shape;
} actions[] = {
    {UNPADDED "action=pass", "4*100 0*1000 4*100"},
    {UNPADDED "action=mute", "4*96 3 2 1 0*1002 1 2 3 4*96"},
    {UNPADDED "action=drop", "4*96 3 2 1 0*2 1 2 3 4*96"},
    {UNPADDED "action=squash", "4*96 3 2 1 0*2 1 2 3 4*96"},
    {UNPADDED "action=split max-region=40000000", "4*96 3 2 1 0*2 1 2 3 4*96"},
    {UNPADDED "action=trim", "4*100 0*1000 4*100"},
};

GST_START_TEST (test_only_cuts_fade)
{
  g_autoptr (Rig) rig = rig_new (actions[__i__].properties);

  rig_play (rig, 0, 100, 1000, 100);
  rig_eos (rig);
  assert_shape (rig, actions[__i__].shape);
}
GST_END_TEST

GST_START_TEST (test_trim_fades_at_its_ends_but_not_between_segments)
{
  g_autoptr (Rig) rig = rig_new (UNPADDED "action=trim");

  rig_play (rig, 1000, 100, 1000);
  rig_segment (rig, 0, GST_CLOCK_TIME_NONE, GST_SECOND);
  rig_play (rig, 1000, 100, 1000);
  rig_eos (rig);
  assert_shape (rig, "0 1 2 3 4*96 0*2000 4*96 3 2 1 0");
}
GST_END_TEST

GST_START_TEST (test_input_is_not_altered)
{
  g_autoptr (Rig) rig = rig_new (UNPADDED "action=drop");

  rig_play (rig, 1000);

  g_autoptr (GstBuffer) input = rig_buffer (rig, 100, TRUE);
  g_autoptr (GstBuffer) copy = gst_buffer_copy_deep (input);

  rig_push (rig, gst_buffer_ref (input));
  rig_play (rig, 1000);
  assert_shape (rig, "0 1 2 3 4*92 3 2 1 0");
  assert_same_audio (input, copy);
}
GST_END_TEST

GST_START_TEST (test_stop_after_fades_a_piece_that_it_cuts_off)
{
  g_autoptr (Rig) rig = rig_new (UNPADDED "action=drop max-region=10000000 stop-after=1");

  assert_equals_int (gst_harness_push (rig->harness, rig_buffer (rig, 100, TRUE)), GST_FLOW_EOS);
  assert_shape (rig, "4*6 3 2 1 0");
}
GST_END_TEST

GST_START_TEST (test_switching_in_a_pause_fades_too)
{
  g_autoptr (Rig) rig = rig_new (UNPADDED "threshold=0");

  rig_play (rig, 0, 100);
  rig_set (rig, "action", "drop");
  rig_play (rig, 0, 100);
  rig_set (rig, "action", "pass");
  rig_play (rig, 0, 100);
  assert_shape (rig, "4*100 3 2 1 0*2 1 2 3 4*96");
}
GST_END_TEST

static Suite *
fades_suite (void)
{
  Suite *suite = suite_create ("fades");
  TCase *tests = tcase_create ("fades");

  suite_add_tcase (suite, tests);
  tcase_add_loop_test (tests, test_only_cuts_fade, 0, G_N_ELEMENTS (actions));
  tcase_add_test (tests, test_trim_fades_at_its_ends_but_not_between_segments);
  tcase_add_test (tests, test_input_is_not_altered);
  tcase_add_test (tests, test_stop_after_fades_a_piece_that_it_cuts_off);
  tcase_add_test (tests, test_switching_in_a_pause_fades_too);
  return suite;
}

GST_CHECK_MAIN (fades)
