/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Seeded random streams against the model. */
#include "rig.h"
#include "scenario.h"

#define BATCHES 8
#define SEEDS_IN_BATCH 60

GST_START_TEST (test_random_streams_agree_with_the_model)
{
  for (guint32 seed = __i__ * SEEDS_IN_BATCH; seed < (__i__ + 1U) * SEEDS_IN_BATCH; seed++)
    scenario_run_seeded ("backend=cpu", seed);
}
GST_END_TEST

static Suite *
random_suite (void)
{
  Suite *suite = suite_create ("random");
  TCase *tests = tcase_create ("model");

  suite_add_tcase (suite, tests);
  tcase_add_loop_test (tests, test_random_streams_agree_with_the_model, 0, BATCHES);
  return suite;
}

GST_CHECK_MAIN (random)
