/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Does one piece of work on the CPU and on a GPU, and compares the results and the times. */
#pragma once

#include "nsr/nsr.h"

typedef enum {
  WORK_SPANS,   /* of clips in GPU memory */
  WORK_REGIONS, /* of clips in GPU memory */
  WORK_STREAM,  /* the regions of one clip, fed from pinned memory */
} Work;

typedef enum {
  THRESHOLD_BY_PEAK,
  THRESHOLD_FIXED,
  THRESHOLD_AUTOMATIC, /* not for spans */
} Threshold;

typedef struct {
  Work work;
  Threshold threshold;
  NsrFormat format;
  guint channels;
  gsize clips, frames;
  NsrLayout layout;
  gboolean uneven; /* the clips differ in length, and start at an odd address */
} Trial;

typedef struct {
  gboolean agrees;
  gdouble cpu_speed, gpu_speed; /* in GB/s, of one thread and of the GPU */
} Outcome;

/* Each side's time is its best of `repeats`. */
gboolean trial_run (const Trial *trial, guint device, guint repeats, Outcome *outcome,
                    GError **error);
