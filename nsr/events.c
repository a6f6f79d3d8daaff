/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/events.h"

#include <string.h>

#include "nsr/decibels.h"
#include "nsr/sample.h"
#include "nsr/settings.h"

/* A start waits at most this part of a second for the sound to fill a window. */
#define ONSETS_A_SECOND 20
/* Readings are dropped this many at a time. */
#define SWEEP_READINGS 256
/* Some minutes of them. When more are undecided, those in the middle are merged in pairs: the
 * next edge of a region lies among the oldest or the newest. */
#define MAX_UNDECIDED_READINGS (1 << 16)

#define READING(events, index) NSR_QUEUE_AT (&(events)->readings, NsrReading, index)

void
nsr_events_update (NsrEvents *events, const NsrSettings *settings, const NsrRule *rule)
{
  const gboolean by_level = settings->detector == NSR_DETECTOR_LEVEL;
  const guint64 filling = settings->window + 2 * events->cell;

  /* The level's cover begins a window before its sound, which takes another to fill the window. */
  events->onset =
      settings->window + (by_level ? MIN (filling, settings->rate / ONSETS_A_SECOND) : 0);
  events->delay = nsr_rule_delay (rule);
  events->least_start_db = NSR_MIN_DB;
  /* A fixed threshold is the level at the first hit, so that is known without waiting. */
  if (by_level && settings->reference == NSR_REFERENCE_FULL_SCALE &&
      !nsr_settings_is_automatic (settings))
    events->least_start_db = settings->threshold_db;
  else
    events->delay = MAX (events->delay, rule->pad_before + events->onset);
}

void
nsr_events_start (NsrEvents *events, const NsrSettings *settings, const NsrRule *rule)
{
  *events = (NsrEvents){.cell = nsr_settings_get_shape (settings).cell,
                        .readings = NSR_QUEUE_REUSING (events->readings, NsrReading),
                        .ready = NSR_QUEUE_REUSING (events->ready, NsrEvent)};
  nsr_events_update (events, settings, rule);
}

void
nsr_events_clear (NsrEvents *events)
{
  nsr_queue_clear (&events->readings);
  nsr_queue_clear (&events->ready);
}

/* The readings whose window ends by `frame`. */
static gsize
count_until (const NsrEvents *events, guint64 frame)
{
  gsize low = 0, high = nsr_queue_length (&events->readings);

  while (low < high) {
    const gsize middle = low + (high - low) / 2;

    if (READING (events, middle)->end <= frame)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static gdouble
highest_of (const NsrEvents *events, gsize first, gsize end)
{
  guint64 highest = 0;

  /* Levels are not negative, so their bits have their order, and compare faster. */
  for (gsize i = first; i < end; i++) {
    const guint64 bits = NSR_LOAD (guint64, &READING (events, i)->level);

    highest = MAX (highest, bits);
  }
  return NSR_LOAD (gdouble, &highest);
}

gdouble
nsr_events_get_level (const NsrEvents *events, guint64 frame)
{
  const gsize count = count_until (events, frame);

  return count > 0 ? READING (events, count - 1)->level : events->last_level;
}

static void
drop_until (NsrEvents *events, guint64 frame)
{
  const gsize count = count_until (events, frame);

  if (count == 0)
    return;
  events->region_peak = fmax (events->region_peak, highest_of (events, 0, count));
  events->last_level = READING (events, count - 1)->level;
  nsr_queue_drop (&events->readings, count);
}

/* The frame up to which the audio tells a decision's level. */
static guint64
level_end (const NsrEvents *events, const NsrDecision *decision)
{
  if (decision->type == NSR_EVENT_START)
    return decision->moment + events->onset;
  if (decision->type == NSR_EVENT_REGION)
    return (decision->end | (events->cell - 1)) + 1;
  return decision->moment;
}

static gdouble
take_level (NsrEvents *events, const NsrDecision *decision, guint64 until)
{
  gdouble level = nsr_events_get_level (events, until);

  if (decision->type == NSR_EVENT_ALARM)
    return level;
  drop_until (events, decision->end);
  if (decision->type == NSR_EVENT_REGION)
    return fmax (level, events->region_peak);
  events->region_peak = 0;
  return fmax (level, highest_of (events, count_until (events, decision->moment),
                                  count_until (events, until)));
}

void
nsr_events_take_decisions (NsrEvents *events, NsrRule *rule, gboolean ended)
{
  const guint64 delay = MIN (events->delay, NSR_MAX_FRAMES);

  for (const NsrDecision *decision; (decision = nsr_rule_peek (rule)); nsr_rule_take (rule)) {
    const gboolean is_alarm = decision->type == NSR_EVENT_ALARM;
    const guint64 wanted = level_end (events, decision);
    const guint64 until = is_alarm ? wanted : MIN (wanted, decision->end + delay);
    NsrEvent event = {.type = decision->type, .start = decision->start, .end = decision->end};

    if (until > rule->position && !ended) {
      events->decided = decision->end;
      return;
    }
    event.level_db = nsr_db_from_level (take_level (events, decision, until));
    if (decision->type == NSR_EVENT_START && until < wanted)
      event.level_db = fmax (event.level_db, events->least_start_db);
    event.level_db = nsr_round_db (event.level_db);
    NSR_QUEUE_PUSH (&events->ready, NsrEvent, event);
  }
  nsr_events_follow (events, rule);
}

static void
merge_middle (NsrEvents *events, gsize count)
{
  const gsize kept = count / 4, pairs = count / 4;

  for (gsize i = pairs; i-- > 0;) {
    const NsrReading *pair = READING (events, kept + 2 * i);

    *READING (events, kept + pairs + i) =
        (NsrReading){pair[1].end, MAX (pair[0].level, pair[1].level)};
  }
  memmove (READING (events, pairs), READING (events, 0), kept * sizeof (NsrReading));
  nsr_queue_drop (&events->readings, pairs);
}

void
nsr_events_follow (NsrEvents *events, const NsrRule *rule)
{
  const NsrQueue *readings = &events->readings;

  events->decided = rule->decided;
  if (nsr_queue_length (readings) <= SWEEP_READINGS)
    return;
  if (READING (events, SWEEP_READINGS)->end <= rule->decided)
    drop_until (events, rule->decided);
  if (nsr_queue_length (readings) > MAX_UNDECIDED_READINGS &&
      READING (events, MAX_UNDECIDED_READINGS)->end <= rule->position) {
    drop_until (events, rule->decided);
    merge_middle (events, count_until (events, rule->position));
  }
}

gboolean
nsr_events_next (NsrEvents *events, NsrEvent *event)
{
  if (nsr_queue_length (&events->ready) == 0)
    return FALSE;
  *event = *NSR_QUEUE_AT (&events->ready, NsrEvent, 0);
  nsr_queue_drop (&events->ready, 1);
  return TRUE;
}
