/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "snapshot.h"

#include "times.h"

/* A GPU can be two batches behind, and the default settings must hold no more than 500 ms. */
#define DEFAULT_GPU_BATCH_TIME (100 * GST_MSECOND)

#define GET(type, id) g_value_get_##type (gst_nsr_properties_get (properties, id))

static NsrFormat
to_nsr_format (GstAudioFormat format)
{
  switch (format) {
  case GST_AUDIO_FORMAT_S8:
    return NSR_FORMAT_S8;
  case GST_AUDIO_FORMAT_U8:
    return NSR_FORMAT_U8;
  case GST_AUDIO_FORMAT_S16:
    return NSR_FORMAT_S16;
  case GST_AUDIO_FORMAT_S24:
    return NSR_FORMAT_S24;
  case GST_AUDIO_FORMAT_S24_32:
    return NSR_FORMAT_S24_32;
  case GST_AUDIO_FORMAT_S32:
    return NSR_FORMAT_S32;
  case GST_AUDIO_FORMAT_F32:
    return NSR_FORMAT_F32;
  default:
    return NSR_FORMAT_F64;
  }
}

static void
read_what_is_sound (NsrSettings *settings, const GstNsrProperties *properties)
{
  const gboolean follows = GET (boolean, PROP_AUTO_THRESHOLD);
  const guint64 window_length = GET (uint, PROP_WINDOW_LENGTH);
  const guint64 window = gst_nsr_time_to_frames (GET (uint64, PROP_WINDOW_TIME), settings->rate);

  settings->threshold_db = follows && !gst_nsr_properties_is_given (properties, PROP_THRESHOLD)
                               ? NSR_THRESHOLD_AUTO
                               : GET (double, PROP_THRESHOLD);
  settings->auto_threshold =
      follows && gst_nsr_properties_is_given (properties, PROP_AUTO_THRESHOLD);
  settings->reference = GET (enum, PROP_REFERENCE);
  settings->peak_only = GET (boolean, PROP_PEAK_ONLY);
  settings->highpass = GET (double, PROP_HIGHPASS);
  settings->channel = GET (int, PROP_CHANNEL);
  settings->detector = GET (enum, PROP_DETECTOR);
  settings->model = g_intern_string (GET (string, PROP_MODEL));
  settings->speech_threshold = GET (double, PROP_SPEECH_THRESHOLD);
  settings->window = window_length > 0 ? window_length : MAX (window, 1);
}

static void
read_regions (NsrSettings *settings, const GstNsrProperties *properties)
{
  const guint rate = settings->rate;
  const GstClockTimeDiff min_silence = GET (int64, PROP_MIN_SILENCE);

  settings->min_silence =
      min_silence < 0 ? NSR_UNBOUNDED : gst_nsr_time_to_frames (min_silence, rate);
  settings->min_sound = gst_nsr_time_to_frames (GET (uint64, PROP_MIN_SOUND), rate);
  settings->pad_before = gst_nsr_time_to_frames (GET (uint64, PROP_PAD_BEFORE), rate);
  settings->pad_after = gst_nsr_time_to_frames (GET (uint64, PROP_PAD_AFTER), rate);
  settings->keep_apart = GET (boolean, PROP_KEEP_APART);
  settings->min_region = gst_nsr_time_to_frames (GET (uint64, PROP_MIN_REGION), rate);
  settings->max_region = gst_nsr_limit_to_frames (GET (uint64, PROP_MAX_REGION), rate);
  settings->alarm = gst_nsr_limit_to_frames (GET (uint64, PROP_ALARM_TIME), rate);
}

static void
read_backend (NsrSettings *settings, const GstNsrProperties *properties)
{
  GstClockTime batch_time = GET (uint64, PROP_BATCH_TIME);

  settings->backend = GET (enum, PROP_BACKEND);
  settings->device = GET (uint, PROP_DEVICE_ID);
  if (batch_time == 0 && settings->backend == NSR_BACKEND_HIP && !settings->live)
    batch_time = DEFAULT_GPU_BATCH_TIME;
  settings->batch = gst_nsr_time_to_frames (batch_time, settings->rate);
}

