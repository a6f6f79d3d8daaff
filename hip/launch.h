/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lays a job out as a grid, and queues its kernels. Call these during a visit to the GPU. */
#pragma once

#include "hip/device.h"

/* A job for audio of this kind, in segments of at most `max_segment` frames: a power of two. */
NsrJob nsr_job_new (NsrFormat format, guint channels, guint window, guint max_segment);
/* The shift of the segments whose energies are stored, where any are. */
guint nsr_job_stored_shift (const NsrJob *job);

typedef struct {
  const NsrGpu *gpu;
  gpointer stream;
  NsrFormat format;
  guint64 frames;  /* to search, in all clips */
  guint64 longest; /* of those, in one clip */
} NsrLauncher;

/* Each sets the grid in `job` and queues its kernels. */
gboolean nsr_launch_energies (const NsrLauncher *launcher, NsrJob *job, GError **error);
gboolean nsr_launch_cells (const NsrLauncher *launcher, NsrJob *job, GError **error);
gboolean nsr_launch_peak (const NsrLauncher *launcher, NsrJob *job, GError **error);
/* With no limit in the job, this finds the peaks too. */
gboolean nsr_launch_spans (const NsrLauncher *launcher, NsrJob *job, GError **error);
gboolean nsr_launch_runs (const NsrLauncher *launcher, NsrJob *job, GError **error);

/* Queues the writing of NsrJob.offsets. `lengths` is not used after the call. */
gboolean nsr_launch_offsets (const NsrLauncher *launcher, NsrU64 *offsets, const guint64 *lengths,
                             gsize count, GError **error);
