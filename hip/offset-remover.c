/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "hip/offset-remover.h"

#include <string.h>

#include "nsr/level/offset.h"

typedef struct {
  NsrFormat format;
  guint channels; /* that are searched */
  gsize frame_size;
  guint cell_shift;
  guint shift; /* the same for the cells whose probes are judged together */
  guint64 opening;
} Judging;

/* Writes the offsets for each NSR_PROBES cells of a clip, and tells whether any is not 0. */
static gboolean
judge_clip (const Judging *how, guint64 length, const guint8 *probes, gdouble *offsets)
{
  NsrOffset present[NSR_MAX_CHANNELS];
  gboolean found = FALSE;

  memset (present, 0, how->channels * sizeof *present);
  if (MIN (length, how->opening) >> how->shift > 0)
    nsr_offsets_follow (how->format, how->channels, probes, present);
  for (guint64 i = 0;; i++, probes += NSR_PROBES * how->frame_size) {
    for (guint c = 0; c < how->channels; c++) {
      found |= present[c].value != 0;
      *offsets++ = present[c].value;
    }
    if (i == length >> how->shift)
      return found;
    nsr_offsets_follow (how->format, how->channels, probes, present);
  }
}

static gboolean
judge_clips (const Judging *how, const NsrClips *clips, const guint8 *probes, gdouble *offsets)
{
  guint64 preceding = 0;
  gboolean found = FALSE;

  for (gsize i = 0; i < clips->count; preceding += nsr_clips_length (clips, i++))
    found |= judge_clip (how, nsr_clips_length (clips, i),
                         probes + ((preceding >> how->cell_shift) + i) * how->frame_size,
                         offsets + ((preceding >> how->shift) + i) * how->channels);
  return found;
}

gboolean
nsr_offset_remover_run (NsrOffsetRemover *remover, const NsrGroup *group, NsrLauncher *launcher,
                        guint cell_shift, guint64 opening, GError **error)
{
  const NsrGpu *gpu = launcher->gpu;
  const guint channels = launcher->audio.chosen ? 1 : launcher->audio.channels;
  const Judging how = {launcher->format,
                       channels,
                       channels * launcher->audio.encoding.size,
                       cell_shift,
                       cell_shift + g_bit_nth_lsf (NSR_PROBES, -1),
                       opening};
  gsize offsets_size = 0;
  NsrLauncher by_cells = *launcher;
  NsrProbeJob probing;
  NsrSubtractJob job;
  guint8 *pinned;

  nsr_reserve (&offsets_size, nsr_group_count (group, how.shift) * channels * sizeof (gdouble));
  if (!nsr_gpu_buffer_grow (&remover->pinned, gpu, NSR_MEMORY_HOST,
                            offsets_size + nsr_group_count (group, cell_shift) * how.frame_size,
                            error))
    return FALSE;
  pinned = remover->pinned.data;
  by_cells.slicing.shift = cell_shift;
  probing = (NsrProbeJob){nsr_tiling_new (&by_cells, NSR_THREADS), pinned + offsets_size};
  if (!nsr_launch_tiles (launcher, NSR_KERNEL_probes, &probing.tiling, FALSE, error) ||
      !NSR_CALL (gpu->runtime, error, stream_sync, launcher->stream))
    return FALSE;
  if (!judge_clips (&how, &group->clips, probing.probes, (gpointer) pinned))
    return TRUE;

  if (!nsr_gpu_buffer_grow (&remover->copy, gpu, NSR_MEMORY_GPU, offsets_size + group->extent,
                            error))
    return FALSE;
  job = (NsrSubtractJob){nsr_tiling_new (&by_cells, NSR_PROBES), (gpointer) remover->copy.data,
                         remover->copy.data + offsets_size};
  launcher->audio.data = job.result;
  return NSR_CALL (gpu->runtime, error, upload, remover->copy.data, pinned, offsets_size,
                   launcher->stream) &&
         nsr_launch_tiles (launcher, NSR_KERNEL_subtract, &job.tiling, FALSE, error);
}

void
nsr_offset_remover_clear (NsrOffsetRemover *remover, const NsrGpu *gpu)
{
  nsr_gpu_buffer_clear (&remover->pinned, gpu);
  nsr_gpu_buffer_clear (&remover->copy, gpu);
}
