/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The level detector's kernels, as the host finds them by name. */
#pragma once

#include "hip/kernels/energies.hpp"
#include "hip/kernels/runs.hpp"
#include "hip/kernels/search.hpp"

#define DEFINE_ENERGY_KERNEL(format, size, bits, number)                                           \
  KERNEL (4) nsr_energies_##format (const NsrJob job)                                              \
  {                                                                                                \
    Tile tile = {};                                                                                \
    if (locate_tile (job, tile) && tile.frames > 0)                                                \
      store_energies<size, bits, number> (job, tile);                                              \
  }
NSR_ENCODINGS (DEFINE_ENERGY_KERNEL)

KERNEL (4)
nsr_cells (const NsrJob job)
{
  store_cell_energies (job);
}

KERNEL (3)
nsr_search (const NsrJob job)
{
  Tile tile = {};
  if (locate_tile (job, tile))
    search_tile (job, tile);
}

KERNEL (3)
nsr_runs (const NsrJob job)
{
  Tile tile = {};
  if (locate_tile (job, tile))
    search_runs (job, tile);
}

/* A launch copies its argument at once, where a copy from host memory would have to be awaited
 * before that memory could change. */
KERNEL (4)
nsr_offsets (const NsrOffsets offsets)
{
  for (unsigned i = threadIdx.x; i < offsets.count; i += NSR_THREADS)
    offsets.destination[i] = offsets.values[i];
}
