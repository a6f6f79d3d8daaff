/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The level detector's entries in nsr_hip_backend. nsr/backend.h states their contracts. */
#pragma once

#include "nsr/backend.h"

NsrEngine *nsr_hip_engine_new (const NsrShape *shape, guint device, guint64 gather, GError **error);
gboolean nsr_hip_engine_pays (const NsrShape *shape, guint64 gather);
NsrSpanFinder *nsr_hip_span_finder_new (const NsrBatchSettings *settings, GError **error);
NsrClipSource *nsr_hip_cover_finder_new (const NsrSettings *settings, GError **error);
