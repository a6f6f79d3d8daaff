/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/level/judge.h"

#include "nsr/grade.h"

#define UNUSED_SLOT G_MAXINT16

/* A ratio and a level as grades. The compiler works these out. */
#define DB(db) ((gint) lround ((db) / NSR_GRADE_DB))
#define DBFS(db) ((gint) nsr_grade (pow (10, (db) / 10.0)))

#define LOWEST_THRESHOLD DBFS (-92) /* just above 16-bit dither */
#define HIGHEST_THRESHOLD DBFS (-26)
#define HIGHEST_BACKGROUND DBFS (-32)
#define HIGHEST_LONE_NOISE DBFS (-36)
#define FAINT ((gint) nsr_grade (NSR_FAINT_LEVEL))

/* Room above the floor. A restless floor needs more than an even one. */
#define ABOVE_FLOOR DB (3)
#define ROOM_PER_UNREST 6
#define ROOM_PER_UNREST_OF_NOISE 2
#define MOST_ROOM_OF_NOISE DB (5)
#define MOST_ROOM_IN_PAUSES DB (3)
#define MOST_ROOM_FAR_UNDER_SOUND DB (4.5)
#define MOST_ABOVE_PROVEN_FLOOR DB (12)
#define MOST_ABOVE_DIPS DB (31)
#define MOST_ABOVE_STEADY_DIPS DB (35)

/* Room under the sound. */
#define BELOW_SOUND DB (24)
#define FAR_BELOW_SOUND DB (50)
#define BELOW_TONE DB (10)
#define CLEAN_RANGE DB (34)
#define CLEAR_OF_BACKGROUND DB (16)
#define CLEAR_PERCENT 50
#define AUDIBLE DB (4)
#define WEAK_SOUND DB (20)
#define WEAK_SLOTS 8

#define SWING DB (12)
#define NEW_LOW DB (0.5)
#define FADING_LOWS 4

#define STRONG_SOUND DB (14)
#define NEAR_SOUND DB (6)
#define TAIL_DROP DB (20)
#define TAIL_ABOVE_DIPS DB (14)
#define MOST_ROOM_IN_TAIL DB (3)
#define TAIL_SLOTS 2

/* A steady background. */
#define STEADY_UNREST DB (13)
#define LEAST_SPREAD DB (0.5)
#define MOST_SPREAD DB (3)
#define STEADY_PEAKS DB (4)
#define EVEN_RANGE DB (6)
#define STEADY_SLOTS 3
#define PROVEN_SLOTS 8
#define RECENT_SLOTS 4

#define NOISE_GLIDE 0.4
#define ONLY_NOISE_PERCENT 70
#define STILL_ONLY_NOISE_PERCENT 50
#define RESTLESS DB (2.5)
#define STRAY_PEAKS DB (12)
#define LEAST_NOISE_CREDIT 24
#define STRAY_COST 4
#define RUMBLE_RANGE DB (20)
#define TONE_SLOTS 4

/* What the remembered slots say about the background. */
typedef struct {
  gint mean;   /* of the quietest slot */
  gint top;    /* the lowest level that a whole slot stayed under */
  gint dips;   /* the level between sounds, however short the gap */
  gint unrest; /* from `dips` to `top` */

  /* If it is steady: the slots that hold nothing else, and how many of the last few do. */
  guint slots, recent;
  gboolean is_pause; /* those are enough, or even enough, to be a pause */
} Floor;

/* The place in the rings of the slot `age` before the newest, or of the oldest if there is none. */
static guint
slot_at (const NsrJudge *judge, guint age)
{
  age = MIN (age, judge->slots - 1);
  return judge->newest - age + (judge->newest < age ? NSR_JUDGE_SLOTS : 0);
}

static gint16
lowest_of (const gint16 *ring)
{
  gint16 lowest = UNUSED_SLOT;

  for (guint i = 0; i < NSR_JUDGE_SLOTS; i++)
    lowest = (gint16) MIN (lowest, ring[i]);
  return lowest;
}

