/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernels, as the host finds them by name. */
#include "hip/kernels/energies.hpp"
#include "hip/kernels/search.hpp"

#define DEFINE_ENERGY_KERNEL(format, size, bits, number)                                           \
  KERNEL nsr_energies_##format (const NsrJob job)                                                  \
  {                                                                                                \
    store_energies<size, bits, number> (job);                                                      \
  }
NSR_ENCODINGS (DEFINE_ENERGY_KERNEL)

KERNEL
nsr_cells (const NsrJob job)
{
  store_cell_energies (job);
}

KERNEL
nsr_peak (const NsrJob job)
{
  Tile tile;
  if (locate_tile (job, tile) && tile.segments > 0)
    search_peak (job, tile);
}

KERNEL
nsr_spans (const NsrJob job)
{
  Tile tile;
  if (!locate_tile (job, tile))
    return;
  if (tile.segments > 0)
    search_ends (job, tile);
  if (threadIdx.x == 0)
    finish_clip (job, tile);
}

KERNEL
nsr_runs (const NsrJob job)
{
  Tile tile;
  if (locate_tile (job, tile))
    search_runs (job, tile);
}

/* A launch copies its argument at once, where a copy from host memory would have to be awaited
 * before that memory could change. */
KERNEL
nsr_offsets (const NsrOffsets offsets)
{
  for (unsigned i = threadIdx.x; i < offsets.count; i += NSR_THREADS)
    offsets.destination[i] = offsets.values[i];
}
