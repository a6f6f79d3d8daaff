/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "fader.h"

#include "ramp.h"
#include "times.h"

struct GstNsrFader {
  const GstNsrSnapshot *snapshot;
  GstNsrSender *next;
  guint64 fade_in_length, faded_in;
  guint64 end;       /* of the audio that waits, which has no holes */
  GstNsrQueue queue; /* it starts with audio */
};

GstNsrFader *
gst_nsr_fader_new (const GstNsrSnapshot *snapshot, GstNsrSender *next)
{
  GstNsrFader *self = g_new (GstNsrFader, 1);

  *self = (GstNsrFader){.snapshot = snapshot, .next = next};
  return self;
}

void
gst_nsr_fader_free (GstNsrFader *self)
{
  gst_nsr_fader_reset (self);
  g_free (self);
}

void
gst_nsr_fader_reset (GstNsrFader *self)
{
  gst_nsr_queue_clear (&self->queue);
  self->fade_in_length = self->faded_in = 0;
}

/* The snapshot's format may be that of later audio. */
static const GstAudioInfo *
get_format (const GstNsrFader *self)
{
  return gst_nsr_sender_get_format (self->next);
}

static guint64
get_fade_length (const GstNsrFader *self)
{
  const GstClockTime time = self->snapshot->fade_time;

  return time > 0 ? gst_nsr_limit_to_frames (time, GST_AUDIO_INFO_RATE (get_format (self))) : 0;
}

static void
fade (const GstNsrFader *self, GstNsrItem *item, guint64 distance, guint64 length,
      GstNsrRampDirection direction)
{
  GstMapInfo map;

  if (GST_BUFFER_FLAG_IS_SET (item->buffer, GST_BUFFER_FLAG_GAP))
    return;
  item->buffer = gst_buffer_make_writable (item->buffer);
  if (gst_buffer_map (item->buffer, &map, GST_MAP_READWRITE)) {
    gst_nsr_ramp_apply (get_format (self), map.data, item->end - item->start, distance, length,
                        direction);
    gst_buffer_unmap (item->buffer, &map);
  }
}

/* Hands on the items that end by frame `limit`, and fades out the last `length` frames. */
static void
release (GstNsrFader *self, guint64 limit, guint64 length)
{
  const GstNsrItem *head;

  while ((head = gst_nsr_queue_peek (&self->queue)) &&
         (head->kind != GST_NSR_ITEM_AUDIO || head->end <= limit)) {
    GstNsrItem item = gst_nsr_queue_pop (&self->queue);

    if (item.kind == GST_NSR_ITEM_AUDIO && item.end + length > self->end)
      fade (self, &item, self->end - 1 - item.start, length, GST_NSR_RAMP_OUT);
    gst_nsr_sender_put (self->next, &item);
  }
}

void
gst_nsr_fader_flush (GstNsrFader *self)
{
  release (self, self->end, 0);
}

void
gst_nsr_fader_cut (GstNsrFader *self)
{
  const GstNsrItem *head = gst_nsr_queue_peek (&self->queue);
  const guint64 length = get_fade_length (self);

  if (head)
    release (self, self->end, MIN (length, self->end - head->start));
  self->fade_in_length = length;
  self->faded_in = 0;
}

static void
keep (GstNsrFader *self, GstNsrItem *item)
{
  if (self->faded_in < self->fade_in_length) {
    fade (self, item, self->faded_in, self->fade_in_length, GST_NSR_RAMP_IN);
    self->faded_in += item->end - item->start;
  }
  self->end = item->end;
  gst_nsr_queue_push (&self->queue, item);
  release (self, gst_nsr_subtract (self->end, get_fade_length (self)), 0);
}

static void
put_while_fading (GstNsrFader *self, GstNsrItem *item)
{
  if (item->kind == GST_NSR_ITEM_AUDIO && item->fate == GST_NSR_FATE_KEEP) {
    keep (self, item);
    return;
  }
  if (item->kind == GST_NSR_ITEM_AUDIO || item->kind == GST_NSR_ITEM_HOLE) {
    gst_nsr_fader_cut (self);
  } else if (item->kind == GST_NSR_ITEM_STRETCH_END) {
    gst_nsr_fader_flush (self);
    self->fade_in_length = 0;
  }
  if (gst_nsr_queue_peek (&self->queue))
    gst_nsr_queue_push (&self->queue, item);
  else
    gst_nsr_sender_put (self->next, item);
}

void
gst_nsr_fader_put (GstNsrFader *self, GstNsrItem *item)
{
  if (self->snapshot->fade_time > 0 || self->faded_in < self->fade_in_length ||
      gst_nsr_queue_peek (&self->queue))
    put_while_fading (self, item);
  else
    gst_nsr_sender_put (self->next, item);
}

void
gst_nsr_fader_hurry (GstNsrFader *self, guint64 overdue)
{
  if (!gst_nsr_queue_peek (&self->queue))
    return;

  const guint64 length = get_fade_length (self), safe = gst_nsr_subtract (self->end, length);

  release (self, safe, 0);

  const GstNsrItem *head = gst_nsr_queue_peek (&self->queue);

  if (head && head->start < safe && head->start + length < overdue) {
    GstNsrItem front = gst_nsr_queue_pop_until (&self->queue, safe, get_format (self));

    gst_nsr_sender_put (self->next, &front);
  }
}

guint64
gst_nsr_fader_get_bytes (const GstNsrFader *self)
{
  return gst_nsr_queue_get_bytes (&self->queue);
}
