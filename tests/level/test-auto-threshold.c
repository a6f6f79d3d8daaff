/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the automatic threshold removes and what it keeps. Times are in seconds. */
#include <math.h>

#include "tests/level/scene.h"

static void
test_pauses_under_any_steady_noise (void)
{
  for (gint level = -92; level <= -38; level += 9) {
    g_auto (Scene) scene = new_scene (20);

    noise (&scene, 0, 20, level);
    speech (&scene, 2, 5, level + 20);
    speech (&scene, 6.5, 8, level + 20);
    speech (&scene, 17, 18, level + 20);
    play (&scene);
    g_assert_cmpuint (scene.regions->len, ==, 3);
    assert_kept (&scene, 2, 5);
    assert_kept (&scene, 6.5, 8);
    assert_kept (&scene, 17, 18);
    assert_pause (&scene, -0.28, 2);
    assert_pause (&scene, 5, 6.5);
    assert_pause (&scene, 8, 17);
    assert_pause (&scene, 18, 20);
  }
}

static void
test_unbroken_speech_from_the_first_frame (void)
{
  for (gint level = -78; level <= -18; level += 10) {
    g_auto (Scene) scene = new_scene (30);

    noise (&scene, 0, 30, level - 25);
    speech (&scene, 0, 30, level);
    play (&scene);
    assert_kept (&scene, 0, 30);
  }
}

static void
test_quiet_talker_after_a_loud_one (void)
{
  g_auto (Scene) scene = new_scene (12);

  noise (&scene, 0, 12, -58);
  speech (&scene, 1, 4, -12);
  speech (&scene, 6, 11, -40);
  play (&scene);
  assert_pause (&scene, 4, 6);
  assert_kept (&scene, 6, 11);
}

/* Noise whose level jumps every 16 ms, by up to 3 dB either way, much as that of pink noise does.
 */
static void
restless_noise (Scene *scene, gdouble length, gdouble level_db)
{
  for (guint step = 0; step < length / 0.016; step++)
    noise (scene, step * 0.016, fmin ((step + 1) * 0.016, length),
           level_db + g_rand_double_range (scene->random, -3, 3));
}

static void
test_far_talker_in_turns_with_a_near_one (void)
{
  g_auto (Scene) scene = new_scene (34);

  restless_noise (&scene, 34, -63);
  for (guint turn = 0; turn < 8; turn++)
    speech (&scene, 2 + 4 * turn, 4.8 + 4 * turn, turn % 2 ? -43 : -18);
  play (&scene);
  for (guint turn = 0; turn < 8; turn++) {
    assert_kept (&scene, 2 + 4 * turn, 4.8 + 4 * turn);
    assert_pause (&scene, 4.8 + 4 * turn, 6 + 4 * turn);
  }
}

static void
test_soft_word_in_a_clean_recording (void)
{
  g_auto (Scene) scene = new_scene (12);

  restless_noise (&scene, 12, -66);
  speech (&scene, 0.5, 8, -25);
  speech (&scene, 9, 9.5, -38);
  play (&scene);
  assert_kept (&scene, 9, 9.5);
  assert_pause (&scene, 9.5, 12);
}

static void
test_restless_noise_swells_briefly (void)
{
  g_auto (Scene) scene = new_scene (20);

  restless_noise (&scene, 20, -50);
  for (guint step = 0; step < 40; step++)
    noise (&scene, 15 + step * 0.016, 15.016 + step * 0.016, -50 + 4.5 * sin (step * 0.4));
  play (&scene);
  assert_pause (&scene, 2, 20);
}

/* Two notes beat slowly against each other, by 3.5 dB. */
static void
test_quiet_chord (void)
{
  g_auto (Scene) scene = new_scene (15);

  tone (&scene, 0, 15, -44, 500);
  tone (&scene, 0, 15, -58, 502.7);
  play (&scene);
  assert_kept (&scene, 0, 15);
}

static void
test_weak_words_before_any_pause (void)
{
  g_auto (Scene) scene = new_scene (4);

  for (guint i = 0; i < 20; i++) {
    noise (&scene, i * 0.1, i * 0.1 + 0.06, -20);
    noise (&scene, i * 0.1 + 0.06, i * 0.1 + 0.1, -45);
  }
  noise (&scene, 2, 4, -35.5);
  play (&scene);
  assert_kept (&scene, 0, 4);
}

