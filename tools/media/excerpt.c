/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "excerpt.h"

#include "gst/nsrdetect/ramp.h"

/* Of a time to the nanosecond, which is far less than a frame. */
#define ROUNDING 10

typedef struct {
  Pieces *pieces;
  const Span *span, *last; /* being written, and the final one */
  Span all;
  GstClockTime fade_in, fade_out; /* 0 at an end where nothing is cut off */
} Excerpt;

static void
fade (const Excerpt *self, Block *block)
{
  const BlockFormat *format = block->format;
  const guint64 in = GST_CLOCK_TIME_TO_FRAMES (self->fade_in, format->rate);
  const guint64 out = GST_CLOCK_TIME_TO_FRAMES (self->fade_out, format->rate);
  const guint64 before =
      GST_CLOCK_TIME_TO_FRAMES (block->time - MIN (self->all.start, block->time), format->rate);
  const guint64 left = MAX (GST_CLOCK_TIME_TO_FRAMES (self->all.end - block->time, format->rate),
                            (guint64) block->frames);
  if (before >= in && left - block->frames >= out)
    return;

  GstAudioInfo info;
  gst_audio_info_set_format (&info, format->sample, format->rate, format->layout.nb_channels, NULL);
  GstMapInfo map;
  gst_buffer_map (block->samples, &map, GST_MAP_READWRITE);
  if (before < in)
    gst_nsr_ramp_apply (&info, map.data, block->frames, before, in, GST_NSR_RAMP_IN);
  if (left - block->frames < out)
    gst_nsr_ramp_apply (&info, map.data, block->frames, left - 1, MIN (out, before + left),
                        GST_NSR_RAMP_OUT);
  gst_buffer_unmap (block->samples, &map);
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
excerpt_write (Reader *reader, Pieces *pieces, const Span *spans, guint count, Span whole,
               GstClockTime fade_time, GError **error)
{
  Excerpt self = {.pieces = pieces,
                  .span = spans,
                  .last = &spans[count - 1],
                  .all = {spans->start, spans[count - 1].end}};
  self.fade_in = self.all.start > whole.start + ROUNDING ? fade_time : 0;
  self.fade_out = self.all.end + ROUNDING < whole.end ? fade_time : 0;
  pieces_begin (pieces, spans, 1);
  return reader_run_pass (reader, copy_block, &self, error) &&
         pieces_end (pieces, self.span->end, error);
}
