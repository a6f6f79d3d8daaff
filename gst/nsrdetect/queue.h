/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The buffers and events that are held back, in stream order. A zeroed queue is empty. */
#pragma once

#include <gst/gst.h>

/* Holding anything costs about this much memory, however little audio it has. */
#define GST_NSR_MIN_ITEM_BYTES 512

typedef struct {
  GstBuffer *buffer; /* NULL for an event */
  GstEvent *event;
  guint64 start,
      end;     /* the buffer's frames; holes lie between one's end and the next one's start */
  gsize bytes; /* what the item counts against `max-hold-bytes` */
} GstNsrItem;

/* A ring whose operations are inline, since they run several times for every buffer. */
typedef struct {
  GstNsrItem *items;
  gsize capacity; /* 0 or a power of two */
  gsize head;
  gsize length;
  guint64 bytes;
} GstNsrQueue;

void gst_nsr_queue_grow (GstNsrQueue *queue);
/* Frees all items and the ring. */
void gst_nsr_queue_clear (GstNsrQueue *queue);

static inline GstNsrItem *
gst_nsr_queue_at (const GstNsrQueue *queue, gsize index)
{
  return &queue->items[(queue->head + index) & (queue->capacity - 1)];
}

/* Takes the item's buffer or event. */
static inline void
gst_nsr_queue_push (GstNsrQueue *queue, GstNsrItem item)
{
  if (G_UNLIKELY (queue->length == queue->capacity))
    gst_nsr_queue_grow (queue);
  item.bytes = MAX (item.bytes, GST_NSR_MIN_ITEM_BYTES);
  queue->bytes += item.bytes;
  *gst_nsr_queue_at (queue, queue->length++) = item;
}

/* Removes the oldest item, whose buffer or event is now the caller's. */
static inline GstNsrItem
gst_nsr_queue_pop (GstNsrQueue *queue)
{
  const GstNsrItem item = *gst_nsr_queue_at (queue, 0);

  queue->head++;
  queue->length--;
  queue->bytes -= item.bytes;
  return item;
}

/* Takes `rest`, the frames from `start` on, in place of the oldest item's buffer. */
void gst_nsr_queue_shorten_head (GstNsrQueue *queue, GstBuffer *rest, guint64 start);

/* Whether a buffer other than the oldest item has frames before `limit`. */
gboolean gst_nsr_queue_has_more_before (const GstNsrQueue *queue, guint64 limit);
