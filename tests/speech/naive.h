/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The speech detector at 16 kHz as the manual states it, in doubles. It shares no code with libnsr.
 */
#pragma once

#include "tests/speech/made-up.h"
#include "tests/support/signals.h"

#define CHUNK 512
#define ROW 576
#define TOLERANCE 1e-4

typedef struct {
  gdouble hidden[128], cell[128];
} NaiveState;

gdouble naive_infer (const Tensors *tensors, const gdouble row[ROW], NaiveState *state);
/* The probability of each chunk, as an array of gdouble. `channel` is that of NsrSettings. */
GArray *naive_probabilities (const Tensors *tensors, const Signal *signal, gint channel);
