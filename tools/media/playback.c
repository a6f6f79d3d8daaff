/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "playback.h"

#include "fail.h"
#include "jumps.h"
#include "losses.h"

/* A longer jump is a clock being set, which formats for broadcasting allow at any time. */
#define LONGEST_HOLE (24 * 3600 * GST_SECOND)
#define LONGEST_BROADCAST_HOLE (3600 * GST_SECOND)
#define SILENCE_SIZE (256 * 1024)
/* Headers count a codec's delay and padding, or round. */
#define LENGTH_TOLERANCE (GST_SECOND / 2)
/* Less is the stump of a file that was cut short, or a tag. */
#define SHORTEST_UNREAD (GST_SECOND / 10)
/* More than stamps jitter, and less than a frame of video. */
#define DRIFT_STEP (30 * GST_MSECOND)

typedef struct {
  GstClockTime from;
  GstClockTimeDiff drift;
} Drift;

struct Playback {
  Container *container;
  Track *track;
  JumpFinder jumps;
  gboolean ended;
  Undecoded undecoded_at_end;

  Block next;           /* waits behind a hole */
  gint64 silent_frames; /* left of that hole */

  GstClockTimeDiff origin;
  GstClockTime start;      /* of the first block */
  GstClockTime rate_start; /* when the rate last changed */
  gint rate;               /* 0 before the first block */
  guint64 frames;          /* since `rate_start` */
  GArray *drifts;

  Losses losses;
  GstClockTime stated_length; /* set at the end, if the audio fell short of it */
};

static GstClockTime
get_position (const Playback *self)
{
  return self->rate_start + (self->rate ? GST_FRAMES_TO_CLOCK_TIME (self->frames, self->rate) : 0);
}

/* A FLAC file is kept as a faithful copy, and its checksums leave no doubt. */
static gboolean
accept_losses (const Playback *self, GError **error)
{
  if (!g_str_equal (self->container->format->iformat->name, "flac"))
    return TRUE;
  return fail (error, "is corrupt: frames are damaged or missing at %.2f s",
               (gdouble) get_position (self) / GST_SECOND);
}

static void
begin (Playback *self, const StampedBlock *first)
{
  if (!GST_CLOCK_STIME_IS_VALID (first->stamps.start))
    return;
  const gint rate = first->block.format->rate;
  self->origin = container_find_origin (self->container, first->stamps.start);
  self->frames = GST_CLOCK_TIME_TO_FRAMES (first->stamps.start - self->origin, rate);
  self->rate = rate;
  self->start = get_position (self);
}

static void
follow_drift (Playback *self)
{
  const Drift now = {get_position (self), self->jumps.drift};
  const GArray *drifts = self->drifts;
  const GstClockTimeDiff before =
      drifts->len ? g_array_index (drifts, Drift, drifts->len - 1).drift : 0;
  if (self->container->video && ABS (now.drift - before) >= DRIFT_STEP)
    g_array_append_val (self->drifts, now);
}

static gboolean
account_for (Playback *self, Undecoded undecoded, GstClockTimeDiff jump, GError **error)
{
  const GstClockTime position = get_position (self);
  const gboolean broadcast = self->container->format->iformat->flags & AVFMT_TS_DISCONT;
  const GstClockTimeDiff estimate = track_estimate (self->track, undecoded);
  if (jump <= 0 && undecoded.bytes == 0)
    return TRUE;
  if (jump > (broadcast ? LONGEST_BROADCAST_HOLE : LONGEST_HOLE)) {
    losses_add (&self->losses, LOSS_JUMP, position, jump);
  } else {
    /* Stamps tell the length best, unless they only count the frames that are there. */
    losses_add (&self->losses, undecoded.bytes ? LOSS_UNDECODED : LOSS_HOLE, position,
                jump > estimate / 2 ? jump : estimate);
    self->silent_frames = GST_CLOCK_TIME_TO_FRAMES (MAX (jump, 0), self->rate);
  }
  return accept_losses (self, error);
}

