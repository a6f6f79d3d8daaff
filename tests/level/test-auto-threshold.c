/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What auto-threshold removes and what it keeps. Times are in seconds. */
#include <math.h>

#include "tests/nsr/harness.h"

typedef struct {
  Signal *signal;
  GRand *random;
  GArray *regions;
} Scene;

static gsize
frame_at (gdouble time)
{
  return (gsize) (time * TEST_RATE);
}

static Scene
new_scene (gdouble length)
{
  return (Scene){signal_new (NSR_FORMAT_F32, 1, frame_at (length), 0), g_rand_new_with_seed (7),
                 NULL};
}

static void
clear_scene (Scene *scene)
{
  signal_free (scene->signal);
  g_rand_free (scene->random);
  g_array_unref (scene->regions);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Scene, clear_scene)

static void
noise (Scene *scene, gdouble from, gdouble to, gdouble level_db)
{
  signal_fill_noise (scene->signal, frame_at (from), frame_at (to), level_db, scene->random);
}

static void
speech (Scene *scene, gdouble from, gdouble to, gdouble level_db)
{
  signal_add_speech (scene->signal, frame_at (from), frame_at (to), TEST_RATE, level_db,
                     scene->random);
}

static NsrSettings
auto_settings (void)
{
  NsrSettings settings = harness_settings (NSR_FORMAT_F32);

  settings.auto_threshold = TRUE;
  return settings;
}

static void
play (Scene *scene)
{
  const NsrSettings settings = auto_settings ();
  g_autoptr (GArray) events = detect (scene->signal, &settings);

  scene->regions = ranges_of (events, NSR_EVENT_REGION);
}

static gsize
frames_kept (const Scene *scene, gdouble from, gdouble to)
{
  gsize kept = 0;

  for (guint i = 0; i < scene->regions->len; i++) {
    const Range region = RANGE (scene->regions, i);

    kept += CLAMP (region.end, frame_at (from), frame_at (to)) -
            CLAMP (region.start, frame_at (from), frame_at (to));
  }
  return kept;
}

#define assert_kept(scene, from, to)                                                               \
  g_assert_cmpuint (frames_kept (scene, from, to), ==, frame_at (to) - frame_at (from))
/* All but the padding and a window at each end. */
#define assert_pause(scene, from, to)                                                              \
  g_assert_cmpuint (frames_kept (scene, (from) + 0.28, (to) -0.23), ==, 0)

static void
test_pauses_under_any_steady_noise (void)
{
  for (gint level = -65; level <= -38; level += 9) {
    g_auto (Scene) scene = new_scene (20);

    noise (&scene, 0, 20, level);
    speech (&scene, 2, 5, level + 18);
    speech (&scene, 6.5, 8, level + 18);
    speech (&scene, 17, 18, level + 18);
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
  for (gint level = -48; level <= -18; level += 10) {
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
  g_auto (Scene) scene = new_scene (30);

  noise (&scene, 0, 5, -62);
  noise (&scene, 5, 20, -40);
  noise (&scene, 20, 30, -62);
  speech (&scene, 14, 16, -20);
  speech (&scene, 21.5, 25, -44);
  play (&scene);
  assert_pause (&scene, 10.5, 14);
  assert_kept (&scene, 14, 16);
  assert_pause (&scene, 16, 21.5);
  assert_kept (&scene, 21.5, 25);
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
  g_assert_cmpuint (scene.regions->len, ==, 0);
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
    g_assert_cmpfloat_with_epsilon (nsr_detector_get_threshold (detector), i % 2 ? -40 : -60, 1);
  }
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  g_test_add_func ("/auto-threshold/steady-noise", test_pauses_under_any_steady_noise);
  g_test_add_func ("/auto-threshold/unbroken-speech", test_unbroken_speech_from_the_first_frame);
  g_test_add_func ("/auto-threshold/quiet-talker", test_quiet_talker_after_a_loud_one);
  g_test_add_func ("/auto-threshold/weak-words", test_weak_words_before_any_pause);
  g_test_add_func ("/auto-threshold/trailing-off", test_word_trails_off_into_restless_noise);
  g_test_add_func ("/auto-threshold/dropout", test_dropout_is_not_the_floor);
  g_test_add_func ("/auto-threshold/music", test_sustained_music);
  g_test_add_func ("/auto-threshold/changing-noise", test_noise_rises_and_falls);
  g_test_add_func ("/auto-threshold/digital-silence", test_digital_silence_leaves_the_floor_known);
  g_test_add_func ("/auto-threshold/gated-sounds", test_sounds_between_digital_silence);
  g_test_add_func ("/auto-threshold/lowest", test_never_below_the_set_threshold);
  g_test_add_func ("/auto-threshold/switching", test_switching_on_and_off);
  return g_test_run ();
}
