/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What to tell the user when all of an input was sound, or all silence. The element judges the
 * levels; this only words its verdict. */
#pragma once

#include <gst/gst.h>

/* Levels are in dB relative to full scale. */
typedef struct {
  gboolean found_sound, found_pause;
  gdouble peak_db, floor_db;
  gboolean has_threshold; /* FALSE for the speech detector */
  gboolean automatic;
  gdouble threshold_db; /* at the end */
  gchar threshold_fit[16];
  gdouble suggested_threshold_db;
  gdouble reference_db; /* what --threshold is relative to */
} Findings;

/* NULL if there were both sound and pauses. `settings` are the properties that the user gave. */
gchar *advice_for (const Findings *findings, const GstStructure *settings);
