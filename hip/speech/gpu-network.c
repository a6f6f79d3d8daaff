/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The network of a stream, on a GPU. The host writes the rows into pinned memory. */
#include "hip/speech/runner.h"
#include "nsr/speech/network.h"
#include "nsr/speech/speech.h"

typedef struct {
  NsrNetwork network;
  NsrRunner runner;
  NsrRound round;
} GpuNetwork;

static gboolean
network_run (NsrNetwork *network, guint count, GError **error)
{
  GpuNetwork *self = (GpuNetwork *) network;
  const NsrRunner *runner = &self->runner;
  NsrVisit visit;
  gboolean ok;

  if (!nsr_gpu_enter (runner->gpu, &visit, error))
    return FALSE;
  *self->round.counts = count;
  ok = NSR_CALL (runner->gpu->runtime, error, upload, self->round.rows, network->rows,
                 count * sizeof *network->rows, runner->stream) &&
       nsr_runner_queue (runner, &self->round, 1, count, runner->stream, error);
  self->round.opening = FALSE;
  return nsr_gpu_leave (&visit, nsr_runner_wait (runner, runner->stream, ok, error), error);
}

static void
network_reset (NsrNetwork *network)
{
  ((GpuNetwork *) network)->round.opening = TRUE;
}

static void
network_free (NsrNetwork *network)
{
  nsr_runner_close (&((GpuNetwork *) network)->runner);
  g_free (network);
}

static gboolean
set_up (GpuNetwork *self, guint capacity, GError **error)
{
  const gsize rows_size = capacity * sizeof *self->round.rows;
  NsrRunner *runner = &self->runner;
  gfloat *probabilities;
  NsrVisit visit;
  const gboolean ok =
      nsr_gpu_enter (runner->gpu, &visit, error) &&
      nsr_runner_reserve (runner, rows_size + sizeof (NsrLstm),
                          rows_size + capacity * sizeof (gfloat) + sizeof (guint), error);

  if (!nsr_gpu_leave (&visit, ok, error))
    return FALSE;
  probabilities = (gpointer) (runner->pinned.data + rows_size);
  self->round = (NsrRound){
      .weights = runner->weights,
      .capacity = capacity,
      .opening = TRUE,
      .rows = (gpointer) runner->device.data,
      .counts = (gpointer) (probabilities + capacity),
      .lstms = (gpointer) (runner->device.data + rows_size),
      .probabilities = probabilities,
  };
  self->network = (NsrNetwork){
      .run = network_run,
      .reset = network_reset,
      .free = network_free,
      .capacity = capacity,
      .rows = (gpointer) runner->pinned.data,
      .probabilities = probabilities,
  };
  return TRUE;
}

NsrNetwork *
nsr_hip_network_new (NsrSpeechModel *model, guint device, gsize max_chunks, GError **error)
{
  GpuNetwork *self = g_new0 (GpuNetwork, 1);

  if (nsr_runner_open (&self->runner, device, model, error) &&
      set_up (self, NSR_WHOLE_TILES (max_chunks), error))
    return &self->network;
  network_free (&self->network);
  return NULL;
}
