/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "hip/offset-remover.h"

#include <string.h>

#include "nsr/level/offset.h"

typedef struct {
  const NsrOffsetRemover *remover;
  NsrFormat format;
  guint channels; /* that are searched */
  gsize frame_size;
  guint shift; /* NSR_PROBES cells have 2 to this power of frames */
  const guint8 *probes;
  gdouble *offsets;
  gint *found; /* some offset is not 0 */
} Judging;

/* Writes the offsets for each NSR_PROBES cells of a clip. */
static void
judge_clip (gconstpointer data, gsize clip, guint64 preceding, guint64 length)
{
  const Judging *how = data;
  const guint8 *probes =
      how->probes + ((preceding >> how->remover->cell_shift) + clip) * how->frame_size;
  gdouble *offsets = how->offsets + ((preceding >> how->shift) + clip) * how->channels;
  NsrOffset present[NSR_MAX_CHANNELS];
  gboolean found = FALSE;

  memset (present, 0, how->channels * sizeof *present);
  if (MIN (length, how->remover->opening) >> how->shift > 0)
    nsr_offsets_follow (how->format, how->channels, probes, present);
  for (guint64 i = 0; i <= length >> how->shift; i++) {
    if (i > 0)
      nsr_offsets_follow (how->format, how->channels,
                          probes + (i - 1) * NSR_PROBES * how->frame_size, present);
    for (guint c = 0; c < how->channels; c++) {
      found |= present[c].value != 0;
      *offsets++ = present[c].value;
    }
  }
  if (found)
    g_atomic_int_set (how->found, TRUE);
}

gboolean
nsr_offsets_remove (NsrOffsetRemover *remover, const NsrPortion *portion, NsrLauncher *launcher,
                    GError **error)
{
  const NsrGpu *gpu = launcher->gpu;
  const guint channels = launcher->audio.chosen ? 1 : launcher->audio.channels;
  const guint cell_shift = remover->cell_shift;
  gint found = FALSE;
  Judging how = {remover,
                 launcher->format,
                 channels,
                 channels * launcher->audio.encoding.size,
                 cell_shift + g_bit_nth_lsf (NSR_PROBES, -1),
                 .found = &found};
  gsize offsets_size = 0;
  NsrLauncher by_cells = *launcher;
  NsrProbeJob probing;
  NsrSubtractJob job;
  guint8 *pinned;

  nsr_reserve (&offsets_size, nsr_portion_count (portion, how.shift) * channels * sizeof (gdouble));
  if (!nsr_gpu_buffer_grow (&remover->pinned, gpu, NSR_MEMORY_HOST,
                            offsets_size + nsr_portion_count (portion, cell_shift) * how.frame_size,
                            error))
    return FALSE;
  pinned = remover->pinned.data;
  by_cells.slicing.shift = cell_shift;
  probing = (NsrProbeJob){nsr_tiling_new (&by_cells, NSR_THREADS), pinned + offsets_size};
  if (!nsr_launch_tiles (launcher, NSR_KERNEL_probes, &probing.tiling, FALSE, error) ||
      !NSR_CALL (gpu->runtime, error, stream_sync, launcher->stream))
    return FALSE;
  how.probes = probing.probes;
  how.offsets = (gpointer) pinned;
  nsr_portion_for_each_clip (portion, remover->threads, judge_clip, &how);
  if (!found)
    return TRUE;

  if (!nsr_gpu_buffer_grow (&remover->copy, gpu, NSR_MEMORY_GPU, offsets_size + portion->extent,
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
