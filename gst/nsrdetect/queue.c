/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "queue.h"

#define FIRST_CAPACITY 16

void
gst_nsr_queue_grow (GstNsrQueue *queue)
{
  const gsize capacity = MAX (2 * queue->capacity, FIRST_CAPACITY);
  GstNsrItem *items = g_new (GstNsrItem, capacity);

  for (gsize i = 0; i < queue->length; i++)
    items[i] = *gst_nsr_queue_at (queue, i);
  g_free (queue->items);
  queue->items = items;
  queue->capacity = capacity;
  queue->head = 0;
}

void
gst_nsr_queue_clear (GstNsrQueue *queue)
{
  while (queue->length > 0) {
    GstNsrItem item = gst_nsr_queue_pop (queue);

    gst_clear_buffer (&item.buffer);
    gst_clear_event (&item.event);
  }
  g_free (queue->items);
  *queue = (GstNsrQueue){0};
}

void
gst_nsr_queue_shorten_head (GstNsrQueue *queue, GstBuffer *rest, guint64 start)
{
  GstNsrItem *head = gst_nsr_queue_at (queue, 0);
  const gsize size = gst_buffer_get_size (rest), bytes = MAX (size, GST_NSR_MIN_ITEM_BYTES);

  queue->bytes -= head->bytes - bytes;
  gst_buffer_unref (head->buffer);
  head->buffer = rest;
  head->start = start;
  head->bytes = bytes;
}

gboolean
gst_nsr_queue_has_more_before (const GstNsrQueue *queue, guint64 limit)
{
  for (gsize i = 1; i < queue->length; i++) {
    const GstNsrItem *item = gst_nsr_queue_at (queue, i);

    if (item->start >= limit)
      return FALSE;
    if (item->buffer)
      return TRUE;
  }
  return FALSE;
}
