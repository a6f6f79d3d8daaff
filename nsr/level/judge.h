/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Judges from each slot (tracker.h) and the floor what is sound, and so where the threshold
 * belongs. Levels are grades. All that it remembers is forgotten again, however long the stream. */
#pragma once

#include "nsr/level/floor.h"

/* -60 dBFS. A tone under it is no sound. */
#define NSR_FAINT_LEVEL 1e-6

typedef struct {
  NsrSlotLevels levels;
  gboolean is_flat; /* its steps vary less than those of any noise */
  gboolean is_wide; /* they vary more than those of hum, or of pink noise as a rule */
  gdouble glide;    /* the correlation of each step with the next */
} NsrSlot;

typedef struct {
  NsrFloor floor;
  NsrSlotLevels now, before; /* of the last two slots; alike if there is only one */

  gint loudest, sound; /* the two highest levels of separate sounds; they sink while there is any */
  gint weak_most;      /* the highest of the last `weak_slots` with sound, all far under `sound` */
  guint weak_slots;

  gint lowest_mean;
  guint32 new_lows;  /* a bit for each recent slot: whether it lowered `lowest_mean` */
  gint swing_bottom; /* where the level last swung down to; 0 once it is fading */

  gdouble wide_glide; /* the mean over the last few slots, where one that is not wide counts as 0 */
  gdouble long_glide,
      wander; /* means over about 2 s: of the glide, and of the change between slots */
  gboolean is_only_noise;
  guint noise_credit; /* grows while the audio looks like noise alone */
  guint faint_slots;  /* in a row, up to now */
  guint flat_slots;   /* likewise */
  guint gated_slots;  /* left for which a stretch of digital silence is remembered */
  guint tail_slots;   /* left for which a sound may be trailing off */
} NsrJudge;

/* These return the threshold from now on. */
guint nsr_judge_start (NsrJudge *judge);
guint nsr_judge_add_slot (NsrJudge *judge, const NsrSlot *slot);
/* There was digital silence for a slot's length or more. */
void nsr_judge_add_gap (NsrJudge *judge);
