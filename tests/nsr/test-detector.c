/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Steps 1 to 5 and the alarm, against the reference and in known cases. */
#include <math.h>

#include "tests/nsr/harness.h"

static void
assert_agrees_with_reference (const GArray *events, const Signal *signal,
                              const NsrSettings *settings)
{
  g_autoptr (GArray) regions = ranges_of (events, NSR_EVENT_REGION);
  g_autoptr (GArray) starts = ranges_of (events, NSR_EVENT_START);
  g_autoptr (GArray) alarms = ranges_of (events, NSR_EVENT_ALARM);
  g_autoptr (GArray) expected = reference_regions (signal, settings);
  g_autoptr (GArray) silences = reference_alarms (signal, settings);

  assert_same_ranges (regions, expected);
  for (guint i = 0; i < expected->len; i++)
    RANGE (expected, i).end = RANGE (expected, i).start;
  assert_same_ranges (starts, expected);
  for (guint i = 0; i < silences->len; i++)
    RANGE (silences, i).end = RANGE (silences, i).start;
  assert_same_ranges (alarms, silences);
}

static void
round_agrees_with_reference (GRand *random)
{
  NsrSettings settings;
  g_autoptr (Signal) signal = random_case (&settings, random);
  g_autoptr (NsrDetector) detector = NULL;
  g_autoptr (GArray) events = NULL;

  if (g_rand_int_range (random, 0, 4) == 0)
    settings.channel = g_rand_int_range (random, 0, (gint) settings.channels);
  if (g_rand_int_range (random, 0, 4) == 0)
    settings.min_region = random_length (random, signal->frames);
  detector = new_detector (&settings);
  events = detect_in_pieces (detector, signal, random);
  assert_agrees_with_reference (events, signal, &settings);
}

/* Also with the steps that have no reference, and on a detector that was in use. */
static void
round_is_the_same_for_any_pieces_and_backend (GRand *random)
{
  NsrSettings settings, on_cpu;
  g_autoptr (Signal) signal = random_case (&settings, random);
  g_autoptr (NsrDetector) detector = NULL;
  g_autoptr (NsrDetector) at_once = NULL;
  g_autoptr (GArray) found = NULL;
  g_autoptr (GArray) expected = NULL;

  settings.auto_threshold = settings.reference != NSR_REFERENCE_PEAK && g_rand_boolean (random);
  settings.max_region = g_rand_boolean (random) ? random_length (random, signal->frames) : 0;
  settings.min_region = g_rand_boolean (random) ? random_length (random, signal->frames) : 0;
  if (settings.auto_threshold)
    settings.rate = 1 + signal->frames / g_rand_int_range (random, 3, 40);
  on_cpu = settings;
  on_cpu.backend = NSR_BACKEND_CPU;
  at_once = nsr_detector_new (&on_cpu, NULL);
  feed (at_once, signal, 0, signal->frames);
  expected = drain (at_once);

  detector = new_detector (&settings);
  feed (detector, signal, signal->frames / 2, signal->frames);
  nsr_detector_reset (detector);
  found = detect_in_pieces (detector, signal, random);
  assert_same_events (found, expected);
}

static NsrSettings
bare_settings (NsrFormat format, guint64 window)
{
  NsrSettings settings = harness_settings (format);

  settings.window = window;
  settings.min_silence = settings.pad_before = settings.pad_after = 0;
  return settings;
}

static void
assert_detects (const Signal *signal, const NsrSettings *settings, const gchar *expected)
{
  g_autoptr (GArray) events = detect (signal, settings);

  assert_regions (events, expected);
}

static void
test_defaults (void)
{
  const NsrSettings settings = harness_settings (NSR_FORMAT_S16);
  g_autoptr (Signal) signal = signal_new (settings.format, 1, 64000, 0);
  g_autoptr (NsrDetector) detector = new_detector (&settings);

  signal_fill (signal, 16000, 20000, 0.5);
  signal_fill (signal, 28637, 30000, 0.5);
  signal_fill (signal, 38638, 63000, 0.5);
  assert_detects (signal, &settings, "12481-34319 35119-64000");
  g_assert_cmpuint (nsr_detector_get_delay (detector), ==, TEST_RATE * 270 / 1000);
}

