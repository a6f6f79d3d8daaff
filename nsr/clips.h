/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where the clips of a batch lie. */
#pragma once

#include "nsr/nsr.h"

typedef struct {
  guint64 frames, longest;
} NsrClipTotals;

/* Refuses clips that overlap or that no memory could hold. The rest here needs checked clips. */
gboolean nsr_clips_check (const NsrClips *clips, gsize frame_size, GError **error);
NsrClipTotals nsr_clips_total (const NsrClips *clips);

static inline guint64
nsr_clips_length (const NsrClips *clips, gsize index)
{
  return clips->lengths ? clips->lengths[index] : clips->stride;
}

/* Frames from this clip's start to the next one's. */
static inline guint64
nsr_clips_step (const NsrClips *clips, gsize index)
{
  return clips->stride ? clips->stride : nsr_clips_length (clips, index);
}
