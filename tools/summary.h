/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the element found in a whole input, and what to tell the user about it. */
#pragma once

#include "job.h"

typedef struct {
  guint64 regions;
  gdouble seconds;
  gdouble sound_seconds;
  gdouble peak_db;
  gdouble floor_db;
  gdouble suggested_threshold_db;
  gdouble threshold_db; /* relative to full scale, at the end */
  gboolean auto_threshold;
} Summary;

/* If all was sound or all was silence, says so with the levels and what to try. Else NULL. */
gchar *summary_advice (const Summary *summary);
/* Prints that advice, if there is any. */
void summary_advise (const Summary *summary, const Job *job);
