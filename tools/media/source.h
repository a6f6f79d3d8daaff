/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An input that is read from its start one or more times, each of them a pass. */
#pragma once

#include "media.h"
#include "playback.h"

typedef struct Source Source;

typedef enum {
  FLOW_ON,
  FLOW_ENOUGH, /* the pass ends early */
  FLOW_FAILED, /* with an error set */
} Flow;

typedef Flow (*BlockFunc) (gpointer data, const Block *block, GError **error);

/* Reads the header. Passes fill `report`, but for its regions and their length. */
Source *source_open (const MediaInput *input, MediaReport *report, GError **error);
void source_free (Source *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Source, source_free)

/* Announces one more pass. All are announced before the first is run. */
void source_plan_pass (Source *self);
/* Gives `take` every block in order. Each pass gets the same ones. The first also notes what audio
 * was lost. */
gboolean source_run_pass (Source *self, BlockFunc take, gpointer data, GError **error);

const MediaInput *source_get_input (const Source *self);
/* Valid until the next pass starts. */
const Container *source_get_container (const Source *self);
/* See playback_get_shown_time(). */
GstClockTime source_get_shown_time (const Source *self, GstClockTime time);
/* Tells the user something about the input. */
void source_note (Source *self, const gchar *text);
