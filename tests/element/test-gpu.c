/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the element does differently on a GPU. tests/hip runs this on the stand-in. */
#include "rig.h"
#include "scenario.h"

#define LARGE ((gsize) 1 << 20)

/* NULL if the element leaves the choice to others. */
static GstAllocator *
get_offered_allocator (Rig *rig)
{
  g_autoptr (GstCaps) caps = gst_audio_info_to_caps (&rig->info);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, FALSE);
  GstAllocator *allocator = NULL;

  if (gst_pad_peer_query (rig->harness->srcpad, query) &&
      gst_query_get_n_allocation_params (query) > 0)
    gst_query_parse_nth_allocation_param (query, 0, &allocator, NULL);
  return allocator;
}

GST_START_TEST (test_pinned_blocks_are_aligned_reused_and_outlive_the_element)
{
  Rig *rig = rig_new ("backend=hip");
  GstAllocator *allocator = get_offered_allocator (rig);
  GstAllocationParams params = {.align = 8191};
  GstBuffer *buffer = gst_buffer_new_allocate (allocator, LARGE, &params);
  gconstpointer block = get_data (buffer);

  assert_equals_string (allocator->mem_type, "NsrPinnedMemory");
  assert_equals_int ((guintptr) block & params.align, 0);
  gst_buffer_memset (buffer, 0, 0x20, LARGE);
  rig_push (rig, buffer);
  rig_eos (rig);
  assert_messages (rig, "start:0 region:0-524288 summary");
  assert_equals_string (gst_structure_get_string (rig_get_message (rig, "nsr-summary"), "backend"),
                        "hip");
  rig_free (rig);

  buffer = gst_buffer_new_allocate (allocator, LARGE - 100, &params);
  gst_object_unref (allocator);
  fail_unless (get_data (buffer) == block);
  assert_equals_int (gst_buffer_memcmp (buffer, LARGE / 2, "\x20", 1), 0);
  gst_buffer_unref (buffer);
}
GST_END_TEST

GST_START_TEST (test_allocator_serves_any_request)
{
  g_autoptr (Rig) rig = rig_new ("backend=hip");
  g_autoptr (GstAllocator) allocator = get_offered_allocator (rig);
  GstAllocationParams padded = {.prefix = 8, .padding = 8};
  g_autoptr (GPtrArray) memories =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_memory_unref);

  for (gsize i = 0; i < 100; i++) {
    GstMemory *memory = gst_allocator_alloc (allocator, 1 + i * 2000, i % 9 ? NULL : &padded);

    assert_equals_int (memory->size, 1 + i * 2000);
    assert_equals_int (memory->offset, i % 9 ? 0 : 8);
    g_ptr_array_add (memories, memory);
  }
}
GST_END_TEST

static const gchar *const without_pinning[] = {"backend=auto", "backend=hip reference=peak",
                                               "backend=hip action=trim"};

GST_START_TEST (test_nothing_is_pinned_by_default_or_for_whole_clips)
{
  g_autoptr (Rig) rig = rig_new (without_pinning[__i__]);

  fail_if (get_offered_allocator (rig));
}
GST_END_TEST

GST_START_TEST (test_batches_keep_within_500_ms_and_are_off_when_live)
{
  g_autoptr (Rig) file = rig_new ("backend=hip window-time=20000000");
  g_autoptr (Rig) live = rig_new_live ("backend=hip window-time=20000000");

  assert_equals_uint64 (rig_get_latency (live), 271 * GST_MSECOND);
  fail_unless (rig_get_latency (file) > rig_get_latency (live));
  fail_unless (rig_get_latency (file) <= 500 * GST_MSECOND);
}
GST_END_TEST

static const gchar *const batches[] = {"backend=hip", "backend=hip batch-time=30000000"};

GST_START_TEST (test_random_streams_agree_with_the_model)
{
  for (guint32 seed = 0; seed < 8; seed++)
    scenario_run_seeded (batches[__i__], seed);
}
GST_END_TEST

static Suite *
gpu_suite (void)
{
  Suite *suite = suite_create ("gpu");
  TCase *tests = tcase_create ("gpu");

  suite_add_tcase (suite, tests);
  tcase_add_test (tests, test_pinned_blocks_are_aligned_reused_and_outlive_the_element);
  tcase_add_test (tests, test_allocator_serves_any_request);
  tcase_add_loop_test (tests, test_nothing_is_pinned_by_default_or_for_whole_clips, 0,
                       G_N_ELEMENTS (without_pinning));
  tcase_add_test (tests, test_batches_keep_within_500_ms_and_are_off_when_live);
  tcase_add_loop_test (tests, test_random_streams_agree_with_the_model, 0, G_N_ELEMENTS (batches));
  return suite;
}

GST_CHECK_MAIN (gpu)
