/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns the rule's decisions into events, by giving each its level. For that it keeps the meter's
 * readings of the audio that is not decided yet. */
#pragma once

#include "nsr/level/meter.h"
#include "nsr/rule/rule.h"

typedef struct {
  guint64 onset; /* frames of a sound over which the level of its start is taken */
  guint64 cell;
  guint64 delay;          /* the rule's, and what a start waits for its level beyond that */
  gdouble least_start_db; /* for a start that cannot wait */

  NsrQueue readings;   /* of NsrReading; the owner adds to it */
  gdouble last_level;  /* of the latest reading that was dropped */
  gdouble region_peak; /* among those dropped since the last start */

  NsrQueue ready;  /* of NsrEvent */
  guint64 decided; /* as nsr_detector_get_decided() */
} NsrEvents;

/* Begins a stream, with zeroed events or ones that were in use. */
void nsr_events_start (NsrEvents *events, const NsrSettings *settings, const NsrRule *rule);
/* Call this when the rule has taken other settings. */
void nsr_events_update (NsrEvents *events, const NsrSettings *settings, const NsrRule *rule);
void nsr_events_clear (NsrEvents *events);

/* Takes the decisions whose level is known, and all of them if the stream has `ended`. */
void nsr_events_take_decisions (NsrEvents *events, NsrRule *rule, gboolean ended);
/* Follows the rule as far as it has decided, when no decision is waiting. */
void nsr_events_follow (NsrEvents *events, const NsrRule *rule);

gboolean nsr_events_next (NsrEvents *events, NsrEvent *event);
/* The latest level by `frame`, which is not decided yet, as a mean square. */
gdouble nsr_events_get_level (const NsrEvents *events, guint64 frame);
