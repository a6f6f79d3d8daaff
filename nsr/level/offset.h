/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds each channel's DC offset from probes (probe.h). A group of probes sets the offsets of the
 * next group. An offset is a value of the format, in its own units: 24-bit samples count in 24
 * bits, and U8 ones from 128. It is 0 unless it would be most of a group's energy. */
#pragma once

#include "nsr/engine.h"
#include "nsr/level/probe.h"

/* Changes the `offsets` that a group's probes, which are NSR_PROBES interleaved frames, show to be
 * wrong. TRUE if there were any. */
gboolean nsr_offsets_follow (NsrFormat format, guint channels, const guint8 *probes,
                             gdouble *offsets);

/* Gathers the probes of a stream. */
typedef struct {
  NsrShape shape;
  gsize frame_size;
  guint places[NSR_PROBES]; /* frames from a group's start */
  guint8 *probes;
  guint n_probes;
  guint64 position; /* frames into the group */
  gdouble *offsets; /* for the frames not added yet */
} NsrOffsetFinder;

void nsr_offset_finder_init (NsrOffsetFinder *finder, const NsrShape *shape);
void nsr_offset_finder_clear (NsrOffsetFinder *finder);
/* Goes to this frame of a stream, with no offsets. */
void nsr_offset_finder_start (NsrOffsetFinder *finder, guint64 frame);
/* Goes to frame 0 of a stream that opens with these frames, and gives the first group the offsets
 * that it sets itself. */
void nsr_offset_finder_open (NsrOffsetFinder *finder, const guint8 *data, gsize frames);
/* Takes frames until `offsets` change, and says in `frames` how many. TRUE if they have changed.
 * NULL `data` is digital silence, which is taken whole and in constant time. */
gboolean nsr_offset_finder_add (NsrOffsetFinder *finder, const guint8 *data, guint64 *frames);
