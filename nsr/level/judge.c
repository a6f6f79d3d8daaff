/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/level/judge.h"

#define LOWEST_THRESHOLD NSR_DBFS (-92) /* just above 16-bit dither */
#define HIGHEST_THRESHOLD NSR_DBFS (-26)
#define HIGHEST_LONE_NOISE NSR_DBFS (-36)
#define FAINT ((gint) nsr_grade (NSR_FAINT_LEVEL))

/* Room above the floor. A restless floor needs more than an even one. */
#define ABOVE_FLOOR NSR_DB (3)
#define ROOM_PER_UNREST 6
#define ROOM_PER_UNREST_OF_NOISE 2
#define MOST_ROOM_OF_NOISE NSR_DB (5)
#define MOST_ROOM_IN_PAUSES NSR_DB (3)
#define MOST_ROOM_FAR_UNDER_SOUND NSR_DB (4.5)
#define MOST_ABOVE_PROVEN_FLOOR NSR_DB (12)
#define MOST_ABOVE_DIPS NSR_DB (31.5)
#define MOST_ABOVE_STEADY_DIPS NSR_DB (35)

/* Room under the sound. */
#define BELOW_SOUND NSR_DB (24)
#define FAR_BELOW_SOUND NSR_DB (50)
#define BELOW_TONE NSR_DB (10)
#define CLEAN_RANGE NSR_DB (34)
#define MOST_CLEANNESS NSR_DB (5)
#define CLEAR_PERCENT 50
#define WEAK_SOUND NSR_DB (20)
#define WEAK_SLOTS 8

#define SWING NSR_DB (12)
#define NEW_LOW NSR_DB (0.5)
#define FADING_LOWS 4

#define STRONG_SOUND NSR_DB (14)
#define NEAR_SOUND NSR_DB (6)
#define TAIL_DROP NSR_DB (20)
#define TAIL_ABOVE_DIPS NSR_DB (14)
#define MOST_ROOM_IN_TAIL NSR_DB (3)
#define TAIL_SLOTS 2

/* A floor that slots rest on. */
#define EVEN_RANGE NSR_DB (6)
#define STEADY_SLOTS 3
#define PROVEN_SLOTS 8

#define MUSIC_GLIDE 0.5
#define MUSIC_WANDER NSR_DB (0.4)
#define MUSIC_SLOTS 8

#define NOISE_GLIDE 0.4
#define ONLY_NOISE_PERCENT 70
#define STILL_ONLY_NOISE_PERCENT 50
#define RESTLESS NSR_DB (2.5)
#define STRAY_PEAKS NSR_DB (12)
#define LEAST_NOISE_CREDIT 24
#define STRAY_COST 4
#define RUMBLE_RANGE NSR_DB (20)
#define TONE_SLOTS 4

/* It takes two separate rises to set `sound`, so one bang does not, however long it rings. A run of
 * far weaker sounds replaces it: a quiet talker has followed a loud one. */
static void
follow_sound (NsrJudge *judge, const NsrFloor *floor)
{
  const gint most = judge->now.most, before = judge->before.most;

  if (most > floor->top + ABOVE_FLOOR + floor->unrest) {
    judge->loudest -= judge->loudest > 0;
    judge->sound -= judge->sound > 0;
    judge->weak_most = judge->weak_slots > 0 ? MAX (judge->weak_most, most) : most;
    judge->weak_slots = most < judge->sound - WEAK_SOUND ? judge->weak_slots + 1 : 0;
    if (judge->weak_slots == WEAK_SLOTS) {
      judge->loudest = judge->sound = judge->weak_most;
      judge->weak_slots = 0;
    }
  }
  if (most < before)
    judge->loudest = MAX (judge->loudest, before);
  else
    judge->sound = MAX (judge->sound, MIN (judge->loudest, most));
}

/* Speech swings down to its pauses at once. Music fades: it sinks under the bottom of its last
 * swing, with no even background to come to rest on, or it reaches one new low after another. The
 * first lows of a stream say nothing. */
