/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What stands in front of an engine when the threshold is automatic. It holds a stream's opening
 * until that has set the first threshold, and takes the offsets off all audio. */
#pragma once

#include "nsr/audio.h"
#include "nsr/cpu/kernels.h"
#include "nsr/level/prober.h"
#include "nsr/level/subtract.h"
#include "nsr/level/tracker.h"

typedef struct {
  NsrShape shape;
  NsrBlockEnergies block_energies; /* for the opening */
  NsrTracker tracker;              /* the owner gives it the engine's cells */
  NsrProber prober;
  NsrSubtractor subtractor;

  guint8 *held; /* a copy of the frames that wait for more, with holes as zeros */
  gsize held_frames;
} NsrAutomatic;

void nsr_automatic_init (NsrAutomatic *automatic, const NsrShape *shape);
void nsr_automatic_clear (NsrAutomatic *automatic);
/* Forgets all audio. `frame` is the next one of the stream. */
void nsr_automatic_start (NsrAutomatic *automatic, const NsrSettings *settings, guint64 frame);

/* The length of the opening in frames. */
gsize nsr_automatic_get_opening (const NsrAutomatic *automatic);
/* Adds to `held`, which stays within the opening's length. */
gboolean nsr_automatic_hold (NsrAutomatic *automatic, const NsrAudio *audio, GError **error);
/* Sets the first threshold and offsets from the opening, or from all of a shorter stream. The
 * stream is then fed from frame 0. */
void nsr_automatic_open (NsrAutomatic *automatic, const guint8 *data, gsize frames);

/* Gives the engine the next frames, without their offsets. */
gboolean nsr_automatic_feed (NsrAutomatic *automatic, NsrEngine *engine, const guint8 *data,
                             gsize frames, GError **error);
/* Notes a hole, which the owner takes to the engine. */
void nsr_automatic_add_hole (NsrAutomatic *automatic, guint64 frames);
