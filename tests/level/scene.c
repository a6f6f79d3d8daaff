/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/level/scene.h"

#include <math.h>

gsize
frame_at (gdouble time)
{
  return (gsize) (time * TEST_RATE);
}

Scene
new_scene_of (NsrFormat format, guint channels, gdouble length)
{
  Scene scene = {.signal = signal_new (format, channels, frame_at (length), 0),
                 .random = g_rand_new_with_seed (7),
                 .settings = harness_settings (format)};

  scene.settings.channels = channels;
  scene.settings.threshold_db = NSR_THRESHOLD_AUTO;
  return scene;
}

Scene
new_scene (gdouble length)
{
  return new_scene_of (NSR_FORMAT_F32, 1, length);
}

void
clear_scene (Scene *scene)
{
  signal_free (scene->signal);
  g_rand_free (scene->random);
  g_clear_pointer (&scene->regions, g_array_unref);
}

void
noise (Scene *scene, gdouble from, gdouble to, gdouble level_db)
{
  signal_fill_noise (scene->signal, frame_at (from), frame_at (to), level_db, scene->random);
}

void
speech (Scene *scene, gdouble from, gdouble to, gdouble level_db)
{
  signal_add_speech (scene->signal, frame_at (from), frame_at (to), TEST_RATE, level_db,
                     scene->random);
}

void
tone (Scene *scene, gdouble from, gdouble to, gdouble level_db, gdouble hertz)
{
  const gdouble height = G_SQRT2 * pow (10, level_db / 20), turn = 2 * G_PI * hertz / TEST_RATE;

  for (gsize frame = frame_at (from); frame < frame_at (to); frame++)
    for (guint c = 0; c < scene->signal->channels; c++)
      signal_set (scene->signal, frame, c,
                  signal_get (scene->signal, frame, c) + height * sin (turn * (gdouble) frame));
}

void
play (Scene *scene)
{
  g_autoptr (GArray) events = detect (scene->signal, &scene->settings);

  g_clear_pointer (&scene->regions, g_array_unref);
  scene->regions = ranges_of (events, NSR_EVENT_REGION);
}

gsize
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