static void
follow_swings (NsrJudge *judge, const NsrFloor *floor)
{
  const gint least = MIN (judge->now.least, judge->before.least);
  const gboolean is_even = floor->resting >= STEADY_SLOTS && floor->unrest < EVEN_RANGE;
  gboolean keeps_sinking;

  judge->new_lows = judge->new_lows << 1 | (floor->mean < judge->lowest_mean - NEW_LOW);
  judge->lowest_mean = floor->mean;
  keeps_sinking = judge->new_lows != 0 && floor->slots >= NSR_FLOOR_SLOTS / 2 &&
                  __builtin_popcount (judge->new_lows) >= FADING_LOWS;

  if (!keeps_sinking && MAX (judge->now.most, judge->before.most) > least + SWING)
    judge->swing_bottom = least;
  else if (keeps_sinking || (judge->now.mean < judge->swing_bottom && !is_even))
    judge->swing_bottom = 0;
}

static gint
faint_rumble_top (const NsrFloor *floor)
{
  return MIN (floor->dips + RUMBLE_RANGE, FAINT);
}

/* Whether there is hardly anything but steady noise, whose level jumps about where that of speech
 * glides. It takes more to begin to think so than to go on. */
static gboolean
looks_like_noise (const NsrJudge *judge, const NsrFloor *floor)
{
  const guint percent = judge->is_only_noise ? STILL_ONLY_NOISE_PERCENT : ONLY_NOISE_PERCENT;
  const gboolean rests_now =
      judge->is_only_noise ? floor->recent_bits != 0 : floor->recent_bits == NSR_ALL_RECENT;

  return rests_now && floor->resting * 100 >= floor->slots * percent &&
         judge->wide_glide < NOISE_GLIDE && floor->mean < HIGHEST_LONE_NOISE;
}

/* The level of even music glides too, if only a little. So can that of hum, but it does not wander.
 */
static gboolean
looks_like_music (const NsrJudge *judge)
{
  return judge->long_glide > MUSIC_GLIDE && judge->wander > MUSIC_WANDER;
}

/* Restless noise strays by chance. Once it has long been alone, a few such slots are let pass. */
static void
follow_noise (NsrJudge *judge, const NsrFloor *floor)
{
  const gint most = judge->now.most;

  judge->faint_slots =
      most < faint_rumble_top (floor) ? MIN (judge->faint_slots + 1, NSR_FLOOR_SLOTS) : 0;
  if (looks_like_music (judge)) {
    judge->is_only_noise = FALSE;
    judge->noise_credit = 0;
  } else if (looks_like_noise (judge, floor)) {
    judge->is_only_noise = TRUE;
    judge->noise_credit = MIN (judge->noise_credit + 1, NSR_FLOOR_SLOTS);
  } else {
    judge->is_only_noise = judge->noise_credit >= LEAST_NOISE_CREDIT && floor->unrest > RESTLESS &&
                           most < floor->top + STRAY_PEAKS;
    judge->noise_credit = judge->is_only_noise ? judge->noise_credit - STRAY_COST : 0;
  }
}

/* The threshold that would clear the floor. One that many slots rest on needs little room, and a
 * weaker talker may lie just above it. */
static gint
wanted_threshold (const NsrFloor *floor)
{
  const gint most = floor->resting >= STEADY_SLOTS ? MOST_ABOVE_STEADY_DIPS : MOST_ABOVE_DIPS;
  gint room = ABOVE_FLOOR + ROOM_PER_UNREST * floor->unrest;

  if (floor->resting >= PROVEN_SLOTS)
    room = MIN (room, MOST_ABOVE_PROVEN_FLOOR);
  return MIN (floor->top + room, MIN (floor->dips + most, HIGHEST_THRESHOLD));
}

/* Whether the resting slots are enough, or even enough, to be a pause, and a good part of those
 * with any sound stand clear of it. */
static gboolean
has_clear_pauses (const NsrFloor *floor)
{
  const guint needed = floor->top - floor->deepest < EVEN_RANGE ? 1 : STEADY_SLOTS;

  return floor->resting >= needed &&
         floor->counts.clear * 100 > floor->counts.audible * CLEAR_PERCENT;
}

/* In a clean recording even weak words are well above the floor, though one on its own can be far
 * under the others. In a noisy one the threshold at most just clears a steady background. */
static gint
threshold_under_sound (const NsrJudge *judge, const NsrFloor *floor)
{
  const gint cleanness = judge->sound - floor->dips - CLEAN_RANGE;
  const gint threshold = judge->sound - BELOW_SOUND + CLAMP (cleanness, 0, MOST_CLEANNESS);
  const gint room = judge->sound > floor->top + NSR_CLEAR_OF_FLOOR ? MOST_ROOM_FAR_UNDER_SOUND
                                                                   : MOST_ROOM_IN_PAUSES;
  const gint clear = floor->top + ABOVE_FLOOR + MIN (floor->unrest, room);

  if (!has_clear_pauses (floor))
    return threshold;
  return cleanness < 0 ? clear : MAX (threshold, clear);
}

