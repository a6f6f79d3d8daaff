/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How many windows had each level, and what that says: the floor, and a threshold to suggest. */
#pragma once

#include "nsr/grade.h"

#define NSR_BIN_GRADES 4
/* These span NSR_MIN_DB to just above NSR_MAX_DB. The first is digital silence. */
#define NSR_BINS 1072

typedef struct {
  guint64 counts[NSR_BINS];
} NsrHistogram;

/* `level` is a finite mean square. */
static inline void
nsr_histogram_add (NsrHistogram *histogram, gdouble level)
{
  histogram->counts[MIN (nsr_grade (level) / NSR_BIN_GRADES, NSR_BINS - 1)]++;
}

/* The peak, the threshold in force and all results are relative to full scale. */
NsrLevels nsr_histogram_read (const NsrHistogram *histogram, gdouble peak_db, gdouble threshold_db);
