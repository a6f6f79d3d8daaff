/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The level as a source: steps 1 to 3 of the rule, on a backend's engine. It also gives the grid,
 * which is the energy of the loudest channel in each cell. */
#pragma once

#include "nsr/source.h"

/* A cell is reported before any cover that ends after it. */
typedef struct {
  void (*on_cells) (gpointer owner, const gdouble *energies, gsize count);
  void (*on_silent_cells) (gpointer owner, guint64 count);
  /* The stream has ended in a cell that is not complete. */
  void (*on_last_cell) (gpointer owner, gdouble energy);
} NsrGridListener;

/* `settings` are checked. The listener outlives the source, and is called with its `owner`. */
NsrSource *nsr_level_source_new (const NsrSettings *settings, const NsrGridListener *grid,
                                 GError **error);
/* As nsr_detector_get_threshold(). */
gdouble nsr_level_source_get_threshold (const NsrSource *source);
