/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "hold.h"

#include "buffers.h"

/* Times follow the buffer's own timestamp, so its pieces keep whatever jitter it has. */
static GstBuffer *
cut_piece (const GstNsrOutput *output, const GstNsrItem *item, guint64 start, guint64 end)
{
  GstBuffer *piece = gst_nsr_buffer_cut (item->buffer, GST_AUDIO_INFO_BPF (output->info),
                                         start - item->start, end - start);

  GST_BUFFER_PTS (piece) =
      gst_nsr_time_add (GST_BUFFER_PTS (item->buffer),
                        gst_nsr_timeline_get_duration (output->input, item->start, start));
  GST_BUFFER_DURATION (piece) = gst_nsr_timeline_get_duration (output->input, start, end);
  return piece;
}

/* Sends the oldest buffer's frames before `end`. */
static void
send_head (GstNsrHold *hold, guint64 end, gboolean last)
{
  const GstNsrItem *head = gst_nsr_queue_at (&hold->queue, 0);
  const guint64 start = head->start;
  GstBuffer *buffer;

  if (G_LIKELY (end == head->end)) {
    buffer = gst_nsr_queue_pop (&hold->queue).buffer;
  } else {
    buffer = cut_piece (hold->output, head, start, end);
    gst_nsr_queue_shorten_head (&hold->queue, cut_piece (hold->output, head, end, head->end), end);
  }
  gst_nsr_output_audio (hold->output, buffer, start, end, hold->region, last);
}

/* Sends the events that no buffer is ahead of. Returns the oldest buffer if it starts before
 * `limit`. */
static inline const GstNsrItem *
next_audio (GstNsrHold *hold, guint64 limit)
{
  while (hold->queue.length > 0) {
    const GstNsrItem *head = gst_nsr_queue_at (&hold->queue, 0);

    if (G_LIKELY (head->buffer))
      return head->start < limit ? head : NULL;
    gst_nsr_output_event (hold->output, gst_nsr_queue_pop (&hold->queue).event);
  }
  return NULL;
}

/* Whether the meta would call the oldest buffer the last if its region ended at `limit`. */
static inline gboolean
head_would_be_last (const GstNsrHold *hold, guint64 limit)
{
  return hold->output->attach_meta && hold->region &&
         !gst_nsr_queue_has_more_before (&hold->queue, limit);
}

void
gst_nsr_hold_release_to_edge (GstNsrHold *hold, guint64 edge)
{
  const GstNsrItem *head;

  while ((head = next_audio (hold, edge)))
    send_head (hold, MIN (head->end, edge), head_would_be_last (hold, edge));
}

void
gst_nsr_hold_release (GstNsrHold *hold, guint64 decided, guint64 overdue)
{
  const GstNsrItem *head;

  while ((head = next_audio (hold, decided))) {
    /* The region may yet end at `decided`, and then it needs a frame to carry `last`. */
    const guint64 end = MIN (head->end, decided) - head_would_be_last (hold, decided);

    if (end < head->end && (head->start >= overdue || end == head->start))
      break;
    send_head (hold, end, FALSE);
  }
}

void
gst_nsr_hold_return_borrowed (GstNsrHold *hold)
{
  if (hold->queue.length == 0)
    return;

  GstNsrItem *newest = gst_nsr_queue_at (&hold->queue, hold->queue.length - 1);

  if (G_UNLIKELY (newest->buffer && gst_nsr_buffer_is_borrowed (newest->buffer)))
    newest->buffer = gst_nsr_buffer_detach (newest->buffer);
}
