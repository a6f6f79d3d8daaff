/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The region rule as the manual states it, frame by frame. It shares no code with libnsr. */
#pragma once

#include "tests/support/signals.h"

typedef struct {
  guint64 start, end;
} Range;

#define RANGE(ranges, index) g_array_index (ranges, Range, index)

/* Step 1 for each frame, with infinity where the window holds NaN or infinity. */
gdouble *reference_levels (const Signal *signal, guint64 window);
gdouble reference_peak (const gdouble *levels, gsize frames);

/* Steps 1 to 5 at a fixed threshold, as an array of Range, and step 7 if there is no max_region.
 * It takes no notice of highpass. */
GArray *reference_regions (const Signal *signal, const NsrSettings *settings);
/* Step 7. */
GArray *reference_gather (const GArray *pieces, const NsrSettings *settings);
/* Every silence of at least `settings->alarm` frames, as an array of Range. */
GArray *reference_alarms (const Signal *signal, const NsrSettings *settings);
NsrSpan reference_span (const Signal *signal, const NsrBatchSettings *settings);