static void
test_empty_and_silent_streams_have_no_region (void)
{
  for (NsrFormat format = 0; format <= NSR_FORMAT_F64; format++) {
    for (gsize frames = 0; frames <= 3000; frames += 3000) {
      g_autoptr (Signal) signal = signal_new (format, 1, frames, 0);
      NsrSettings settings = harness_settings (format);

      settings.threshold_db = NSR_MIN_DB;
      assert_detects (signal, &settings, "");
      settings.reference = NSR_REFERENCE_PEAK;
      assert_detects (signal, &settings, "");
    }
  }
}

static void
test_extreme_sample_touches_only_its_windows (void)
{
  static const gdouble extremes[] = {NAN, INFINITY, -INFINITY, 1e30};

  for (gsize i = 0; i < G_N_ELEMENTS (extremes); i++) {
    g_autoptr (Signal) signal = signal_new (NSR_FORMAT_F32, 1, 9000, 0);
    NsrSettings settings = bare_settings (NSR_FORMAT_F32, 1000);

    signal_fill (signal, 0, 9000, 0x1p-12);
    signal_set (signal, 2000, 0, extremes[i]);
    signal_set (signal, 7000, 0, 1);
    assert_detects (signal, &settings, "1001-3000 6001-8000");
    settings.reference = NSR_REFERENCE_PEAK;
    settings.threshold_db = -20;
    assert_detects (signal, &settings,
                    isfinite (extremes[i]) ? "1001-3000" : "1001-3000 6001-8000");
  }
}

static void
test_most_negative_samples_reach_full_scale (void)
{
  for (NsrFormat format = 0; format <= NSR_FORMAT_F64; format++) {
    for (guint channels = 1; channels <= 3; channels++) {
      g_autoptr (Signal) signal = signal_new (format, channels, 3000, 0);
      NsrSettings settings = bare_settings (format, 1024);

      settings.channels = channels;
      settings.threshold_db = 0;
      signal_fill (signal, 500, 2500, -1);
      assert_detects (signal, &settings, "500-2500");
      settings.threshold_db = 1e-6;
      assert_detects (signal, &settings, "");
    }
  }
}

static void
test_the_peak_itself_is_a_hit (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (Signal) signal = signal_new (NSR_FORMAT_F64, 1, 5000, 0);
  NsrSettings settings = bare_settings (NSR_FORMAT_F64, 777);

  settings.reference = NSR_REFERENCE_PEAK;
  settings.threshold_db = 0;
  for (guint i = 0; i < 10; i++) {
    signal_fill_noise (signal, 1000, 1777, -20, random);
    signal_fill (signal, 1000, 1001, 0.1);
    signal_fill (signal, 1776, 1777, 0.1);
    assert_detects (signal, &settings, "1000-1777");
  }
}

static void
test_peak_only_finds_the_threshold (void)
{
  g_autoptr (Signal) signal = signal_new (NSR_FORMAT_F32, 1, 5000, 0);
  NsrSettings settings = bare_settings (NSR_FORMAT_F32, 100);
  g_autoptr (NsrDetector) detector = NULL;
  g_autoptr (GArray) events = NULL;

  settings.reference = NSR_REFERENCE_PEAK;
  settings.threshold_db = NSR_THRESHOLD_AUTO;
  settings.peak_only = TRUE;
  signal_fill (signal, 4900, 5000, 0.125);
  detector = new_detector (&settings);
  feed (detector, signal, 0, signal->frames);
  events = drain (detector);
  g_assert_cmpuint (events->len, ==, 0);
  g_assert_cmpfloat_with_epsilon (nsr_detector_get_threshold (detector), 20 * log10 (0.125) - 60,
                                  1e-6);
}

static void
test_regions_kept_apart_meet_in_the_pause (void)
{
  g_autoptr (Signal) signal = signal_new (NSR_FORMAT_S16, 1, 1000, 0);
  NsrSettings settings = bare_settings (NSR_FORMAT_S16, 1);

  signal_fill (signal, 100, 200, 0.5);
  signal_fill (signal, 400, 500, 0.5);
  settings.keep_apart = TRUE;
  settings.pad_before = settings.pad_after = NSR_UNBOUNDED;
  assert_detects (signal, &settings, "0-300 300-1000");
  settings.pad_before = 30;
  assert_detects (signal, &settings, "70-370 370-1000");
  settings.pad_after = 160;
  assert_detects (signal, &settings, "70-360 370-660");
}