static void
test_word_trails_off_into_restless_noise (void)
{
  g_auto (Scene) scene = new_scene (6);

  for (guint i = 0; i < 120; i++)
    noise (&scene, i * 0.05, i * 0.05 + 0.05, i % 2 ? -56 : -64);
  noise (&scene, 2, 3.07, -15);
  noise (&scene, 3.07, 3.3, -44);
  play (&scene);
  assert_kept (&scene, 2, 3.5);
  assert_pause (&scene, 3.3, 6);
}

static void
test_dropout_is_not_the_floor (void)
{
  g_auto (Scene) scene = new_scene (5);

  noise (&scene, 0, 0.04, -100);
  noise (&scene, 0.04, 5, -42);
  speech (&scene, 0.3, 2, -18);
  speech (&scene, 3.2, 5, -18);
  play (&scene);
  assert_pause (&scene, 2, 3.2);
}

static void
test_sustained_music (void)
{
  for (gint swell_db = 0; swell_db <= 6; swell_db += 3) {
    g_auto (Scene) scene = new_scene (30);

    for (gsize frame = 0; frame < scene.signal->frames; frame++) {
      const gdouble time = (gdouble) frame / TEST_RATE;

      signal_set (scene.signal, frame, 0,
                  pow (10, (-26 + swell_db * sin (time)) / 20) * sin (2 * G_PI * 440 * time));
    }
    play (&scene);
    assert_kept (&scene, 0, 30);
  }
}

static void
test_noise_rises_and_falls (void)
{
  g_auto (Scene) scene = new_scene (36);

  noise (&scene, 0, 5, -62);
  noise (&scene, 5, 26, -40);
  noise (&scene, 26, 36, -62);
  speech (&scene, 20, 22, -20);
  speech (&scene, 27.5, 31, -44);
  play (&scene);
  assert_pause (&scene, 16.3, 20);
  assert_kept (&scene, 20, 22);
  assert_pause (&scene, 22, 27.5);
  assert_kept (&scene, 27.5, 31);
}

static void
test_digital_silence_leaves_the_floor_known (void)
{
  g_auto (Scene) scene = new_scene (30);

  noise (&scene, 0.03, 6, -42);
  noise (&scene, 20.001, 30, -42);
  speech (&scene, 2, 4, -20);
  speech (&scene, 22, 24, -20);
  signal_set (scene.signal, frame_at (23), 0, NAN);
  play (&scene);
  g_assert_cmpuint (scene.regions->len, ==, 2);
  assert_pause (&scene, 4, 22);
  assert_kept (&scene, 22, 24);
  assert_pause (&scene, 24, 30);
}

static void
test_sounds_between_digital_silence (void)
{
  g_auto (Scene) scene = new_scene (10);

  speech (&scene, 1, 2, -45);
  speech (&scene, 2, 4, -12);
  speech (&scene, 6, 9, -48);
  play (&scene);
  assert_kept (&scene, 1, 4);
  assert_kept (&scene, 6, 9);
}

static void
test_never_below_the_set_threshold (void)
{
  g_auto (Scene) scene = new_scene (10);

  noise (&scene, 0, 10, -95);
  speech (&scene, 3, 5, -75);
  play (&scene);
  assert_kept (&scene, 3, 5);
  scene.settings.auto_threshold = TRUE;
  scene.settings.threshold_db = -60;
  play (&scene);
  g_assert_cmpuint (scene.regions->len, ==, 0);
}

static void
test_steady_tone_is_sound (void)
{
  static const gdouble tones[][2] = {{-10, 50}, {-30, 100}, {-20, 440}, {-45, 440}, {-55, 1000}};

  for (guint i = 0; i < 2 * G_N_ELEMENTS (tones); i++) {
    g_auto (Scene) scene = new_scene_of (NSR_FORMAT_S16, 1, 15);

    scene.settings.live = i % 2 == 1;
    tone (&scene, 0, 15, tones[i / 2][0], tones[i / 2][1]);
    play (&scene);
    assert_kept (&scene, 0, 15);
  }
}

