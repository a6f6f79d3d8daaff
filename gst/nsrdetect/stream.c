/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stream.h"

#include "debug.h"
#include "messages.h"
#include "times.h"

/* A shorter wait for input may be the scheduler's doing. */
#define MIN_STALL_TIME (200 * GST_MSECOND)
/* The shortest wait that is a stall only because silence came before it. */
#define MIN_STALL_TIME_IN_SILENCE GST_SECOND
/* After a stall, silence is added in so many steps at most until all is decided. */
#define STALL_STEPS 100

typedef enum {
  STATE_OPEN,
  STATE_ENDED,  /* EOS has gone out, by `stop-after` */
  STATE_FAILED, /* an error was posted */
} State;

struct GstNsrStream {
  GstBaseTransform *element;
  GstNsrControls *controls;
  const GstNsrSnapshot *snapshot;

  GstNsrTimeline *timeline;
  GstNsrIntake *intake;
  GstNsrDetection *detection;
  GstNsrBacklog *backlog;
  GstNsrActor *actor;
  GstNsrFader *fader;
  GstNsrSender *sender;

  State state;          /* only a flush opens it again */
  gboolean has_format;  /* the snapshot's is the input's */
  gboolean has_had_eos; /* from upstream */
  gboolean group_done;  /* upstream has said so within this stretch */
  gboolean reverse;     /* everything passes unanalysed */
  GstBuffer *untouched; /* submitted, and still to be passed */
};

GstNsrStream *
gst_nsr_stream_new (GstBaseTransform *element, GstNsrControls *controls)
{
  const GstNsrSnapshot *snapshot = gst_nsr_controls_peek (controls);
  GstNsrStream *self = g_new0 (GstNsrStream, 1);

  self->element = element;
  self->controls = controls;
  self->snapshot = snapshot;
  self->timeline = gst_nsr_timeline_new ();
  self->sender = gst_nsr_sender_new (element, snapshot);
  self->fader = gst_nsr_fader_new (snapshot, self->sender);
  self->actor = gst_nsr_actor_new (snapshot, self->fader);
  self->backlog = gst_nsr_backlog_new (snapshot, self->actor);
  self->detection = gst_nsr_detection_new (GST_ELEMENT (element), snapshot, self->timeline,
                                           self->backlog, self->sender);
  self->intake =
      gst_nsr_intake_new (GST_ELEMENT (element), snapshot, self->timeline, self->detection);
  return self;
}

void
gst_nsr_stream_free (GstNsrStream *self)
{
  gst_nsr_intake_free (self->intake);
  gst_nsr_detection_free (self->detection);
  gst_nsr_backlog_free (self->backlog);
  gst_nsr_actor_free (self->actor);
  gst_nsr_fader_free (self->fader);
  gst_nsr_sender_free (self->sender);
  gst_nsr_timeline_free (self->timeline);
  g_free (self);
}

static void
discard_held (GstNsrStream *self)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_nsr_intake_begin_segment (self->intake, &segment);
  gst_nsr_detection_reset (self->detection);
  gst_nsr_backlog_reset (self->backlog);
  gst_nsr_actor_reset (self->actor);
  gst_nsr_fader_reset (self->fader);
}

static void
flush (GstNsrStream *self)
{
  discard_held (self);
  gst_nsr_sender_reset (self->sender);
  self->state = STATE_OPEN;
  self->reverse = self->has_had_eos = self->group_done = FALSE;
}

void
gst_nsr_stream_stop (GstNsrStream *self)
{
  flush (self);
  gst_nsr_detection_restart (self->detection);
  gst_nsr_sender_restart (self->sender);
  gst_nsr_controls_set_flowing (self->controls, FALSE);
  self->has_format = FALSE;
}

/* Takes `error`, and returns FALSE. */
static gboolean
fail (GstNsrStream *self, GError *error)
{
  if (self->state != STATE_FAILED)
    gst_nsr_post_error (GST_ELEMENT (self->element), error);
  g_error_free (error);
  self->state = STATE_FAILED;
  discard_held (self);
  return FALSE;
}

