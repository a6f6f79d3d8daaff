/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The decoded audio of a container's track, interleaved, with the time stamps that it came with. */
#pragma once

#include "block.h"
#include "decoder.h"

typedef struct Track Track;

typedef struct {
  Block block; /* its `time` is not set */
  Stamps stamps;
  Undecoded undecoded; /* just before it */
} StampedBlock;

/* The formats of its blocks are added to `formats`, an array of track_formats_new(). */
Track *track_new (Container *container, guint threads, GPtrArray *formats, GError **error);
void track_free (Track *self);

GPtrArray *track_formats_new (void);

/* At the end, the block has no samples. */
gboolean track_read (Track *self, StampedBlock *next, GError **error);

/* About how much audio the data held, judging by the rest so far. */
GstClockTime track_estimate (const Track *self, Undecoded data);
