/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/clips.h"

#include "nsr/error.h"

gboolean
nsr_clips_check (const NsrClips *clips, gsize frame_size, GError **error)
{
  const guint64 most = MIN (NSR_MAX_FRAMES, G_MAXSSIZE) / frame_size;
  guint64 extent = 0;
  gboolean fits = g_uint64_checked_mul (&extent, clips->count, clips->stride);

  if ((guint) clips->memory > NSR_MEMORY_GPU)
    return NSR_REFUSE (error, "There is no kind of memory %d", clips->memory);
  if ((guint) clips->layout > NSR_LAYOUT_PLANAR)
    return NSR_REFUSE (error, "There is no layout %d", clips->layout);
  if (clips->count > 0 && !clips->lengths && clips->stride == 0)
    return NSR_REFUSE (error, "The clips need lengths, a stride, or both");
  for (gsize i = 0; clips->lengths && i < clips->count; i++) {
    if (clips->stride == 0)
      fits = fits && g_uint64_checked_add (&extent, extent, clips->lengths[i]);
    else if (clips->lengths[i] > clips->stride)
      return NSR_REFUSE (error,
                         "Clip %" G_GSIZE_FORMAT " has %" G_GUINT64_FORMAT
                         " frames, more than the stride of %" G_GUINT64_FORMAT,
                         i, clips->lengths[i], clips->stride);
  }
  if (!fits || extent > most)
    return NSR_REFUSE (error, "The clips must fit in %" G_GUINT64_FORMAT " frames", most);
  if (extent > 0 && !clips->data)
    return NSR_REFUSE (error, "The clips have no data");
  return TRUE;
}

NsrClipTotals
nsr_clips_total (const NsrClips *clips)
{
  NsrClipTotals totals = {0, 0};

  if (!clips->lengths)
    return (NsrClipTotals){clips->count * clips->stride, clips->stride};
  for (gsize i = 0; i < clips->count; i++) {
    totals.frames += clips->lengths[i];
    totals.longest = MAX (totals.longest, clips->lengths[i]);
  }
  return totals;
}

NsrClips
nsr_clips_take (NsrClips *rest, guint64 frames, gsize frame_size)
{
  NsrClips taken = *rest;
  guint64 sum = 0, offset = 0;

  for (taken.count = 0; taken.count < rest->count && sum < frames; taken.count++) {
    sum += nsr_clips_length (rest, taken.count);
    offset += nsr_clips_step (rest, taken.count);
  }
  rest->data = offset > 0 ? (const guint8 *) rest->data + offset * frame_size : rest->data;
  rest->lengths = rest->lengths ? rest->lengths + taken.count : NULL;
  rest->count -= taken.count;
  return taken;
}

void
nsr_clips_describe (const NsrClips *clips, gsize index, const guint8 *data, gconstpointer *planes,
                    NsrAudio *audio)
{
  const gsize plane_size = nsr_clips_step (clips, index) * nsr_sample_size (audio->format);

  audio->layout = clips->layout;
  audio->memory = NSR_MEMORY_HOST;
  audio->frames = nsr_clips_length (clips, index);
  audio->data = data;
  audio->planes = planes;
  for (guint c = 0; clips->layout == NSR_LAYOUT_PLANAR && c < audio->channels; c++)
    planes[c] = data + c * plane_size;
}
