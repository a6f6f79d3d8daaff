/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "excerpt.h"

typedef struct {
  Pieces *pieces;
  const Span *span, *last; /* being written, and the final one */
  Span all;
  GstClockTime fade_in, fade_out;
} Excerpt;

static void
fade (const Excerpt *self, Block *block)
{
}

static Flow
copy_block (gpointer data, const Block *block, GError **error)
{
  Excerpt *self = data;
  for (;; pieces_begin (self->pieces, ++self->span, 1)) {
    const gint64 first = block_count_before (block, self->span->start);
    const gint64 end = block_count_before (block, self->span->end);
    if (first < end) {
      g_auto (Block) part = block_slice (block, first, end);
      fade (self, &part);
      if (!pieces_write (self->pieces, &part, error))
        return FLOW_FAILED;
    }
    if (end == block->frames)
      return FLOW_ON;
    if (self->span == self->last)
      return FLOW_ENOUGH;
    if (!pieces_end (self->pieces, self->span->end, error))
      return FLOW_FAILED;
  }
}

gboolean
excerpt_write (Source *source, Pieces *pieces, const Span *spans, guint count, Span whole,
               GstClockTime fade_time, GError **error)
{
  Excerpt self = {.pieces = pieces,
                  .span = spans,
                  .last = &spans[count - 1],
                  .all = {spans->start, spans[count - 1].end}};
  pieces_begin (pieces, spans, 1);
  return source_run_pass (source, copy_block, &self, error) &&
         pieces_end (pieces, self.span->end, error);
}
