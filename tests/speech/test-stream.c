/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Positions, delays and awkward input, with a model that takes a tone for speech. */
#include <math.h>

#include "nsr/speech/resampler.h"
#include "tests/speech/cases.h"

/* A cover ends with its chunk, and a chunk sees 4 ms of the one before. */
#define SLACK_S 0.04

static gchar *tone_model;

/* One second of the tone between two of a faint other one. Odd channels are scaled by `odd`. */
static Signal *
spoken_new (NsrFormat format, guint channels, guint rate, gdouble size, gdouble odd, gdouble offset)
{
  Signal *signal = signal_new (format, channels, 3 * (gsize) rate, 0);

  for (gsize i = 0; i < signal->frames; i++) {
    const gdouble turn = 2 * G_PI * i / rate;
    const gdouble value = size * (i / rate == 1 ? sin (SPOKEN_HZ * turn) : sin (300 * turn) / 10);

    for (guint channel = 0; channel < channels; channel++)
      signal_set (signal, i, channel, offset + (channel % 2 ? odd : 1) * value);
  }
  return signal;
}

/* Checks that the only region is the tone of spoken_new(), fed from frame `origin` on. */
static void
assert_spoken (GArray *events, guint rate, guint64 origin)
{
  g_autoptr (GArray) regions = ranges_of (events, NSR_EVENT_REGION);

  g_assert_cmpuint (regions->len, ==, 1);
  g_assert_cmpfloat_with_epsilon ((gdouble) (RANGE (regions, 0).start - origin) / rate, 1, SLACK_S);
  g_assert_cmpfloat_with_epsilon ((gdouble) (RANGE (regions, 0).end - origin) / rate, 2, SLACK_S);
  g_array_unref (events);
}

static void
check_spoken (NsrFormat format, guint channels, guint rate, gdouble size, gdouble odd,
              gdouble offset)
{
  g_autoptr (Signal) signal = spoken_new (format, channels, rate, size, odd, offset);
  const NsrSettings settings = bare_speech_settings (format, channels, rate, tone_model);

  assert_spoken (detect (signal, &settings), rate, 0);
}

static void
test_rates_and_formats (void)
{
  static const guint rates[] = {3000, 6000, 8000, 11025, 16000, 22050, 44100, 48000, 96001};

  for (guint i = 0; i < G_N_ELEMENTS (rates); i++)
    check_spoken (i % NSR_N_FORMATS, 1, rates[i], 0.5, 1, 0);
}

static void
test_opposite_phase (void)
{
  check_spoken (NSR_FORMAT_S16, 2, 16000, 0.5, -1, 0);
  check_spoken (NSR_FORMAT_F32, 2, 48000, 0.01, -1, 0.1);
  check_spoken (NSR_FORMAT_S24, 6, 44100, 0.5, -1, 0);
  check_spoken (NSR_FORMAT_S16, 2, 8000, 0.5, 0, 0);
}

static void
test_gain_and_offset (void)
{
  check_spoken (NSR_FORMAT_F32, 1, 16000, 1e-4, 1, 0);
  check_spoken (NSR_FORMAT_F32, 1, 16000, 32768, 1, 0);
  check_spoken (NSR_FORMAT_S32, 1, 16000, 1e-3, 1, 0.3);
}

static void
test_faulty_samples (void)
{
  g_autoptr (Signal) signal = spoken_new (NSR_FORMAT_F64, 1, 48000, 0.1, 1, 0);
  const NsrSettings settings = bare_speech_settings (signal->format, 1, 48000, tone_model);

  signal_set (signal, 10000, 0, NAN);
  signal_set (signal, 20000, 0, 1e300);
  signal_set (signal, 60000, 0, -INFINITY);
  assert_spoken (detect (signal, &settings), 48000, 0);
}

static void
test_long_hole (void)
{
  const guint64 hole = (G_GUINT64_CONSTANT (1) << 55) + 12345;
  g_autoptr (Signal) signal = spoken_new (NSR_FORMAT_S16, 2, 44100, 0.5, 1, 0);
  const NsrSettings settings = bare_speech_settings (signal->format, 2, 44100, tone_model);
  g_autoptr (NsrDetector) detector = new_detector (&settings);

  feed (detector, signal, 0, 1000);
  g_assert_true (nsr_detector_feed_silence (detector, hole - 1000, NULL));
  feed (detector, signal, 0, signal->frames);
  assert_spoken (drain (detector), 44100, hole);
}

/* An offset is blank, so it is quick, but unlike zeros it goes through the resampler. */
static void
test_no_drift (void)
{
  const guint rate = 11027, seconds = 3600;
  g_autoptr (Signal) signal = spoken_new (NSR_FORMAT_F32, 1, rate, 0.5, 1, 1e-4);
  g_autoptr (Signal) blank = spoken_new (NSR_FORMAT_F32, 1, rate, 0, 1, 1e-4);
  const NsrSettings settings = bare_speech_settings (signal->format, 1, rate, tone_model);
  g_autoptr (NsrDetector) detector = new_detector (&settings);

  for (guint i = 0; i < seconds; i++)
    feed (detector, blank, 0, rate);
  feed (detector, signal, 0, signal->frames);
  assert_spoken (drain (detector), rate, (guint64) seconds * rate);
}

static void
test_update (void)
{
  g_autoptr (Signal) signal = spoken_new (NSR_FORMAT_S16, 1, 16000, 0.5, 1, 0);
  NsrSettings settings = bare_speech_settings (signal->format, 1, 16000, tone_model);
  g_autoptr (NsrDetector) detector = new_detector (&settings);

  feed (detector, signal, 0, signal->frames);
  settings.speech_threshold = 1;
  g_assert_true (nsr_detector_update (detector, &settings, NULL));
  feed (detector, signal, 0, signal->frames);
  assert_spoken (drain (detector), 16000, 0);
}

