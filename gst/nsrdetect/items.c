/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "items.h"

#include "buffers.h"
#include "times.h"

#define FIRST_CAPACITY 16

/* Times follow the buffer's own timestamp, so its pieces keep whatever jitter it has. */
static GstNsrItem
cut_piece (const GstNsrItem *item, guint64 start, guint64 end, const GstAudioInfo *info)
{
  const guint frame_size = GST_AUDIO_INFO_BPF (info), rate = GST_AUDIO_INFO_RATE (info);
  GstNsrItem piece = *item;

  piece.start = start;
  piece.end = end;
  piece.size = (end - start) * frame_size;
  piece.anchored = item->anchored && start == item->start;
  piece.last = item->last && end == item->end;
  piece.buffer = gst_nsr_buffer_cut (item->buffer, frame_size, start - item->start, end - start);
  GST_BUFFER_PTS (piece.buffer) = gst_nsr_time_add (
      GST_BUFFER_PTS (item->buffer), gst_nsr_time_between (item->start, start, rate));
  GST_BUFFER_DURATION (piece.buffer) = gst_nsr_time_between (start, end, rate);
  return piece;
}

GstNsrItem
gst_nsr_item_split (GstNsrItem *item, guint64 at, const GstAudioInfo *info)
{
  const GstNsrItem whole = *item, front = cut_piece (&whole, whole.start, at, info);

  *item = cut_piece (&whole, at, whole.end, info);
  gst_buffer_unref (whole.buffer);
  return front;
}

static gsize
count_bytes (const GstNsrItem *item)
{
  return MAX (item->size, GST_NSR_MIN_ITEM_BYTES);
}

void
gst_nsr_queue_clear (GstNsrQueue *queue)
{
  while (queue->length > 0) {
    GstNsrItem item = gst_nsr_queue_pop (queue);

    gst_clear_mini_object (&item.object);
  }
  g_clear_pointer (&queue->rest, gst_queue_array_free);
}

void
gst_nsr_queue_push (GstNsrQueue *queue, const GstNsrItem *item)
{
  queue->bytes += count_bytes (item);
  if (queue->length++ == 0) {
    queue->head = *item;
    return;
  }
  if (G_UNLIKELY (!queue->rest))
    queue->rest = gst_queue_array_new_for_struct (sizeof (GstNsrItem), FIRST_CAPACITY);
  gst_queue_array_push_tail_struct (queue->rest, (gpointer) item);
}

GstNsrItem
gst_nsr_queue_pop (GstNsrQueue *queue)
{
  const GstNsrItem item = queue->head;

  queue->bytes -= count_bytes (&item);
  if (--queue->length > 0)
    queue->head = *(const GstNsrItem *) gst_queue_array_pop_head_struct (queue->rest);
  return item;
}

GstNsrItem
gst_nsr_queue_pop_until (GstNsrQueue *queue, guint64 end, const GstAudioInfo *info)
{
  if (G_LIKELY (end >= queue->head.end))
    return gst_nsr_queue_pop (queue);

  queue->bytes -= count_bytes (&queue->head);

  const GstNsrItem front = gst_nsr_item_split (&queue->head, end, info);

  queue->bytes += count_bytes (&queue->head);
  return front;
}

const GstNsrItem *
gst_nsr_queue_peek_nth (const GstNsrQueue *queue, guint index)
{
  if (index >= queue->length)
    return NULL;
  return index == 0 ? &queue->head : gst_queue_array_peek_nth_struct (queue->rest, index - 1);
}
