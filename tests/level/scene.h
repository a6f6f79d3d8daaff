/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A signal that is built and judged in seconds, at TEST_RATE and with the default settings. */
#pragma once

#include "tests/nsr/harness.h"

typedef struct {
  Signal *signal;
  GRand *random;
  NsrSettings settings;
  GArray *regions; /* of the last play() */
} Scene;

/* Digital silence. */
Scene new_scene_of (NsrFormat format, guint channels, gdouble length);
/* The same in mono F32. */
Scene new_scene (gdouble length);
void clear_scene (Scene *scene);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Scene, clear_scene)

gsize frame_at (gdouble time);
/* Noise replaces what is there, and the others add to it. */
void noise (Scene *scene, gdouble from, gdouble to, gdouble level_db);
void speech (Scene *scene, gdouble from, gdouble to, gdouble level_db);
void tone (Scene *scene, gdouble from, gdouble to, gdouble level_db, gdouble hertz);

void play (Scene *scene);
gsize frames_kept (const Scene *scene, gdouble from, gdouble to);

#define assert_kept(scene, from, to)                                                               \
  g_assert_cmpuint (frames_kept (scene, from, to), ==, frame_at (to) - frame_at (from))
/* All but the padding and a window at each end. */
#define assert_pause(scene, from, to)                                                              \
  g_assert_cmpuint (frames_kept (scene, (from) + 0.28, (to) -0.23), ==, 0)
