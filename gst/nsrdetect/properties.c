/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "properties.h"

#include "timeline.h"

#define MAX_WINDOW_TIME (10 * GST_SECOND)
#define DEFAULT_MAX_HOLD_BYTES (G_GUINT64_CONSTANT (4) << 30)
/* A GPU can be two batches behind, and the default settings must hold no more than 500 ms. */
#define DEFAULT_GPU_BATCH_TIME (100 * GST_MSECOND)

#define IN_NS " (in nanoseconds)"
#define COMMON_FLAGS (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS)
#define FIXED (COMMON_FLAGS | GST_PARAM_MUTABLE_READY)
#define MUTABLE (COMMON_FLAGS | GST_PARAM_MUTABLE_PLAYING)

/* A property's id tells where its field is. Ids start at 1. */
#define ID(field) (G_STRUCT_OFFSET (GstNsrProperties, field) + 1)
#define FIELD(type, properties, id) G_STRUCT_MEMBER (type, properties, (id) -1)

static const GEnumValue references[] = {
    {NSR_REFERENCE_FULL_SCALE, "Full scale", "full-scale"},
    {NSR_REFERENCE_PEAK, "The highest level of the clip, which is held until it ends", "peak"},
    {0},
};

static const GEnumValue backends[] = {
    [NSR_BACKEND_AUTO] = {NSR_BACKEND_AUTO, "The GPU if batch-time lets it win", "auto"},
    [NSR_BACKEND_CPU] = {NSR_BACKEND_CPU, "The CPU", "cpu"},
    [NSR_BACKEND_HIP] = {NSR_BACKEND_HIP, "The GPU, or an error", "hip"},
    {0},
};

static GParamSpec *
time_spec (const gchar *name, const gchar *nick, const gchar *blurb, guint default_ms,
           GParamFlags flags)
{
  return g_param_spec_uint64 (name, nick, blurb, 0, G_MAXUINT64, default_ms * GST_MSECOND, flags);
}

void
gst_nsr_properties_install (GObjectClass *klass, GstNsrProperties *defaults)
{
  const struct {
    guint id;
    GParamSpec *spec;
  } table[] = {
      {ID (threshold),
       g_param_spec_double ("threshold", "Threshold",
                            "The lowest level of sound, in dB relative to the reference",
                            NSR_MIN_DB, NSR_MAX_DB, NSR_DEFAULT_THRESHOLD_DB, MUTABLE)},
      {ID (reference), g_param_spec_enum ("reference", "Reference", "The level that counts as 0 dB",
                                          g_enum_register_static ("GstNsrReference", references),
                                          NSR_REFERENCE_FULL_SCALE, FIXED)},
      {ID (auto_threshold),
       g_param_spec_boolean ("auto-threshold", "Automatic threshold",
                             "Raise the threshold to follow the noise floor", FALSE, MUTABLE)},
      {ID (window_time),
       g_param_spec_uint64 ("window-time", "Window time",
                            "The window that the level is measured over" IN_NS, 0, MAX_WINDOW_TIME,
                            NSR_DEFAULT_WINDOW_MS * GST_MSECOND, FIXED)},
      {ID (window_length),
       g_param_spec_uint ("window-length", "Window length",
                          "The window in frames; 0 uses window-time", 0, NSR_MAX_WINDOW, 0, FIXED)},
      {ID (min_silence),
       g_param_spec_int64 ("min-silence", "Minimum silence",
                           "Shorter pauses stay inside a region; -1 keeps every pause" IN_NS, -1,
                           G_MAXINT64, NSR_DEFAULT_MIN_SILENCE_MS * GST_MSECOND, FIXED)},
      {ID (min_sound),
       time_spec ("min-sound", "Minimum sound", "Shorter sounds make no region" IN_NS, 0, FIXED)},
      {ID (pad_before), time_spec ("pad-before", "Padding before", "Kept before each region" IN_NS,
                                   NSR_DEFAULT_PAD_BEFORE_MS, FIXED)},
      {ID (pad_after), time_spec ("pad-after", "Padding after", "Kept after each region" IN_NS,
                                  NSR_DEFAULT_PAD_AFTER_MS, FIXED)},
      {ID (max_region),
       time_spec ("max-region", "Maximum region",
                  "Longer regions are cut at quiet places; 0 for no limit" IN_NS, 0, FIXED)},
      {ID (alarm_time),
       time_spec ("alarm-time", "Alarm time",
                  "Post nsr-alarm when silence has lasted this long; 0 for never" IN_NS, 0,
                  MUTABLE)},
      {ID (action), g_param_spec_enum ("action", "Action", "What to do with regions and the rest",
                                       gst_nsr_action_get_type (), GST_NSR_ACTION_PASS, FIXED)},
      {ID (attach_meta),
       g_param_spec_boolean ("attach-meta", "Attach meta",
                             "Put a GstNsrRegionMeta on buffers inside regions", TRUE, FIXED)},
      {ID (post_messages),
       g_param_spec_boolean ("post-messages", "Post messages",
                             "Post nsr-start, nsr-region, nsr-alarm and nsr-summary on the bus",
                             TRUE, MUTABLE)},
      {ID (backend), g_param_spec_enum ("backend", "Backend", "Where the audio is analysed",
                                        g_enum_register_static ("GstNsrBackend", backends),
                                        NSR_BACKEND_AUTO, FIXED)},
      {ID (device_id),
       g_param_spec_uint ("device-id", "Device ID", "Which GPU to use", 0, G_MAXUINT, 0, FIXED)},
      {ID (batch_time),
       time_spec ("batch-time", "Batch time",
                  "Audio gathered for each analysis on the GPU; 0 chooses" IN_NS, 0, FIXED)},
      {ID (max_hold_bytes), g_param_spec_uint64 ("max-hold-bytes", "Maximum held bytes",
                                                 "The most audio to hold back; more is an error", 0,
                                                 G_MAXUINT64, DEFAULT_MAX_HOLD_BYTES, FIXED)},
  };

  for (gsize i = 0; i < G_N_ELEMENTS (table); i++) {
    g_object_class_install_property (klass, table[i].id, table[i].spec);
    gst_nsr_properties_set (defaults, table[i].id, g_param_spec_get_default_value (table[i].spec));
  }
}

