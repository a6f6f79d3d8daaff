/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A first-in, first-out queue whose items lie side by side, so that they can be searched and
 * written in bulk. Adding to it moves them. */
#pragma once

#include <glib.h>

typedef struct {
  gsize item_size;
  guint8 *items;
  gsize first, end, capacity; /* in items */
} NsrQueue;

#define NSR_QUEUE_OF(type) ((NsrQueue){.item_size = sizeof (type)})
#define NSR_QUEUE_AT(queue, type, index)                                                           \
  ((type *) (gpointer) (queue)->items + (queue)->first + (index))
#define NSR_QUEUE_PUSH(queue, type, item)                                                          \
  (*(type *) nsr_queue_reserve (queue, 1) = (item), (void) (queue)->end++)

void nsr_queue_make_room (NsrQueue *queue, gsize count);

static inline void
nsr_queue_clear (NsrQueue *queue)
{
  g_clear_pointer (&queue->items, g_free);
  queue->first = queue->end = queue->capacity = 0;
}

static inline gsize
nsr_queue_length (const NsrQueue *queue)
{
  return queue->end - queue->first;
}

/* Room for `count` items, at least one, after the last. Raising `end` adds them. */
static inline gpointer
nsr_queue_reserve (NsrQueue *queue, gsize count)
{
  if (G_UNLIKELY (count > queue->capacity - queue->end))
    nsr_queue_make_room (queue, count);
  return queue->items + queue->end * queue->item_size;
}

static inline void
nsr_queue_drop (NsrQueue *queue, gsize count)
{
  queue->first += count;
}

static inline void
nsr_queue_empty (NsrQueue *queue)
{
  queue->first = queue->end = 0;
}

/* An empty queue of `type` with the memory of `queue`, which is zeroed or was such a queue. */
#define NSR_QUEUE_REUSING(queue, type)                                                             \
  ((NsrQueue){.item_size = sizeof (type), .items = (queue).items, .capacity = (queue).capacity})
