/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The entries of the CPU's table in nsr/backend.h. */
#pragma once

#include "nsr/backend.h"

NsrEngine *nsr_cpu_engine_new (const NsrShape *shape, guint device, guint64 batch, GError **error);
NsrSpanFinder *nsr_cpu_span_finder_new (const NsrBatchSettings *settings, GError **error);
NsrClipSource *nsr_cpu_clip_source_new (const NsrSettings *settings, GError **error);