static void
test_hole_of_any_length (void)
{
  const guint64 hole = G_GUINT64_CONSTANT (1000000000000000);
  g_autoptr (Signal) sound = signal_new (NSR_FORMAT_U8, 1, 100, 0);

  signal_fill (sound, 0, 100, 0.5);
  for (guint variant = 0; variant < 3; variant++) {
    NsrSettings settings = harness_settings (NSR_FORMAT_U8);
    g_autoptr (NsrDetector) detector = NULL;
    g_autoptr (GArray) events = NULL;

    settings.reference = variant == 1 ? NSR_REFERENCE_PEAK : NSR_REFERENCE_FULL_SCALE;
    settings.auto_threshold = variant == 2;
    settings.max_region = 100000;
    detector = new_detector (&settings);
    feed (detector, sound, 0, 100);
    g_assert_true (nsr_detector_feed_silence (detector, hole, NULL));
    feed (detector, sound, 0, 100);
    events = drain (detector);
    assert_regions (events, "0-4419 999999999996581-1000000000000200");
  }
}

static void
test_adjusting_applies_from_the_next_frame (void)
{
  NsrSettings settings = bare_settings (NSR_FORMAT_F32, 100);
  g_autoptr (Signal) signal = signal_new (NSR_FORMAT_F32, 1, 1001, 0);
  g_autoptr (NsrDetector) detector = NULL;
  g_autoptr (GArray) events = NULL;
  g_autoptr (GArray) alarms = NULL;

  settings.batch = 5000;
  detector = new_detector (&settings);
  signal_fill (signal, 0, 1001, 0.1);
  feed (detector, signal, 0, 1001);
  g_assert_true (nsr_detector_adjust (detector, -10, FALSE, 500, NULL));
  feed (detector, signal, 0, 1001);
  g_assert_false (nsr_detector_adjust (detector, 101, FALSE, 0, NULL));
  g_assert_true (nsr_detector_adjust (detector, -30, FALSE, 500, NULL));
  feed (detector, signal, 0, 1001);
  events = drain (detector);
  assert_regions (events, "0-1001 1903-3003");
  alarms = ranges_of (events, NSR_EVENT_ALARM);
  g_assert_cmpuint (alarms->len, ==, 1);
  g_assert_cmpuint (RANGE (alarms, 0).start, ==, 1001);
}

static void
test_alarm_sounds_while_the_silence_lasts (void)
{
  NsrSettings settings = harness_settings (NSR_FORMAT_S16);
  g_autoptr (Signal) signal = signal_new (NSR_FORMAT_S16, 1, 20000, 0);
  g_autoptr (NsrDetector) detector = NULL;
  NsrEvent event;

  settings.alarm = 10000;
  settings.min_sound = 1000;
  settings.min_silence = NSR_UNBOUNDED;
  detector = new_detector (&settings);
  signal_set (signal, 0, 0, 1);
  feed (detector, signal, 0, 10000);
  g_assert_false (nsr_detector_next_event (detector, &event));
  feed (detector, signal, 10000, 10000 + 2 * settings.window);
  g_assert_true (nsr_detector_next_event (detector, &event));
  g_assert_cmpint (event.type, ==, NSR_EVENT_ALARM);
  g_assert_cmpuint (event.start, ==, 0);
  feed (detector, signal, 1, 20000);
  g_assert_false (nsr_detector_next_event (detector, &event));
}

