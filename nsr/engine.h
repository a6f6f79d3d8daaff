/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a backend does for a stream: steps 1 and 2 of the region rule, and the level grid.
 *
 * An energy is a sum of squares of samples scaled to full scale 1.0, good to 1e-10 (relative). A
 * frame is a hit unless, in every channel, the energy of its window is below the limit; so a window
 * that holds NaN or infinity is a hit. */
#pragma once

#include "nsr/nsr.h"

typedef struct {
  NsrFormat format;
  guint channels;
  guint window;
  guint cell; /* frames in a grid cell: a power of two, 16 to 8192 */
} NsrShape;

typedef enum {
  NSR_SEEK_HITS,          /* report cells and hits; `limit` is constant */
  NSR_SEEK_ADAPTIVE_HITS, /* the same, with a limit for each cell from on_cells() */
  NSR_SEEK_PEAK,          /* report nothing, and keep `peak` */
} NsrSeek;

/* Both are called in stream order, from feed() and flush() only. A cell is reported before any hit
 * that lies after it. */
typedef struct {
  /* The energy of the loudest channel in each newly completed cell; not finite if any channel's is
   * not. `next_limits` is NULL unless the hits are adaptive: then it receives, for each cell, the
   * limit of the cell after it. */
  void (*on_cells) (gpointer data, const gdouble *energies, gsize count, gdouble *next_limits);
  /* Frames `first` and `last` (inclusive) are hits, no two successive hits between them are more
   * than `reach` apart, and there is no unreported hit before them. Runs need not be maximal. */
  void (*on_hits) (gpointer data, guint64 first, guint64 last);
  gpointer data;
} NsrListener;

typedef struct NsrEngine NsrEngine;

struct NsrEngine {
  /* Takes the next frames; NULL `data` is digital silence. `data` is not used after the call. */
  gboolean (*feed) (NsrEngine *engine, const guint8 *data, gsize frames, GError **error);
  /* Analyses all that was fed. The stream can go on. */
  gboolean (*flush) (NsrEngine *engine, GError **error);
  /* Goes back to frame 0 with zeros before it, and clears `analysed` and `peak`. */
  void (*reset) (NsrEngine *engine);
  void (*free) (NsrEngine *engine);

  /* The owner sets these, and changes them only when all that was fed is analysed. */
  NsrListener listener;
  NsrSeek seek;
  gdouble limit; /* above 0. Adaptive: that of the first unreported cell, kept up by the engine */
  guint64 reach; /* at least the window, at most 2 * NSR_MAX_FRAMES */

  /* The engine sets these. */
  guint64 analysed; /* all hits and complete cells before this frame are reported */
  guint64 lag;      /* the most that `analysed` trails the frames fed when feed() returns */
  gdouble peak;     /* NSR_SEEK_PEAK: the highest energy of a window finite in all channels */
};
