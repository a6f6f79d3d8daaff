/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "detection.h"

#include <stdatomic.h>

#include "buffers.h"
#include "debug.h"
#include "messages.h"
#include "times.h"

#define READINGS_PER_SECOND 10
#define NO_FRAME G_MAXUINT64

struct GstNsrDetection {
  GstElement *element;
  const GstNsrSnapshot *snapshot;
  const GstNsrTimeline *timeline;
  GstNsrBacklog *next;
  GstNsrSender *sender;
  NsrDetector *detector;

  gboolean in_stretch;
  guint64 first_frame, end_frame; /* of the stretch so far; the detector counts from the first */
  guint64 kept_bytes;
  guint64 alarmed_silence; /* where the last silence with an alarm began, by the detector's count */

  gboolean in_region;
  guint64 next_index;
  GstNsrPlace region_start;
  GstClockTime reported_pts; /* of the last edge of a region in this segment */
  guint64 reported_frame;    /* the same in this stretch */
  guint64 region_end;        /* of the last one, or NO_FRAME */

  guint64 regions_since_flush;
  gboolean has_had_enough, enough_cuts;
  guint64 earlier_frames; /* of all stretches before this one */

  guint64 next_reading;
  _Atomic gdouble threshold_db, level_db;
};

GstNsrDetection *
gst_nsr_detection_new (GstElement *element, const GstNsrSnapshot *snapshot,
                       const GstNsrTimeline *timeline, GstNsrBacklog *next, GstNsrSender *sender)
{
  GstNsrDetection *self = g_new0 (GstNsrDetection, 1);

  self->element = element;
  self->snapshot = snapshot;
  self->timeline = timeline;
  self->next = next;
  self->sender = sender;
  gst_nsr_detection_restart (self);
  return self;
}

void
gst_nsr_detection_free (GstNsrDetection *self)
{
  nsr_detector_free (self->detector);
  g_free (self);
}

static guint64
count_frames (const GstNsrDetection *self)
{
  const guint64 surplus = self->in_stretch ? gst_nsr_timeline_get_surplus (self->timeline) : 0;

  return self->earlier_frames + self->end_frame - self->first_frame - surplus;
}

static void
forget_stretch (GstNsrDetection *self)
{
  if (self->detector && self->in_stretch)
    nsr_detector_reset (self->detector);
  self->earlier_frames = count_frames (self);
  self->first_frame = self->end_frame = self->reported_frame = self->kept_bytes = 0;
  self->in_stretch = self->in_region = FALSE;
  self->alarmed_silence = self->region_end = NO_FRAME;
}

void
gst_nsr_detection_reset (GstNsrDetection *self)
{
  forget_stretch (self);
  gst_nsr_detection_begin_segment (self);
  /* Regions whose start was still on its way out give their numbers back. */
  self->next_index = gst_nsr_sender_get_totals (self->sender)->starts;
  self->regions_since_flush = 0;
  self->has_had_enough = FALSE;
}

void
gst_nsr_detection_restart (GstNsrDetection *self)
{
  g_clear_pointer (&self->detector, nsr_detector_free);
  gst_nsr_detection_reset (self);
  self->next_index = self->earlier_frames = 0;
  self->threshold_db = NSR_DEFAULT_THRESHOLD_DB;
  self->level_db = NSR_MIN_DB;
}

static void
take_readings (GstNsrDetection *self)
{
  atomic_store_explicit (&self->threshold_db, nsr_detector_get_threshold (self->detector),
                         memory_order_relaxed);
  atomic_store_explicit (&self->level_db, nsr_detector_get_level (self->detector),
                         memory_order_relaxed);
  self->next_reading = self->end_frame + self->snapshot->detector.rate / READINGS_PER_SECOND;
}

void
gst_nsr_detection_update_readings (GstNsrDetection *self)
{
  if (self->in_stretch)
    take_readings (self);
}

gdouble
gst_nsr_detection_get_threshold (const GstNsrDetection *self)
{
  return atomic_load_explicit (&self->threshold_db, memory_order_relaxed);
}