static void
test_bad_settings_change_nothing (void)
{
  const NsrSettings good = bare_settings (NSR_FORMAT_S16, 1);
  g_autoptr (Signal) signal = signal_new (NSR_FORMAT_S16, 1, 10, 0);
  g_autoptr (NsrDetector) detector = new_detector (&good);
  g_autoptr (GArray) events = NULL;
  GError *error = NULL;

  signal_fill (signal, 3, 7, 1);
  feed (detector, signal, 0, 10);
#define ASSERT_REFUSED(change, cause)                                                              \
  G_STMT_START                                                                                     \
  {                                                                                                \
    NsrSettings bad = good;                                                                        \
    change;                                                                                        \
    assert_refusal (nsr_detector_configure (detector, &bad, &error), &error, cause);               \
  }                                                                                                \
  G_STMT_END
  ASSERT_REFUSED (bad.format = 99, "format");
  ASSERT_REFUSED (bad.channels = 0, "256 channels");
  ASSERT_REFUSED (bad.channels = 257, "256 channels");
  ASSERT_REFUSED (bad.rate = 0, "rate");
  ASSERT_REFUSED (bad.window = 0, "4194304 frames");
  ASSERT_REFUSED (bad.window = (G_GUINT64_CONSTANT (1) << 32) + 1, "4194304 frames");
  ASSERT_REFUSED (bad.threshold_db = NAN, "-300 to 100 dB");
  ASSERT_REFUSED (bad.backend = 3, "backend");
  ASSERT_REFUSED (bad.channel = 1, "no channel 1");
  ASSERT_REFUSED (bad.channel = -2, "no channel -2");
  ASSERT_REFUSED (bad.highpass = 8000, "half the rate");
  ASSERT_REFUSED (bad.highpass = NAN, "half the rate");
  ASSERT_REFUSED (bad.detector = 2, "detector");
  ASSERT_REFUSED (bad.speech_threshold = 0, "speech-threshold");
  ASSERT_REFUSED (bad.peak_only = TRUE, "reference=peak");
  ASSERT_REFUSED (bad.reference = 2, "reference");
  ASSERT_REFUSED (bad.reference = NSR_REFERENCE_PEAK; bad.alarm = 1, "alarm-time");
  ASSERT_REFUSED (bad.reference = NSR_REFERENCE_PEAK; bad.auto_threshold = TRUE, "auto-threshold");
  events = drain (detector);
  assert_regions (events, "3-7");
}

static void
test_bad_feeds_are_refused (void)
{
  const NsrSettings settings = harness_settings (NSR_FORMAT_S16);
  g_autoptr (NsrDetector) detector = new_detector (&settings);
  g_autoptr (GBytes) odd = g_bytes_new_static ("abc", 3);
  GError *error = NULL;

  assert_refusal (nsr_detector_feed (detector, NULL, 1, &error), &error, "no data");
  assert_refusal (nsr_detector_feed_bytes (detector, odd, &error), &error, "whole frames");
  g_assert_true (nsr_detector_feed_silence (detector, NSR_MAX_FRAMES, NULL));
  assert_refusal (nsr_detector_feed_silence (detector, 1, &error), &error, "2^60");
  nsr_detector_reset (detector);
  g_assert_true (nsr_detector_drain (detector, NULL));
  assert_refusal (nsr_detector_feed (detector, "ab", 1, &error), &error, "reset");
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  harness_add_random ("/detector/agrees-with-reference", round_agrees_with_reference, 1000);
  harness_add_random ("/detector/same-for-any-pieces-and-backend",
                      round_is_the_same_for_any_pieces_and_backend, 500);
  g_test_add_func ("/detector/defaults", test_defaults);
  g_test_add_func ("/detector/empty-and-silent", test_empty_and_silent_streams_have_no_region);
  g_test_add_func ("/detector/extreme-sample", test_extreme_sample_touches_only_its_windows);
  g_test_add_func ("/detector/most-negative-samples", test_most_negative_samples_reach_full_scale);
  g_test_add_func ("/detector/peak-is-a-hit", test_the_peak_itself_is_a_hit);
  g_test_add_func ("/detector/peak-only", test_peak_only_finds_the_threshold);
  g_test_add_func ("/detector/keep-apart", test_regions_kept_apart_meet_in_the_pause);
  g_test_add_func ("/detector/hole", test_hole_of_any_length);
  g_test_add_func ("/detector/adjust", test_adjusting_applies_from_the_next_frame);
  g_test_add_func ("/detector/alarm", test_alarm_sounds_while_the_silence_lasts);
  g_test_add_func ("/detector/bad-settings", test_bad_settings_change_nothing);
  g_test_add_func ("/detector/bad-feeds", test_bad_feeds_are_refused);
  return g_test_run ();
}
