/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/rule/rule.h"

#include "nsr/settings.h"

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
nsr_rule_update (NsrRule *rule, const NsrSettings *settings)
{
  rule->split_gap = MAX (bounded (settings->min_silence), 1);
  rule->min_sound = bounded (settings->min_sound);
  rule->pad_before = bounded (settings->pad_before);
  rule->pad_after = bounded (settings->pad_after);
  rule->keep_apart = settings->keep_apart;
  rule->alarm = bounded (settings->alarm);
  rule->max_region = settings->max_region < NSR_MAX_FRAMES ? settings->max_region : 0;
  rule->gather.max_region = rule->max_region;
  rule->gather.min_region = settings->min_region;
}

void
nsr_rule_start (NsrRule *rule, const NsrSettings *settings, guint64 look_back)
{
  *rule = (NsrRule){.look_back = look_back,
                    .cuts = rule->cuts,
                    .gather.decisions = NSR_QUEUE_REUSING (rule->gather.decisions, NsrDecision)};
  nsr_rule_update (rule, settings);
  nsr_cuts_start (&rule->cuts, nsr_settings_get_shape (settings).cell);
}

void
nsr_rule_clear (NsrRule *rule)
{
  nsr_queue_clear (&rule->gather.decisions);
  nsr_cuts_clear (&rule->cuts);
}

guint64
nsr_rule_bridge (const NsrRule *rule)
{
  return rule->alarm > 0 ? MIN (rule->split_gap, rule->alarm) : rule->split_gap;
}

