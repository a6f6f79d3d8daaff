/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A track as a player plays it: unbroken blocks on the player's timeline, with silence for the
 * time that is missing. */
#pragma once

#include "track.h"

typedef struct Playback Playback;

/* The arguments are those of track_new(). */
Playback *playback_new (Container *container, guint threads, GPtrArray *formats, GError **error);
void playback_free (Playback *self);

/* At the end, the block has no samples. Fails if there is no audio at all, or at damage in a FLAC
 * file. */
gboolean playback_read (Playback *self, Block *block, GError **error);

/* The time stamp at which the timeline begins, once a block has been read. */
GstClockTimeDiff playback_get_origin (const Playback *self);
/* Blocks are timed by counting frames. Beside a picture, a player follows the time stamps instead,
 * which drift in some captures. Returns when it plays what has been read for `time`. */
GstClockTime playback_get_shown_time (const Playback *self, GstClockTime time);

/* Calls `note` with a sentence on each kind of audio that has been lost so far. */
void playback_tell_losses (const Playback *self, void (*note) (gpointer data, const gchar *text),
                           gpointer data);
