/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a backend does for a stream of the speech detector. */
#pragma once

#include "nsr/speech/model.h"

typedef struct NsrNetwork NsrNetwork;

/* The network over one stream. */
struct NsrNetwork {
  /* Takes the first `count` rows, at least one, as the stream's next, and writes their
   * probabilities. */
  gboolean (*run) (NsrNetwork *network, guint count, GError **error);
  /* Begins a stream. */
  void (*reset) (NsrNetwork *network);
  void (*free) (NsrNetwork *network);

  guint capacity;          /* of these two */
  gfloat (*rows)[NSR_ROW]; /* levelled */
  gfloat *probabilities;
};
