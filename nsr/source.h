/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A source says which frames of a stream are sound, as covers: intervals in stream order, which may
 * overlap. The rule makes regions of them, and does not know how they were found. */
#pragma once

#include "nsr/audio.h"

typedef struct NsrSource NsrSource;

struct NsrSource {
  /* Takes the next frames, interleaved and in host memory. A hole of any length is quick. */
  gboolean (*feed) (NsrSource *source, const NsrAudio *audio, GError **error);
  /* Waits for work under way. The stream goes on, with the same results as without this call. */
  gboolean (*flush) (NsrSource *source, GError **error);
  /* Ends the stream: `analysed` becomes the frames fed, and no cover reaches beyond that. */
  gboolean (*finish) (NsrSource *source, GError **error);
  /* After a flush: takes the settings that nsr_detector_update() can change, and `bridge`. */
  gboolean (*update) (NsrSource *source, const NsrSettings *settings, GError **error);
  /* Begins a stream at frame 0. It is called before the first one too. */
  void (*reset) (NsrSource *source);
  void (*free) (NsrSource *source);

  /* The owner sets these. Each cover ends after the one before it, and after `analysed`. */
  void (*on_cover) (gpointer owner, guint64 start, guint64 end);
  gpointer owner;
  guint64 bridge; /* covers less than this far apart may be reported as one; at least 1 */

  /* The source sets these. */
  NsrBackend backend;
  guint64 analysed;  /* covers still to come start at `analysed - look_back` or later */
  guint64 look_back; /* constant. A cover is longer than this, unless it starts at frame 0 */
  guint64 lag;       /* the most that `analysed` trails the frames fed, after the opening */
  guint64 opening;   /* frames that may have to be fed before anything is reported */
};

/* What a source has found in a whole clip. */
typedef struct {
  const NsrRegion *covers;
  gsize n_covers;
  /* The energy of each complete cell, as an engine reports it. Only the level gives them, and need
   * not unless `max_region` is set. */
  const gdouble *cells;
  gsize n_cells;
} NsrClipFindings;

typedef struct NsrClipSource NsrClipSource;

/* A source that takes all clips of a batch at once. */
struct NsrClipSource {
  /* The clips are checked, and there is at least one. They stay as they are until
   * the last get(). */
  gboolean (*run) (NsrClipSource *source, const NsrClips *clips, gpointer stream, GError **error);
  /* Valid until the next call of either function. */
  NsrClipFindings (*get) (NsrClipSource *source, gsize clip);
  void (*free) (NsrClipSource *source);

  guint64 bridge;    /* the owner sets this, as for NsrSource */
  guint64 look_back; /* the source sets this, as for NsrSource */
};