guint64
nsr_rule_delay (const NsrRule *rule)
{
  const guint64 shortest_cover = rule->look_back + 1;
  guint64 delay = MAX (rule->pad_before, minus_or_zero (rule->split_gap, rule->pad_after));

  /* A run that is too short waits for covers that may join it. One that is shorter than any whole
   * cover lies at the stream's start, and has no padding before it. */
  if (rule->min_sound > 1)
    delay = MAX (delay, rule->min_sound + rule->split_gap +
                            (rule->min_sound > shortest_cover ? rule->pad_before : 0));
  delay += shortest_cover + (rule->max_region + 1) / 2;
  /* A region waits for a short one that may join it, which waits for the next in turn. */
  if (rule->gather.min_region > 0)
    delay += rule->max_region > 0 ? 2 * rule->max_region : NSR_MAX_FRAMES;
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
open_piece (NsrRule *rule, guint64 start, guint64 sound_start)
{
  rule->in_piece = TRUE;
  rule->piece_start = rule->settled = start;
  nsr_gather_open (&rule->gather, start, sound_start);
}

static void
close_piece (NsrRule *rule, guint64 end)
{
  rule->in_piece = FALSE;
  rule->settled = end;
  nsr_gather_close (&rule->gather, end);
}

/* Cuts stay behind what is settled, which matters only once `max_region` has changed. */
static guint64
cut_bound (const NsrRule *rule, guint64 length)
{
  return MAX (rule->piece_start + length, rule->settled);
}

/* Lets the open piece have its padding, up to `most`. */
static void
extend_piece (NsrRule *rule, guint64 most)
{
  const guint64 reach = MIN (rule->sound_end + rule->pad_after, MIN (most, rule->position));

  rule->piece_reach = MAX (rule->piece_reach, reach);
  while (rule->max_region > 0 && rule->piece_reach > cut_bound (rule, rule->max_region)) {
    const guint64 cut = nsr_cuts_place (&rule->cuts, cut_bound (rule, rule->max_region / 2),
                                        cut_bound (rule, rule->max_region));

    close_piece (rule, cut);
    open_piece (rule, cut, cut);
  }
}

/* Where a piece that is kept apart meets one whose sound starts at `next_sound`: in the middle of
 * the pause, unless the padding of that one begins later. */
static guint64
meeting_point (const NsrRule *rule, guint64 next_sound)
{
  return MAX (rule->sound_end + minus_or_zero (next_sound, rule->sound_end) / 2,
              minus_or_zero (next_sound, rule->pad_before));
}

static void
settle (NsrRule *rule, guint64 position)
{
  const guint64 next_cover = minus_or_zero (position, rule->look_back);
  guint64 next_sound, next_start, settled;

  rule->position = position;
  if (next_cover >= rule->run_end + rule->split_gap)
    rule->in_run = FALSE;
  next_sound = rule->in_run && !rule->run_is_sound ? rule->run_start : next_cover;
  next_start = minus_or_zero (rule->in_run ? rule->run_start : next_cover, rule->pad_before);

  if (rule->in_piece) {
    extend_piece (rule, rule->keep_apart ? meeting_point (rule, next_sound) : position);
    if (next_start > rule->sound_end + rule->pad_after)
      close_piece (rule, rule->piece_reach);
  }
  settled = rule->in_piece ? rule->piece_reach : next_start;
  if (rule->max_region > 0 && rule->in_piece)
    settled = MIN (settled, cut_bound (rule, rule->max_region / 2));
  rule->settled = MAX (rule->settled, settled);
  if (rule->max_region > 0)
    nsr_cuts_forget (&rule->cuts, rule->settled);
  rule->decided = nsr_gather_advance (&rule->gather, rule->settled);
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
  if (rule->in_run && !rule->run_is_sound && rule->run_start < due)
    due = MAX (due, rule->run_end + nsr_rule_bridge (rule));
  return due + rule->look_back;
}

static void
raise_alarm (NsrRule *rule)
{
  const NsrDecision alarm = {NSR_EVENT_ALARM, rule->sound_end, rule->sound_end, rule->position};

  rule->alarm_raised = TRUE;
  NSR_QUEUE_PUSH (&rule->gather.decisions, NsrDecision, alarm);
}

void
nsr_rule_advance (NsrRule *rule, guint64 position)
{
  if (position < rule->position)
    return;
  if (alarm_is_armed (rule) && alarm_position (rule) <= position) {
    settle (rule, MAX (alarm_position (rule), rule->position));
    raise_alarm (rule);
  }
  settle (rule, position);
}

/* The run has turned out to be long enough. */
static void
accept_run (NsrRule *rule)
{
  rule->run_is_sound = TRUE;
  if (rule->in_piece && rule->keep_apart)
    close_piece (rule, rule->piece_reach);
  if (!rule->in_piece)
    open_piece (rule, MAX (minus_or_zero (rule->run_start, rule->pad_before), rule->settled),
                rule->run_start);
}

void
nsr_rule_add_cover (NsrRule *rule, guint64 start, guint64 end)
{
  if (start > 0)
    nsr_rule_advance (rule, start + rule->look_back);
  if (!rule->in_run) {
    rule->in_run = TRUE;
    rule->run_is_sound = FALSE;
    rule->run_start = start;
  }
  rule->run_end = rule->position = end;
  if (!rule->run_is_sound && end - rule->run_start >= rule->min_sound)
    accept_run (rule);
  if (rule->run_is_sound) {
    rule->sound_end = end;
    rule->alarm_raised = FALSE;
  }
}

void
nsr_rule_add_cells (NsrRule *rule, const gdouble *energies, gsize count)
{
  if (rule->max_region == 0) {
    nsr_cuts_skip (&rule->cuts, count);
    return;
  }
  for (gsize i = 0; i < count; i++)
    nsr_cuts_add (&rule->cuts, energies[i], 1);
}

void
nsr_rule_add_silent_cells (NsrRule *rule, guint64 count)
{
  if (rule->max_region == 0)
    nsr_cuts_skip (&rule->cuts, count);
  else
    nsr_cuts_add (&rule->cuts, 0, count);
}

void
nsr_rule_finish (NsrRule *rule)
{
  if (alarm_is_armed (rule) && rule->sound_end + rule->alarm <= rule->position)
    raise_alarm (rule);
  if (rule->in_piece) {
    extend_piece (rule, rule->position);
    close_piece (rule, rule->piece_reach);
  }
  nsr_gather_finish (&rule->gather);
  rule->decided = rule->position;
}
