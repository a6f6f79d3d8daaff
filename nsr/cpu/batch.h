/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CPU's side of NsrBatch, with the same contracts. Callers validate settings and clips. */
#pragma once

#include "nsr/nsr.h"

typedef struct NsrCpuBatch NsrCpuBatch;

NsrCpuBatch *nsr_cpu_batch_new (const NsrBatchSettings *settings);
void nsr_cpu_batch_free (NsrCpuBatch *batch);
gboolean nsr_cpu_batch_run (NsrCpuBatch *batch, const NsrClips *clips, NsrSpan *spans,
                            GError **error);
gsize nsr_cpu_batch_scratch_size (const NsrCpuBatch *batch, const NsrClips *clips);
