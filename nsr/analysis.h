/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A pass over a stream: connects a backend's engine to the rule, the meter and the tracker.
 *
 * A scouting pass only learns what the threshold depends on, which is the peak or the floor. The
 * deciding pass then goes over the same frames. */
#pragma once

#include "nsr/engine.h"
#include "nsr/meter.h"
#include "nsr/rule.h"
#include "nsr/tracker.h"

typedef struct {
  NsrSettings settings;
  NsrBackend backend;
  NsrEngine *engine;
  guint cell;

  gboolean scouting;
  guint64 position;  /* frames added in this pass */
  guint64 origin;    /* the stream's frame that is the engine's frame 0 */
  gdouble peak;      /* the highest energy that scouting found */
  gdouble threshold; /* the set threshold as the energy of a window */

  NsrRule rule;
  NsrTracker tracker;
  NsrMeter meter;
} NsrAnalysis;

/* Gives a zeroed or earlier analysis an engine for checked settings; on failure it is unchanged.
 * nsr_analysis_start() comes next. */
gboolean nsr_analysis_configure (NsrAnalysis *analysis, const NsrSettings *settings,
                                 GError **error);
void nsr_analysis_clear (NsrAnalysis *analysis);

/* The frames at a stream's start that have to be scouted; NSR_UNBOUNDED for all. */
guint64 nsr_analysis_lookahead (const NsrAnalysis *analysis);
/* Begins a stream, scouting if there is a lookahead. */
void nsr_analysis_start (NsrAnalysis *analysis);
/* After scouting and a flush: goes back to frame 0 for the deciding pass. */
void nsr_analysis_rewind (NsrAnalysis *analysis);
/* After a flush: takes other values for the settings that nsr_detector_adjust() changes. */
void nsr_analysis_adjust (NsrAnalysis *analysis, const NsrSettings *settings);

/* NULL `data` is digital silence. */
gboolean nsr_analysis_add (NsrAnalysis *analysis, const guint8 *data, guint64 frames,
                           GError **error);
/* Waits for the results of all that was added. */
gboolean nsr_analysis_flush (NsrAnalysis *analysis, GError **error);
/* Ends the deciding pass and the stream. */
gboolean nsr_analysis_finish (NsrAnalysis *analysis, GError **error);
