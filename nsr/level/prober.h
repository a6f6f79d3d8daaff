/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Picks the probes out of a stream, and keeps its offsets (offset.h). */
#pragma once

#include "nsr/engine.h"
#include "nsr/level/offset.h"

typedef struct {
  NsrShape shape;
  gsize frame_size;
  guint places[NSR_PROBES]; /* frames from a group's start */
  guint8 *probes;
  guint n_probes;
  gboolean is_plain; /* some of the group's probes have shown that there are still no offsets */
  guint64 position;  /* frames into the group */

  NsrOffset *offsets;   /* for the frames not added yet */
  gboolean has_offsets; /* one of them is not 0 */
} NsrProber;

void nsr_prober_init (NsrProber *prober, const NsrShape *shape);
void nsr_prober_clear (NsrProber *prober);
/* Goes to this frame of a stream, with no offsets. */
void nsr_prober_start (NsrProber *prober, guint64 frame);
/* Goes to frame 0 of a stream that opens with these frames, and gives the first group the offsets
 * that it sets itself. */
void nsr_prober_open (NsrProber *prober, const guint8 *data, gsize frames);

/* The frames left in this group, for which `offsets` are sure to hold. */
static inline guint64
nsr_prober_get_rest (const NsrProber *prober)
{
  return (guint64) NSR_PROBES * prober->shape.cell - prober->position;
}

/* Takes frames until `offsets` change, and says in `frames` how many. TRUE if they have changed.
 * NULL `data` is digital silence, which is taken whole and in constant time. */
gboolean nsr_prober_add (NsrProber *prober, const guint8 *data, guint64 *frames);

/* Whether a stream that opened with these frames would open with an offset. */
gboolean nsr_prober_finds_offset (const NsrShape *shape, const guint8 *data, gsize frames);