/* ---- Sending ---- */

/* Sends what is left when no more audio is to come, up to the summary. */
static void
conclude (GstNsrStream *self)
{
  gst_nsr_actor_end_wait (self->actor, GST_NSR_FATE_REMOVE);
  gst_nsr_fader_flush (self->fader);
  gst_nsr_sender_ensure_buffer (self->sender);

  const GstFlowReturn flow = gst_nsr_sender_get_flow (self->sender);

  /* No buffer is left whose flow could take this failure upstream. */
  if (flow < GST_FLOW_EOS)
    GST_ELEMENT_FLOW_ERROR (self->element, flow);
  gst_nsr_detection_post_summary (self->detection);
}

static void
pass_untouched (GstNsrStream *self)
{
  if (self->untouched)
    gst_nsr_sender_pass_buffer (self->sender, g_steal_pointer (&self->untouched));
}

/* Returns whether the stream is still open. */
static inline gboolean
obey_stop_after (GstNsrStream *self)
{
  gboolean cuts;

  if (G_LIKELY (self->snapshot->stop_after == 0) ||
      !gst_nsr_detection_has_had_enough (self->detection, &cuts))
    return TRUE;
  GST_DEBUG_OBJECT (self->element, "stop-after ends the stream");
  if (cuts)
    gst_nsr_fader_cut (self->fader);
  pass_untouched (self);
  conclude (self);
  discard_held (self);
  gst_nsr_sender_pass_event (self->sender, gst_event_new_eos ());
  self->state = STATE_ENDED;
  return FALSE;
}

static inline gboolean
holds_too_much (const GstNsrStream *self)
{
  const guint64 queued =
      gst_nsr_intake_get_bytes (self->intake) + gst_nsr_backlog_get_bytes (self->backlog) +
      gst_nsr_actor_get_bytes (self->actor) + gst_nsr_fader_get_bytes (self->fader);
  const guint64 kept = gst_nsr_detection_get_bytes (self->detection);

  /* The detector and the queues share the buffers that both hold. */
  return MAX (queued, kept) > self->snapshot->max_hold_bytes;
}

/* Holds as little as the decisions allow. */
static gboolean
fit_max_hold_bytes (GstNsrStream *self)
{
  GError *error = NULL;

  if (!gst_nsr_intake_settle (self->intake, &error))
    return fail (self, error);

  const guint64 decided = gst_nsr_detection_follow (self->detection);

  if (!obey_stop_after (self))
    return FALSE;
  gst_nsr_backlog_release (self->backlog, decided, decided);
  gst_nsr_fader_hurry (self->fader, G_MAXUINT64);
  return !holds_too_much (self) ||
         fail (self, g_error_new (NSR_ERROR, NSR_ERROR_NO_MEMORY,
                                  "Holding back more audio would pass max-hold-bytes "
                                  "(%" G_GUINT64_FORMAT ")",
                                  self->snapshot->max_hold_bytes));
}

/* Sends all that is decided. Returns whether the stream is still open. */
static inline gboolean
release (GstNsrStream *self)
{
  const guint64 decided = gst_nsr_detection_follow (self->detection);

  if (!obey_stop_after (self))
    return FALSE;
  if (self->snapshot->detector.live) {
    const guint64 overdue =
        gst_nsr_subtract (gst_nsr_intake_get_end (self->intake), self->snapshot->delay);

    gst_nsr_backlog_release (self->backlog, decided, overdue);
    gst_nsr_fader_hurry (self->fader, overdue);
  } else {
    gst_nsr_backlog_release (self->backlog, decided, 0);
  }
  if (G_UNLIKELY (holds_too_much (self)) && !fit_max_hold_bytes (self))
    return FALSE;
  gst_nsr_sender_mark_time (self->sender);
  return TRUE;
}

/* Returns whether the stream is still open. */
static gboolean
end_stretch (GstNsrStream *self, const gchar *reason)
{
  GError *error = NULL;

  self->group_done = FALSE;
  if (self->state != STATE_OPEN)
    return FALSE;
  return gst_nsr_intake_end_stretch (self->intake, reason, &error) ? obey_stop_after (self)
                                                                   : fail (self, error);
}

