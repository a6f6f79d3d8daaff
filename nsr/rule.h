/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Steps 3 to 7 of the region rule, and the alarm: turns hits into events as early as it can. The
 * events and their order do not depend on how the hits are grouped or how often it advances. */
#pragma once

#include "nsr/cuts.h"
#include "nsr/nsr.h"

typedef struct {
  /* Settings, small enough to be added up. `split_gap` is the shortest pause that separates runs.
   */
  guint64 window, split_gap, min_sound, pad_before, pad_after, max_region, alarm;

  guint64 position; /* all hits before it are known */
  guint64 decided;

  gboolean in_run; /* a joined run that later hits may extend */
  guint64 run_start, run_end;

  guint64 sound_end; /* of the last run that is long enough */
  gboolean alarm_raised;

  gboolean in_region;
  guint64 region_start; /* of the latest piece */

  NsrCuts cuts;
  GArray *events;
  guint events_taken;
} NsrRule;

void nsr_rule_init (NsrRule *rule, const NsrSettings *settings, guint cell);
void nsr_rule_clear (NsrRule *rule);
void nsr_rule_set_alarm (NsrRule *rule, guint64 alarm);

/* Hits this close together can be given as one run. */
guint64 nsr_rule_reach (const NsrRule *rule);
/* As nsr_detector_get_delay(), for hits that are known at once. */
guint64 nsr_rule_delay (const NsrRule *rule);

/* About how many pieces of `max_region` a pause of this length can add to the regions around it. */
guint64 nsr_rule_pieces_in_pause (const NsrRule *rule, guint64 frames);

/* Cells come before any hit or position after them. */
void nsr_rule_add_cells (NsrRule *rule, const gdouble *energies, gsize count);
void nsr_rule_add_silent_cells (NsrRule *rule, guint64 count);
/* `first` may repeat the previous run's `last`. */
void nsr_rule_add_hits (NsrRule *rule, guint64 first, guint64 last);
/* There are no more hits before `position`. */
void nsr_rule_advance (NsrRule *rule, guint64 position);
/* The stream ends where it has advanced to. */
void nsr_rule_finish (NsrRule *rule);

gboolean nsr_rule_next_event (NsrRule *rule, NsrEvent *event);
