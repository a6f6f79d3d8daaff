/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the host passes to the speech kernels.
 *
 * A round takes the next chunks of some clips. One kernel makes a levelled row of each chunk that
 * is not blank, the next replaces each row by its share of the LSTM's gates, and the last runs the
 * LSTM. A stream is one clip whose rows the host has made. */
#pragma once

#include "nsr/speech/layers.h"

enum {
  NSR_TILE_ROWS = 16, /* the rows that a thread block prepares or encodes at once */
  NSR_PREPARE_THREADS = 32 * NSR_TILE_ROWS,
  NSR_ENCODE_THREADS = NSR_RADIX * NSR_TILE_ROWS,
  NSR_RECUR_THREADS = 2 * NSR_UNITS,
};

#define NSR_WHOLE_TILES(rows) (((rows) + NSR_TILE_ROWS - 1) / NSR_TILE_ROWS * NSR_TILE_ROWS)

typedef struct {
  const NsrWeights *weights;
  unsigned capacity; /* rows a clip: a multiple of NSR_TILE_ROWS */
  int opening;       /* this round starts the clips, so their states are not read */

  float (*rows)[NSR_ROW];
  unsigned *counts;           /* of each clip's rows */
  unsigned long long *places; /* each row's index in `probabilities`; NULL for its own index */
  NsrLstm *lstms;
  float *probabilities;
} NsrRound;