/* ---- The snapshot in force ---- */

static gboolean
upstream_is_live (const GstNsrStream *self)
{
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  gboolean live = FALSE;

  if (gst_pad_peer_query (GST_BASE_TRANSFORM_SINK_PAD (self->element), query))
    gst_query_parse_latency (query, &live, NULL, NULL);
  return live;
}

/* Sends what belongs to the old action. Returns whether the stream is still open. */
static gboolean
leave_action (GstNsrStream *self, const GstNsrSnapshot *draft)
{
  GError *error = NULL;

  if (draft->holds != self->snapshot->holds) {
    if (!gst_nsr_intake_settle (self->intake, &error))
      return fail (self, error);
    if (!release (self))
      return FALSE;
  }
  gst_nsr_fader_flush (self->fader);
  return TRUE;
}

static void
enter_action (GstNsrStream *self, gboolean passed_untouched)
{
  gst_nsr_sender_change_action (self->sender);
  gst_nsr_actor_change_action (self->actor,
                               passed_untouched && gst_nsr_intake_is_in_stretch (self->intake));
  if (!self->snapshot->holds) {
    gst_nsr_backlog_release (self->backlog, G_MAXUINT64, 0);
    gst_nsr_fader_reset (self->fader);
  }
}

/* Puts the properties in force for such input. Returns whether the stream is still open. */
static gboolean
configure (GstNsrStream *self, const GstAudioInfo *info, gboolean live)
{
  const GstNsrSnapshot old = *self->snapshot;
  GstNsrSnapshot draft;
  GError *error = NULL;

  if (!gst_nsr_controls_draft (self->controls, info, live, &draft, &error))
    return fail (self, error);
  if (draft.action != old.action && !leave_action (self, &draft))
    return FALSE;
  if (!gst_nsr_detection_configure (self->detection, &draft, &error))
    return fail (self, error);
  gst_nsr_controls_commit (self->controls, &draft);
  if (draft.action != old.action || draft.holds != old.holds)
    enter_action (self, !old.holds);
  if (live && (draft.latency != old.latency || !old.detector.live))
    gst_element_post_message (GST_ELEMENT (self->element),
                              gst_message_new_latency (GST_OBJECT (self->element)));
  return TRUE;
}

/* A stand-in format shows conflicting properties, or a missing GPU or model, before any audio does.
 * It has room for any `channel`, `highpass` and `window-time`; the real one may not. */
static gboolean
configure_without_format (GstNsrStream *self)
{
  g_auto (GValue) channel = G_VALUE_INIT;
  g_auto (GValue) highpass = G_VALUE_INIT;
  GstAudioInfo info;

  gst_nsr_controls_get (self->controls, PROP_CHANNEL, g_value_init (&channel, G_TYPE_INT));
  gst_nsr_controls_get (self->controls, PROP_HIGHPASS, g_value_init (&highpass, G_TYPE_DOUBLE));
  gst_audio_info_set_format (&info, GST_AUDIO_FORMAT_S16,
                             (gint) CLAMP (2 * g_value_get_double (&highpass) + 1, 16000, G_MAXINT),
                             MAX (g_value_get_int (&channel), 0) + 1, NULL);
  return configure (self, &info, FALSE);
}

gboolean
gst_nsr_stream_start (GstNsrStream *self)
{
  return configure_without_format (self);
}

static gboolean
reconfigure (GstNsrStream *self, gboolean live)
{
  const GstAudioInfo info = self->snapshot->info;

  return self->has_format ? configure (self, &info, live) : configure_without_format (self);
}

/* Returns whether the stream is still open. */
static inline gboolean
follow_properties (GstNsrStream *self)
{
  return self->state == STATE_OPEN && (G_LIKELY (!gst_nsr_controls_have_changed (self->controls)) ||
                                       reconfigure (self, self->snapshot->detector.live));
}