/* The lowest, if there is only one. It has no branches, so that it is done in vectors. */
static gint
second_lowest_of (const gint16 *ring)
{
  const gint16 lowest = lowest_of (ring);
  gint16 second = UNUSED_SLOT, ties = 0;

  for (guint i = 0; i < NSR_JUDGE_SLOTS; i++) {
    const gint16 is_lowest = (gint16) (ring[i] == lowest);
    const gint16 other = (gint16) (ring[i] | (-is_lowest & UNUSED_SLOT));

    second = (gint16) MIN (second, other);
    ties = (gint16) (ties + is_lowest);
  }
  return ties > 1 || second == UNUSED_SLOT ? lowest : second;
}

static void
count_background (const NsrJudge *judge, Floor *floor)
{
  const gint spread = MIN (LEAST_SPREAD + floor->unrest / 2, MOST_SPREAD);
  const gint16 mean = (gint16) (floor->mean + spread);
  const gint16 most = (gint16) (floor->top + spread + STEADY_PEAKS);
  gint16 count = 0;

  for (guint i = 0; i < NSR_JUDGE_SLOTS; i++)
    count = (gint16) (count + ((judge->mean[i] < mean) & (judge->most[i] < most)));
  floor->slots = count;
  for (guint age = 0; age < RECENT_SLOTS; age++) {
    const guint slot = slot_at (judge, age);

    floor->recent += (judge->mean[slot] < mean) & (judge->most[slot] < most);
  }
}

static Floor
find_floor (const NsrJudge *judge)
{
  Floor floor = {.mean = lowest_of (judge->mean), .top = lowest_of (judge->most)};
  /* The deepest dip is left out: it may be a fade or a dropout. */
  const gint dips = second_lowest_of (judge->least);
  /* A single slot could be a vowel, so it has to be more even than several. */
  const gint steady_unrest = MIN (DB (7) + DB (2) * (gint) judge->slots, STEADY_UNREST);

  floor.dips = MIN (dips, floor.top);
  floor.unrest = floor.top - floor.dips;
  if (floor.unrest < steady_unrest && floor.mean < HIGHEST_BACKGROUND)
    count_background (judge, &floor);
  floor.is_pause = floor.slots >= STEADY_SLOTS ||
                   (floor.slots > 0 && floor.top - lowest_of (judge->least) < EVEN_RANGE);
  return floor;
}

/* It takes two separate rises to set `sound`, so one bang does not, however long it rings. A run of
 * far weaker sounds replaces it: a quiet talker has followed a loud one. */