static void
test_tones_and_their_pauses (void)
{
  for (guint noisy = 0; noisy < 2; noisy++) {
    g_auto (Scene) scene = new_scene (26);

    if (noisy)
      noise (&scene, 0, 26, -55);
    for (guint i = 0; i < 5; i++)
      tone (&scene, 1 + 5.013 * i, 4 + 5.013 * i, noisy ? -12 : -45, 1000);
    play (&scene);
    for (guint i = 0; i < 5; i++) {
      assert_kept (&scene, 1 + 5.013 * i, 4 + 5.013 * i);
      assert_pause (&scene, 4 + 5.013 * i, 5.9 + 5.013 * i);
    }
  }
}

static void
test_dead_feed_raises_the_alarm (void)
{
  for (gint level = -96; level <= -40; level += 7) {
    g_auto (Scene) scene = new_scene_of (NSR_FORMAT_S16, 1, 12);
    g_autoptr (GArray) events = NULL;

    scene.settings.live = level % 2 == 0;
    scene.settings.alarm = frame_at (10);
    noise (&scene, 0, 12, level);
    events = detect (scene.signal, &scene.settings);
    g_assert_cmpuint (events->len, ==, 1);
    g_assert_cmpint (g_array_index (events, NsrEvent, 0).type, ==, NSR_EVENT_ALARM);
  }
}

static void
test_faint_rumble_becomes_silence (void)
{
  g_auto (Scene) scene = new_scene (40);

  for (guint tenth = 0; tenth < 400; tenth++)
    noise (&scene, tenth / 10.0, (tenth + 1) / 10.0, -75 + 4 * sin (tenth * 0.4));
  play (&scene);
  assert_pause (&scene, 11.5, 40);
}

static void
test_one_word (void)
{
  for (guint tenths = 3; tenths <= 9; tenths += 2) {
    g_auto (Scene) scene = new_scene (3);
    const gdouble start = tenths / 10.0;

    noise (&scene, 0, 3, -55);
    tone (&scene, start, start + 0.4, -20, 200);
    play (&scene);
    assert_pause (&scene, -0.28, start);
    assert_kept (&scene, start, start + 0.4);
    assert_pause (&scene, start + 0.4, 3);
  }
}

static void
test_early_bang_spoils_nothing (void)
{
  g_auto (Scene) scene = new_scene (20);

  noise (&scene, 0, 20, -85);
  for (guint i = 0; i < 16; i++)
    noise (&scene, 0.5 + i * 0.05, 0.55 + i * 0.05, -6 - 5.0 * i);
  speech (&scene, 3, 9, -62);
  speech (&scene, 12, 18, -62);
  play (&scene);
  assert_kept (&scene, 3, 9);
  assert_pause (&scene, 9, 12);
  assert_kept (&scene, 12, 18);
}

static void
test_rhythmic_music_fades_out (void)
{
  g_auto (Scene) scene = new_scene (40);

  for (guint beat = 0; beat < 400; beat++) {
    const gdouble time = beat / 10.0, level = -12 - 2 * fmax (time - 15, 0);

    tone (&scene, time, time + 0.1, level - (beat % 4) * 5, 220);
  }
  play (&scene);
  assert_kept (&scene, 0, 38);
}

/* What came long before, however loud or quiet, leaves no trace. */
static void
test_memories_end (void)
{
  g_auto (Scene) past = new_scene (20), scene = new_scene (30);
  g_autoptr (NsrDetector) detector = new_detector (&scene.settings);
  g_autoptr (GArray) events = NULL;
  const guint64 months = (guint64) TEST_RATE * 86400 * 200;

  noise (&past, 0, 20, -110);
  speech (&past, 2, 18, -6);
  noise (&scene, 0, 30, -70);
  speech (&scene, 0, 14, -45);
  speech (&scene, 17, 25, -45);
  feed (detector, past.signal, 0, past.signal->frames);
  g_assert_true (nsr_detector_feed_silence (detector, months - past.signal->frames, NULL));
  feed (detector, scene.signal, 0, scene.signal->frames);
  events = drain (detector);
  scene.regions = ranges_of (events, NSR_EVENT_REGION);
  for (guint i = 0; i < scene.regions->len; i++) {
    Range *region = &RANGE (scene.regions, i);

    *region = (Range){MAX (region->start, months) - months, MAX (region->end, months) - months};
  }
  assert_kept (&scene, 0, 14);
  assert_kept (&scene, 17, 25);
  assert_pause (&scene, 25.7, 30);
}

