/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The automatic threshold ignores a DC offset. Times are in seconds. */
#include <math.h>

#include "tests/level/scene.h"

/* Adds an offset to one channel, which goes from `first` to `last` in a straight line. */
static void
shift (Scene *scene, guint channel, gdouble from, gdouble to, gdouble first, gdouble last)
{
  for (gsize frame = frame_at (from); frame < frame_at (to); frame++) {
    const gdouble share = ((gdouble) frame / TEST_RATE - from) / (to - from);

    signal_set (scene->signal, frame, channel,
                signal_get (scene->signal, frame, channel) + first + (last - first) * share);
  }
}

static void
assert_two_utterances (Scene *scene)
{
  play (scene);
  g_assert_cmpuint (scene->regions->len, ==, 2);
  assert_pause (scene, -0.28, 2);
  assert_kept (scene, 2, 4);
  assert_pause (scene, 4, 6);
  assert_kept (scene, 6, 7);
  assert_pause (scene, 7, 9);
}

static void
test_every_format_and_channel (void)
{
  for (NsrFormat format = NSR_FORMAT_S8; format <= NSR_FORMAT_F64; format++)
    for (guint channels = 1; channels <= 3; channels++) {
      g_auto (Scene) scene = new_scene_of (format, channels, 9);

      scene.settings.live = channels == 2;
      noise (&scene, 0, 9, nsr_format_size (format) == 1 ? -48 : -62);
      speech (&scene, 2, 4, -22);
      speech (&scene, 6, 7, -22);
      for (guint c = 0; c < channels; c++)
        shift (&scene, c, 0, 9, 0.1 - 0.1 * c, 0.1 - 0.1 * c);
      assert_two_utterances (&scene);
    }
}

static void
test_far_above_quiet_speech (void)
{
  g_auto (Scene) scene = new_scene (9);

  noise (&scene, 0, 9, -95);
  speech (&scene, 2, 4, -65);
  speech (&scene, 6, 7, -65);
  shift (&scene, 0, 0, 9, -0.1, -0.1);
  assert_two_utterances (&scene);
}

static void
test_offset_alone_and_digital_silence (void)
{
  g_auto (Scene) scene = new_scene_of (NSR_FORMAT_S16, 1, 9);

  speech (&scene, 2, 4, -20);
  speech (&scene, 6, 7, -20);
  shift (&scene, 0, 0, 4.6, 0.05, 0.05);
  shift (&scene, 0, 5.3, 8.1, 0.05, 0.05);
  assert_two_utterances (&scene);
}

static void
test_speech_from_the_first_frame (void)
{
  g_auto (Scene) scene = new_scene (8);

  noise (&scene, 0, 8, -70);
  speech (&scene, 0, 3, -20);
  shift (&scene, 0, 0, 8, 0.002, 0.002);
  play (&scene);
  assert_kept (&scene, 0, 3);
  assert_pause (&scene, 3.5, 8);
}

static void
test_drift (void)
{
  g_auto (Scene) scene = new_scene (9);

  noise (&scene, 0, 9, -55);
  speech (&scene, 2, 4, -25);
  speech (&scene, 6, 7, -25);
  shift (&scene, 0, 0, 9, 0.02, 0.024);
  assert_two_utterances (&scene);
}

/* A step is a click, and sounds until a whole group of probes has come after it. */
static void
test_steps (void)
{
  g_auto (Scene) scene = new_scene (12);

  noise (&scene, 0, 12, -70);
  shift (&scene, 0, 3, 6, 0.05, 0.05);
  shift (&scene, 0, 6, 9, -0.02, -0.02);
  speech (&scene, 1, 2, -25);
  play (&scene);
  for (guint step = 3; step < 12; step += 3)
    assert_pause (&scene, step + 0.52, step + 3);
}

static void
test_low_tones_and_pulses_are_no_offset (void)
{
  g_auto (Scene) pulses = new_scene (5);

  for (guint hertz = 20; hertz <= 4000; hertz = hertz < 125 ? hertz + 35 : hertz * 2) {
    g_auto (Scene) scene = new_scene (2);

    tone (&scene, 0, 2, -30, hertz);
    play (&scene);
    assert_kept (&scene, 0, 2);
  }
  for (gsize frame = 0; frame < pulses.signal->frames; frame++)
    signal_set (pulses.signal, frame, 0, frame % 37 < 25 ? 0.5 : 0);
  play (&pulses);
  assert_kept (&pulses, 0, 5);
}

