/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The shape of Silero's network, and how its weights lie in memory. For C and for GPU kernels.
 *
 * A chunk is 32 ms of mono audio at 16 kHz. The network reads a row: the chunk, after the context
 * that came before it. It reflects the row's end, takes four overlapping spectra, and passes them
 * through four convolutions and an LSTM cell, whose state is all that one chunk leaves the next. */
#pragma once

/* For functions that C and GPU kernels share. */
#if defined(__CUDACC__) || defined(__HIP__)
#define NSR_SPEECH_INLINE static inline __attribute__ ((device, always_inline))
#else
#define NSR_SPEECH_INLINE static inline __attribute__ ((always_inline))
#endif

enum {
  NSR_SPEECH_RATE = 16000,
  NSR_CHUNK = 512,
  NSR_CONTEXT = 64,
  NSR_ROW = NSR_CONTEXT + NSR_CHUNK,

  NSR_RADIX = 16, /* a spectrum is two rounds of transforms of this size */
  NSR_DFT = NSR_RADIX * NSR_RADIX,
  NSR_HOP = NSR_DFT / 2,
  NSR_BINS = NSR_DFT / 2 + 1,
  NSR_SPECTRA = 4,

  NSR_UNITS = 128,           /* of the LSTM */
  NSR_GATES = 4 * NSR_UNITS, /* input, forget, cell and output, in this order */
  NSR_PANEL = 64,
};

/* A convolution of three taps over `steps` steps in time, with a step of zeros at either end. Over
 * one step it is a product with a matrix. */
typedef struct {
  unsigned inputs, outputs, steps, stride;
} NsrLayer;

#define NSR_LAYER_STEPS_OUT(layer) ((layer).steps / (layer).stride)
/* Taps that only ever meet the zeros are left out. */
#define NSR_LAYER_FIRST_TAP(layer) (NSR_LAYER_STEPS_OUT (layer) > 1 ? 0U : 1U)
#define NSR_LAYER_TAPS(layer) (NSR_LAYER_STEPS_OUT (layer) > 1 ? 3U : (layer).steps)
/* Weights lie in panels of outputs, each of which is read from end to end. */
#define NSR_WEIGHT_INDEX(layer, output, input, tap)                                                \
  ((((output) / NSR_PANEL * (layer).inputs + (input)) * NSR_LAYER_TAPS (layer) + (tap)) *          \
       NSR_PANEL +                                                                                 \
   (output) % NSR_PANEL)

#define NSR_ENCODER_0                                                                              \
  {                                                                                                \
    NSR_BINS, 128, NSR_SPECTRA, 1                                                                  \
  }
#define NSR_ENCODER_1                                                                              \
  {                                                                                                \
    128, 64, 4, 2                                                                                  \
  }
#define NSR_ENCODER_2                                                                              \
  {                                                                                                \
    64, 64, 2, 2                                                                                   \
  }
#define NSR_ENCODER_3                                                                              \
  {                                                                                                \
    64, NSR_UNITS, 1, 1                                                                            \
  }
#define NSR_GATE_LAYER                                                                             \
  {                                                                                                \
    NSR_UNITS, NSR_GATES, 1, 1                                                                     \
  }

/* Every member starts at a multiple of 64 bytes. */
typedef struct {
  float encoder_0[128 * NSR_BINS * 3], bias_0[128];
  float encoder_1[64 * 128 * 3], bias_1[64];
  float encoder_2[64 * 64 * 2], bias_2[64];
  float encoder_3[NSR_UNITS * 64], bias_3[NSR_UNITS];
  float from_input[NSR_GATES * NSR_UNITS], gate_bias[NSR_GATES];
  float from_hidden[NSR_GATES * NSR_UNITS];
  float decoder[NSR_UNITS];

  float hann[NSR_DFT];
  /* The real and imaginary parts of exp (-2 pi i b c / NSR_DFT). */
  float twiddles[2][NSR_RADIX][NSR_RADIX];

  float decoder_bias;
} NsrWeights;

/* All zeros at a stream's start. */
typedef struct {
  float hidden[NSR_UNITS], cell[NSR_UNITS];
} NsrLstm;