/* Call this before a buffer or GAP. Returns whether the stream is still open. */
static inline gboolean
prepare_for_audio (GstNsrStream *self)
{
  if (G_UNLIKELY (!gst_nsr_intake_is_in_stretch (self->intake)) && self->state == STATE_OPEN &&
      self->has_format && !self->reverse) {
    /* Upstream may have changed, or not have known, since it sent the caps. */
    const gboolean live = upstream_is_live (self);

    gst_nsr_controls_set_flowing (self->controls, TRUE);
    if (live != self->snapshot->detector.live)
      return reconfigure (self, live);
  }
  return follow_properties (self);
}

/* ---- Buffers ---- */

static GstFlowReturn
explain_closed (const GstNsrStream *self)
{
  return self->state == STATE_ENDED ? GST_FLOW_EOS : GST_FLOW_ERROR;
}

static gboolean
passes_untouched (const GstNsrStream *self)
{
  return self->reverse || !self->snapshot->holds;
}

GstFlowReturn
gst_nsr_stream_submit (GstNsrStream *self, GstBuffer *buffer)
{
  GError *error = NULL;

  if (G_UNLIKELY (!prepare_for_audio (self) || !self->has_format)) {
    gst_buffer_unref (buffer);
    return self->state == STATE_OPEN ? GST_FLOW_NOT_NEGOTIATED : explain_closed (self);
  }
  if (G_UNLIKELY (self->reverse)) {
    self->untouched = buffer;
    return GST_FLOW_OK;
  }
  if (!self->snapshot->holds)
    self->untouched = gst_buffer_ref (buffer);
  if (G_LIKELY (gst_nsr_intake_put_buffer (self->intake, buffer, &error)))
    return GST_FLOW_OK;
  gst_clear_buffer (&self->untouched);
  fail (self, error);
  return GST_FLOW_ERROR;
}

GstFlowReturn
gst_nsr_stream_send (GstNsrStream *self)
{
  if (G_UNLIKELY (!release (self))) {
    gst_clear_buffer (&self->untouched);
    return explain_closed (self);
  }
  pass_untouched (self);
  return gst_nsr_sender_take_flow (self->sender);
}

/* ---- Events ---- */

static gboolean
pass_event (GstNsrStream *self, GstEvent *event)
{
  if (self->state == STATE_ENDED) {
    gst_event_unref (event);
    return TRUE;
  }
  gst_nsr_sender_pass_event (self->sender, event);
  return !gst_nsr_sender_take_refusal (self->sender);
}

/* An event that has to wait behind audio counts as accepted. */
static gboolean
send_in_order (GstNsrStream *self, GstEvent *event)
{
  GError *error = NULL;

  if (self->state != STATE_OPEN || passes_untouched (self))
    return pass_event (self, event);
  gst_nsr_sender_take_refusal (self->sender);
  if (!gst_nsr_intake_put_event (self->intake, event, &error))
    return fail (self, error);
  release (self);
  return self->state != STATE_FAILED && !gst_nsr_sender_take_refusal (self->sender);
}

static gboolean
handle_gap (GstNsrStream *self, GstEvent *event)
{
  g_autoptr (GstEvent) gap = event;
  GError *error = NULL;

  if (!prepare_for_audio (self))
    return FALSE;
  if (!self->has_format || self->reverse)
    return pass_event (self, g_steal_pointer (&gap));
  gst_nsr_sender_take_refusal (self->sender);
  if (!gst_nsr_intake_put_gap (self->intake, gst_event_ref (gap), &error))
    return fail (self, error);
  if (!release (self))
    return FALSE;
  return self->snapshot->holds ? !gst_nsr_sender_take_refusal (self->sender)
                               : pass_event (self, g_steal_pointer (&gap));
}

static gboolean
handle_caps (GstNsrStream *self, GstEvent *event)
{
  GstAudioInfo info;
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  if (!gst_audio_info_from_caps (&info, caps)) {
    gst_event_unref (event);
    return FALSE;
  }
  /* Refused caps would come again with every buffer, so a failure stops the stream instead. */
  if (!self->has_format || !gst_audio_info_is_equal (&info, &self->snapshot->info)) {
    end_stretch (self, "the format changes");
    self->has_format = configure (self, &info, upstream_is_live (self));
  }
  return send_in_order (self, event);
}

