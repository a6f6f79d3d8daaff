/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Items are what passes from one stage of the element to the next, always in stream order. A
 * function that is given an item takes its object. Frames are numbered as in timeline.h. */
#pragma once

#include <gst/audio/audio.h>
#include <gst/base/gstqueuearray.h>
#include <stdbool.h>

#include "policy.h"

/* Holding anything costs about this much memory, however little audio it has. */
#define GST_NSR_MIN_ITEM_BYTES 512

typedef enum {
  GST_NSR_ITEM_AUDIO, /* a buffer, with a timestamp and a duration */
  GST_NSR_ITEM_HOLE,  /* frames that never came; with the GAP event that told of it, if any */
  GST_NSR_ITEM_EVENT, /* a serialized event */
  GST_NSR_ITEM_REGION_START, /* an nsr-start message */
  GST_NSR_ITEM_REGION_END,   /* an nsr-region message */
  GST_NSR_ITEM_STRETCH_END,
} GstNsrItemKind;

typedef struct {
  union {
    GstMiniObject *object;
    GstBuffer *buffer;
    GstEvent *event;
    GstMessage *message;
  };
  guint64 start, end; /* the frames of audio, a hole or a region; an edge is at `end` */
  gsize size;         /* of the audio, in bytes */
  GstNsrItemKind kind;
  GstNsrFate fate; /* of audio, once the action has decided it */
  bool anchored;   /* the timeline has an anchor at the audio's first frame */
  bool presumed;   /* the hole stands for a stall, so it may not be real */
  bool in_region;
  bool last; /* the audio is the last of its region */
} GstNsrItem;

/* Cuts audio at frame `at`, and returns the part before it. `item` keeps the rest. */
GstNsrItem gst_nsr_item_split (GstNsrItem *item, guint64 at, const GstAudioInfo *info);

/* A zeroed queue is empty. Its fields are private. */
typedef struct {
  GstNsrItem
      head; /* kept apart, since it is looked at for every buffer and often is all there is */
  GstQueueArray *rest;
  guint length;
  guint64 bytes;
} GstNsrQueue;

/* Frees all items and the queue's memory. */
void gst_nsr_queue_clear (GstNsrQueue *queue);
void gst_nsr_queue_push (GstNsrQueue *queue, const GstNsrItem *item);
/* Removes the oldest item, which exists. */
GstNsrItem gst_nsr_queue_pop (GstNsrQueue *queue);
/* Removes the frames before `end` from the oldest item, which is audio that starts before there. */
GstNsrItem gst_nsr_queue_pop_until (GstNsrQueue *queue, guint64 end, const GstAudioInfo *info);
/* The item at `index`, counted from the oldest, or NULL. */
const GstNsrItem *gst_nsr_queue_peek_nth (const GstNsrQueue *queue, guint index);

/* The oldest item, or NULL. */
static inline const GstNsrItem *
gst_nsr_queue_peek (const GstNsrQueue *queue)
{
  return queue->length > 0 ? &queue->head : NULL;
}

/* What the items count against `max-hold-bytes`. */
static inline guint64
gst_nsr_queue_get_bytes (const GstNsrQueue *queue)
{
  return queue->bytes;
}
