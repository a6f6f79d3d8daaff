/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/rule/gather.h"

static gboolean
fits (const NsrGather *gather, const NsrStretch *stretch, guint64 end)
{
  return gather->max_region == 0 || end - stretch->start <= gather->max_region;
}

static gboolean
is_long (const NsrGather *gather, const NsrStretch *stretch, guint64 end)
{
  return end - stretch->start >= gather->min_region;
}

static void
complete (NsrGather *gather)
{
  const NsrDecision region = {NSR_EVENT_REGION, gather->begun.start, gather->begun.end, 0};

  if (gather->begun.exists)
    NSR_QUEUE_PUSH (&gather->decisions, NsrDecision, region);
  gather->begun.exists = FALSE;
}

static void
begin (NsrGather *gather, NsrStretch *stretch)
{
  const NsrDecision start = {NSR_EVENT_START, stretch->start, stretch->start, stretch->sound_start};

  complete (gather);
  NSR_QUEUE_PUSH (&gather->decisions, NsrDecision, start);
  gather->begun = *stretch;
  stretch->exists = FALSE;
}

/* The group stays short, as nothing more can join it. */
static void
give_group_to_begun (NsrGather *gather)
{
  gather->begun.end = gather->group.end;
  gather->group.exists = FALSE;
}

/* Whether the next piece joins the region that has begun, if it fits. */
static gboolean
begun_is_short (const NsrGather *gather)
{
  return gather->begun.exists && !gather->group.exists &&
         !is_long (gather, &gather->begun, gather->begun.end);
}

/* Whether the region that the incomplete piece belongs to is known. With a limit, a piece that may
 * join others has to be complete first. */
static gboolean
piece_is_placed (const NsrGather *gather, guint64 settled)
{
  if (!gather->begun.exists)
    return TRUE;
  if (begun_is_short (gather))
    return gather->max_region == 0;
  if (gather->group.exists)
    return gather->max_region == 0 && is_long (gather, &gather->group, settled);
  return is_long (gather, &gather->piece, settled);
}

guint64
nsr_gather_advance (NsrGather *gather, guint64 settled)
{
  NsrStretch *begun = &gather->begun, *group = &gather->group, *piece = &gather->piece;

  if (gather->growing)
    return settled;
  if (group->exists && (is_long (gather, group, group->end) || !fits (gather, begun, group->end)))
    begin (gather, group);
  if (group->exists && !fits (gather, group, settled))
    give_group_to_begun (gather);
  if (!group->exists && (gather->min_region == 0 || !fits (gather, begun, settled)))
    complete (gather);

  if (piece->exists && piece_is_placed (gather, settled)) {
    if (!begun_is_short (gather))
      begin (gather, group->exists ? group : piece);
    piece->exists = FALSE;
    gather->growing = TRUE;
    return settled;
  }
  return begun->exists ? begun->end : settled;
}

void
nsr_gather_open (NsrGather *gather, guint64 start, guint64 sound_start)
{
  gather->piece = (NsrStretch){TRUE, start, start, sound_start};
  nsr_gather_advance (gather, start);
}

void
nsr_gather_close (NsrGather *gather, guint64 end)
{
  nsr_gather_advance (gather, end);
  if (gather->growing || begun_is_short (gather)) {
    gather->begun.end = end;
  } else {
    if (!gather->group.exists)
      gather->group = gather->piece;
    gather->group.end = end;
  }
  gather->growing = gather->piece.exists = FALSE;
  nsr_gather_advance (gather, end);
}

void
nsr_gather_finish (NsrGather *gather)
{
  if (gather->group.exists)
    give_group_to_begun (gather);
  complete (gather);
}
