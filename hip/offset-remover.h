/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Takes DC offsets off a portion of clips, as the automatic threshold does for a stream. The GPU
 * gathers the probes, the host judges them, and only if it finds an offset does the GPU make a
 * copy. */
#pragma once

#include "hip/scratch.h"

/* All its calls are for a visit. */
typedef struct {
  guint cell_shift;
  guint64 opening; /* the frames from which the threshold starts */
  guint threads;   /* as in NsrSettings */

  /* Private, and zeros at first. */
  NsrGpuBuffer pinned; /* offsets, then probes */
  NsrGpuBuffer copy;   /* offsets, then the clips without them */
} NsrOffsetRemover;

/* Points the launcher's audio to what is left, which lasts until the next call. It waits for the
 * stream. */
gboolean nsr_offsets_remove (NsrOffsetRemover *remover, const NsrPortion *portion,
                             NsrLauncher *launcher, GError **error);
void nsr_offset_remover_clear (NsrOffsetRemover *remover, const NsrGpu *gpu);
