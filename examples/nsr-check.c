/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A gst-check test to copy: put your own pipeline in PIPELINE, and build it with
 *
 *   cc nsr-check.c $(pkg-config --cflags --libs gstreamer-check-1.0) */
#include <gst/check/check.h>

#define PIPELINE                                                                                   \
  "audioconvert ! nsrdetect action=drop threshold=-60 window-length=1 pad-before=0 pad-after=0"
#define CAPS "audio/x-raw,format=S16LE,layout=interleaved,channels=1,rate=16000"
#define BYTES_PER_SECOND (16000 * sizeof (gint16))

static void
push_second (GstHarness *harness, guint index, guint8 fill)
{
  GstBuffer *buffer = gst_harness_create_buffer (harness, BYTES_PER_SECOND);
  gst_buffer_memset (buffer, 0, fill, BYTES_PER_SECOND);
  GST_BUFFER_PTS (buffer) = index * GST_SECOND;
  fail_unless_equals_int (gst_harness_push (harness, buffer), GST_FLOW_OK);
}

GST_START_TEST (only_the_sound_comes_out)
{
  GstHarness *harness = gst_harness_new_parse (PIPELINE);
  gst_harness_set_src_caps_str (harness, CAPS);
  push_second (harness, 0, 0);
  push_second (harness, 1, 0x20);
  push_second (harness, 2, 0);
  /* The element holds audio back until it is decided. EOS brings out the rest. */
  fail_unless (gst_harness_push_event (harness, gst_event_new_eos ()));

  GstBuffer *sound = gst_harness_take_all_data_as_buffer (harness);
  fail_unless_equals_uint64 (GST_BUFFER_PTS (sound), GST_SECOND);
  fail_unless_equals_uint64 (gst_buffer_get_size (sound), BYTES_PER_SECOND);
  fail_unless (gst_buffer_get_custom_meta (sound, "GstNsrRegionMeta"));
  gst_buffer_unref (sound);
  gst_harness_teardown (harness);
}
GST_END_TEST;

static Suite *
pipeline_suite (void)
{
  Suite *suite = suite_create ("pipeline");
  TCase *tests = tcase_create ("silence");
  suite_add_tcase (suite, tests);
  tcase_add_test (tests, only_the_sound_comes_out);
  return suite;
}

GST_CHECK_MAIN (pipeline);
