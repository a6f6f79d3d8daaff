/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The highpass, against the textbook form of the filter and in known cases. */
#include <math.h>

#include "tests/nsr/harness.h"

#define SECOND ((gsize) TEST_RATE)

/* Two biquads as in the Audio EQ Cookbook, which start from the first sample's value. */
static Signal *
filter_plainly (const Signal *signal, gdouble cutoff)
{
  static const gdouble qualities[] = {0.541196100146197, 1.306562964876377};
  Signal *result = signal_new (NSR_FORMAT_F64, signal->channels, signal->frames, 0);
  const gdouble angle = 2 * G_PI * cutoff, cosine = cos (angle);

  for (guint c = 0; c < signal->channels; c++) {
    const gdouble first = signal_get (signal, 0, c);
    gdouble in[2][2] = {{first, first}}, out[2][2] = {{0}};

    for (gsize frame = 0; frame < signal->frames; frame++) {
      gdouble value = signal_get (signal, frame, c);

      for (guint s = 0; s < 2; s++) {
        const gdouble alpha = sin (angle) / (2 * qualities[s]);
        const gdouble next = ((1 + cosine) / 2 * (value - 2 * in[s][0] + in[s][1]) +
                              2 * cosine * out[s][0] - (1 - alpha) * out[s][1]) /
                             (1 + alpha);

        in[s][1] = in[s][0];
        in[s][0] = value;
        out[s][1] = out[s][0];
        out[s][0] = value = next;
      }
      signal_set (result, frame, c, value);
    }
  }
  return result;
}

static void
round_agrees_with_the_textbook (GRand *random)
{
  NsrSettings settings = harness_settings (g_rand_int_range (random, 0, NSR_FORMAT_F64 + 1));
  g_autoptr (Signal) signal = signal_new (settings.format, g_rand_int_range (random, 1, 4), 6000,
                                          g_rand_int_range (random, 0, 8));
  g_autoptr (Signal) filtered = NULL;
  g_autoptr (NsrDetector) detector = NULL;
  g_autoptr (GArray) events = NULL;
  g_autoptr (GArray) found = NULL;
  g_autoptr (GArray) expected = NULL;

  settings.channels = signal->channels;
  settings.channel = g_rand_int_range (random, -1, (gint) signal->channels);
  settings.highpass = pow (7999, g_rand_double (random));
  settings.window = g_rand_int_range (random, 1, 200);
  settings.threshold_db = g_rand_double_range (random, -26, -18);
  settings.min_silence = settings.pad_before = settings.pad_after = 0;
  signal_fill_noise (signal, 0, signal->frames, -20, random);
  filtered = filter_plainly (signal, settings.highpass / TEST_RATE);
  expected = reference_regions (filtered, &settings);

  detector = new_detector (&settings);
  for (gsize fed = 0, frames; fed < signal->frames; fed += frames) {
    frames = random_length (random, signal->frames - fed);
    feed (detector, signal, fed, fed + frames);
  }
  events = drain (detector);
  found = ranges_of (events, NSR_EVENT_REGION);
  assert_same_ranges (found, expected);
}

/* A second of a 1 kHz tone in the middle of three. */
static Signal *
tone_over (gdouble offset, gdouble hum)
{
  Signal *signal = signal_new (NSR_FORMAT_F32, 1, 3 * SECOND, 0);

  for (gsize i = 0; i < signal->frames; i++) {
    const gdouble angle = 2 * G_PI * (gdouble) i / TEST_RATE;

    signal_set (signal, i, 0,
                offset + hum * sin (50 * angle) + (i / SECOND == 1) * 0.02 * sin (1000 * angle));
  }
  return signal;
}

static void
assert_only_the_tone (const GArray *events)
{
  g_autoptr (GArray) regions = ranges_of (events, NSR_EVENT_REGION);

  g_assert_cmpuint (regions->len, ==, 1);
  g_assert_cmpfloat_with_epsilon (RANGE (regions, 0).start, SECOND - 3200 - 320, 20);
  g_assert_cmpfloat_with_epsilon (RANGE (regions, 0).end, 2 * SECOND + 4000 + 320, 20);
}

static void
test_offset_and_hum_are_ignored (void)
{
  NsrSettings settings = harness_settings (NSR_FORMAT_F32);
  g_autoptr (Signal) signal = tone_over (0.3, 0.008);
  g_autoptr (GArray) unfiltered = detect (signal, &settings);
  g_autoptr (GArray) events = NULL;

  assert_regions (unfiltered, "0-48000");
  settings.highpass = 100;
  events = detect (signal, &settings);
  assert_only_the_tone (events);
}

static void
test_a_hole_in_an_offset_is_no_sound (void)
{
  NsrSettings settings = harness_settings (NSR_FORMAT_F32);
  g_autoptr (Signal) signal = tone_over (0.3, 0);
  g_autoptr (NsrDetector) detector = NULL;
  g_autoptr (GArray) events = NULL;

  settings.highpass = 100;
  detector = new_detector (&settings);
  feed (detector, signal, 0, 1000);
  g_assert_true (nsr_detector_feed_silence (detector, 1000, NULL));
  feed (detector, signal, 2000, signal->frames);
  events = drain (detector);
  assert_only_the_tone (events);
}

static void
test_wild_sample_touches_only_its_windows (void)
{
  static const gdouble wild[] = {NAN, INFINITY, -1e30};
  NsrSettings settings = harness_settings (NSR_FORMAT_F32);

  settings.highpass = 100;
  settings.pad_before = settings.pad_after = 0;
  for (gsize i = 0; i < G_N_ELEMENTS (wild); i++) {
    g_autoptr (Signal) signal = signal_new (settings.format, 1, SECOND, 0);
    g_autoptr (GArray) events = NULL;

    signal_set (signal, 1000, 0, wild[i]);
    events = detect (signal, &settings);
    assert_regions (events, "681-1320");
  }
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  harness_add_random ("/highpass/textbook", round_agrees_with_the_textbook, 150);
  g_test_add_func ("/highpass/offset-and-hum", test_offset_and_hum_are_ignored);
  g_test_add_func ("/highpass/hole", test_a_hole_in_an_offset_is_no_sound);
  g_test_add_func ("/highpass/wild-sample", test_wild_sample_touches_only_its_windows);
  return g_test_run ();
}
