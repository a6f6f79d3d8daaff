/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The network on the CPU takes each chunk as it comes: gathering them would gain nothing. */
#include "nsr/cpu/kernels.h"
#include "nsr/speech/loops.h"
#include "nsr/speech/network.h"
#include "nsr/speech/speech.h"

typedef struct {
  NsrNetwork network;
  NsrSpeechModel *model;
  const NsrSpeechLoops *loops;
  NsrLstm lstm;
  gfloat row[NSR_ROW], probability;
} CpuNetwork;

extern const NsrSpeechLoops nsr_speech_loops_baseline, nsr_speech_loops_avx2,
    nsr_speech_loops_avx512;

const NsrSpeechLoops *
nsr_speech_loops_get (void)
{
#ifdef __x86_64__
  const gchar *name = nsr_kernels_get ()->name;

  if (g_str_equal (name, "avx512"))
    return &nsr_speech_loops_avx512;
  if (g_str_equal (name, "avx2"))
    return &nsr_speech_loops_avx2;
#endif
  return &nsr_speech_loops_baseline;
}

static gboolean
network_run (NsrNetwork *network, guint count, GError **error)
{
  CpuNetwork *self = (CpuNetwork *) network;

  self->probability =
      self->loops->infer (nsr_speech_model_get_weights (self->model), self->row, &self->lstm);
  return TRUE;
}

static void
network_reset (NsrNetwork *network)
{
  ((CpuNetwork *) network)->lstm = (NsrLstm){0};
}

static void
network_free (NsrNetwork *network)
{
  nsr_speech_model_unref (((CpuNetwork *) network)->model);
  g_free (network);
}

NsrNetwork *
nsr_cpu_network_new (NsrSpeechModel *model, guint device, gsize max_chunks, GError **error)
{
  CpuNetwork *self = g_new0 (CpuNetwork, 1);

  self->network =
      (NsrNetwork){network_run, network_reset, network_free, 1, &self->row, &self->probability};
  self->model = nsr_speech_model_ref (model);
  self->loops = nsr_speech_loops_get ();
  return &self->network;
}
