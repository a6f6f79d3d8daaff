/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where the clips of a batch lie. */
#pragma once

#include "nsr/audio.h"

typedef struct {
  guint64 frames, longest;
} NsrClipTotals;

/* Refuses clips that overlap or that no memory could hold. The rest here needs checked clips. */
gboolean nsr_clips_check (const NsrClips *clips, gsize frame_size, GError **error);
NsrClipTotals nsr_clips_total (const NsrClips *clips);
/* Takes clips off the front of `rest` until they have `frames` frames, or none is left. */
NsrClips nsr_clips_take (NsrClips *rest, guint64 frames, gsize frame_size);
/* Completes `audio`, which has its format and channels, for a clip that starts at `data` in host
 * memory. `planes` has room for each channel. */
void nsr_clips_describe (const NsrClips *clips, gsize index, const guint8 *data,
                         gconstpointer *planes, NsrAudio *audio);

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

/* Samples from this clip's first to after its last. */
static inline guint64
nsr_clips_extent (const NsrClips *clips, gsize index, guint channels)
{
  const guint64 length = nsr_clips_length (clips, index);

  return length + (channels - 1) *
                      (clips->layout == NSR_LAYOUT_PLANAR ? nsr_clips_step (clips, index) : length);
}
