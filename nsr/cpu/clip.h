/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The span of one clip on the CPU. */
#pragma once

#include "nsr/cpu/scan.h"

/* Sets up `scan` for clips of up to `longest` frames; clear it also after a failure. */
gboolean nsr_clip_scan_init (NsrScan *scan, const NsrBatchSettings *settings, guint64 longest,
                             GError **error);
gsize nsr_clip_scan_size (const NsrBatchSettings *settings, guint64 longest);

/* The scan's samples are set to the clip. */
NsrSpan nsr_clip_span (NsrScan *scan, const NsrBatchSettings *settings, guint64 frames);
