/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "properties.h"

#include "policy.h"

#define MAX_WINDOW_TIME (10 * GST_SECOND)
#define MAX_FADE_TIME (10 * GST_SECOND)
#define DEFAULT_MAX_HOLD_BYTES (G_GUINT64_CONSTANT (4) << 30)

#define IN_NS " (in nanoseconds)"
#define READ_ONLY (G_PARAM_READABLE | G_PARAM_STATIC_STRINGS)
#define FIXED (READ_ONLY | G_PARAM_WRITABLE | GST_PARAM_MUTABLE_READY)
#define MUTABLE (READ_ONLY | G_PARAM_WRITABLE | GST_PARAM_MUTABLE_PLAYING)

static GParamSpec *specs[N_PROPERTIES];
static GValue switched_off;

static const GEnumValue references[] = {
    {NSR_REFERENCE_FULL_SCALE, "Full scale", "full-scale"},
    {NSR_REFERENCE_PEAK, "The highest level of the clip, which is held until it ends", "peak"},
    {0},
};

static const GEnumValue detectors[] = {
    {NSR_DETECTOR_LEVEL, "Sound is what reaches the threshold", "level"},
    {NSR_DETECTOR_SPEECH, "Sound is what the model takes for speech", "speech"},
    {0},
};

static const GEnumValue backends[] = {
    [NSR_BACKEND_AUTO] = {NSR_BACKEND_AUTO, "The GPU where it is faster", "auto"},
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

static void
specify_what_is_sound (void)
{
  specs[PROP_THRESHOLD] = g_param_spec_double (
      "threshold", "Threshold",
      "The lowest level of sound, in dB relative to the reference; automatic unless given",
      NSR_MIN_DB, NSR_MAX_DB, NSR_DEFAULT_THRESHOLD_DB, MUTABLE);
  specs[PROP_REFERENCE] = g_param_spec_enum (
      "reference", "Reference", "The level that counts as 0 dB",
      g_enum_register_static ("GstNsrReference", references), NSR_REFERENCE_FULL_SCALE, FIXED);
  specs[PROP_AUTO_THRESHOLD] = g_param_spec_boolean (
      "auto-threshold", "Automatic threshold",
      "Follow the audio, above the threshold if one is given; on unless one is", TRUE, MUTABLE);
  specs[PROP_HIGHPASS] = g_param_spec_double (
      "highpass", "High-pass", "Detection ignores what is below this, in Hz; 0 for nothing", 0,
      G_MAXINT, 0, FIXED);
  specs[PROP_CHANNEL] = g_param_spec_int (
      "channel", "Channel", "The channel that decides for all, from 0; -1 for the loudest",
      NSR_LOUDEST_CHANNEL, NSR_MAX_CHANNELS - 1, NSR_LOUDEST_CHANNEL, FIXED);
  specs[PROP_DETECTOR] = g_param_spec_enum ("detector", "Detector", "What counts as sound",
                                            g_enum_register_static ("GstNsrDetector", detectors),
                                            NSR_DETECTOR_LEVEL, FIXED);
  specs[PROP_MODEL] = g_param_spec_string (
      "model", "Model",
      "Silero VAD's ONNX file; by default nsrdetect/silero_vad.onnx in the XDG data folders", NULL,
      FIXED);
  specs[PROP_SPEECH_THRESHOLD] =
      g_param_spec_double ("speech-threshold", "Speech threshold",
                           "The lowest probability that counts as speech, above 0 up to 1", 0, 1,
                           NSR_DEFAULT_SPEECH_THRESHOLD, MUTABLE);
  specs[PROP_WINDOW_TIME] = g_param_spec_uint64 (
      "window-time", "Window time", "The window that the level is measured over" IN_NS, 0,
      MAX_WINDOW_TIME, NSR_DEFAULT_WINDOW_MS * GST_MSECOND, FIXED);
  specs[PROP_WINDOW_LENGTH] =
      g_param_spec_uint ("window-length", "Window length",
                         "The window in frames; 0 uses window-time", 0, NSR_MAX_WINDOW, 0, FIXED);
}

static void
specify_regions (void)
{
  specs[PROP_MIN_SILENCE] =
      g_param_spec_int64 ("min-silence", "Minimum silence",
                          "Shorter pauses stay inside a region; -1 keeps every pause" IN_NS, -1,
                          G_MAXINT64, NSR_DEFAULT_MIN_SILENCE_MS * GST_MSECOND, MUTABLE);
  specs[PROP_MIN_SOUND] =
      time_spec ("min-sound", "Minimum sound", "Shorter sounds make no region" IN_NS, 0, MUTABLE);
  specs[PROP_PAD_BEFORE] =
      time_spec ("pad-before", "Padding before", "Kept before each region" IN_NS,
                 NSR_DEFAULT_PAD_BEFORE_MS, MUTABLE);
  specs[PROP_PAD_AFTER] = time_spec ("pad-after", "Padding after", "Kept after each region" IN_NS,
                                     NSR_DEFAULT_PAD_AFTER_MS, MUTABLE);
  specs[PROP_KEEP_APART] = g_param_spec_boolean (
      "keep-apart", "Keep apart",
      "Regions whose padding would overlap meet in the pause instead of merging", FALSE, MUTABLE);
  specs[PROP_MIN_REGION] = time_spec (
      "min-region", "Minimum region",
      "Shorter regions are joined to a neighbour, as far as max-region allows" IN_NS, 0, MUTABLE);
  specs[PROP_MAX_REGION] =
      time_spec ("max-region", "Maximum region",
                 "Longer regions are cut at quiet places; 0 for no limit" IN_NS, 0, MUTABLE);
  specs[PROP_ALARM_TIME] = time_spec (
      "alarm-time", "Alarm time",
      "Post nsr-alarm when silence or a stall has lasted this long; 0 for never" IN_NS, 0, MUTABLE);
}

static void
specify_output (void)
{
  specs[PROP_ACTION] =
      g_param_spec_enum ("action", "Action", "What to do with regions and the rest",
                         gst_nsr_action_get_type (), GST_NSR_ACTION_PASS, MUTABLE);
  specs[PROP_FADE_TIME] = g_param_spec_uint64 (
      "fade-time", "Fade time", "Audio fades out before each cut, and in after it" IN_NS, 0,
      MAX_FADE_TIME, 0, MUTABLE);
  specs[PROP_STOP_AFTER] =
      g_param_spec_uint ("stop-after", "Stop after", "End after this many regions; 0 for never", 0,
                         G_MAXUINT, 0, MUTABLE);
  specs[PROP_ATTACH_META] =
      g_param_spec_boolean ("attach-meta", "Attach meta",
                            "Put a GstNsrRegionMeta on buffers inside regions", TRUE, FIXED);
  specs[PROP_POST_MESSAGES] = g_param_spec_boolean (
      "post-messages", "Post messages",
      "Post nsr-start, nsr-region, nsr-alarm and nsr-summary on the bus", TRUE, MUTABLE);
  specs[PROP_PEAK_ONLY] = g_param_spec_boolean (
      "peak-only", "Peak only",
      "With reference=peak: pass all audio at once, and only find effective-threshold", FALSE,
      FIXED);
}

static void
specify_resources (void)
{
  specs[PROP_BACKEND] = g_param_spec_enum ("backend", "Backend", "Where the audio is analysed",
                                           g_enum_register_static ("GstNsrBackend", backends),
                                           NSR_BACKEND_AUTO, FIXED);
  specs[PROP_DEVICE_ID] =
      g_param_spec_uint ("device-id", "Device ID", "Which GPU to use", 0, G_MAXUINT, 0, FIXED);
  specs[PROP_BATCH_TIME] =
      time_spec ("batch-time", "Batch time",
                 "Audio gathered for each analysis on the GPU; 0 chooses" IN_NS, 0, FIXED);
  specs[PROP_MAX_HOLD_BYTES] = g_param_spec_uint64 ("max-hold-bytes", "Maximum held bytes",
                                                    "The most audio to hold back; more is an error",
                                                    0, G_MAXUINT64, DEFAULT_MAX_HOLD_BYTES, FIXED);
}

static void
specify_readings (void)
{
  specs[PROP_EFFECTIVE_THRESHOLD] =
      g_param_spec_double ("effective-threshold", "Effective threshold",
                           "The threshold in force, in dB relative to full scale", NSR_MIN_DB,
                           G_MAXDOUBLE, NSR_DEFAULT_THRESHOLD_DB, READ_ONLY);
  specs[PROP_LEVEL] = g_param_spec_double (
      "level", "Level", "The level of the latest audio, in dB relative to full scale", NSR_MIN_DB,
      G_MAXDOUBLE, NSR_MIN_DB, READ_ONLY);
  specs[PROP_TIME_SAVED] =
      time_spec ("time-saved", "Time saved",
                 "The playing time that skip, squash and trim have removed" IN_NS, 0, READ_ONLY);
}

void
gst_nsr_properties_install (GObjectClass *klass)
{
  specify_what_is_sound ();
  specify_regions ();
  specify_output ();
  specify_resources ();
  specify_readings ();
  g_object_class_install_properties (klass, N_PROPERTIES, specs);
  g_value_set_boolean (g_value_init (&switched_off, G_TYPE_BOOLEAN), FALSE);
}

void
gst_nsr_properties_clear (GstNsrProperties *self)
{
  for (guint id = 0; id < G_N_ELEMENTS (self->given); id++)
    gst_nsr_properties_set (self, id, NULL);
}

void
gst_nsr_properties_set (GstNsrProperties *self, GstNsrPropertyId id, const GValue *value)
{
  g_value_unset (&self->given[id]);
  if (value && G_IS_VALUE (value))
    g_value_copy (value, g_value_init (&self->given[id], G_VALUE_TYPE (value)));
}

gboolean
gst_nsr_properties_is_given (const GstNsrProperties *self, GstNsrPropertyId id)
{
  return G_VALUE_TYPE (&self->given[id]) != G_TYPE_INVALID;
}

static const GValue *
get_given_or_default (const GstNsrProperties *self, GstNsrPropertyId id)
{
  return gst_nsr_properties_is_given (self, id) ? &self->given[id]
                                                : g_param_spec_get_default_value (specs[id]);
}

const GValue *
gst_nsr_properties_get (const GstNsrProperties *self, GstNsrPropertyId id)
{
  if (id == PROP_AUTO_THRESHOLD && !gst_nsr_properties_is_given (self, id) &&
      (gst_nsr_properties_is_given (self, PROP_THRESHOLD) ||
       g_value_get_enum (get_given_or_default (self, PROP_REFERENCE)) == NSR_REFERENCE_PEAK))
    return &switched_off;
  return get_given_or_default (self, id);
}

const gchar *
gst_nsr_backend_get_name (NsrBackend backend)
{
  return backends[backend].value_nick;
}
