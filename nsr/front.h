/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The stages in front of the rule, put together for some settings: the filter, then the sources.
 * The level always runs, since its grid is wanted also where speech gives the covers. */
#pragma once

#include "nsr/filter.h"
#include "nsr/level/level.h"

typedef struct {
  NsrGridListener grid;
  void (*on_cover) (gpointer owner, guint64 start, guint64 end);
} NsrFrontListener;

typedef struct {
  NsrFilter *filter;
  NsrSource *level;
  NsrSource *source; /* of the covers; it may be `level` */
} NsrFront;

/* `settings` are checked, and the listener outlives the front. `front` starts as zeros, and is to
 * be cleared also after a failure. */
gboolean nsr_front_open (NsrFront *front, const NsrSettings *settings,
                         const NsrFrontListener *listener, gpointer owner, GError **error);
void nsr_front_clear (NsrFront *front);

/* Begins a stream. `bridge` is that of NsrSource. */
void nsr_front_reset (const NsrFront *front, guint64 bridge);
gboolean nsr_front_finish (const NsrFront *front, GError **error);

/* Takes what `filter` has handed on. */
static inline gboolean
nsr_front_feed_sources (const NsrFront *front, const NsrAudio *audio, GError **error)
{
  return front->level->feed (front->level, audio, error) &&
         (front->source == front->level || front->source->feed (front->source, audio, error));
}
