/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The decisions around the network, for C and for GPU kernels: the sign with which a channel joins
 * the mix, the gain of a chunk, and its threshold. Each state is all zeros at a stream's start. */
#pragma once

#include "nsr/speech/layers.h"

/* Zero for NaN, for what would overflow, and for what would be slow as it nears the denormals. */
NSR_SPEECH_INLINE float
nsr_tame_sample (float sample)
{
  const float magnitude = __builtin_fabsf (sample);

  return ((magnitude >= 1e-12F) & (magnitude <= 1e12F)) ? sample : 0;
}

/* ---- Polarity ---- */

/* Over one block of frames, of the mix so far and the channel that is to join it. */
typedef struct {
  double mix, channel, products, squares;
} NsrPairSums;

typedef struct {
  double covariance, variance;
  int inverted;
} NsrPolarity;

/* The sign for this block. It turns only when the other one would double the power of the mix,
 * so channels that have little in common keep theirs. */
NSR_SPEECH_INLINE float
nsr_polarity_follow (NsrPolarity *polarity, NsrPairSums sums, unsigned frames)
{
  const double memory = 0.7;

  if (sums.squares > 0) {
    polarity->covariance =
        memory * polarity->covariance + sums.products - sums.mix * sums.channel / frames;
    polarity->variance = memory * polarity->variance + sums.squares -
                         (sums.mix * sums.mix + sums.channel * sums.channel) / frames;
    /* The last term outweighs what rounding leaves of a steady offset. */
    if ((polarity->inverted ? 6 : -6) * polarity->covariance >
        polarity->variance + 1e-12 * sums.squares)
      polarity->inverted = !polarity->inverted;
  }
  return polarity->inverted ? -1.F : 1.F;
}

/* ---- Gain ---- */

typedef struct {
  float mean, power; /* the power is taken around the mean */
} NsrChunkLevel;

/* A chunk with less power around its mean, -120 dB, is blank. It holds no speech, and neither the
 * leveller nor the network sees it. */
#define NSR_BLANK_POWER 1e-12F

/* Powers, where full scale is 1. */
typedef struct {
  float recent; /* the mean of the last few chunks */
  float peak;   /* the highest of those means, falling slowly */
  float floor;  /* the lowest, rising slowly */
} NsrLeveller;

/* Takes the power of the next chunk that is not blank. */
NSR_SPEECH_INLINE void
nsr_leveller_follow (NsrLeveller *leveller, float power)
{
  const float fall = 0.9975F, rise = 1.0025F; /* a third of a decibel a second */

  if (leveller->floor == 0)
    leveller->recent = leveller->floor = power;
  leveller->recent += (power - leveller->recent) / 4;
  /* A fault far above full scale is not remembered. */
  leveller->peak = __builtin_fmaxf (__builtin_fminf (leveller->peak, 1) * fall, leveller->recent);
  leveller->floor = __builtin_fminf (leveller->floor * rise, power);
}

/* The network does best on a quiet background and a steady gain: levelling by the peak alone would
 * raise the noise before the first word to the level of speech, and then duck. So the floor goes to
 * -80 dB, by up to 20 dB of gain, as far as that leaves the peak between -55 and -25 dB. A floor
 * above -65 dB is no room tone but sound, such as music, which the network tells from speech better
 * when it is loud: the lower bound rises with it. The most gain is 40 dB. */
NSR_SPEECH_INLINE float
nsr_leveller_gain (NsrLeveller leveller)
{
  const float for_floor = __builtin_fminf (1e-8F / leveller.floor, 100);
  const float least = __builtin_fmaxf (3.2e-6F, 10 * leveller.floor) / leveller.peak;
  const float most = __builtin_fminf (3.2e-3F / leveller.peak, 1e4F);

  return __builtin_sqrtf (__builtin_fminf (__builtin_fmaxf (for_floor, least), most));
}

/* ---- Threshold ---- */

/* The least probability that counts in a chunk with `earlier` chunks before it that are not blank.
 * An LSTM that has heard nothing yet gives any sound a probability of up to a few tenths, so most
 * streams would open with a false region. Speech there soon reaches the threshold, and the default
 * padding takes it back to the start. */
NSR_SPEECH_INLINE double
nsr_least_probability (double threshold, unsigned long long earlier)
{
  const double doubt = earlier < 6 ? 0.05 * (double) (6 - earlier) : 0;

  return doubt > threshold ? doubt : threshold;
}
