/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Takes offsets (offset.h) off audio, in its own format, so that every engine can read the result.
 * A zero stays zero, which keeps digital silence silent. Integers saturate. F16 is subtracted as
 * F32, and rounded toward zero. */
#pragma once

#include "nsr/engine.h"
#include "nsr/level/offset.h"

typedef struct {
  NsrFormat format;
  guint channels;
  gsize row_frames, most_frames;
  guint8 *row;    /* the offsets as `row_frames` frames of audio */
  guint8 *result; /* room for `most_frames` */
} NsrSubtractor;

void nsr_subtractor_init (NsrSubtractor *subtractor, const NsrShape *shape);
void nsr_subtractor_clear (NsrSubtractor *subtractor);
void nsr_subtractor_set (NsrSubtractor *subtractor, const NsrOffset *offsets);
/* Once offsets are set: returns at most `most_frames` frames without their offsets, valid until the
 * next call. That is a whole number of cells. */
const guint8 *nsr_subtractor_run (NsrSubtractor *subtractor, const guint8 *data, gsize frames);