static gboolean
finish (Playback *self, GError **error)
{
  const Undecoded undecoded = self->undecoded_at_end;
  self->undecoded_at_end = (Undecoded){0};
  if (self->rate == 0)
    return fail (error, undecoded.bytes ? "is corrupt: none of its audio can be decoded"
                                        : "holds no audio");

  const GstClockTime length = get_position (self) - self->start;
  const GstClockTime stated = container_get_stated_length (self->container);
  const GstClockTime unread =
      track_estimate (self->track, (Undecoded){.bytes = self->container->unread_bytes});
  if (unread > SHORTEST_UNREAD)
    losses_add (&self->losses, LOSS_UNREAD, get_position (self), unread);
  /* After all the audio that the header promised, the rest is padding or a tag. */
  if (stated > 0 && length + GST_MSECOND >= stated)
    return TRUE;
  if (length + LENGTH_TOLERANCE < stated)
    self->stated_length = stated;
  return account_for (self, undecoded, 0, error);
}

/* Sets `next`, unless the track has ended. */
static gboolean
advance (Playback *self, GError **error)
{
  StampedBlock stamped;
  GstClockTimeDiff jump;
  while (!jump_finder_take (&self->jumps, self->ended, &stamped, &jump)) {
    if (self->ended)
      return finish (self, error);
    if (!track_read (self->track, &stamped, error))
      return FALSE;
    self->ended = !stamped.block.samples;
    if (self->ended)
      self->undecoded_at_end = stamped.undecoded;
    else
      jump_finder_add (&self->jumps, &stamped);
  }
  self->next = stamped.block;
  if (self->rate == 0)
    begin (self, &stamped);
  if (self->rate != self->next.format->rate) {
    self->rate_start = get_position (self);
    self->rate = self->next.format->rate;
    self->frames = 0;
  }
  follow_drift (self);
  return account_for (self, stamped.undecoded, jump, error);
}

static Block
make_silence (Playback *self)
{
  const BlockFormat *format = self->next.format;
  const gint64 frames = MIN (self->silent_frames, SILENCE_SIZE / format->frame_size);
  const gsize size = frames * format->frame_size;
  gpointer samples = g_malloc (size);
  gst_audio_format_info_fill_silence (gst_audio_format_get_info (format->sample), samples, size);
  GstBuffer *buffer = gst_buffer_new_wrapped (samples, size);
  GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_GAP);
  self->silent_frames -= frames;
  return (Block){.samples = buffer, .format = format, .frames = frames};
}

Playback *
playback_new (Container *container, guint threads, GPtrArray *formats, GError **error)
{
  Track *track = track_new (container, threads, formats, error);
  if (!track)
    return NULL;
  Playback *self = g_new0 (Playback, 1);
  self->container = container;
  self->track = track;
  self->drifts = g_array_new (FALSE, FALSE, sizeof (Drift));
  return self;
}

void
playback_free (Playback *self)
{
  block_clear (&self->next);
  jump_finder_clear (&self->jumps);
  track_free (self->track);
  g_array_unref (self->drifts);
  g_free (self);
}

gboolean
playback_read (Playback *self, Block *block, GError **error)
{
  *block = (Block){0};
  if (!self->next.samples && !advance (self, error))
    return FALSE;
  if (self->silent_frames > 0) {
    *block = make_silence (self);
  } else {
    *block = self->next;
    self->next = (Block){0};
  }
  block->time = get_position (self);
  self->frames += block->frames;
  return TRUE;
}

GstClockTimeDiff
playback_get_origin (const Playback *self)
{
  return self->origin;
}

GstClockTime
playback_get_shown_time (const Playback *self, GstClockTime time)
{
  /* The time asked for is a recent one. */
  for (guint i = self->drifts->len; i-- > 0;) {
    const Drift *drift = &g_array_index (self->drifts, Drift, i);
    if (drift->from <= time)
      return MAX ((GstClockTimeDiff) time + drift->drift, 0);
  }
  return time;
}

void
playback_tell_losses (const Playback *self, void (*note) (gpointer data, const gchar *text),
                      gpointer data)
{
  for (LossKind kind = 0; kind < LOSS_KINDS; kind++) {
    g_autofree gchar *text = losses_describe (&self->losses, kind);
    if (text)
      note (data, text);
  }
  if (self->stated_length > 0 && self->losses.tallies[LOSS_JUMP].count == 0) {
    g_autofree gchar *text =
        g_strdup_printf ("has %.2f s of audio, though its header gives %.2f s",
                         (gdouble) (get_position (self) - self->start) / GST_SECOND,
                         (gdouble) self->stated_length / GST_SECOND);
    note (data, text);
  }
}
