/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns frames of any format into blocks of mono floats. Blocks lie on a fixed grid, so the result
 * does not depend on how the frames arrive. */
#pragma once

#include "nsr/speech/loops.h"

typedef struct {
  const NsrSpeechLoops *loops;
  NsrFormat format;
  guint channels;      /* in a frame */
  guint first, mixed;  /* the channels that count */
  guint block, filled; /* frames */
  gsize plane_size;
  gfloat *planes;
  gfloat *last_frame;
  NsrPolarity *polarities;
} NsrMixer;

void nsr_mixer_init (NsrMixer *mixer, const NsrSettings *settings, guint block);
void nsr_mixer_clear (NsrMixer *mixer);
void nsr_mixer_reset (NsrMixer *mixer);
/* Takes as many frames as fit the block, at least one, and says how many. NULL is a hole. */
guint nsr_mixer_add (NsrMixer *mixer, const guint8 *data, guint64 frames);
/* Fills the block with the last frame added. Zeros would make a click of an offset. */
void nsr_mixer_pad (NsrMixer *mixer);
/* Empties a full block. Its mix is valid until the next call that fills it. */
const gfloat *nsr_mixer_take (NsrMixer *mixer);