static gboolean
handle_segment (GstNsrStream *self, GstEvent *event)
{
  GstSegment segment;

  gst_event_copy_segment (event, &segment);
  if (segment.format != GST_FORMAT_TIME)
    gst_segment_init (&segment, GST_FORMAT_TIME);
  /* A repeat tells nobody anything new. */
  if (gst_nsr_intake_is_in_stretch (self->intake) &&
      gst_segment_is_equal (&segment, gst_nsr_timeline_get_segment (self->timeline))) {
    gst_event_unref (event);
    return TRUE;
  }

  end_stretch (self, "a new segment begins");
  gst_nsr_intake_begin_segment (self->intake, &segment);
  self->reverse = segment.rate < 0 || segment.applied_rate < 0;
  if (self->reverse)
    gst_nsr_actor_end_wait (self->actor, GST_NSR_FATE_KEEP);
  return send_in_order (self, event);
}

static gboolean
handle_eos (GstNsrStream *self, GstEvent *event)
{
  self->has_had_eos = TRUE;
  if (end_stretch (self, "the stream ends"))
    conclude (self);
  return pass_event (self, event);
}

static gboolean
restore_sticky_event (GstPad *sinkpad, GstEvent **event, gpointer data)
{
  GstNsrStream *self = data;
  const GstAudioInfo *sent = gst_nsr_sender_get_format (self->sender);

  if (GST_EVENT_TYPE (*event) != GST_EVENT_CAPS)
    gst_pad_store_sticky_event (GST_BASE_TRANSFORM_SRC_PAD (self->element), *event);
  else if (self->has_format && !gst_audio_info_is_equal (sent, &self->snapshot->info))
    pass_event (self, gst_event_ref (*event));
  return TRUE;
}

static gboolean
handle_flush_stop (GstNsrStream *self, GstEvent *event)
{
  flush (self);

  const gboolean ok = pass_event (self, event);

  /* Caps, tags and the like outlive a flush, also those that were still held. */
  gst_pad_sticky_events_foreach (GST_BASE_TRANSFORM_SINK_PAD (self->element), restore_sticky_event,
                                 self);
  return ok;
}

gboolean
gst_nsr_stream_event (GstNsrStream *self, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
    return handle_flush_stop (self, event);
  if (GST_EVENT_TYPE (event) == GST_EVENT_GAP)
    return handle_gap (self, event);

  follow_properties (self);
  switch (GST_EVENT_TYPE (event)) {
  case GST_EVENT_CAPS:
    return handle_caps (self, event);
  case GST_EVENT_SEGMENT:
    return handle_segment (self, event);
  case GST_EVENT_EOS:
    return handle_eos (self, event);
  case GST_EVENT_STREAM_START:
    self->has_had_eos = FALSE;
    end_stretch (self, "a new stream begins");
    break;
  case GST_EVENT_STREAM_GROUP_DONE:
    /* A resampler's last frames come after this, with the EOS. */
    self->group_done = gst_nsr_intake_is_in_stretch (self->intake);
    break;
  case GST_EVENT_SEGMENT_DONE:
    end_stretch (self, "the segment is done");
    break;
  default:
    break;
  }
  return send_in_order (self, event);
}

/* ---- Stalls ---- */

GstClockTime
gst_nsr_stream_get_stall_time (const GstNsrStream *self)
{
  const GstNsrSnapshot *snapshot = self->snapshot;
  const guint rate = snapshot->detector.rate;
  GstClockTime time = snapshot->alarm_time;

  if (time == 0 || self->state != STATE_OPEN || self->has_had_eos || self->reverse)
    return 0;

  /* Only live audio tells how much time has passed. */
  const guint64 frames_left = snapshot->detector.live && gst_nsr_intake_is_in_stretch (self->intake)
                                  ? gst_nsr_detection_get_frames_to_alarm (self->detection)
                                  : 0;
  const guint64 buffer_frames = gst_nsr_intake_get_buffer_frames (self->intake);
  const GstClockTime next_buffer =
      gst_nsr_time_between (0, buffer_frames + buffer_frames / 4, rate);

  if (frames_left > 0) {
    const GstClockTime left = gst_nsr_time_between (0, frames_left, rate);

    time = MIN (time, MAX (left, MIN_STALL_TIME_IN_SILENCE));
  }
  return MAX (time, MAX (next_buffer, MIN_STALL_TIME));
}

