/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Audio for tests, in any format. Sample values are in full scale 1.0. */
#pragma once

#include "nsr/nsr.h"

typedef struct {
  NsrFormat format;
  guint channels;
  gsize frames, frame_size;
  guint8 *data; /* ends where its allocation does, so that a sanitizer sees any read past it */
  guint8 *allocation;
} Signal;

/* Digital silence that starts `misalignment` bytes into its allocation. */
Signal *signal_new (NsrFormat format, guint channels, gsize frames, gsize misalignment);
void signal_free (Signal *signal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Signal, signal_free)

/* Some frames of `signal`, which stays their owner. */
Signal signal_part (const Signal *signal, gsize from, gsize frames);
/* Writes one channel after the other, each `plane` samples after the last. */
void signal_write_planes (const Signal *signal, guint8 *to, gsize plane);

/* Integer formats round and saturate. */
void signal_set (Signal *signal, gsize frame, guint channel, gdouble value);
gdouble signal_get (const Signal *signal, gsize frame, guint channel);

/* These fill all channels of frames `from` up to `to`. */
void signal_fill (Signal *signal, gsize from, gsize to, gdouble value);
void signal_fill_noise (Signal *signal, gsize from, gsize to, gdouble level_db, GRand *random);

/* Adds syllables of uneven length and loudness, with about this mean level. */
void signal_add_speech (Signal *signal, gsize from, gsize to, guint rate, gdouble level_db,
                        GRand *random);

/* Stretches of zeros, clicks, tones, extreme values, and noise that is loud, quiet or hovering at
 * `threshold_db`, of any length up to a few times `scale` frames. */
void signal_fill_random (Signal *signal, gdouble threshold_db, gsize scale, GRand *random);

/* From 0 to `most`: small as often as large, and often next to a multiple of a power of two. */
gsize random_length (GRand *random, gsize most);
/* A channel count, mostly small. */
guint random_channels (GRand *random);
