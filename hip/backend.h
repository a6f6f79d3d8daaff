/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The GPU backend as the rest of libnsr sees it. Callers validate settings and clips. */
#pragma once

#include "nsr/engine.h"

/* An engine on GPU `device` that gathers `batch` frames for each analysis. */
NsrEngine *nsr_hip_engine_new (const NsrShape *shape, guint device, guint64 batch, GError **error);
/* Whether a GPU outruns the CPU on analyses of `batch` frames. It opens no GPU. */
gboolean nsr_hip_engine_pays (const NsrShape *shape, guint64 batch);

typedef struct NsrHipBatch NsrHipBatch;

/* The GPU's side of NsrBatch, with the same contracts. */
NsrHipBatch *nsr_hip_batch_new (const NsrBatchSettings *settings, GError **error);
void nsr_hip_batch_free (NsrHipBatch *batch);
gboolean nsr_hip_batch_run (NsrHipBatch *batch, const NsrClips *clips, NsrSpan *spans,
                            NsrMemory spans_memory, gpointer stream, GError **error);
gsize nsr_hip_batch_scratch_size (const NsrHipBatch *batch, const NsrClips *clips);
