/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/speech/resampler.h"

#include <soxr.h>
#include <string.h>

#include "nsr/speech/layers.h"

/* soxr states no bound on its delay. With the filters below it stays under this one, as the tests
 * show for a wide range of rates. */
#define MAX_LAG_MS 34
#define MAX_CUBIC_LAG 4

guint64
nsr_resampler_get_lag (guint rate)
{
  return rate == NSR_SPEECH_RATE ? 0 : MAX ((guint64) rate * MAX_LAG_MS / 1000, MAX_CUBIC_LAG);
}

void
nsr_resampler_reset (NsrResampler *resampler)
{
  g_clear_pointer (&resampler->soxr, soxr_delete);
}

/* Long transforms are quicker, but take long to fill: the more so at low rates, and at the highest,
 * which soxr halves several times first.
 */
static soxr_t
create (guint rate, soxr_error_t *fault)
{
  G_LOCK_DEFINE_STATIC (setup);
  const gulong recipe = rate >= 8000 ? SOXR_MQ : rate >= 4000 ? SOXR_LQ : SOXR_QQ;
  soxr_quality_spec_t quality = soxr_quality_spec (recipe, 0);
  soxr_runtime_spec_t runtime = soxr_runtime_spec (1);
  soxr_t soxr;

  if (recipe == SOXR_MQ)
    quality.passband_end = 0.85;
  runtime.log2_min_dft_size = runtime.log2_large_dft_size = rate < 20000    ? 8
                                                            : rate < 200000 ? 10
                                                                            : 9;
  /* The first call fills tables that all resamplers share. */
  G_LOCK (setup);
  soxr = soxr_create (rate, NSR_SPEECH_RATE, 1, fault, NULL, &quality, &runtime);
  G_UNLOCK (setup);
  return soxr;
}

gboolean
nsr_resampler_run (NsrResampler *resampler, const gfloat **input, gsize *left, gfloat *output,
                   gsize room, gsize *made, GError **error)
{
  soxr_error_t fault = NULL;
  gsize taken = *left;

  if (resampler->rate == NSR_SPEECH_RATE) {
    *made = taken = MIN (*left, room);
    memcpy (output, *input, taken * sizeof *output);
  } else {
    if (!resampler->soxr)
      resampler->soxr = create (resampler->rate, &fault);
    if (!fault)
      fault = soxr_process (resampler->soxr, *input, taken, NULL, output, room, made);
  }
  if (fault) {
    g_set_error (error, NSR_ERROR, NSR_ERROR_NO_MEMORY, "cannot resample from %u Hz: %s",
                 resampler->rate, fault);
    return FALSE;
  }
  *input += taken;
  *left -= taken;
  return TRUE;
}