void
gst_nsr_properties_set (GstNsrProperties *properties, guint id, const GValue *value)
{
  if (G_VALUE_HOLDS_DOUBLE (value))
    FIELD (gdouble, properties, id) = g_value_get_double (value);
  else if (G_VALUE_HOLDS_BOOLEAN (value))
    FIELD (gboolean, properties, id) = g_value_get_boolean (value);
  else if (G_VALUE_HOLDS_UINT (value))
    FIELD (guint, properties, id) = g_value_get_uint (value);
  else if (G_VALUE_HOLDS_INT64 (value))
    FIELD (gint64, properties, id) = g_value_get_int64 (value);
  else if (G_VALUE_HOLDS_UINT64 (value))
    FIELD (guint64, properties, id) = g_value_get_uint64 (value);
  else
    FIELD (gint, properties, id) = g_value_get_enum (value);
}

void
gst_nsr_properties_get (const GstNsrProperties *properties, guint id, GValue *value)
{
  if (G_VALUE_HOLDS_DOUBLE (value))
    g_value_set_double (value, FIELD (gdouble, properties, id));
  else if (G_VALUE_HOLDS_BOOLEAN (value))
    g_value_set_boolean (value, FIELD (gboolean, properties, id));
  else if (G_VALUE_HOLDS_UINT (value))
    g_value_set_uint (value, FIELD (guint, properties, id));
  else if (G_VALUE_HOLDS_INT64 (value))
    g_value_set_int64 (value, FIELD (gint64, properties, id));
  else if (G_VALUE_HOLDS_UINT64 (value))
    g_value_set_uint64 (value, FIELD (guint64, properties, id));
  else
    g_value_set_enum (value, FIELD (gint, properties, id));
}

void
gst_nsr_properties_copy_mutable (GstNsrProperties *to, const GstNsrProperties *from)
{
  to->threshold = from->threshold;
  to->auto_threshold = from->auto_threshold;
  to->alarm_time = from->alarm_time;
  to->post_messages = from->post_messages;
}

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

gboolean
gst_nsr_properties_to_settings (const GstNsrProperties *properties, const GstAudioInfo *info,
                                gboolean live, NsrSettings *settings, GError **error)
{
  const guint rate = GST_AUDIO_INFO_RATE (info);
  const gboolean keeps_pauses =
      properties->min_silence < 0 || gst_nsr_action_get_policy (properties->action)->keeps_pauses;
  GstClockTime batch_time = properties->batch_time;

  if (batch_time == 0 && properties->backend == NSR_BACKEND_HIP && !live)
    batch_time = DEFAULT_GPU_BATCH_TIME;

  nsr_settings_init (settings, to_nsr_format (GST_AUDIO_INFO_FORMAT (info)),
                     GST_AUDIO_INFO_CHANNELS (info), rate);
  settings->threshold_db = properties->threshold;
  settings->reference = properties->reference;
  settings->auto_threshold = properties->auto_threshold;
  settings->window = properties->window_length
                         ? properties->window_length
                         : MAX (gst_nsr_time_to_frames (properties->window_time, rate), 1);
  settings->min_silence =
      keeps_pauses ? NSR_UNBOUNDED : gst_nsr_time_to_frames (properties->min_silence, rate);
  settings->min_sound = gst_nsr_time_to_frames (properties->min_sound, rate);
  settings->pad_before = gst_nsr_time_to_frames (properties->pad_before, rate);
  settings->pad_after = gst_nsr_time_to_frames (properties->pad_after, rate);
  settings->max_region = gst_nsr_limit_to_frames (properties->max_region, rate);
  settings->alarm = gst_nsr_limit_to_frames (properties->alarm_time, rate);
  settings->backend = properties->backend;
  settings->device = properties->device_id;
  settings->batch = gst_nsr_time_to_frames (batch_time, rate);

  if (settings->window > NSR_MAX_WINDOW) {
    g_set_error (error, NSR_ERROR, NSR_ERROR_INVALID,
                 "window-time is %" G_GUINT64_FORMAT " frames at %u Hz; the limit is %d frames",
                 settings->window, rate, NSR_MAX_WINDOW);
    return FALSE;
  }
  return TRUE;
}

const gchar *
gst_nsr_backend_get_name (NsrBackend backend)
{
  return backends[backend].value_nick;
}
