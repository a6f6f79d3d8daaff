/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Remembers the recent slots (tracker.h), and what they say about the background. Levels are grades
 * (nsr/grade.h), so every backend gets the same answer. */
#pragma once

#include "nsr/grade.h"

/* About 11 s. */
#define NSR_FLOOR_SLOTS 48
#define NSR_RECENT_SLOTS 4
#define NSR_ALL_RECENT ((1U << NSR_RECENT_SLOTS) - 1)

/* A ratio and a level as grades. The compiler works these out. */
#define NSR_DB(db) ((gint) lround ((db) / NSR_GRADE_DB))
#define NSR_DBFS(db) ((gint) nsr_grade (pow (10, (db) / 10.0)))

#define NSR_CLEAR_OF_FLOOR NSR_DB (16)

/* The levels of a slot's quietest step, of all of it, and of its loudest step. */
typedef struct {
  gint least, mean, most;
} NsrSlotLevels;

/* Counts of the remembered slots. */
typedef struct {
  gint16 resting; /* they hold nothing but the background */
  gint16 audible; /* they hold something else */
  gint16 clear;   /* they are NSR_CLEAR_OF_FLOOR above it */
} NsrFloorCounts;

typedef struct {
  gint16 least[NSR_FLOOR_SLOTS], mean[NSR_FLOOR_SLOTS], most[NSR_FLOOR_SLOTS];
  guint newest;
} NsrSlotRings;

typedef struct {
  gint mean;    /* of the quietest slot */
  gint top;     /* the lowest level that a whole slot stayed under */
  gint deepest; /* the quietest step, which may be a fade or a dropout */
  gint dips;    /* the level between sounds, however short the gap, without the deepest */
  gint unrest;  /* from `dips` to `top` */

  guint slots; /* that are remembered */
  NsrFloorCounts counts;
  guint resting;     /* as counted, but 0 if the floor is too restless or loud to be a background */
  guint recent_bits; /* one for each recent slot that rests */

  /* Private. */
  NsrSlotRings rings;
  gint second_deepest;
  gint16 resting_mean, resting_most; /* a resting slot stays under both */
} NsrFloor;

void nsr_floor_start (NsrFloor *floor);
void nsr_floor_add_slot (NsrFloor *floor, NsrSlotLevels slot);