gdouble
gst_nsr_detection_get_level (const GstNsrDetection *self)
{
  return atomic_load_explicit (&self->level_db, memory_order_relaxed);
}

static gboolean
give_settings (GstNsrDetection *self, const NsrSettings *settings, GError **error)
{
  if (self->in_stretch)
    return nsr_detector_update (self->detector, settings, error);
  if (self->detector)
    return nsr_detector_configure (self->detector, settings, error);
  self->detector = nsr_detector_new (settings, error);
  return self->detector != NULL;
}

gboolean
gst_nsr_detection_configure (GstNsrDetection *self, GstNsrSnapshot *draft, GError **error)
{
  if (!give_settings (self, &draft->detector, error))
    return FALSE;
  take_readings (self);
  return gst_nsr_snapshot_complete (draft, self->detector, error);
}

void
gst_nsr_detection_begin_segment (GstNsrDetection *self)
{
  self->reported_pts = 0;
}

void
gst_nsr_detection_begin_stretch (GstNsrDetection *self, guint64 first_frame)
{
  self->in_stretch = TRUE;
  self->first_frame = self->end_frame = self->next_reading = first_frame;
}

static gboolean
refuse_unreadable (GError **error)
{
  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
               "A buffer cannot be mapped for reading");
  return FALSE;
}

static gboolean
feed_to_keep (GstNsrDetection *self, const GstNsrItem *audio, GError **error)
{
  g_autoptr (GBytes) bytes = gst_nsr_buffer_to_bytes (audio->buffer);

  self->kept_bytes += MAX (audio->size, GST_NSR_MIN_ITEM_BYTES);
  return bytes ? nsr_detector_feed_bytes (self->detector, bytes, error) : refuse_unreadable (error);
}

static inline gboolean
feed_once (NsrDetector *detector, GstBuffer *buffer, gsize frames, GError **error)
{
  /* Mapping the buffer would also reference its memory, at the cost of two atomic operations. */
  const gboolean merged = gst_buffer_n_memory (buffer) > 1;
  GstMemory *memory =
      merged ? gst_buffer_get_all_memory (buffer) : gst_buffer_peek_memory (buffer, 0);
  GstMapInfo map;
  gboolean ok;

  if (G_LIKELY (memory && gst_memory_map (memory, &map, GST_MAP_READ))) {
    ok = nsr_detector_feed (detector, map.data, frames, error);
    gst_memory_unmap (memory, &map);
  } else {
    ok = refuse_unreadable (error);
  }
  if (merged && memory)
    gst_memory_unref (memory);
  return ok;
}

static inline gboolean
feed (GstNsrDetection *self, const GstNsrItem *item, GError **error)
{
  const NsrSettings *settings = &self->snapshot->detector;
  const guint64 frames = item->end - item->start;

  self->end_frame = item->end;
  if (item->kind == GST_NSR_ITEM_HOLE || GST_BUFFER_FLAG_IS_SET (item->buffer, GST_BUFFER_FLAG_GAP))
    return nsr_detector_feed_silence (self->detector, frames, error);
  if (settings->reference == NSR_REFERENCE_PEAK && !settings->peak_only)
    return feed_to_keep (self, item, error);
  return feed_once (self->detector, item->buffer, frames, error);
}

gboolean
gst_nsr_detection_put (GstNsrDetection *self, const GstNsrItem *item, GError **error)
{
  const gboolean ok = item->kind == GST_NSR_ITEM_EVENT || feed (self, item, error);

  if (self->snapshot->holds)
    gst_nsr_backlog_put (self->next, item);
  else if (item->object)
    gst_mini_object_unref (item->object);
  return ok;
}

static GstNsrPlace
locate (const GstNsrDetection *self, guint64 stream_frame, GstClockTime pts)
{
  const GstSegment *segment = gst_nsr_timeline_get_segment (self->timeline);

  return (GstNsrPlace){stream_frame, gst_nsr_to_stream_time (segment, pts),
                       gst_nsr_to_running_time (segment, pts)};
}

