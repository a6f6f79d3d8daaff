/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/rule.h"

#include "nsr/limit.h"

static guint64
bounded (guint64 frames)
{
  return MIN (frames, NSR_MAX_FRAMES);
}

static guint64
minus_or_zero (guint64 a, guint64 b)
{
  return a > b ? a - b : 0;
}

void
nsr_rule_init (NsrRule *rule, const NsrSettings *settings, guint cell)
{
  *rule = (NsrRule){
      .window = settings->window,
      .split_gap = MAX (bounded (settings->min_silence), 1),
      .min_sound = bounded (settings->min_sound),
      .pad_before = bounded (settings->pad_before),
      .pad_after = bounded (settings->pad_after),
      .max_region = settings->max_region < NSR_MAX_FRAMES ? settings->max_region : 0,
      .events = g_array_new (FALSE, FALSE, sizeof (NsrEvent)),
  };
  nsr_rule_set_alarm (rule, settings->alarm);
  nsr_cuts_init (&rule->cuts, cell);
}

void
nsr_rule_clear (NsrRule *rule)
{
  g_clear_pointer (&rule->events, g_array_unref);
  nsr_cuts_clear (&rule->cuts);
}

void
nsr_rule_set_alarm (NsrRule *rule, guint64 alarm)
{
  rule->alarm = bounded (alarm);
}

/* The shortest pause that changes anything. */
static guint64
telling_gap (const NsrRule *rule)
{
  return rule->alarm > 0 ? MIN (rule->split_gap, rule->alarm) : rule->split_gap;
}

guint64
nsr_rule_reach (const NsrRule *rule)
{
  return rule->window + telling_gap (rule) - 1;
}

guint64
nsr_rule_delay (const NsrRule *rule)
{
  guint64 delay = MAX (rule->pad_before, minus_or_zero (rule->split_gap, rule->pad_after));

  /* A run that is too short waits for hits that may join it. Only at the stream's start, where it
   * has no padding before it, can a run be shorter than the window. */
  if (rule->min_sound > 1)
    delay = MAX (delay, rule->min_sound + rule->split_gap +
                            (rule->min_sound > rule->window ? rule->pad_before : 0));
  delay += rule->window + (rule->max_region + 1) / 2;
  return delay < NSR_MAX_FRAMES && rule->split_gap < NSR_MAX_FRAMES ? delay : NSR_UNBOUNDED;
}

guint64
nsr_rule_pieces_in_pause (const NsrRule *rule, guint64 frames)
{
  const guint64 kept =
      frames < rule->split_gap ? frames : MIN (frames, rule->pad_after + rule->pad_before);

  return rule->max_region > 0 ? kept / rule->max_region : 0;
}

static void
emit (NsrRule *rule, NsrEventType type, guint64 start, guint64 end)
{
  NsrEvent event = {.type = type, .start = start, .end = end};

  g_array_append_val (rule->events, event);
}

gboolean
nsr_rule_next_event (NsrRule *rule, NsrEvent *event)
{
  if (rule->events->len == 0)
    return FALSE;
  *event = g_array_index (rule->events, NsrEvent, rule->events_taken++);
  if (rule->events_taken == rule->events->len) {
    g_array_set_size (rule->events, 0);
    rule->events_taken = 0;
  }
  return TRUE;
}

static void
open_region (NsrRule *rule, guint64 start)
{
  rule->in_region = TRUE;
  rule->region_start = start;
  emit (rule, NSR_EVENT_START, start, start);
}

static void
close_region (NsrRule *rule, guint64 end)
{
  rule->in_region = FALSE;
  emit (rule, NSR_EVENT_REGION, rule->region_start, end);
}

/* How far the open region is known to reach. */
static guint64
region_reach (const NsrRule *rule)
{
  return MIN (rule->sound_end + rule->pad_after, rule->position);
}

static guint64
earliest_cut (const NsrRule *rule)
{
  return rule->region_start + rule->max_region / 2;
}

