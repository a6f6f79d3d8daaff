/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/level/floor.h"

/* Above any level. */
#define UNUSED G_MAXINT16

#define HIGHEST_BACKGROUND NSR_DBFS (-32)
#define MOST_UNREST NSR_DB (13)
/* How far above the floor a resting slot may be. */
#define LEAST_SPREAD NSR_DB (0.5)
#define MOST_SPREAD NSR_DB (3)
#define RESTING_PEAKS NSR_DB (4)
#define AUDIBLE NSR_DB (4)

void
nsr_floor_start (NsrFloor *floor)
{
  *floor = (NsrFloor){0};
  for (guint i = 0; i < NSR_FLOOR_SLOTS; i++)
    floor->rings.least[i] = floor->rings.mean[i] = floor->rings.most[i] = UNUSED;
}

/* The loops over a ring have no branches, so that they are done in vectors. */
static gint16
lowest_of (const gint16 *ring)
{
  gint16 lowest = UNUSED;

  for (guint i = 0; i < NSR_FLOOR_SLOTS; i++)
    lowest = (gint16) MIN (lowest, ring[i]);
  return lowest;
}

/* The lowest, if there is only one. */
static gint
second_lowest_of (const gint16 *ring, gint16 lowest)
{
  gint16 second = UNUSED, ties = 0;

  for (guint i = 0; i < NSR_FLOOR_SLOTS; i++) {
    const gint16 is_lowest = (gint16) (ring[i] == lowest);
    const gint16 other = (gint16) (ring[i] | (-is_lowest & UNUSED));

    second = (gint16) MIN (second, other);
    ties = (gint16) (ties + is_lowest);
  }
  return ties > 1 || second == UNUSED ? lowest : second;
}

static void
find_levels (NsrFloor *floor)
{
  const gint16 deepest = lowest_of (floor->rings.least);
  gint spread;

  floor->mean = lowest_of (floor->rings.mean);
  floor->top = lowest_of (floor->rings.most);
  floor->deepest = deepest;
  floor->second_deepest = second_lowest_of (floor->rings.least, deepest);
  floor->dips = MIN (floor->second_deepest, floor->top);
  floor->unrest = floor->top - floor->dips;
  spread = MIN (LEAST_SPREAD + floor->unrest / 2, MOST_SPREAD);
  floor->resting_mean = (gint16) (floor->mean + spread);
  floor->resting_most = (gint16) (floor->top + spread + RESTING_PEAKS);
}

/* What the slot at this place in the rings adds to the counts. */
static inline NsrFloorCounts
count_slot (const NsrFloor *floor, guint at)
{
  const gint16 mean = floor->rings.mean[at], most = floor->rings.most[at];

  return (NsrFloorCounts){
      .resting = (gint16) ((mean < floor->resting_mean) & (most < floor->resting_most)),
      .audible = (gint16) ((mean > (gint16) (floor->mean + AUDIBLE)) & (mean != UNUSED)),
      .clear = (gint16) ((mean > (gint16) (floor->mean + NSR_CLEAR_OF_FLOOR)) & (mean != UNUSED))};
}

static inline void
add_counts (NsrFloorCounts *counts, NsrFloorCounts more, gint sign)
{
  counts->resting = (gint16) (counts->resting + sign * more.resting);
  counts->audible = (gint16) (counts->audible + sign * more.audible);
  counts->clear = (gint16) (counts->clear + sign * more.clear);
}

static void
count_all (NsrFloor *floor)
{
  NsrFloorCounts counts = {0};

  for (guint i = 0; i < NSR_FLOOR_SLOTS; i++)
    add_counts (&counts, count_slot (floor, i), 1);
  floor->counts = counts;
  floor->recent_bits = 0;
  /* While there are few slots, the oldest stands in for the others. */
  for (guint age = 0; age < NSR_RECENT_SLOTS; age++) {
    const guint back = MIN (age, floor->slots - 1), newest = floor->rings.newest;
    const guint at = newest - back + (newest < back ? NSR_FLOOR_SLOTS : 0);

    floor->recent_bits |= (guint) count_slot (floor, at).resting << age;
  }
}

/* Whether the floor's levels may change if `slot` takes this place in the rings. */
static gboolean
moves_floor (const NsrFloor *floor, NsrSlotLevels slot, guint at)
{
  const NsrSlotRings *rings = &floor->rings;

  return (floor->slots < 2) | (MIN (slot.mean, rings->mean[at]) <= floor->mean) |
         (MIN (slot.most, rings->most[at]) <= floor->top) |
         (MIN (slot.least, rings->least[at]) <= floor->second_deepest);
}

static gboolean
is_background (const NsrFloor *floor)
{
  /* A single slot could be a vowel, so it has to be more even than several. */
  const gint most_unrest = MIN (NSR_DB (7) + NSR_DB (2) * (gint) floor->slots, MOST_UNREST);

  return (floor->unrest < most_unrest) & (floor->mean < HIGHEST_BACKGROUND);
}

/* Most slots leave the levels as they are, and change the counts only by their own share. */
void
nsr_floor_add_slot (NsrFloor *floor, NsrSlotLevels slot)
{
  NsrSlotRings *rings = &floor->rings;
  const guint at = rings->newest + 1 < NSR_FLOOR_SLOTS ? rings->newest + 1 : 0;
  const gboolean moves = moves_floor (floor, slot, at);

  add_counts (&floor->counts, count_slot (floor, at), -1);
  rings->newest = at;
  rings->least[at] = (gint16) slot.least;
  rings->mean[at] = (gint16) slot.mean;
  rings->most[at] = (gint16) slot.most;
  floor->slots = MIN (floor->slots + 1, NSR_FLOOR_SLOTS);
  if (moves) {
    find_levels (floor);
    count_all (floor);
  } else {
    const NsrFloorCounts share = count_slot (floor, at);

    add_counts (&floor->counts, share, 1);
    floor->recent_bits = (floor->recent_bits << 1 | share.resting) & NSR_ALL_RECENT;
  }
  floor->resting = is_background (floor) ? floor->counts.resting : 0;
}
