/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Steps 3 to 7 of the region rule, and the alarm: turns a source's covers into decisions as early
 * as it can. They and their order do not depend on how covers are grouped or how often it advances.
 *
 * A run is covers joined by step 3. A piece is a region before step 7. */
#pragma once

#include "nsr/rule/cuts.h"
#include "nsr/rule/gather.h"

typedef struct {
  /* Settings, small enough to be added up. `split_gap` is the shortest pause between runs. */
  guint64 look_back, split_gap, min_sound, pad_before, pad_after, max_region, alarm;
  gboolean keep_apart;

  guint64 position; /* how far the source has analysed */
  guint64 settled;  /* no piece will begin or end before it */
  guint64 decided;  /* nor any region */

  gboolean in_run; /* later covers may extend it */
  gboolean run_is_sound;
  guint64 run_start, run_end;

  guint64 sound_end; /* of the last run that is long enough */
  gboolean alarm_raised;

  gboolean in_piece;
  guint64 piece_start;
  guint64 piece_reach; /* how far the latest piece is known to reach */

  NsrCuts cuts;
  NsrGather gather;
} NsrRule;

/* Begins a stream with a zeroed rule, or with one that was in use. `look_back` is the source's. */
void nsr_rule_start (NsrRule *rule, const NsrSettings *settings, guint64 look_back);
void nsr_rule_clear (NsrRule *rule);
/* Takes other settings for what is not settled yet. */
void nsr_rule_update (NsrRule *rule, const NsrSettings *settings);

/* The shortest pause that changes anything: a source's `bridge`. */
guint64 nsr_rule_bridge (const NsrRule *rule);
/* As nsr_detector_get_delay(), for a source that has no lag. */
guint64 nsr_rule_delay (const NsrRule *rule);

/* About how many pieces of `max_region` a pause of this length can add to the regions around it. */
guint64 nsr_rule_pieces_in_pause (const NsrRule *rule, guint64 frames);

/* Cells come before any cover or position after them. */
void nsr_rule_add_cells (NsrRule *rule, const gdouble *energies, gsize count);
void nsr_rule_add_silent_cells (NsrRule *rule, guint64 count);
void nsr_rule_add_cover (NsrRule *rule, guint64 start, guint64 end);
/* The source has analysed up to `position`. */
void nsr_rule_advance (NsrRule *rule, guint64 position);
/* The stream ends where it has advanced to. */
void nsr_rule_finish (NsrRule *rule);

/* The oldest decision that is not taken yet, or NULL. */
static inline const NsrDecision *
nsr_rule_peek (const NsrRule *rule)
{
  const NsrQueue *decisions = &rule->gather.decisions;

  return nsr_queue_length (decisions) > 0 ? NSR_QUEUE_AT (decisions, NsrDecision, 0) : NULL;
}

static inline void
nsr_rule_take (NsrRule *rule)
{
  nsr_queue_drop (&rule->gather.decisions, 1);
}
