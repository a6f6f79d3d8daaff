/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/speech/naive.h"

#include <math.h>

typedef gdouble Steps[4][129];

static gdouble
sigmoid (gdouble x)
{
  return 1 / (1 + exp (-x));
}

static void
convolve (const gfloat *weights, const gfloat *bias, gint outputs, gint inputs, gint steps,
          gint stride, Steps values)
{
  Steps result = {0};

  for (gint step = 0; step < steps; step += stride)
    for (gint output = 0; output < outputs; output++) {
      gdouble sum = bias[output];

      for (gint from = MAX (step - 1, 0); from < MIN (step + 2, steps); from++)
        for (gint input = 0; input < inputs; input++)
          sum += weights[(output * inputs + input) * 3 + from - step + 1] * values[from][input];
      result[step / stride][output] = fmax (sum, 0);
    }
  memcpy (values, result, sizeof result);
}

gdouble
naive_infer (const Tensors *t, const gdouble row[ROW], NaiveState *state)
{
  gdouble padded[ROW + 64], gates[512], logit = t->bias_out;
  Steps values;

  for (guint i = 0; i < G_N_ELEMENTS (padded); i++)
    padded[i] = row[i < ROW ? i : 2 * (ROW - 1) - i];
  for (guint step = 0; step < 4; step++)
    for (guint bin = 0; bin < 129; bin++) {
      gdouble real = 0, imaginary = 0;

      for (guint i = 0; i < 256; i++) {
        real += t->basis[bin][i] * padded[step * 128 + i];
        imaginary += t->basis[129 + bin][i] * padded[step * 128 + i];
      }
      values[step][bin] = hypot (real, imaginary);
    }
  convolve ((const gfloat *) t->weight_0, t->bias_0, 128, 129, 4, 1, values);
  convolve ((const gfloat *) t->weight_1, t->bias_1, 64, 128, 4, 2, values);
  convolve ((const gfloat *) t->weight_2, t->bias_2, 64, 64, 2, 2, values);
  convolve ((const gfloat *) t->weight_3, t->bias_3, 128, 64, 1, 1, values);

  for (guint gate = 0; gate < 512; gate++) {
    gates[gate] = (gdouble) t->bias_ih[gate] + t->bias_hh[gate];
    for (guint i = 0; i < 128; i++)
      gates[gate] +=
          t->weight_ih[gate][i] * values[0][i] + t->weight_hh[gate][i] * state->hidden[i];
  }
  for (guint i = 0; i < 128; i++) {
    state->cell[i] =
        sigmoid (gates[128 + i]) * state->cell[i] + sigmoid (gates[i]) * tanh (gates[256 + i]);
    state->hidden[i] = sigmoid (gates[384 + i]) * tanh (state->cell[i]);
    logit += t->weight_out[i] * fmax (state->hidden[i], 0);
  }
  return sigmoid (logit);
}

static gdouble
mean_of (const gdouble *chunk)
{
  gdouble sum = 0;

  for (guint i = 0; i < CHUNK; i++)
    sum += chunk[i];
  return sum / CHUNK;
}

/* Of a + sign * b. */
static gdouble
power_of (const gdouble *a, gdouble sign, const gdouble *b)
{
  const gdouble mean = mean_of (a) + sign * mean_of (b);
  gdouble sum = 0;

  for (guint i = 0; i < CHUNK; i++)
    sum += pow (a[i] + sign * b[i] - mean, 2);
  return sum / CHUNK;
}

static gboolean
read_chunk (const Signal *signal, gsize first, guint channel, gdouble *chunk)
{
  gboolean any = FALSE;

  for (guint i = 0; i < CHUNK; i++) {
    const gfloat sample = signal_get (signal, MIN (first + i, signal->frames - 1), channel);

    chunk[i] = isfinite (sample) ? sample : 0;
    any |= chunk[i] != 0;
  }
  return any;
}

static gdouble *
mix (const Signal *signal, gint chosen, gsize chunks)
{
  gdouble *mixed = g_new (gdouble, chunks * CHUNK), added[CHUNK];

  for (gsize k = 0; k < chunks; k++)
    read_chunk (signal, k * CHUNK, MAX (chosen, 0), mixed + k * CHUNK);
  for (guint channel = 1; chosen < 0 && channel < signal->channels; channel++) {
    gdouble powers[2] = {0}; /* when it is added, and when it is taken away */
    guint inverted = 0;

    for (gdouble *chunk = mixed; chunk < mixed + chunks * CHUNK; chunk += CHUNK) {
      gboolean any = read_chunk (signal, chunk - mixed, channel, added);

      for (guint i = 0; i < CHUNK; i++)
        any |= chunk[i] != 0;
      for (guint way = 0; any && way < 2; way++)
        powers[way] = 0.7 * powers[way] + power_of (chunk, way ? -1 : 1, added);
      if (powers[!inverted] > 2 * powers[inverted])
        inverted = !inverted;
      for (guint i = 0; i < CHUNK; i++)
        chunk[i] = (gfloat) (chunk[i] + (inverted ? -added[i] : added[i]));
    }
  }
  return mixed;
}

GArray *
naive_probabilities (const Tensors *tensors, const Signal *signal, gint channel)
{
  const gsize chunks = (signal->frames + CHUNK - 1) / CHUNK;
  g_autofree gdouble *mixed = mix (signal, channel, chunks);
  GArray *probabilities = g_array_new (FALSE, FALSE, sizeof (gdouble));
  gdouble recent = NAN, peak = 0, floor = INFINITY, power = 0, row[ROW];
  NaiveState state = {0};

  for (const gdouble *chunk = mixed; probabilities->len < chunks; chunk += CHUNK) {
    const gint context = power >= 1e-12 ? ROW - CHUNK : 0;
    const gdouble mean = mean_of (chunk);
    gdouble gain, probability = 0;

    power = power_of (chunk, 0, chunk);
    if (power >= 1e-12) {
      recent = isnan (recent) ? power : 0.75 * recent + 0.25 * power;
      peak = fmax (fmin (peak, 1) * 0.9975F, recent);
      floor = fmin (floor * 1.0025F, power);
      gain = fmax (fmin (1e-8 / floor, 100), fmax (3.2e-6, 10 * floor) / peak);
      gain = fmin (sqrt (fmin (gain, 3.2e-3 / peak)), 100);
      for (gint i = CHUNK - ROW; i < CHUNK; i++)
        row[i + ROW - CHUNK] = i >= -context ? (chunk[i] - mean) * gain : 0;
      probability = naive_infer (tensors, row, &state);
    }
    g_array_append_val (probabilities, probability);
  }
  return probabilities;
}
