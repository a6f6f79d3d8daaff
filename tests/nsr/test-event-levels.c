/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The levels that events carry. */
#include <math.h>

#include "tests/nsr/harness.h"

#define SECOND ((gsize) TEST_RATE)

static void
fill_db (Signal *signal, gsize from, gsize to, gdouble db)
{
  signal_fill (signal, from, to, pow (10, db / 20));
}

static void
assert_levels (const GArray *events, const gdouble *levels, guint count)
{
  g_assert_cmpuint (events->len, ==, count);
  for (guint i = 0; i < count; i++)
    g_assert_cmpfloat_with_epsilon (EVENT (events, i).level_db, levels[i], 0.11);
}

static void
round_starts_regions_and_alarms (GRand *random)
{
  static const gdouble levels[] = {-30, -6, -70, -40, -20};
  NsrSettings settings = harness_settings (NSR_FORMAT_F32);
  const gsize shift = g_rand_int_range (random, 0, 1000);
  g_autoptr (Signal) signal = signal_new (settings.format, 1, 9 * SECOND, 0);
  g_autoptr (NsrDetector) detector = NULL;
  g_autoptr (GArray) events = NULL;

  settings.alarm = 3 * SECOND;
  fill_db (signal, 0, signal->frames, -70);
  fill_db (signal, SECOND + shift, 3 * SECOND, -30);
  fill_db (signal, 2 * SECOND, 2 * SECOND + 1000, -6);
  fill_db (signal, 7 * SECOND + shift, 9 * SECOND, -40);
  fill_db (signal, 9 * SECOND - 1000, 9 * SECOND, -20);
  detector = new_detector (&settings);
  events = detect_in_pieces (detector, signal, random);
  assert_levels (events, levels, G_N_ELEMENTS (levels));
  g_assert_cmpfloat (nsr_detector_get_level (detector), >, -23);
}

/* There is no time to wait for the sound's level here. */
static void
test_start_is_never_under_the_threshold (void)
{
  NsrSettings settings = harness_settings (NSR_FORMAT_F32);
  g_autoptr (Signal) signal = signal_new (settings.format, 1, 2 * SECOND, 0);
  g_autoptr (GArray) events = NULL;

  settings.min_silence = 0;
  fill_db (signal, SECOND + 1, 2 * SECOND, -30);
  events = detect (signal, &settings);
  assert_levels (events, (const gdouble[]){-60, -30}, 2);
}

static void
test_start_waits_under_the_automatic_threshold (void)
{
  NsrSettings settings = harness_settings (NSR_FORMAT_F32);
  g_autoptr (Signal) signal = signal_new (settings.format, 1, 3 * SECOND, 0);
  g_autoptr (GArray) events = NULL;

  settings.threshold_db = NSR_THRESHOLD_AUTO;
  settings.min_silence = 0;
  for (gsize i = 2 * SECOND + 1; i < signal->frames; i++)
    signal_set (signal, i, 0, i % 2 ? 0.1 : -0.1);
  events = detect (signal, &settings);
  assert_levels (events, (const gdouble[]){-20, -20}, 2);
}

/* Undecided readings are merged after some minutes. */
static void
test_peak_survives_a_long_wait (void)
{
  NsrSettings settings = harness_settings (NSR_FORMAT_S16);
  g_autoptr (Signal) second = signal_new (settings.format, 1, SECOND, 0);
  g_autoptr (NsrDetector) detector = NULL;
  g_autoptr (GArray) events = NULL;

  settings.min_sound = 3000 * SECOND;
  detector = new_detector (&settings);
  for (guint i = 0; i < 3001; i++) {
    if (i < 7)
      fill_db (second, 0, SECOND, i == 5 ? -3 : -20);
    feed (detector, second, 0, SECOND);
  }
  events = drain (detector);
  assert_levels (events, (const gdouble[]){-20, -3}, 2);
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  harness_add_random ("/event-levels/all-kinds", round_starts_regions_and_alarms, 30);
  g_test_add_func ("/event-levels/start", test_start_is_never_under_the_threshold);
  g_test_add_func ("/event-levels/automatic", test_start_waits_under_the_automatic_threshold);
  g_test_add_func ("/event-levels/long-wait", test_peak_survives_a_long_wait);
  return g_test_run ();
}