static GstNsrPlace
report_edge (GstNsrDetection *self, guint64 frame, GstClockTime pts)
{
  const guint64 stream_frame = gst_nsr_timeline_get_stream_frame (self->timeline, frame);

  self->reported_pts = pts;
  self->reported_frame = MAX (self->reported_frame, stream_frame);
  return locate (self, self->reported_frame, pts);
}

static void
log_start (const GstNsrDetection *self, guint64 start, gdouble level_db)
{
  const NsrSettings *settings = &self->snapshot->detector;

  if (start == self->region_end)
    GST_DEBUG_OBJECT (self->element, "  because the one before ends here");
  else if (settings->detector == NSR_DETECTOR_SPEECH)
    GST_DEBUG_OBJECT (
        self->element,
        "  because speech, at %.1f dB, reached speech-threshold (%g) within pad-before", level_db,
        settings->speech_threshold);
  else
    GST_DEBUG_OBJECT (self->element,
                      "  because the level, %.1f dB, reached the threshold (now %.1f dB) within "
                      "pad-before, in a sound of at least min-sound",
                      level_db, nsr_detector_get_threshold (self->detector));
}

static void
open_region (GstNsrDetection *self, guint64 start, gdouble level_db)
{
  const GstClockTime pts = gst_nsr_timeline_get_pts (self->timeline, start);
  const guint64 index = self->next_index++;

  /* Timestamps that step back must not make regions overlap. */
  self->region_start = report_edge (self, start, MAX (pts, self->reported_pts));
  self->in_region = TRUE;
  GST_DEBUG_OBJECT (self->element, "region %" G_GUINT64_FORMAT " begins at %" GST_TIME_FORMAT,
                    index, GST_TIME_ARGS (self->region_start.stream_time));
  log_start (self, start, level_db);

  GstNsrItem edge = {
      .message = gst_nsr_message_new_start (self->element, index, &self->region_start, level_db),
      .end = start,
      .kind = GST_NSR_ITEM_REGION_START,
  };

  gst_nsr_backlog_put_edge (self->next, &edge);
}

static void
close_region (GstNsrDetection *self, guint64 start, guint64 end, gdouble peak_db,
              const gchar *reason)
{
  const guint64 index = self->next_index - 1;
  GstClockTime pts = gst_nsr_timeline_get_end_pts (self->timeline, end);

  /* Timestamps that step back past the region's start leave only its length to go by. */
  if (pts <= self->reported_pts)
    pts = gst_nsr_time_add (self->reported_pts,
                            gst_nsr_time_between (start, end, self->snapshot->detector.rate));

  const GstNsrPlace place = report_edge (self, end, pts);
  GstNsrItem edge = {
      .message =
          gst_nsr_message_new_region (self->element, index, &self->region_start, &place, peak_db),
      .start = start,
      .end = end,
      .kind = GST_NSR_ITEM_REGION_END,
  };

  GST_DEBUG_OBJECT (self->element, "region %" G_GUINT64_FORMAT " ends at %" GST_TIME_FORMAT, index,
                    GST_TIME_ARGS (place.stream_time));
  GST_DEBUG_OBJECT (self->element, "  because %s", reason);
  self->in_region = FALSE;
  self->region_end = end;
  self->regions_since_flush++;
  self->has_had_enough =
      self->snapshot->stop_after > 0 && self->regions_since_flush >= self->snapshot->stop_after;
  gst_nsr_backlog_put_edge (self->next, &edge);
}

static void
post_alarm (GstNsrDetection *self, guint64 silence, GstClockTime pts, gdouble level_db)
{
  const GstNsrPlace start = locate (self, 0, pts);

  /* A stall before the stretch and a silence that opens it are one silence. */
  if (silence == self->alarmed_silence)
    return;
  self->alarmed_silence = silence;
  GST_DEBUG_OBJECT (self->element, "alarm: no sound since %" GST_TIME_FORMAT,
                    GST_TIME_ARGS (start.stream_time));
  gst_nsr_sender_post (self->sender, gst_nsr_message_new_alarm (self->element, &start, level_db));
}