static void
follow_sound (NsrJudge *judge, const Floor *floor)
{
  const gint most = judge->most[judge->newest], before = judge->most[slot_at (judge, 1)];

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
follow_swings (NsrJudge *judge, const Floor *floor)
{
  const guint now = judge->newest, before = slot_at (judge, 1);
  const gint least = MIN (judge->least[now], judge->least[before]);
  const gboolean is_even = floor->slots >= STEADY_SLOTS && floor->unrest < EVEN_RANGE;
  gboolean keeps_sinking;

  judge->new_lows = judge->new_lows << 1 | (floor->mean < judge->lowest_mean - NEW_LOW);
  judge->lowest_mean = floor->mean;
  keeps_sinking = judge->new_lows != 0 && judge->slots >= NSR_JUDGE_SLOTS / 2 &&
                  __builtin_popcount (judge->new_lows) >= FADING_LOWS;

  if (!keeps_sinking && MAX (judge->most[now], judge->most[before]) > least + SWING)
    judge->swing_bottom = least;
  else if (keeps_sinking || (judge->mean[now] < judge->swing_bottom && !is_even))
    judge->swing_bottom = 0;
}

static gint
faint_rumble_top (const Floor *floor)
{
  return MIN (floor->dips + RUMBLE_RANGE, FAINT);
}

/* Whether there is hardly anything but steady noise, whose level jumps about where that of speech
 * glides. It takes more to begin to think so than to go on. */
static gboolean
looks_like_noise (const NsrJudge *judge, const Floor *floor)
{
  const guint percent = judge->is_only_noise ? STILL_ONLY_NOISE_PERCENT : ONLY_NOISE_PERCENT;
  const guint recent = judge->is_only_noise ? 1 : RECENT_SLOTS;

  return floor->recent >= recent && floor->slots * 100 >= judge->slots * percent &&
         judge->glide < NOISE_GLIDE && floor->mean < HIGHEST_LONE_NOISE;
}

/* Restless noise strays by chance. Once it has long been alone, a few such slots are let pass. */
static void
follow_noise (NsrJudge *judge, const Floor *floor)
{
  const gint most = judge->most[judge->newest];

  judge->faint_slots =
      most < faint_rumble_top (floor) ? MIN (judge->faint_slots + 1, NSR_JUDGE_SLOTS) : 0;
  if (looks_like_noise (judge, floor)) {
    judge->is_only_noise = TRUE;
    judge->noise_credit = MIN (judge->noise_credit + 1, NSR_JUDGE_SLOTS);
  } else {
    judge->is_only_noise = judge->noise_credit >= LEAST_NOISE_CREDIT && floor->unrest > RESTLESS &&
                           most < floor->top + STRAY_PEAKS;
    judge->noise_credit = judge->is_only_noise ? judge->noise_credit - STRAY_COST : 0;
  }
}

/* The threshold that would clear the floor. One that many slots rest on needs little room, and a
 * weaker talker may lie just above it. */
static gint
wanted_threshold (const Floor *floor)
{
  const gint most = floor->slots >= STEADY_SLOTS ? MOST_ABOVE_STEADY_DIPS : MOST_ABOVE_DIPS;
  gint room = ABOVE_FLOOR + ROOM_PER_UNREST * floor->unrest;

  if (floor->slots >= PROVEN_SLOTS)
    room = MIN (room, MOST_ABOVE_PROVEN_FLOOR);
  return MIN (floor->top + room, MIN (floor->dips + most, HIGHEST_THRESHOLD));
}

/* Whether a good part of the slots with any sound stand clear of the background. */
static gboolean
sound_is_clear (const NsrJudge *judge, const Floor *floor)
{
  const gint16 audible = (gint16) (floor->mean + AUDIBLE);
  const gint16 clear = (gint16) (floor->mean + CLEAR_OF_BACKGROUND);
  /* Unused slots are above any level, so they are taken off beforehand. */
  gint16 n_audible = (gint16) (judge->slots - NSR_JUDGE_SLOTS), n_clear = n_audible;

  for (guint i = 0; i < NSR_JUDGE_SLOTS; i++) {
    n_audible = (gint16) (n_audible + (judge->mean[i] > audible));
    n_clear = (gint16) (n_clear + (judge->mean[i] > clear));
  }
  return n_clear * 100 > n_audible * CLEAR_PERCENT;
}

/* In a clean recording even weak words are well above the floor. In a noisy one they are not, so
 * the threshold at most just clears a steady background. */
static gint
threshold_under_sound (const NsrJudge *judge, const Floor *floor)
{
  const gint cleanness = judge->sound - floor->dips - CLEAN_RANGE;
  const gint threshold = judge->sound - BELOW_SOUND + MAX (cleanness, 0);
  const gint room = judge->sound > floor->top + CLEAR_OF_BACKGROUND ? MOST_ROOM_FAR_UNDER_SOUND
                                                                    : MOST_ROOM_IN_PAUSES;
  const gint clear = floor->top + ABOVE_FLOOR + MIN (floor->unrest, room);

  if (!floor->is_pause || (cleanness >= 0 && threshold >= clear))
    return threshold;
  return sound_is_clear (judge, floor) ? clear : threshold;
}

/* The highest threshold for which there is evidence that the floor is not itself the sound. */
static gint
allowed_threshold (const NsrJudge *judge, const Floor *floor)
{
  const gboolean is_tone =
      judge->flat_slots >= MIN (judge->slots, TONE_SLOTS) && judge->mean[judge->newest] > FAINT;
  /* Where pauses are digital silence, the floor of the rest is only its weakest sound. */
  const gboolean has_floor = judge->gated_slots == 0 || floor->slots >= STEADY_SLOTS;
  const gint room = MIN (ROOM_PER_UNREST_OF_NOISE * floor->unrest, MOST_ROOM_OF_NOISE);
  gint threshold = MIN (judge->sound - FAR_BELOW_SOUND, FAINT);

  if (has_floor && judge->swing_bottom > 0)
    threshold = threshold_under_sound (judge, floor);
  /* Rumble is never steady, but if it is faint and has long been alone, it is no sound. */
  if (judge->faint_slots == NSR_JUDGE_SLOTS)
    threshold = MAX (threshold, faint_rumble_top (floor));
  if (judge->is_only_noise)
    threshold = MAX (threshold, floor->top + ABOVE_FLOOR + room);
  return is_tone ? MIN (threshold, judge->mean[judge->newest] - BELOW_TONE) : threshold;
}

/* Words trail off, and weak ones follow strong ones. The tail's last slot leaves restless noise
 * more room, since a false hit there would lengthen the region most. */
static gint
lower_after_sound (NsrJudge *judge, const Floor *floor, gint threshold)
{
  const gint most = judge->most[judge->newest];
  gint clear = floor->top + ABOVE_FLOOR;

  if (most > threshold + STRONG_SOUND ||
      (most > threshold + NEAR_SOUND && most > judge->sound - NEAR_SOUND))
    judge->tail_slots = TAIL_SLOTS;
  if (judge->tail_slots == 0)
    return threshold;
  if (--judge->tail_slots == 0 && floor->slots >= STEADY_SLOTS)
    clear += MIN (floor->unrest / 2, MOST_ROOM_IN_TAIL);
  return MIN (threshold, MAX (threshold - TAIL_DROP, MIN (clear, floor->dips + TAIL_ABOVE_DIPS)));
}

guint
nsr_judge_start (NsrJudge *judge)
{
  *judge = (NsrJudge){0};
  for (guint i = 0; i < NSR_JUDGE_SLOTS; i++)
    judge->least[i] = judge->mean[i] = judge->most[i] = UNUSED_SLOT;
  return LOWEST_THRESHOLD;
}

static void
remember (NsrJudge *judge, const NsrSlot *slot)
{
  judge->newest = (judge->newest + 1) % NSR_JUDGE_SLOTS;
  judge->least[judge->newest] = slot->least;
  judge->mean[judge->newest] = slot->mean;
  judge->most[judge->newest] = slot->most;
  judge->glide = judge->slots == 0 ? slot->glide : (judge->glide + slot->glide) / 2;
  judge->slots = MIN (judge->slots + 1, NSR_JUDGE_SLOTS);
  judge->flat_slots = slot->is_flat ? MIN (judge->flat_slots + 1, TONE_SLOTS) : 0;
  judge->gated_slots -= judge->gated_slots > 0;
}

guint
nsr_judge_add_slot (NsrJudge *judge, const NsrSlot *slot)
{
  Floor floor;
  gint wanted, allowed, threshold;

  remember (judge, slot);
  floor = find_floor (judge);
  follow_sound (judge, &floor);
  follow_swings (judge, &floor);
  follow_noise (judge, &floor);
  wanted = wanted_threshold (&floor);
  allowed = allowed_threshold (judge, &floor);
  threshold = lower_after_sound (judge, &floor, MIN (wanted, allowed));
  return MAX (threshold, LOWEST_THRESHOLD);
}

void
nsr_judge_add_gap (NsrJudge *judge)
{
  judge->gated_slots = NSR_JUDGE_SLOTS;
}
