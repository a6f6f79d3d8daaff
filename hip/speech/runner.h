/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What streams and batches share: a GPU that holds the weights, and memory for their rounds. */
#pragma once

#include "hip/device.h"
#include "nsr/speech/model.h"

typedef struct {
  NsrGpu *gpu;
  NsrWeights *weights;
  NsrGpuBuffer device, pinned;
  gpointer stream; /* its own */
} NsrRunner;

/* Starts from zeros, and is closed even if this fails. */
gboolean nsr_runner_open (NsrRunner *runner, guint device, const NsrSpeechModel *model,
                          GError **error);
void nsr_runner_close (NsrRunner *runner);

/* The rest is for during a visit. */

/* Makes both buffers at least this large, with no work under way. One that grows loses its
 * contents.
 */
gboolean nsr_runner_reserve (NsrRunner *runner, gsize device_size, gsize pinned_size,
                             GError **error);
/* Queues the network over the rows of `clips` clips, of which none has over `most` rows. */
gboolean nsr_runner_queue (const NsrRunner *runner, const NsrRound *round, guint clips, guint most,
                           gpointer stream, GError **error);
/* Waits even if `ok` is FALSE, since queued work must not outlive the memory that it uses. */
gboolean nsr_runner_wait (const NsrRunner *runner, gpointer stream, gboolean ok, GError **error);