static void
read_output (GstNsrSnapshot *self, const GstNsrProperties *properties)
{
  const gboolean finds_regions = !self->detector.peak_only;
  const GstClockTime fade_time = GET (uint64, PROP_FADE_TIME);

  self->action = finds_regions ? GET (enum, PROP_ACTION) : GST_NSR_ACTION_PASS;
  self->policy = *gst_nsr_action_get_policy (self->action);
  self->attach_meta = finds_regions && GET (boolean, PROP_ATTACH_META);
  self->holds = self->policy.fate != GST_NSR_FATE_KEEP || self->attach_meta;
  self->post_messages = GET (boolean, PROP_POST_MESSAGES);
  self->stop_after = GET (uint, PROP_STOP_AFTER);
  self->alarm_time = GET (uint64, PROP_ALARM_TIME);
  self->max_hold_bytes = GET (uint64, PROP_MAX_HOLD_BYTES);
  if (self->policy.fate != GST_NSR_FATE_KEEP)
    self->fade_time = MAX (fade_time, self->policy.min_fade_ms * GST_MSECOND);
  /* All that is kept is then reported as one region, unless regions are to be counted. */
  if (self->policy.keeps_pauses && self->stop_after == 0)
    self->detector.min_region = NSR_UNBOUNDED;
}

gboolean
gst_nsr_snapshot_init (GstNsrSnapshot *self, const GstNsrProperties *properties,
                       const GstAudioInfo *info, gboolean live, GError **error)
{
  NsrSettings *settings = &self->detector;

  *self = (GstNsrSnapshot){.info = *info};
  nsr_settings_init (settings, to_nsr_format (GST_AUDIO_INFO_FORMAT (info)),
                     GST_AUDIO_INFO_CHANNELS (info), GST_AUDIO_INFO_RATE (info));
  settings->live = live;
  read_what_is_sound (settings, properties);
  read_regions (settings, properties);
  read_backend (settings, properties);
  read_output (self, properties);

  if (settings->window > NSR_MAX_WINDOW) {
    g_set_error (error, NSR_ERROR, NSR_ERROR_INVALID,
                 "window-time is %" G_GUINT64_FORMAT " frames at %u Hz; the limit is %d frames",
                 settings->window, settings->rate, NSR_MAX_WINDOW);
    return FALSE;
  }
  return TRUE;
}

static GstClockTime
get_latency (const GstNsrSnapshot *self)
{
  const guint rate = self->detector.rate;

  if (!self->holds)
    return 0;
  if (self->delay == NSR_UNBOUNDED || self->policy.keeps_pauses)
    return GST_CLOCK_TIME_NONE;
  /* A frame waits for its own length, too. The result is GST_CLOCK_TIME_NONE on overflow. */
  return gst_util_uint64_scale_ceil (
      self->delay + 1 + gst_nsr_limit_to_frames (self->fade_time, rate), GST_SECOND, rate);
}

/* NULL if the element holds a bounded amount. */
static const gchar *
name_unbounded_setting (const GstNsrSnapshot *self)
{
  const NsrSettings *settings = &self->detector;

  if (settings->reference == NSR_REFERENCE_PEAK && !settings->peak_only)
    return "reference=peak";
  /* Clocks compare times as signed numbers. */
  if (self->latency <= G_MAXINT64)
    return NULL;
  if (self->policy.keeps_pauses)
    return "action=trim";
  if (settings->min_silence == NSR_UNBOUNDED)
    return "min-silence=-1";
  if (settings->min_region > 0 && settings->max_region == 0)
    return "min-region without max-region";
  return "So long a min-silence, min-sound, pad-before or max-region";
}

gboolean
gst_nsr_snapshot_complete (GstNsrSnapshot *self, const NsrDetector *detector, GError **error)
{
  self->delay = nsr_detector_get_delay (detector);
  self->latency = get_latency (self);

  const gchar *unbounded = name_unbounded_setting (self);

  if (self->detector.live && unbounded) {
    g_set_error (error, NSR_ERROR, NSR_ERROR_INVALID,
                 "%s holds audio without bound, so it cannot be used on live input", unbounded);
    return FALSE;
  }
  return TRUE;
}
