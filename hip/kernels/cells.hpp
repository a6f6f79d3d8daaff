/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The grid of levels, from stored energies. */
#pragma once

#include "hip/kernels/tiles.hpp"

/* The loudest channel's energy in each complete cell, with a thread for each. */
DEVICE void
store_cells (const NsrCellJob &job, const Tile &tile)
{
  const unsigned shift = job.energies.shift;
  if (threadIdx.x >= tile.frames >> shift)
    return;

  const u64 index = cell_index (job.tiling.audio, shift, tile, threadIdx.x << shift);
  const unsigned slices = 1U << (shift - tile.slice_shift);
  double loudest = 0;
  for (unsigned channel = 0; channel < tile.channels; channel++) {
    const double *energies = tile.energies + channel * tile.pitch + threadIdx.x * slices;
    double sum = 0;
    for (unsigned slice = 0; slice < slices; slice++)
      sum += energies[slice];
    loudest = louder (loudest, sum);
  }
  job.energies.values[index] = loudest;
}
