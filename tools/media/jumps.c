/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "jumps.h"

/* Containers round stamps, and some stamp a frame by its neighbour. */
#define TOLERANCE (40 * GST_MSECOND)
/* A capture that stalled has caught up after this long. */
#define PATIENCE GST_SECOND
#define CODEC_START GST_SECOND

static GstClockTimeDiff
length_of (const StampedBlock *stamped)
{
  return GST_FRAMES_TO_CLOCK_TIME (stamped->block.frames, stamped->block.format->rate);
}

void
jump_finder_add (JumpFinder *self, const StampedBlock *block)
{
  g_queue_push_tail (&self->waiting, g_memdup2 (block, sizeof *block));
  self->waiting_time += length_of (block);
}

/* The part of the first block's `offset` that all waiting blocks share. */
static GstClockTimeDiff
find_lasting_offset (const JumpFinder *self, GstClockTimeDiff offset)
{
  GstClockTimeDiff expected = self->expected;
  for (const GList *link = self->waiting.head; link; link = link->next) {
    const StampedBlock *block = link->data;
    if (GST_CLOCK_STIME_IS_VALID (block->stamps.start))
      offset = CLAMP (block->stamps.start - expected, MIN (offset, 0), MAX (offset, 0));
    expected += length_of (block);
  }
  return offset;
}

/* Where the stamps are exact, a single lost packet shows too. Those of a codec's first frames may
 * be off by its delay. */
static gboolean
is_jump (const JumpFinder *self, GstClockTimeDiff offset, const StampedBlock *block)
{
  const GstClockTimeDiff step = block->stamps.step;
  if (ABS (offset) > TOLERANCE)
    return TRUE;
  return !self->jitters && self->taken_time > CODEC_START && step > 4 * STAMP_ROUNDING &&
         offset > STAMP_ROUNDING && (offset + STAMP_ROUNDING) % step <= 2 * STAMP_ROUNDING;
}

gboolean
jump_finder_take (JumpFinder *self, gboolean ended, StampedBlock *block, GstClockTimeDiff *jump)
{
  const StampedBlock *first = g_queue_peek_head (&self->waiting);
  if (!first)
    return FALSE;
  const GstClockTimeDiff length = length_of (first);
  *jump = 0;
  if (GST_CLOCK_STIME_IS_VALID (first->stamps.start)) {
    if (!self->anchored)
      self->expected = first->stamps.start;
    self->anchored = TRUE;
    const GstClockTimeDiff offset = first->stamps.start - self->expected;
    if (!is_jump (self, offset, first)) {
      self->jitters |= offset < -STAMP_ROUNDING;
      self->drift += first->stamps.end - length - self->expected;
      self->expected = first->stamps.end - length;
    } else if (!ended && self->waiting_time - length < PATIENCE) {
      return FALSE;
    } else {
      const GstClockTimeDiff lasting = find_lasting_offset (self, offset);
      self->jitters |= offset - lasting > STAMP_ROUNDING;
      *jump = is_jump (self, lasting, first) ? lasting : 0;
      self->expected += lasting;
      self->drift += lasting - *jump;
    }
  }
  self->expected += length;
  self->waiting_time -= length;
  self->taken_time += length;
  *block = *first;
  g_free (g_queue_pop_head (&self->waiting));
  return TRUE;
}

static void
free_block (gpointer stamped)
{
  block_clear (&((StampedBlock *) stamped)->block);
  g_free (stamped);
}

void
jump_finder_clear (JumpFinder *self)
{
  g_queue_clear_full (&self->waiting, free_block);
  *self = (JumpFinder){0};
}