/* A pipe or an internet radio station is a feed too, though it does not call itself live. */
static gboolean
upstream_is_feed (const GstNsrStream *self)
{
  g_autoptr (GstQuery) query = gst_query_new_seeking (GST_FORMAT_TIME);
  gboolean seekable = FALSE;

  if (gst_pad_peer_query (GST_BASE_TRANSFORM_SINK_PAD (self->element), query))
    gst_query_parse_seeking (query, NULL, &seekable, NULL, NULL);
  return !seekable || upstream_is_live (self);
}

static gboolean
add_silence (GstNsrStream *self, guint64 frames)
{
  GError *error = NULL;

  return gst_nsr_intake_presume_hole (self->intake, frames, &error) ? release (self)
                                                                    : fail (self, error);
}

static gboolean
has_undecided_audio (const GstNsrStream *self)
{
  return gst_nsr_detection_is_in_region (self->detection) ||
         gst_nsr_backlog_get_bytes (self->backlog) > 0;
}

/* The detector goes on if it can, so that it knows the audio and the silence when the feed returns.
 * It may need more silence than there has been to decide on all it has. */
static void
count_stall_as_hole (GstNsrStream *self, GstClockTime waited)
{
  const guint rate = self->snapshot->detector.rate;
  const guint64 most = self->snapshot->delay == NSR_UNBOUNDED ? rate : self->snapshot->delay;
  gboolean open = add_silence (self, gst_nsr_limit_to_frames (waited, rate));
  GError *error = NULL;

  for (guint step = 0; open && step < STALL_STEPS; step++) {
    if (!has_undecided_audio (self) && gst_nsr_detection_get_frames_to_alarm (self->detection) == 0)
      return;
    open = add_silence (self, most / STALL_STEPS + 1);
  }
  if (!open || !has_undecided_audio (self))
    return;
  if (gst_nsr_intake_interrupt_stretch (self->intake, &error))
    obey_stop_after (self);
  else
    fail (self, error);
}

GstClockTime
gst_nsr_stream_stall (GstNsrStream *self, GstClockTime waited)
{
  const GstClockTime needed = follow_properties (self) ? gst_nsr_stream_get_stall_time (self) : 0;

  if (needed == 0 || needed > waited)
    return needed;
  if (!upstream_is_feed (self))
    return 0;
  GST_DEBUG_OBJECT (self->element, "a stall: no input for %" GST_TIME_FORMAT,
                    GST_TIME_ARGS (waited));
  if (gst_nsr_intake_is_in_stretch (self->intake))
    count_stall_as_hole (self, waited);
  else
    gst_nsr_detection_raise_alarm (self->detection, gst_nsr_intake_get_next_pts (self->intake));
  return 0;
}

gboolean
gst_nsr_stream_may_block_others (const GstNsrStream *self)
{
  return self->group_done || gst_nsr_sender_delays_preroll (self->sender);
}

void
gst_nsr_stream_unblock_others (GstNsrStream *self)
{
  if (self->group_done)
    end_stretch (self, "nothing has followed stream-group-done");
  if (self->state == STATE_OPEN && gst_nsr_sender_delays_preroll (self->sender))
    gst_nsr_sender_preroll (self->sender);
}

gboolean
gst_nsr_stream_spans_stretches (const GstNsrStream *self)
{
  return gst_nsr_actor_get_bytes (self->actor) > 0;
}

GstNsrDetection *
gst_nsr_stream_get_detection (const GstNsrStream *self)
{
  return self->detection;
}

GstNsrRetimer *
gst_nsr_stream_get_retimer (const GstNsrStream *self)
{
  return gst_nsr_sender_get_retimer (self->sender);
}
