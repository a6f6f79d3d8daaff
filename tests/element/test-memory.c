/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which audio is copied, and that upstream's pools never run dry. */
#include "rig.h"

static const gchar *const holders[] = {
    "action=pass",
    "action=mute",
    "action=trim",
    "reference=peak",
    "reference=peak attach-meta=false",
};

/* Fails where a source would block. */
static GstBuffer *
fill_from_pool (GstBufferPool *pool, GstBuffer *contents, gboolean wrapped)
{
  GstBufferPoolAcquireParams at_once = {.flags = GST_BUFFER_POOL_ACQUIRE_FLAG_DONTWAIT};
  GstBuffer *buffer;
  GstMapInfo map;

  g_assert_cmpint (gst_buffer_pool_acquire_buffer (pool, &buffer, &at_once), ==, GST_FLOW_OK);
  g_assert_true (gst_buffer_map (buffer, &map, GST_MAP_WRITE));
  gst_buffer_extract (contents, 0, map.data, map.size);
  gst_buffer_unmap (buffer, &map);
  /* As pipewiresrc does: the bytes are the pool's, and only the meta says so. */
  if (wrapped) {
    const gsize size = gst_buffer_get_size (buffer);
    GstBuffer *wrapper =
        gst_buffer_new_wrapped_full (0, get_data (buffer), size, 0, size, NULL, NULL);

    gst_buffer_add_parent_buffer_meta (wrapper, buffer);
    gst_buffer_unref (buffer);
    buffer = wrapper;
  }
  gst_buffer_copy_into (buffer, contents, GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  gst_buffer_unref (contents);
  return buffer;
}

static void
play_from_pool_of_one (const gchar *properties, gboolean wrapped)
{
  g_autoptr (Rig) rig = rig_new (properties);
  g_autoptr (GstBufferPool) pool = gst_buffer_pool_new ();
  GstStructure *config = gst_buffer_pool_get_config (pool);

  gst_buffer_pool_config_set_params (config, NULL, 30 * rig->info.bpf, 1, 1);
  g_assert_true (gst_buffer_pool_set_config (pool, config) &&
                 gst_buffer_pool_set_active (pool, TRUE));
  for (guint i = 0; i < 45; i++) {
    rig_push (rig, fill_from_pool (pool, rig_buffer (rig, 30, i == 30), wrapped));
    g_ptr_array_set_size (rig->log, 0);
  }
  rig->messages_read = 0;
  rig_eos (rig);
  g_assert_true (g_str_has_suffix (rig_messages (rig), "region:700-1180 summary"));
  gst_buffer_pool_set_active (pool, FALSE);
}

GST_START_TEST (test_bounded_pool_is_not_starved)
{
  play_from_pool_of_one (holders[__i__], FALSE);
}
GST_END_TEST

GST_START_TEST (test_memory_lent_through_a_parent_meta_is_given_back)
{
  play_from_pool_of_one (holders[__i__], TRUE);
}
GST_END_TEST

GST_START_TEST (test_other_audio_is_not_copied)
{
  g_autoptr (Rig) rig = rig_new (holders[__i__]);

  rig_push (rig, rig_buffer (rig, 10, TRUE));

  g_autoptr (GstBuffer) cut_short = rig_buffer (rig, 1000, FALSE);

  rig_push (rig, gst_buffer_ref (cut_short));
  rig_eos (rig);

  g_autoptr (GPtrArray) sent = rig_get_buffers (rig);

  fail_unless (get_data (sent->pdata[1]) == get_data (cut_short));
}
GST_END_TEST

GST_START_TEST (test_buffers_are_cut_only_at_edges_unless_live)
{
  g_autoptr (Rig) rig = rig_new ("");

  for (guint i = 0; i < 9; i++)
    rig_push (rig, rig_buffer (rig, 1000, i / 3 == 1));
  rig_eos (rig);

  g_autoptr (GPtrArray) sent = rig_get_buffers (rig);

  assert_equals_int (sent->len, 9 + 2);
}
GST_END_TEST

GST_START_TEST (test_no_allocator_is_offered_on_the_cpu)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (GstCaps) caps = gst_audio_info_to_caps (&rig->info);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, FALSE);
  g_autoptr (GstAllocator) downstream = gst_allocator_find (NULL);
  g_autoptr (GstAllocator) offered = NULL;

  gst_harness_set_propose_allocator (rig->harness, gst_object_ref (downstream), NULL);
  fail_unless (gst_pad_peer_query (rig->harness->srcpad, query));
  gst_query_parse_nth_allocation_param (query, 0, &offered, NULL);
  assert_equals_pointer (offered, downstream);
}
GST_END_TEST

static Suite *
memory_suite (void)
{
  Suite *suite = suite_create ("memory");
  TCase *tests = tcase_create ("memory");

  suite_add_tcase (suite, tests);
  tcase_add_loop_test (tests, test_bounded_pool_is_not_starved, 0, G_N_ELEMENTS (holders));
  tcase_add_loop_test (tests, test_memory_lent_through_a_parent_meta_is_given_back, 0,
                       G_N_ELEMENTS (holders));
  tcase_add_loop_test (tests, test_other_audio_is_not_copied, 0, G_N_ELEMENTS (holders));
  tcase_add_test (tests, test_buffers_are_cut_only_at_edges_unless_live);
  tcase_add_test (tests, test_no_allocator_is_offered_on_the_cpu);
  return suite;
}

GST_CHECK_MAIN (memory)