static void
test_large_constant_is_sound (void)
{
  g_auto (Scene) scene = new_scene_of (NSR_FORMAT_S24, 1, 5);

  signal_fill (scene.signal, frame_at (1), frame_at (4), 0.25);
  play (&scene);
  assert_kept (&scene, 1, 4);
  noise (&scene, 0, 5, -60);
  shift (&scene, 0, 0, 5, 0.25, 0.25);
  play (&scene);
  g_assert_cmpuint (scene.regions->len, ==, 0);
}

static void
test_fixed_threshold_counts_the_offset (void)
{
  g_auto (Scene) scene = new_scene (3);

  shift (&scene, 0, 0, 3, 0.002, 0.002);
  scene.settings.threshold_db = -60;
  play (&scene);
  assert_kept (&scene, 0, 3);
  scene.settings.auto_threshold = TRUE;
  play (&scene);
  g_assert_cmpuint (scene.regions->len, ==, 0);
}

/* Against the whole signal on the CPU. */
static void
round_same_for_any_pieces_and_backend (GRand *random)
{
  const NsrFormat format = g_rand_int_range (random, NSR_FORMAT_S8, NSR_FORMAT_F64 + 1);
  g_auto (Scene) scene =
      new_scene_of (format, g_rand_int_range (random, 1, 4), g_rand_double_range (random, 0.01, 6));
  const gdouble length = (gdouble) scene.signal->frames / TEST_RATE;
  gdouble to = 0;
  g_autoptr (NsrDetector) detector = NULL, on_cpu = NULL;
  g_autoptr (GArray) found = NULL, expected = NULL;

  while (to < length) {
    const gdouble from = to;
    const gint kind = g_rand_int_range (random, 0, 8);
    const gdouble offset = g_rand_double_range (random, -0.1, 0.1);

    to = from + g_rand_double_range (random, 0.02, 1.5);
    to = MIN (to, length);
    if (kind > 0)
      noise (&scene, from, to, g_rand_double_range (random, -80, -45));
    if (kind % 2 == 1)
      speech (&scene, from, to, g_rand_double_range (random, -50, -10));
    if (kind > 3)
      shift (&scene, kind % scene.signal->channels, from, to, offset, offset);
  }
  scene.settings.live = g_rand_boolean (random);
  scene.settings.rate = g_rand_boolean (random) ? TEST_RATE : g_rand_int_range (random, 1, 200000);
  scene.settings.min_silence = scene.settings.pad_before = scene.settings.pad_after = 200;
  detector = new_detector (&scene.settings);
  found = detect_in_pieces (detector, scene.signal, random);
  scene.settings.backend = NSR_BACKEND_CPU;
  on_cpu = nsr_detector_new (&scene.settings, NULL);
  feed (on_cpu, scene.signal, 0, scene.signal->frames);
  expected = drain (on_cpu);
  assert_same_events (found, expected);
}

/* Extreme values, NaN and infinity included. */
static void
round_any_samples (GRand *random)
{
  NsrSettings settings;
  g_autoptr (Signal) signal = random_case (&settings, random);
  g_autoptr (NsrDetector) detector = NULL;
  g_autoptr (GArray) found = NULL, expected = NULL;

  settings.reference = NSR_REFERENCE_FULL_SCALE;
  settings.threshold_db = NSR_THRESHOLD_AUTO;
  settings.rate = g_rand_int_range (random, 1, 4000);
  detector = new_detector (&settings);
  found = detect_in_pieces (detector, signal, random);
  expected = detect (signal, &settings);
  assert_same_events (found, expected);
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  g_test_add_func ("/offset/formats", test_every_format_and_channel);
  g_test_add_func ("/offset/quiet-speech", test_far_above_quiet_speech);
  g_test_add_func ("/offset/digital-silence", test_offset_alone_and_digital_silence);
  g_test_add_func ("/offset/speech-at-once", test_speech_from_the_first_frame);
  g_test_add_func ("/offset/drift", test_drift);
  g_test_add_func ("/offset/steps", test_steps);
  g_test_add_func ("/offset/tones", test_low_tones_and_pulses_are_no_offset);
  g_test_add_func ("/offset/constant", test_large_constant_is_sound);
  g_test_add_func ("/offset/fixed-threshold", test_fixed_threshold_counts_the_offset);
  harness_add_random ("/offset/pieces", round_same_for_any_pieces_and_backend, 60);
  harness_add_random ("/offset/any-samples", round_any_samples, 60);
  return g_test_run ();
}
