/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An input that is read from its start one or more times, each of them a pass. */
#pragma once

#include "media.h"
#include "playback.h"

typedef struct Reader Reader;

typedef enum {
  FLOW_ON,
  FLOW_ENOUGH, /* the pass ends early */
  FLOW_FAILED, /* with an error set */
} Flow;

typedef Flow (*BlockFunc) (gpointer data, const Block *block, GError **error);

/* Reads the header. Passes fill `report`, but for its regions and their length. */
Reader *reader_open (const MediaInput *input, MediaReport *report, GError **error);
void reader_free (Reader *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Reader, reader_free)

/* Announces one more pass. All are announced before the first is run. */
void reader_plan_pass (Reader *self);
/* Gives `take` every block in order. Each pass gets the same ones. The first also notes what audio
 * was lost. */
gboolean reader_run_pass (Reader *self, BlockFunc take, gpointer data, GError **error);

const MediaInput *reader_get_input (const Reader *self);
/* Valid until the next pass starts. */
const Container *reader_get_container (const Reader *self);
/* See playback_get_shown_time(). */
GstClockTime reader_get_shown_time (const Reader *self, GstClockTime time);
/* Tells the user something about the input. */
void reader_note (Reader *self, const gchar *text);
