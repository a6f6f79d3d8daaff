/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The network, the mix and the levelling against their naive versions, on random weights. */
#include "nsr/speech/network.h"
#include "nsr/speech/speech.h"
#include "tests/speech/cases.h"

static void
round_network (GRand *random)
{
  g_autofree Tensors *tensors = tensors_new_random (random);
  g_autoptr (ModelFile) path = model_file_new_for (tensors);
  g_autoptr (NsrSpeechModel) model = nsr_speech_model_open (path, NULL);
  const NsrBackendTable *backend = nsr_backend_choose (harness_backend (), NSR_MEMORY_HOST, NULL);
  NsrNetwork *network = backend->new_network (model, 0, 40, NULL);
  gdouble lowest = 1, highest = 0;

  for (guint stream = 0; stream < 2; stream++) {
    NaiveState state = {0};

    network->reset (network);
    for (guint done = 0, count; done < 40; done += count) {
      gdouble expected[48], row[ROW];

      count = g_rand_int_range (random, 1, network->capacity + 1);
      for (guint k = 0; k < count; k++) {
        const gdouble size = pow (10, g_rand_double_range (random, -3, -0.5));

        for (guint i = 0; i < ROW; i++)
          row[i] = network->rows[k][i] = size * g_rand_double_range (random, -1, 1);
        expected[k] = naive_infer (tensors, row, &state);
        lowest = fmin (lowest, expected[k]);
        highest = fmax (highest, expected[k]);
      }
      g_assert_true (network->run (network, count, NULL));
      for (guint k = 0; k < count; k++)
        g_assert_cmpfloat_with_epsilon (network->probabilities[k], expected[k], TOLERANCE / 10);
    }
  }
  g_assert_cmpfloat (highest - lowest, >, 100 * TOLERANCE);
  network->free (network);
}

/* A threshold just beside one chunk's probability shows that probability through the regions. */
static void
round_stream (GRand *random)
{
  const NsrFormat format = g_rand_int_range (random, 0, NSR_N_FORMATS);
  const guint channels = MIN (random_channels (random), 9);
  g_autofree Tensors *tensors = tensors_new_random (random);
  g_autoptr (ModelFile) path = model_file_new_for (tensors);
  g_autoptr (Signal) signal = signal_new (
      format, channels, g_rand_int_range (random, 1, 40 * CHUNK), g_rand_int_range (random, 0, 9));
  NsrSettings settings = bare_speech_settings (format, channels, TEST_RATE, path);
  g_autoptr (GArray) probabilities = NULL;

  fill_varied (signal, 5 * CHUNK, random);
  if (g_rand_int_range (random, 0, 4) == 0)
    settings.channel = g_rand_int_range (random, 0, channels);
  probabilities = naive_probabilities (tensors, signal, settings.channel);
  for (gint side = -1; side <= 1; side += 2) {
    const guint chunk = g_rand_int_range (random, 0, probabilities->len);
    const gdouble beside = g_array_index (probabilities, gdouble, chunk) + side * 1.1 * TOLERANCE;
    g_autoptr (GArray) events = NULL, regions = NULL;

    settings.speech_threshold = CLAMP (beside, 2 * TOLERANCE, 1);
    events = detect (signal, &settings);
    regions = ranges_of (events, NSR_EVENT_REGION);
    assert_covers ((Range *) regions->data, regions->len, probabilities, settings.speech_threshold);
  }
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  harness_add_random ("/speech/network", round_network, 5);
  harness_add_random ("/speech/stream", round_stream, 40);
  return g_test_run ();
}