void
gst_nsr_detection_raise_alarm (GstNsrDetection *self, GstClockTime pts)
{
  post_alarm (self, 0, pts, NSR_MIN_DB);
}

/* `next` is the event after the region's, or NULL. `ending` is NULL unless the stretch ends. */
static const gchar *
explain_end (const NsrEvent *region, const NsrEvent *next, const gchar *ending)
{
  const gboolean another_starts = next && next->type == NSR_EVENT_START;

  if (another_starts && next->start == region->end)
    return "max-region or keep-apart starts another here";
  return ending && !another_starts
             ? ending
             : "no sound followed within min-silence, and pad-after ends here";
}

/* Starts with `event`. */
static void
follow_events (GstNsrDetection *self, NsrEvent event, const gchar *ending)
{
  for (gboolean more = TRUE; more && !self->has_had_enough;) {
    const guint64 start = self->first_frame + event.start, end = self->first_frame + event.end;
    NsrEvent next = {0};

    more = nsr_detector_next_event (self->detector, &next);
    if (event.type == NSR_EVENT_START) {
      open_region (self, start, event.level_db);
    } else if (event.type == NSR_EVENT_REGION) {
      self->enough_cuts = !ending || end < self->end_frame;
      close_region (self, start, end, event.level_db,
                    explain_end (&event, more ? &next : NULL, ending));
    } else {
      post_alarm (self, event.start, gst_nsr_timeline_get_end_pts (self->timeline, start),
                  event.level_db);
    }
    event = next;
  }
}

guint64
gst_nsr_detection_get_decided (const GstNsrDetection *self)
{
  return self->first_frame + nsr_detector_get_decided (self->detector);
}

guint64
gst_nsr_detection_follow (GstNsrDetection *self)
{
  NsrEvent event;

  if (G_UNLIKELY (!self->in_stretch))
    return 0;
  if (G_UNLIKELY (self->end_frame >= self->next_reading))
    take_readings (self);
  if (G_UNLIKELY (nsr_detector_next_event (self->detector, &event)))
    follow_events (self, event, NULL);
  return gst_nsr_detection_get_decided (self);
}

gboolean
gst_nsr_detection_end_stretch (GstNsrDetection *self, const gchar *reason, GError **error)
{
  GstNsrItem edge = {.end = self->end_frame, .kind = GST_NSR_ITEM_STRETCH_END};
  NsrEvent event;

  if (!self->in_stretch)
    return TRUE;
  gst_nsr_detection_follow (self);
  if (!nsr_detector_drain (self->detector, error))
    return FALSE;
  take_readings (self);
  if (nsr_detector_next_event (self->detector, &event))
    follow_events (self, event, reason);
  if (!self->has_had_enough)
    gst_nsr_backlog_put_edge (self->next, &edge);
  forget_stretch (self);
  return TRUE;
}

gboolean
gst_nsr_detection_has_had_enough (const GstNsrDetection *self, gboolean *cuts)
{
  *cuts = self->enough_cuts;
  return self->has_had_enough;
}

gboolean
gst_nsr_detection_is_in_region (const GstNsrDetection *self)
{
  return self->in_region;
}

guint64
gst_nsr_detection_get_frames_to_alarm (const GstNsrDetection *self)
{
  const guint64 silence = nsr_detector_get_silence_start (self->detector);
  const guint64 frames = gst_nsr_subtract (silence + self->snapshot->detector.alarm,
                                           self->end_frame - self->first_frame);

  return silence == self->alarmed_silence ? 0 : MAX (frames, 1);
}

guint64
gst_nsr_detection_get_bytes (const GstNsrDetection *self)
{
  return self->kept_bytes;
}

NsrBackend
gst_nsr_detection_get_backend (const GstNsrDetection *self)
{
  return nsr_detector_get_backend (self->detector);
}

void
gst_nsr_detection_post_summary (GstNsrDetection *self)
{
  const GstNsrTotals *totals = gst_nsr_sender_get_totals (self->sender);

  gst_nsr_sender_post (
      self->sender,
      gst_nsr_message_new_summary (self->element, count_frames (self), totals, self->detector));
}