static void
cut_region (NsrRule *rule)
{
  while (region_reach (rule) > rule->region_start + rule->max_region) {
    guint64 cut =
        nsr_cuts_place (&rule->cuts, earliest_cut (rule), rule->region_start + rule->max_region);

    close_region (rule, cut);
    open_region (rule, cut);
  }
}

static gboolean
run_is_sound (const NsrRule *rule)
{
  return rule->run_end - rule->run_start >= rule->min_sound;
}

static void
settle_regions (NsrRule *rule, guint64 position)
{
  const guint64 next_cover = NSR_COVER_START (position, rule->window);
  guint64 next_start;

  rule->position = position;
  if (next_cover >= rule->run_end + rule->split_gap)
    rule->in_run = FALSE;
  next_start = minus_or_zero (rule->in_run ? rule->run_start : next_cover, rule->pad_before);

  if (rule->in_region && rule->max_region > 0)
    cut_region (rule);
  if (rule->in_region && next_start > rule->sound_end + rule->pad_after)
    close_region (rule, region_reach (rule));

  rule->decided = rule->in_region ? region_reach (rule) : next_start;
  if (rule->max_region > 0) {
    if (rule->in_region)
      rule->decided = MIN (rule->decided, earliest_cut (rule));
    nsr_cuts_forget (&rule->cuts, rule->decided);
  }
}

static gboolean
alarm_is_armed (const NsrRule *rule)
{
  return rule->alarm > 0 && !rule->alarm_raised;
}

/* The position at which the silence is known to have lasted long enough. */
static guint64
alarm_position (const NsrRule *rule)
{
  guint64 due = rule->sound_end + rule->alarm;

  /* A run that is still too short may yet end the silence in time. Once it is followed by a pause
   * of the alarm's length, there is such a silence either way. */
  if (rule->in_run && !run_is_sound (rule) && rule->run_start < due)
    due = MAX (due, rule->run_end + telling_gap (rule));
  return due + rule->window - 1;
}

static void
raise_alarm (NsrRule *rule)
{
  rule->alarm_raised = TRUE;
  emit (rule, NSR_EVENT_ALARM, rule->sound_end, rule->sound_end);
}

void
nsr_rule_advance (NsrRule *rule, guint64 position)
{
  if (position < rule->position)
    return;
  if (alarm_is_armed (rule) && alarm_position (rule) <= position) {
    settle_regions (rule, MAX (alarm_position (rule), rule->position));
    raise_alarm (rule);
  }
  settle_regions (rule, position);
}

void
nsr_rule_add_hits (NsrRule *rule, guint64 first, guint64 last)
{
  nsr_rule_advance (rule, first);
  if (!rule->in_run) {
    rule->in_run = TRUE;
    rule->run_start = NSR_COVER_START (first, rule->window);
  }
  rule->run_end = last + 1;
  rule->position = last + 1;
  if (!run_is_sound (rule))
    return;
  rule->sound_end = rule->run_end;
  rule->alarm_raised = FALSE;
  if (!rule->in_region)
    open_region (rule, minus_or_zero (rule->run_start, rule->pad_before));
}

void
nsr_rule_add_cells (NsrRule *rule, const gdouble *energies, gsize count)
{
  for (gsize i = 0; rule->max_region > 0 && i < count; i++)
    nsr_cuts_add (&rule->cuts, energies[i], 1);
}

void
nsr_rule_add_silent_cells (NsrRule *rule, guint64 count)
{
  if (rule->max_region > 0)
    nsr_cuts_add (&rule->cuts, 0, count);
}

void
nsr_rule_finish (NsrRule *rule)
{
  if (alarm_is_armed (rule) && rule->sound_end + rule->alarm <= rule->position)
    raise_alarm (rule);
  if (rule->in_region)
    close_region (rule, region_reach (rule));
  rule->decided = rule->position;
}
