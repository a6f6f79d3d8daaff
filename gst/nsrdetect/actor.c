/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "actor.h"

#include "times.h"

struct GstNsrActor {
  const GstNsrSnapshot *snapshot;
  GstNsrFader *next;
  gboolean has_had_region;
  gboolean is_keeping; /* the latest audio was kept */
  guint64 reprieve;    /* frames to keep in any case, so that a new action has some to fade out */
  GstNsrQueue waiting;
};

GstNsrActor *
gst_nsr_actor_new (const GstNsrSnapshot *snapshot, GstNsrFader *next)
{
  GstNsrActor *self = g_new (GstNsrActor, 1);

  *self = (GstNsrActor){.snapshot = snapshot, .next = next};
  return self;
}

void
gst_nsr_actor_free (GstNsrActor *self)
{
  gst_nsr_actor_reset (self);
  g_free (self);
}

void
gst_nsr_actor_reset (GstNsrActor *self)
{
  gst_nsr_queue_clear (&self->waiting);
  self->has_had_region = self->is_keeping = FALSE;
  self->reprieve = 0;
}

static inline void
hand_on (GstNsrActor *self, GstNsrItem *item, GstNsrFate fate)
{
  item->fate = fate;
  if (G_LIKELY (item->kind == GST_NSR_ITEM_AUDIO)) {
    self->is_keeping = fate == GST_NSR_FATE_KEEP;
  } else if (item->kind == GST_NSR_ITEM_HOLE || item->kind == GST_NSR_ITEM_STRETCH_END) {
    self->is_keeping = FALSE;
    self->reprieve = 0;
  }
  gst_nsr_fader_put (self->next, item);
}

void
gst_nsr_actor_end_wait (GstNsrActor *self, GstNsrFate fate)
{
  while (gst_nsr_queue_peek (&self->waiting)) {
    GstNsrItem item = gst_nsr_queue_pop (&self->waiting);

    hand_on (self, &item, fate);
  }
}

/* Keeps the frames of `item` that are reprieved. Returns whether it has others. */
static gboolean
use_reprieve (GstNsrActor *self, GstNsrItem *item)
{
  const guint64 end = item->start + self->reprieve;

  self->reprieve = gst_nsr_subtract (end, item->end);
  if (item->in_region || item->end <= end) {
    hand_on (self, item, GST_NSR_FATE_KEEP);
    return FALSE;
  }

  GstNsrItem front = gst_nsr_item_split (item, end, &self->snapshot->info);

  hand_on (self, &front, GST_NSR_FATE_KEEP);
  return TRUE;
}

void
gst_nsr_actor_put (GstNsrActor *self, GstNsrItem *item)
{
  const GstNsrPolicy *policy = &self->snapshot->policy;
  const gboolean is_audio = item->kind == GST_NSR_ITEM_AUDIO;

  if (G_UNLIKELY (item->kind == GST_NSR_ITEM_REGION_START)) {
    gst_nsr_actor_end_wait (self, GST_NSR_FATE_KEEP);
    self->has_had_region = TRUE;
  }
  if (G_UNLIKELY (self->reprieve > 0) && is_audio && !use_reprieve (self, item))
    return;

  if (G_UNLIKELY (policy->keeps_pauses) && self->has_had_region &&
      (gst_nsr_queue_peek (&self->waiting) || (is_audio && !item->in_region)))
    gst_nsr_queue_push (&self->waiting, item);
  else
    hand_on (self, item, item->in_region ? GST_NSR_FATE_KEEP : policy->fate);
}

void
gst_nsr_actor_change_action (GstNsrActor *self, gboolean passed_untouched)
{
  const GstNsrSnapshot *snapshot = self->snapshot;

  gst_nsr_actor_end_wait (self, snapshot->policy.fate);
  self->reprieve = self->is_keeping || passed_untouched
                       ? gst_nsr_limit_to_frames (snapshot->fade_time, snapshot->detector.rate)
                       : 0;
}

guint64
gst_nsr_actor_get_bytes (const GstNsrActor *self)
{
  return gst_nsr_queue_get_bytes (&self->waiting);
}
