/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The levels of the summary. */
#include <math.h>

#include "tests/level/scene.h"

static NsrLevels
measure (const Signal *signal, const NsrSettings *settings)
{
  g_autoptr (NsrDetector) detector = new_detector (settings);
  NsrLevels levels;

  feed (detector, signal, 0, signal->frames);
  g_array_unref (drain (detector));
  nsr_detector_reset (detector);
  nsr_detector_get_levels (detector, &levels);
  return levels;
}

static gdouble
true_peak_db (const Signal *signal, const NsrSettings *settings)
{
  g_autofree gdouble *levels = reference_levels (signal, settings->window);

  return 10 * log10 (reference_peak (levels, signal->frames));
}

/* Two utterances in noise, after digital silence or not. */
static void
round_suggestion_finds_the_utterances (GRand *random)
{
  static const guint rates[] = {8000, 16000, 22050, 44100, 48000};
  const gsize rate = rates[g_rand_int_range (random, 0, G_N_ELEMENTS (rates))];
  const gdouble noise_db = g_rand_double_range (random, -90, -40);
  g_autoptr (Signal) signal = signal_new (NSR_FORMAT_F32, 1, 7 * rate, 0);
  g_autoptr (GArray) regions = NULL;
  NsrSettings settings;
  NsrLevels levels;

  nsr_settings_init (&settings, signal->format, 1, rate);
  settings.backend = harness_backend ();
  settings.reference = g_rand_boolean (random) ? NSR_REFERENCE_PEAK : NSR_REFERENCE_FULL_SCALE;
  signal_fill_noise (signal, g_rand_boolean (random) ? rate / 2 : 0, signal->frames, noise_db,
                     random);
  signal_add_speech (signal, rate, 2 * rate, rate, noise_db + 25, random);
  signal_add_speech (signal, 4 * rate, 6 * rate, rate, noise_db + 30, random);
  levels = measure (signal, &settings);
  g_assert_cmpfloat_with_epsilon (levels.peak_db, true_peak_db (signal, &settings), 1);
  g_assert_cmpfloat_with_epsilon (levels.floor_db, noise_db, 1);
  g_assert_cmpint (levels.threshold_fit, !=, NSR_FIT_UNKNOWN);

  settings.threshold_db = levels.suggested_threshold_db;
  regions = reference_regions (signal, &settings);
  g_assert_cmpuint (regions->len, ==, 2);
}

static void
test_no_audio_and_digital_silence (void)
{
  const NsrSettings settings = harness_settings (NSR_FORMAT_S16);

  for (gsize frames = 0; frames <= 5000; frames += 5000) {
    g_autoptr (Signal) signal = signal_new (settings.format, 1, frames, 0);
    const NsrLevels levels = measure (signal, &settings);

    g_assert_cmpfloat (levels.peak_db, ==, NSR_MIN_DB);
    g_assert_cmpfloat (levels.floor_db, ==, NSR_MIN_DB);
    g_assert_cmpfloat (levels.suggested_threshold_db, ==, NSR_DEFAULT_THRESHOLD_DB);
  }
}

static void
test_sound_in_the_last_frames (void)
{
  NsrSettings settings = harness_settings (NSR_FORMAT_F32);

  for (settings.window = 256; settings.window <= 4096; settings.window *= 16) {
    g_autoptr (Signal) signal = signal_new (settings.format, 1, settings.window * 10 + 130, 0);
    NsrLevels levels;

    signal_set (signal, 0, 0, NAN);
    signal_fill (signal, signal->frames - 10, signal->frames, 0.5);
    levels = measure (signal, &settings);
    g_assert_cmpfloat_with_epsilon (levels.peak_db, true_peak_db (signal, &settings), 0.1);
    g_assert_cmpfloat (levels.floor_db, ==, NSR_MIN_DB);
  }
}

static NsrLevels
measure_at (const Scene *scene, gdouble threshold_db)
{
  NsrSettings settings = scene->settings;

  settings.threshold_db = threshold_db;
  return measure (scene->signal, &settings);
}

static void
test_fit (void)
{
  g_auto (Scene) scene = new_scene (10);

  noise (&scene, 0, 10, -55);
  speech (&scene, 2, 7, -25);
  g_assert_cmpint (measure_at (&scene, -60).threshold_fit, ==, NSR_FIT_TOO_LOW);
  g_assert_cmpint (measure_at (&scene, -45).threshold_fit, ==, NSR_FIT_GOOD);
  g_assert_cmpint (measure_at (&scene, -10).threshold_fit, ==, NSR_FIT_TOO_HIGH);
  g_assert_cmpfloat_with_epsilon (measure_at (&scene, -10).suggested_threshold_db, -50, 2.5);
}

static void
test_no_advice_for_steady_sound (void)
{
  g_auto (Scene) scene = new_scene (2);
  NsrLevels levels;

  tone (&scene, 0, 2, -70, 1000);
  levels = measure_at (&scene, -60);
  g_assert_cmpfloat_with_epsilon (levels.peak_db, -70, 0.1);
  g_assert_cmpfloat_with_epsilon (levels.floor_db, -70, 0.5);
  g_assert_cmpint (levels.threshold_fit, ==, NSR_FIT_UNKNOWN);
}

static void
test_no_advice_for_codec_noise (void)
{
  g_auto (Scene) scene = new_scene (4);

  noise (&scene, 1, 4, -110);
  g_assert_cmpint (measure_at (&scene, -60).threshold_fit, ==, NSR_FIT_UNKNOWN);
}

static void
test_no_advice_for_speech_in_loud_noise (void)
{
  g_auto (Scene) scene = new_scene (10);

  noise (&scene, 0, 10, -45);
  speech (&scene, 2, 7, -35);
  g_assert_cmpint (measure_at (&scene, -60).threshold_fit, ==, NSR_FIT_UNKNOWN);
}

/* The gap between the tracks is short, and each has a passage just 12 dB above the surface. */
static void
test_suggestion_keeps_a_record_side (void)
{
  g_auto (Scene) scene = new_scene (82);

  noise (&scene, 0, 82, -55);
  for (guint tenth = 0; tenth < 820; tenth++)
    if (tenth / 20 != 20)
      tone (&scene, tenth / 10.0, (tenth + 1) / 10.0, -12 - fabs (tenth % 420 - 200.0) * 0.155,
            330);
  g_assert_cmpint (measure_at (&scene, -60).threshold_fit, ==, NSR_FIT_TOO_LOW);
  g_assert_cmpfloat_with_epsilon (measure_at (&scene, -60).floor_db, -55, 1);
  scene.settings.threshold_db = measure_at (&scene, -60).suggested_threshold_db;
  play (&scene);
  assert_kept (&scene, 0, 40);
  assert_pause (&scene, 40, 42);
  assert_kept (&scene, 42, 82);
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  harness_add_random ("/levels/suggestion", round_suggestion_finds_the_utterances, 20);
  g_test_add_func ("/levels/silence", test_no_audio_and_digital_silence);
  g_test_add_func ("/levels/last-frames", test_sound_in_the_last_frames);
  g_test_add_func ("/levels/fit", test_fit);
  g_test_add_func ("/levels/steady-sound", test_no_advice_for_steady_sound);
  g_test_add_func ("/levels/codec-noise", test_no_advice_for_codec_noise);
  g_test_add_func ("/levels/loud-noise", test_no_advice_for_speech_in_loud_noise);
  g_test_add_func ("/levels/record-side", test_suggestion_keeps_a_record_side);
  return g_test_run ();
}
