/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The level detector's kernels, as the host finds them by name. */
#include "hip/kernels/cells.hpp"
#include "hip/kernels/offsets.hpp"
#include "hip/kernels/sweep.hpp"

/* Defines a kernel that calls `work (job, tile)` in each tile that passes `test`. `blocks` is as
 * for KERNEL. */
#define TILE_KERNEL(name, Job, blocks, test, work)                                                 \
  KERNEL (blocks) name (const Job job)                                                             \
  {                                                                                                \
    Tile tile = {};                                                                                \
    if (locate_tile (job.tiling, tile) && (test))                                                  \
      work (job, tile);                                                                            \
  }

#define ENERGY_KERNEL(format, size, bits, number)                                                  \
  using Format##format = StaticFormat<size, bits, number>;                                         \
  TILE_KERNEL (nsr_energies_##format, NsrEnergyJob, 4, tile.frames > 0,                            \
               store_energies<Format##format>)
NSR_ENCODINGS (ENERGY_KERNEL)

TILE_KERNEL (nsr_probes, NsrProbeJob, 4, true, gather_probes)
TILE_KERNEL (nsr_subtract, NsrSubtractJob, 4, tile.frames > 0, subtract_offsets)
TILE_KERNEL (nsr_cells, NsrCellJob, 4, true, store_cells)
TILE_KERNEL (nsr_runs, NsrRunJob, 3, true, search_for_runs<NSR_THREADS * NSR_SHARE>)
TILE_KERNEL (nsr_peaks, NsrPeakJob, 3, tile.frames > 0, search_for_peak)
TILE_KERNEL (nsr_ends, NsrSpanJob, 4, true, search_for_ends)

#define SPAN_KERNEL(name, threads)                                                                 \
  KERNEL_OF (threads, 3 * NSR_THREADS / (threads)) name (const NsrSpanJob job)                     \
  {                                                                                                \
    __shared__ Search<threads> search;                                                             \
    Tile tile = {};                                                                                \
    if (locate_tile (job.tiling, tile))                                                            \
      search_clip (job, tile, search);                                                             \
  }
SPAN_KERNEL (nsr_spans, NSR_THREADS)
SPAN_KERNEL (nsr_small_spans, NSR_SMALL_THREADS)

#define MONO_KERNEL(name, Job, threads, ...)                                                       \
  KERNEL_OF (threads, 4 * NSR_THREADS / (threads)) name (const Job job)                            \
  {                                                                                                \
    __VA_ARGS__ (job);                                                                             \
  }
#define MONO_KERNELS(format)                                                                       \
  MONO_KERNEL (nsr_tiny_##format, NsrSpanJob, NSR_SMALL_THREADS,                                   \
               span_short_clip<Format##format, NSR_SMALL_THREADS>)                                 \
  MONO_KERNEL (nsr_short_##format, NsrSpanJob, NSR_THREADS,                                        \
               span_short_clip<Format##format, NSR_THREADS>)                                       \
  MONO_KERNEL (nsr_long_##format, NsrSpanJob, NSR_THREADS, span_long_clip<Format##format>)         \
  MONO_KERNEL (nsr_sweep_##format, NsrSpanJob, NSR_THREADS, span_by_sweep<Format##format>)         \
  MONO_KERNEL (nsr_runs_##format, NsrRunJob, NSR_THREADS, find_mono_runs<Format##format>)
MONO_KERNELS (S16)
MONO_KERNELS (F32)

/* A launch copies its argument at once, where a copy from host memory would have to be awaited
 * before that memory could change. */
KERNEL (4)
nsr_preceding (const NsrPrecedingJob job)
{
  for (unsigned i = threadIdx.x; i < job.count; i += NSR_THREADS)
    job.destination[i] = job.base + job.steps[i];
}
