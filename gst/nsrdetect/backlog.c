/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "backlog.h"

struct GstNsrBacklog {
  const GstNsrSnapshot *snapshot;
  GstNsrActor *next;
  gboolean in_region; /* the oldest held frame is */
  GstNsrQueue queue;
};

GstNsrBacklog *
gst_nsr_backlog_new (const GstNsrSnapshot *snapshot, GstNsrActor *next)
{
  GstNsrBacklog *self = g_new (GstNsrBacklog, 1);

  *self = (GstNsrBacklog){.snapshot = snapshot, .next = next};
  return self;
}

void
gst_nsr_backlog_free (GstNsrBacklog *self)
{
  gst_nsr_backlog_reset (self);
  g_free (self);
}

void
gst_nsr_backlog_reset (GstNsrBacklog *self)
{
  gst_nsr_queue_clear (&self->queue);
  self->in_region = FALSE;
}

void
gst_nsr_backlog_put (GstNsrBacklog *self, const GstNsrItem *item)
{
  gst_nsr_queue_push (&self->queue, item);
}

/* Releases the items that no audio is ahead of. Returns the oldest audio if it starts before
 * `limit`. */
static inline const GstNsrItem *
next_audio (GstNsrBacklog *self, guint64 limit)
{
  const GstNsrItem *head;

  while ((head = gst_nsr_queue_peek (&self->queue))) {
    if (G_LIKELY (head->kind == GST_NSR_ITEM_AUDIO))
      return head->start < limit ? head : NULL;

    GstNsrItem item = gst_nsr_queue_pop (&self->queue);

    gst_nsr_actor_put (self->next, &item);
  }
  return NULL;
}

/* Whether the meta would call `head` the last audio if its region ended at `limit`. */
static inline gboolean
would_be_last (const GstNsrBacklog *self, const GstNsrItem *head, guint64 limit)
{
  const GstNsrItem *item;

  if (!self->in_region || !self->snapshot->attach_meta)
    return FALSE;
  if (head->end >= limit)
    return TRUE;
  for (guint i = 1; (item = gst_nsr_queue_peek_nth (&self->queue, i)); i++)
    if (item->kind == GST_NSR_ITEM_AUDIO || item->start >= limit)
      return item->start >= limit;
  return TRUE;
}

static inline void
release_audio (GstNsrBacklog *self, guint64 end, gboolean last)
{
  GstNsrItem item = gst_nsr_queue_pop_until (&self->queue, end, &self->snapshot->info);

  item.in_region = self->in_region;
  item.last = last;
  gst_nsr_actor_put (self->next, &item);
}

void
gst_nsr_backlog_put_edge (GstNsrBacklog *self, GstNsrItem *edge)
{
  const GstNsrItem *head;

  while ((head = next_audio (self, edge->end)))
    release_audio (self, edge->end, would_be_last (self, head, edge->end));
  self->in_region = edge->kind == GST_NSR_ITEM_REGION_START;
  gst_nsr_actor_put (self->next, edge);
}

void
gst_nsr_backlog_release (GstNsrBacklog *self, guint64 decided, guint64 overdue)
{
  const GstNsrItem *head;

  while ((head = next_audio (self, decided))) {
    /* The region may yet end at `decided`, and then it needs a frame to carry `last`. */
    const guint64 end = MIN (head->end, decided) - would_be_last (self, head, decided);

    if (end < head->end && (head->start >= overdue || end == head->start))
      break;
    release_audio (self, end, FALSE);
  }
}

guint64
gst_nsr_backlog_get_bytes (const GstNsrBacklog *self)
{
  return gst_nsr_queue_get_bytes (&self->queue);
}
