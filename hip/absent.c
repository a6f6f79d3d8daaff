/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "hip/backend.h"

static gpointer
absent (GError **error)
{
  g_set_error (error, NSR_ERROR, NSR_ERROR_NO_GPU, "This build has no GPU kernels");
  return NULL;
}
NsrEngine *
nsr_hip_engine_new (const NsrShape *shape, guint device, guint64 batch, GError **error)
{
  return absent (error);
}
gboolean
nsr_hip_engine_pays (const NsrShape *shape, guint64 batch)
{
  return FALSE;
}
NsrHipBatch *
nsr_hip_batch_new (const NsrBatchSettings *settings, GError **error)
{
  return absent (error);
}
void
nsr_hip_batch_free (NsrHipBatch *batch)
{
}
gboolean
nsr_hip_batch_run (NsrHipBatch *batch, const NsrClips *clips, NsrSpan *spans,
                   NsrMemory spans_memory, gpointer stream, GError **error)
{
  return absent (error) != NULL;
}
gsize
nsr_hip_batch_scratch_size (const NsrHipBatch *batch, const NsrClips *clips)
{
  return 0;
}
gpointer
nsr_pinned_alloc (guint device, gsize size, GError **error)
{
  return absent (error);
}
void
nsr_pinned_free (guint device, gpointer memory)
{
}
