/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/settings.h"

#include "nsr/error.h"
#include "nsr/sample.h"

#define RPP_WINDOW 2048
#define MIN_HIGHPASS 1.0

/* A cell is the longest power of two that lasts at most 1/120 s, within engine.h's limits. */
#define CELLS_A_SECOND 120
#define MIN_CELL 16
#define MAX_CELL 8192

gsize
nsr_format_size (NsrFormat format)
{
  return nsr_sample_size (format);
}

static guint64
frames_from_ms (guint ms, guint rate)
{
  return ((guint64) ms * rate + 500) / 1000;
}

void
nsr_settings_init (NsrSettings *settings, NsrFormat format, guint channels, guint rate)
{
  *settings = (NsrSettings){
      .format = format,
      .channels = channels,
      .rate = rate,
      .threshold_db = NSR_THRESHOLD_AUTO,
      .window = MAX (frames_from_ms (NSR_DEFAULT_WINDOW_MS, rate), 1),
      .min_silence = frames_from_ms (NSR_DEFAULT_MIN_SILENCE_MS, rate),
      .pad_before = frames_from_ms (NSR_DEFAULT_PAD_BEFORE_MS, rate),
      .pad_after = frames_from_ms (NSR_DEFAULT_PAD_AFTER_MS, rate),
      .channel = NSR_LOUDEST_CHANNEL,
      .speech_threshold = NSR_DEFAULT_SPEECH_THRESHOLD,
      .threads = 1,
  };
}

void
nsr_batch_settings_init (NsrBatchSettings *settings)
{
  *settings = (NsrBatchSettings){
      .format = NSR_FORMAT_F32,
      .channels = 1,
      .threshold_db = NSR_DEFAULT_THRESHOLD_DB,
      .window = RPP_WINDOW,
      .threads = 1,
  };
}

static gboolean
check_analysis (NsrFormat format, guint channels, guint64 window, gdouble threshold_db,
                NsrBackend backend, GError **error)
{
  if (nsr_format_size (format) == 0)
    return NSR_REFUSE (error, "There is no sample format %d", format);
  if (channels < 1 || channels > NSR_MAX_CHANNELS)
    return NSR_REFUSE (error, "There must be 1 to %d channels, not %u", NSR_MAX_CHANNELS, channels);
  if (window < 1 || window > NSR_MAX_WINDOW)
    return NSR_REFUSE (error, "The window must be 1 to %d frames, not %" G_GUINT64_FORMAT,
                       NSR_MAX_WINDOW, window);
  if (!(threshold_db >= NSR_MIN_DB && threshold_db <= NSR_MAX_DB))
    return NSR_REFUSE (error, "The threshold must be %g to %g dB, not %g", NSR_MIN_DB, NSR_MAX_DB,
                       threshold_db);
  if ((guint) backend > NSR_BACKEND_HIP)
    return NSR_REFUSE (error, "There is no backend %d", backend);
  return TRUE;
}

static gboolean
check_filter (const NsrSettings *settings, GError **error)
{
  if (settings->channel < NSR_LOUDEST_CHANNEL || settings->channel >= (gint) settings->channels)
    return NSR_REFUSE (error, "There is no channel %d: the audio has %u, counted from 0",
                       settings->channel, settings->channels);
  if (settings->highpass != 0 &&
      !(settings->highpass >= MIN_HIGHPASS && settings->highpass < settings->rate / 2.0))
    return NSR_REFUSE (error,
                       "highpass must be 0, or from %g Hz to under half the rate, %g Hz; not %g",
                       MIN_HIGHPASS, settings->rate / 2.0, settings->highpass);
  return TRUE;
}

