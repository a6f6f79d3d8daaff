/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checks a batch and hands it to a backend. */
#include "nsr/cpu/batch.h"
#include "hip/backend.h"
#include "nsr/clips.h"
#include "nsr/error.h"
#include "nsr/settings.h"

struct NsrBatch {
  NsrBatchSettings settings;
  NsrCpuBatch *cpu;
  NsrHipBatch *hip; /* opened when first needed */
};

static gboolean
open_gpu (NsrBatch *batch, GError **error)
{
  if (!batch->hip)
    batch->hip = nsr_hip_batch_new (&batch->settings, error);
  return batch->hip != NULL;
}

NsrBatch *
nsr_batch_new (const NsrBatchSettings *settings, GError **error)
{
  g_autoptr (NsrBatch) batch = NULL;

  if (!nsr_batch_settings_check (settings, error))
    return NULL;
  batch = g_new0 (NsrBatch, 1);
  batch->settings = *settings;
  batch->cpu = nsr_cpu_batch_new (settings);
  if (settings->backend == NSR_BACKEND_HIP && !open_gpu (batch, error))
    return NULL;
  return g_steal_pointer (&batch);
}

void
nsr_batch_free (NsrBatch *batch)
{
  if (!batch)
    return;
  g_clear_pointer (&batch->hip, nsr_hip_batch_free);
  nsr_cpu_batch_free (batch->cpu);
  g_free (batch);
}

static gboolean
runs_on_gpu (const NsrBatch *batch, const NsrClips *clips)
{
  return batch->settings.backend == NSR_BACKEND_HIP || clips->memory == NSR_MEMORY_GPU;
}

static gboolean
prepare (NsrBatch *batch, const NsrClips *clips, GError **error)
{
  const NsrBatchSettings *settings = &batch->settings;

  if (!nsr_clips_check (clips, nsr_format_size (settings->format) * settings->channels, error))
    return FALSE;
  if (settings->backend == NSR_BACKEND_CPU && clips->memory == NSR_MEMORY_GPU)
    return NSR_REFUSE (error, "The CPU backend cannot read clips in GPU memory");
  return !runs_on_gpu (batch, clips) || open_gpu (batch, error);
}

gboolean
nsr_batch_run (NsrBatch *batch, const NsrClips *clips, NsrSpan *spans, NsrMemory spans_memory,
               gpointer stream, GError **error)
{
  if (clips->count > 0 && !spans)
    return NSR_REFUSE (error, "There is no room for the spans");
  if ((guint) spans_memory > NSR_MEMORY_GPU)
    return NSR_REFUSE (error, "There is no kind of memory %d", spans_memory);
  if (!prepare (batch, clips, error))
    return FALSE;
  if (clips->count == 0)
    return TRUE;
  if (runs_on_gpu (batch, clips))
    return nsr_hip_batch_run (batch->hip, clips, spans, spans_memory, stream, error);
  if (spans_memory == NSR_MEMORY_GPU)
    return NSR_REFUSE (error, "The CPU backend cannot write spans to GPU memory");
  return nsr_cpu_batch_run (batch->cpu, clips, spans, error);
}

gboolean
nsr_batch_get_scratch_size (NsrBatch *batch, const NsrClips *clips, gsize *size, GError **error)
{
  if (!prepare (batch, clips, error))
    return FALSE;
  *size = runs_on_gpu (batch, clips) ? nsr_hip_batch_scratch_size (batch->hip, clips)
                                     : nsr_cpu_batch_scratch_size (batch->cpu, clips);
  return TRUE;
}
