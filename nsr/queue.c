/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/queue.h"

#include <string.h>

#define MIN_CAPACITY 64

void
nsr_queue_make_room (NsrQueue *queue, gsize count)
{
  const gsize length = nsr_queue_length (queue);

  if (length > 0)
    memmove (queue->items, queue->items + queue->first * queue->item_size,
             length * queue->item_size);
  queue->first = 0;
  queue->end = length;
  /* Room to spare makes moving cost a constant for each item. */
  if (queue->capacity < 2 * (length + count)) {
    queue->capacity = MAX (3 * (length + count), MIN_CAPACITY);
    queue->items = g_realloc_n (queue->items, queue->capacity, queue->item_size);
  }
}
