/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "watchdog.h"

#include "times.h"

struct GstNsrWatchdog {
  GstPad *pad;
  GstNsrStallFunc on_stall;
  gpointer data;

  GMutex lock; /* for all below; taken after the stream lock */
  GCond changed;
  GThread *thread;
  gboolean stopping;
  GstClock *clock;
  GstClockID wait; /* the thread's, while it waits for the clock */
  GstClockTime since, timeout;
};

GstNsrWatchdog *
gst_nsr_watchdog_new (GstPad *pad, GstNsrStallFunc on_stall, gpointer data)
{
  GstNsrWatchdog *self = g_new0 (GstNsrWatchdog, 1);

  self->pad = pad;
  self->on_stall = on_stall;
  self->data = data;
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  return self;
}

void
gst_nsr_watchdog_free (GstNsrWatchdog *self)
{
  gst_nsr_watchdog_stop (self);
  g_cond_clear (&self->changed);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static gboolean
is_armed (const GstNsrWatchdog *self)
{
  return self->clock && self->timeout > 0 && !self->stopping;
}

/* Clocks compare times as signed numbers. */
static GstClockTime
get_deadline (const GstNsrWatchdog *self)
{
  const GstClockTime deadline = gst_nsr_time_add (self->since, self->timeout);

  return MIN (deadline, G_MAXINT64 / 2);
}

static void
wait_for_deadline (GstNsrWatchdog *self)
{
  GstClockID wait = gst_clock_new_single_shot_id (self->clock, get_deadline (self));

  self->wait = wait;
  g_mutex_unlock (&self->lock);
  gst_clock_id_wait (wait, NULL);
  g_mutex_lock (&self->lock);
  self->wait = NULL;
  gst_clock_id_unref (wait);
}

static gboolean
is_flushing (GstPad *pad)
{
  GST_OBJECT_LOCK (pad);
  const gboolean flushing = GST_PAD_IS_FLUSHING (pad);
  GST_OBJECT_UNLOCK (pad);
  return flushing;
}

/* While the streaming thread is busy or is held up downstream, it has the stream lock, and it arms
 * the watchdog anew before it lets go. */
static void
report_if_stalled (GstNsrWatchdog *self)
{
  g_mutex_unlock (&self->lock);
  GST_PAD_STREAM_LOCK (self->pad);
  g_mutex_lock (&self->lock);

  const GstClockTime now = is_armed (self) ? gst_clock_get_time (self->clock) : 0;

  if (is_armed (self) && now >= get_deadline (self)) {
    const GstClockTime waited = now - self->since;

    self->timeout = 0;
    g_mutex_unlock (&self->lock);
    const GstClockTime longer = is_flushing (self->pad) ? 0 : self->on_stall (self->data, waited);
    g_mutex_lock (&self->lock);
    if (self->timeout == 0)
      self->timeout = longer;
  }
  GST_PAD_STREAM_UNLOCK (self->pad);
}

static gpointer
watch (gpointer data)
{
  GstNsrWatchdog *self = data;

  g_mutex_lock (&self->lock);
  while (!self->stopping) {
    if (!is_armed (self))
      g_cond_wait (&self->changed, &self->lock);
    else if (gst_clock_get_time (self->clock) < get_deadline (self))
      wait_for_deadline (self);
    else
      report_if_stalled (self);
  }
  g_mutex_unlock (&self->lock);
  return NULL;
}

static void
wake (GstNsrWatchdog *self)
{
  if (self->wait)
    gst_clock_id_unschedule (self->wait);
  else
    g_cond_signal (&self->changed);
}

/* Most buffers move the deadline later. The thread then wakes too early, and waits again. */
static void
start_wait (GstNsrWatchdog *self)
{
  if (!is_armed (self))
    return;
  self->since = gst_clock_get_time (self->clock);
  if (!self->thread)
    self->thread = g_thread_new ("nsrdetect:watch", watch, self);
  else if (!self->wait || gst_clock_id_get_time (self->wait) > get_deadline (self))
    wake (self);
}

void
gst_nsr_watchdog_set_clock (GstNsrWatchdog *self, GstClock *clock)
{
  g_mutex_lock (&self->lock);
  if (gst_object_replace ((GstObject **) &self->clock, (GstObject *) clock)) {
    wake (self);
    start_wait (self);
  }
  g_mutex_unlock (&self->lock);
}

void
gst_nsr_watchdog_arm (GstNsrWatchdog *self, GstClockTime timeout)
{
  g_mutex_lock (&self->lock);
  self->timeout = timeout;
  if (timeout == 0)
    wake (self);
  start_wait (self);
  g_mutex_unlock (&self->lock);
}

void
gst_nsr_watchdog_stop (GstNsrWatchdog *self)
{
  g_mutex_lock (&self->lock);
  GThread *thread = self->thread;
  self->stopping = TRUE;
  wake (self);
  g_mutex_unlock (&self->lock);

  if (thread)
    g_thread_join (thread);

  g_mutex_lock (&self->lock);
  self->thread = NULL;
  self->stopping = FALSE;
  self->timeout = 0;
  gst_clear_object (&self->clock);
  g_mutex_unlock (&self->lock);
}