static void
test_delay (void)
{
  static const guint rates[] = {8000, 11025, 16000, 22050, 44100, 48000, 96000, 192000};

  for (guint i = 0; i < 2 * G_N_ELEMENTS (rates); i++) {
    NsrSettings settings;
    g_autoptr (NsrDetector) detector = NULL;

    nsr_settings_init (&settings, NSR_FORMAT_S16, 1, rates[i / 2]);
    settings.live = i % 2 == 1;
    detector = new_detector (&settings);
    g_assert_cmpfloat (nsr_detector_get_delay (detector), <=,
                       settings.rate * (settings.live ? 0.29 : 0.83));
  }
}

static void
test_changes_during_the_opening (void)
{
  g_auto (Scene) scene = new_scene (3);

  noise (&scene, 0, 3, -45);
  for (guint automatic = 0; automatic < 2; automatic++) {
    g_autoptr (NsrDetector) detector = new_detector (&scene.settings);
    g_autoptr (GArray) events = NULL;

    feed (detector, scene.signal, 0, frame_at (0.1));
    g_assert_true (nsr_detector_adjust (detector, -70, automatic, 0, NULL));
    feed (detector, scene.signal, frame_at (0.1), scene.signal->frames);
    events = drain (detector);
    assert_regions (events, automatic ? "" : "0-48000");
  }
}

static void
test_switching_on_and_off (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (Signal) signal = signal_new (NSR_FORMAT_F32, 1, frame_at (2), 0);
  const NsrSettings settings = harness_settings (signal->format);
  g_autoptr (NsrDetector) detector = new_detector (&settings);

  signal_fill_noise (signal, 0, signal->frames, -45, random);
  for (guint i = 0; i < 4; i++) {
    g_assert_true (nsr_detector_adjust (detector, -60, i % 2, 0, NULL));
    feed (detector, signal, 0, signal->frames);
    g_assert_cmpfloat_with_epsilon (nsr_detector_get_threshold (detector), i % 2 ? -40 : -60, 1.5);
  }
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  g_test_add_func ("/auto-threshold/steady-noise", test_pauses_under_any_steady_noise);
  g_test_add_func ("/auto-threshold/unbroken-speech", test_unbroken_speech_from_the_first_frame);
  g_test_add_func ("/auto-threshold/quiet-talker", test_quiet_talker_after_a_loud_one);
  g_test_add_func ("/auto-threshold/far-talker", test_far_talker_in_turns_with_a_near_one);
  g_test_add_func ("/auto-threshold/soft-word", test_soft_word_in_a_clean_recording);
  g_test_add_func ("/auto-threshold/swell", test_restless_noise_swells_briefly);
  g_test_add_func ("/auto-threshold/quiet-chord", test_quiet_chord);
  g_test_add_func ("/auto-threshold/weak-words", test_weak_words_before_any_pause);
  g_test_add_func ("/auto-threshold/trailing-off", test_word_trails_off_into_restless_noise);
  g_test_add_func ("/auto-threshold/dropout", test_dropout_is_not_the_floor);
  g_test_add_func ("/auto-threshold/music", test_sustained_music);
  g_test_add_func ("/auto-threshold/changing-noise", test_noise_rises_and_falls);
  g_test_add_func ("/auto-threshold/digital-silence", test_digital_silence_leaves_the_floor_known);
  g_test_add_func ("/auto-threshold/gated-sounds", test_sounds_between_digital_silence);
  g_test_add_func ("/auto-threshold/lowest", test_never_below_the_set_threshold);
  g_test_add_func ("/auto-threshold/switching", test_switching_on_and_off);
  g_test_add_func ("/auto-threshold/tone", test_steady_tone_is_sound);
  g_test_add_func ("/auto-threshold/tones", test_tones_and_their_pauses);
  g_test_add_func ("/auto-threshold/dead-feed", test_dead_feed_raises_the_alarm);
  g_test_add_func ("/auto-threshold/rumble", test_faint_rumble_becomes_silence);
  g_test_add_func ("/auto-threshold/one-word", test_one_word);
  g_test_add_func ("/auto-threshold/bang", test_early_bang_spoils_nothing);
  g_test_add_func ("/auto-threshold/fade", test_rhythmic_music_fades_out);
  g_test_add_func ("/auto-threshold/memories", test_memories_end);
  g_test_add_func ("/auto-threshold/delay", test_delay);
  g_test_add_func ("/auto-threshold/opening", test_changes_during_the_opening);
  return g_test_run ();
}
