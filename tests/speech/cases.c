/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/speech/cases.h"

#include <math.h>

NsrSettings
bare_speech_settings (NsrFormat format, guint channels, guint rate, const gchar *model)
{
  NsrSettings settings;

  nsr_settings_init (&settings, format, channels, rate);
  settings.backend = harness_backend ();
  settings.detector = NSR_DETECTOR_SPEECH;
  settings.model = model;
  settings.speech_threshold = 0.5;
  settings.min_silence = settings.pad_before = settings.pad_after = 0;
  return settings;
}

void
fill_varied (Signal *signal, gsize scale, GRand *random)
{
  const gboolean floating = signal->format >= NSR_FORMAT_F16;
  gdouble shares[NSR_MAX_CHANNELS] = {0};

  for (gsize frame = 0; frame < signal->frames;) {
    const gsize wanted = frame + g_rand_int_range (random, 1, scale + 2);
    const gint kind = g_rand_int_range (random, 0, 8);
    const gdouble size = kind < 2 ? 0 : pow (10, g_rand_double_range (random, -3, -0.5));
    const gdouble offset = kind % 4 == 1 ? g_rand_double_range (random, -0.01, 0.01) : 0;

    for (guint channel = 0; channel < signal->channels; channel++)
      shares[channel] = g_rand_double_range (random, -1, 1);
    for (; frame < MIN (wanted, signal->frames); frame++) {
      const gdouble common = g_rand_double_range (random, -1, 1);

      for (guint channel = 0; channel < signal->channels; channel++)
        signal_set (
            signal, frame, channel,
            offset + size * (shares[channel] * common + g_rand_double_range (random, -0.2, 0.2)));
    }
    if (floating && kind == 7)
      signal_set (signal, frame - 1, 0, g_rand_boolean (random) ? NAN : -INFINITY);
  }
}

void
assert_covers (const Range *regions, gsize count, const GArray *probabilities, gdouble threshold)
{
  gsize region = 0;
  gdouble opening = 0.3;

  for (gsize i = 0; i < probabilities->len; i++) {
    const gdouble probability = g_array_index (probabilities, gdouble, i);
    const gdouble least = fmax (threshold, opening);

    while (region < count && regions[region].end <= i * CHUNK)
      g_assert_cmpuint (regions[region++].end, ==, i * CHUNK);
    if (fabs (probability - least) > TOLERANCE)
      g_assert_cmpint (region < count && regions[region].start <= i * CHUNK, ==,
                       probability >= least);
    if (probability > 0)
      opening -= 0.05;
  }
  for (gsize i = 0; i < count; i++)
    g_assert_cmpuint (regions[i].start % CHUNK, ==, 0);
}