/* This model gives every chunk 0.12, which is too little for the first four that are not blank. */
static void
test_opening (void)
{
  g_autofree Tensors *tensors = tensors_new_for_tone ();
  g_autoptr (Signal) signal = spoken_new (NSR_FORMAT_S16, 1, 16000, 0.5, 1, 0);
  g_autoptr (ModelFile) path = NULL;
  g_autoptr (NsrRegionBatch) batch = NULL;
  g_autoptr (GArray) events = NULL;
  NsrSettings settings;
  gsize count;

  tensors->weight_out[0] = 0;
  tensors->bias_out = -2;
  path = model_file_new_for (tensors);
  settings = bare_speech_settings (signal->format, 1, 16000, path);
  settings.speech_threshold = NSR_DEFAULT_SPEECH_THRESHOLD;
  signal_fill (signal, 0, 10 * CHUNK, 0);
  events = detect (signal, &settings);
  assert_regions (events, "7168-48000");

  batch = nsr_region_batch_new (&settings, NULL);
  g_assert_true (nsr_region_batch_run (
      batch, &(NsrClips){.data = signal->data, .count = 1, .stride = signal->frames}, NULL, NULL));
  g_assert_cmpuint (nsr_region_batch_get (batch, 0, &count)->start, ==, 7168);
}

static guint
random_rate (GRand *random)
{
  static const guint usual[] = {8000, 11025, 16000, 22050, 32000, 44100, 48000, 96000, 384000};

  if (g_rand_boolean (random))
    return usual[g_rand_int_range (random, 0, G_N_ELEMENTS (usual))];
  return pow (10, g_rand_boolean (random) ? g_rand_double_range (random, 3.5, 5)
                                          : g_rand_double_range (random, 0, 6));
}

static void
round_delay (GRand *random)
{
  const guint rate = random_rate (random);
  NsrSettings settings = bare_speech_settings (NSR_FORMAT_S16, 2, rate, tone_model);
  g_autoptr (NsrDetector) detector = NULL;

  settings.live = TRUE;
  detector = new_detector (&settings);
  if (rate >= 1000)
    g_assert_cmpuint (nsr_detector_get_delay (detector), <, rate / 10);
}

static void
round_resampler_lag (GRand *random)
{
  static const gfloat zeros[1000];
  NsrResampler resampler = {.rate = random_rate (random)};
  const gsize step = 1 + resampler.rate / 2000;
  guint64 in = 0, out = 0;
  gfloat output[CHUNK];

  while (in < MAX (resampler.rate / 2, 10)) {
    const gfloat *input = zeros;
    gsize left = step, made;

    do {
      g_assert_true (nsr_resampler_run (&resampler, &input, &left, output, CHUNK, &made, NULL));
      out += made;
    } while (made == CHUNK);
    in += step;
    g_assert_cmpuint (in - out * resampler.rate / 16000, <=,
                      nsr_resampler_get_lag (resampler.rate));
  }
  nsr_resampler_reset (&resampler);
}

/* With random weights and a threshold amid the probabilities, any change shows. */
static void
round_pieces (GRand *random)
{
  const guint rate = random_rate (random);
  const NsrFormat format = g_rand_int_range (random, 0, NSR_N_FORMATS);
  const guint channels = g_rand_int_range (random, 1, 4);
  g_autofree Tensors *tensors = tensors_new_random (random);
  g_autoptr (ModelFile) path = model_file_new_for (tensors);
  g_autoptr (Signal) signal = signal_new (format, channels, MIN (3 * rate, 150000), 0);
  NsrSettings settings = bare_speech_settings (format, channels, rate, path);
  g_autoptr (NsrDetector) detector = NULL;
  g_autoptr (GArray) whole = NULL, pieces = NULL;
  const gdouble row[ROW] = {0};
  NaiveState state = {0};

  for (guint i = 0; i < 5; i++)
    settings.speech_threshold = naive_infer (tensors, row, &state);
  settings.batch = g_rand_boolean (random) ? 0 : random_length (random, rate);
  fill_varied (signal, rate * 2 / 3, random);
  whole = detect (signal, &settings);
  detector = new_detector (&settings);
  feed (detector, signal, 0, signal->frames / 8);
  nsr_detector_reset (detector);
  pieces = detect_in_pieces (detector, signal, random);
  assert_same_events (pieces, whole);
}

int
main (int argc, char **argv)
{
  g_autofree Tensors *tensors = NULL;
  int status;

  harness_init (&argc, &argv);
  tensors = tensors_new_for_tone ();
  tone_model = model_file_new_for (tensors);
  g_test_add_func ("/speech/rates-and-formats", test_rates_and_formats);
  g_test_add_func ("/speech/opposite-phase", test_opposite_phase);
  g_test_add_func ("/speech/gain-and-offset", test_gain_and_offset);
  g_test_add_func ("/speech/faulty-samples", test_faulty_samples);
  g_test_add_func ("/speech/long-hole", test_long_hole);
  g_test_add_func ("/speech/opening", test_opening);
  g_test_add_func ("/speech/update", test_update);
  harness_add_random ("/speech/pieces", round_pieces, 25);
  if (harness_backend () == NSR_BACKEND_CPU) {
    g_test_add_func ("/speech/no-drift", test_no_drift);
    harness_add_random ("/speech/delay", round_delay, 100);
    harness_add_random ("/speech/resampler-lag", round_resampler_lag, 300);
  }
  status = g_test_run ();
  model_file_free (tone_model);
  return status;
}
