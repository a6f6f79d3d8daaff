/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/settings.h"

#include "nsr/error.h"
#include "nsr/sample.h"

#define RPP_WINDOW 2048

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

gboolean
nsr_settings_check (const NsrSettings *settings, GError **error)
{
  if (settings->rate == 0)
    return NSR_REFUSE (error, "The rate must be at least 1 frame a second");
  if ((guint) settings->reference > NSR_REFERENCE_PEAK)
    return NSR_REFUSE (error, "There is no reference %d", settings->reference);
  if (settings->reference == NSR_REFERENCE_PEAK && (settings->auto_threshold || settings->alarm))
    return NSR_REFUSE (error,
                       "reference=peak cannot be used with %s: the peak is known only when the "
                       "stream has ended",
                       settings->auto_threshold ? "auto-threshold" : "alarm-time");
  return check_analysis (settings->format, settings->channels, settings->window,
                         settings->threshold_db == NSR_THRESHOLD_AUTO ? 0 : settings->threshold_db,
                         settings->backend, error);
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
