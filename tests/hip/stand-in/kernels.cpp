/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The real kernels, compiled for the CPU. */
#include "hip/kernels/kernels.hip"

#define ENTRY(name, Argument)                                                                      \
  {                                                                                                \
#name, [](const void *argument) { name (*(const Argument *) argument); }, sizeof(Argument)     \
  }
#define ENERGY_ENTRY(format, ...) ENTRY (nsr_energies_##format, NsrJob),

const Kernel stand_in_kernels[] = {
    NSR_ENCODINGS (ENERGY_ENTRY) ENTRY (nsr_cells, NsrJob),
    ENTRY (nsr_search, NsrJob),
    ENTRY (nsr_runs, NsrJob),
    ENTRY (nsr_offsets, NsrOffsets),
    {},
};