static gboolean
check_reference (const NsrSettings *settings, GError **error)
{
  if ((guint) settings->reference > NSR_REFERENCE_PEAK)
    return NSR_REFUSE (error, "There is no reference %d", settings->reference);
  if (settings->reference != NSR_REFERENCE_PEAK)
    return !settings->peak_only || NSR_REFUSE (error, "peak-only needs reference=peak");
  if (settings->auto_threshold || settings->alarm)
    return NSR_REFUSE (error,
                       "reference=peak cannot be used with %s: the peak is known only when the "
                       "stream has ended",
                       settings->auto_threshold ? "auto-threshold" : "alarm-time");
  return settings->detector != NSR_DETECTOR_SPEECH ||
         NSR_REFUSE (error, "reference=peak cannot be used with detector=speech, which has no "
                            "threshold for the level");
}

gboolean
nsr_settings_check (const NsrSettings *settings, GError **error)
{
  if (settings->rate == 0)
    return NSR_REFUSE (error, "The rate must be at least 1 frame a second");
  if ((guint) settings->detector > NSR_DETECTOR_SPEECH)
    return NSR_REFUSE (error, "There is no detector %d", settings->detector);
  if (!(settings->speech_threshold > 0 && settings->speech_threshold <= 1))
    return NSR_REFUSE (error, "speech-threshold must be above 0 and at most 1, not %g",
                       settings->speech_threshold);
  return check_reference (settings, error) &&
         check_analysis (settings->format, settings->channels, settings->window,
                         nsr_settings_get_fixed_threshold (settings), settings->backend, error) &&
         check_filter (settings, error);
}

gboolean
nsr_settings_check_change (const NsrSettings *from, const NsrSettings *to, GError **error)
{
#define KEEP(field)                                                                                \
  {                                                                                                \
    from->field != to->field, #field                                                               \
  }
  const struct {
    gboolean changed;
    const gchar *name;
  } fixed[] = {KEEP (format),  KEEP (channels), KEEP (rate),     KEEP (reference),
               KEEP (window),  KEEP (backend),  KEEP (device),   KEEP (batch),
               KEEP (channel), KEEP (highpass), KEEP (detector), KEEP (peak_only)};
#undef KEEP

  for (gsize i = 0; i < G_N_ELEMENTS (fixed); i++)
    if (fixed[i].changed)
      return NSR_REFUSE (error, "%s cannot change within a stream", fixed[i].name);
  return TRUE;
}

NsrShape
nsr_settings_get_shape (const NsrSettings *settings)
{
  const guint longest = CLAMP (settings->rate / CELLS_A_SECOND, MIN_CELL, MAX_CELL);

  return (NsrShape){settings->format, settings->channels, settings->window,
                    1U << (g_bit_storage (longest) - 1)};
}

gboolean
nsr_settings_is_automatic (const NsrSettings *settings)
{
  return settings->auto_threshold || (settings->threshold_db == NSR_THRESHOLD_AUTO &&
                                      settings->reference == NSR_REFERENCE_FULL_SCALE);
}

gdouble
nsr_settings_get_fixed_threshold (const NsrSettings *settings)
{
  if (settings->threshold_db != NSR_THRESHOLD_AUTO)
    return settings->threshold_db;
  return nsr_settings_is_automatic (settings) ? NSR_MIN_DB : NSR_DEFAULT_THRESHOLD_DB;
}

NsrSettings
nsr_settings_for_grid (const NsrSettings *settings)
{
  NsrSettings for_grid = *settings;

  for_grid.detector = NSR_DETECTOR_LEVEL;
  for_grid.threshold_db = NSR_MAX_DB;
  for_grid.auto_threshold = FALSE;
  return for_grid;
}

gboolean
nsr_batch_settings_check (const NsrBatchSettings *settings, GError **error)
{
  if (!isfinite (settings->reference_power) || settings->reference_power < 0)
    return NSR_REFUSE (error, "The reference power must be finite and not negative, not %g",
                       settings->reference_power);
  return check_analysis (settings->format, settings->channels, settings->window,
                         settings->threshold_db, settings->backend, error);
}