/* The highest threshold for which there is evidence that the floor is not itself the sound. */
static gint
allowed_threshold (const NsrJudge *judge, const NsrFloor *floor)
{
  const gboolean is_tone =
      judge->flat_slots >= MIN (floor->slots, TONE_SLOTS) && judge->now.mean > FAINT;
  /* Where pauses are digital silence, the floor of the rest is only its weakest sound. */
  const gboolean has_floor = judge->gated_slots == 0 || floor->resting >= STEADY_SLOTS;
  const gint room = MIN (ROOM_PER_UNREST_OF_NOISE * floor->unrest, MOST_ROOM_OF_NOISE);
  gint threshold = MIN (judge->sound - FAR_BELOW_SOUND, FAINT);

  if (has_floor && judge->swing_bottom > 0)
    threshold = threshold_under_sound (judge, floor);
  /* Rumble is never steady, but if it is faint and has long been alone, it is no sound. */
  if (judge->faint_slots == NSR_FLOOR_SLOTS)
    threshold = MAX (threshold, faint_rumble_top (floor));
  if (judge->is_only_noise)
    threshold = MAX (threshold, floor->top + ABOVE_FLOOR + room);
  return is_tone ? MIN (threshold, judge->now.mean - BELOW_TONE) : threshold;
}

/* Words trail off, and weak ones follow strong ones. The tail's last slot leaves restless noise
 * more room, since a false hit there would lengthen the region most. */
static gint
lower_after_sound (NsrJudge *judge, const NsrFloor *floor, gint threshold)
{
  const gint most = judge->now.most;
  gint clear = floor->top + ABOVE_FLOOR;

  if (most > threshold + STRONG_SOUND ||
      (most > threshold + NEAR_SOUND && most > judge->sound - NEAR_SOUND))
    judge->tail_slots = TAIL_SLOTS;
  if (judge->tail_slots == 0)
    return threshold;
  if (--judge->tail_slots == 0 && floor->resting >= STEADY_SLOTS)
    clear += MIN (floor->unrest / 2, MOST_ROOM_IN_TAIL);
  return MIN (threshold, MAX (threshold - TAIL_DROP, MIN (clear, floor->dips + TAIL_ABOVE_DIPS)));
}

guint
nsr_judge_start (NsrJudge *judge)
{
  *judge = (NsrJudge){0};
  nsr_floor_start (&judge->floor);
  return LOWEST_THRESHOLD;
}

static void
remember (NsrJudge *judge, const NsrSlot *slot)
{
  const gboolean is_first = judge->floor.slots == 0;
  const gdouble wide_glide = slot->is_wide ? slot->glide : 0;

  nsr_floor_add_slot (&judge->floor, slot->levels);
  judge->before = is_first ? slot->levels : judge->now;
  judge->now = slot->levels;
  judge->wide_glide = is_first ? wide_glide : (judge->wide_glide + wide_glide) / 2;
  judge->long_glide += (slot->glide - judge->long_glide) / MIN (judge->floor.slots, MUSIC_SLOTS);
  if (!is_first)
    judge->wander += (ABS (judge->now.mean - judge->before.mean) - judge->wander) /
                     MIN (judge->floor.slots - 1, MUSIC_SLOTS);
  judge->flat_slots = slot->is_flat ? MIN (judge->flat_slots + 1, TONE_SLOTS) : 0;
  judge->gated_slots -= judge->gated_slots > 0;
}

guint
nsr_judge_add_slot (NsrJudge *judge, const NsrSlot *slot)
{
  const NsrFloor *floor = &judge->floor;
  gint wanted, allowed, threshold;

  remember (judge, slot);
  follow_sound (judge, floor);
  follow_swings (judge, floor);
  follow_noise (judge, floor);
  wanted = wanted_threshold (floor);
  allowed = allowed_threshold (judge, floor);
  threshold = lower_after_sound (judge, floor, MIN (wanted, allowed));
  return MAX (threshold, LOWEST_THRESHOLD);
}

void
nsr_judge_add_gap (NsrJudge *judge)
{
  judge->gated_slots = NSR_FLOOR_SLOTS;
}
