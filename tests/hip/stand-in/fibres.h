/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a kernel's thread blocks on the CPU, one at a time, with a fibre for each thread.
 *
 * A wave runs all the way to the next barrier before another wave moves at all, and waves and
 * blocks take their turns forwards in one launch and backwards in another. So a missing barrier,
 * or a block that counts on another having run, shows as a wrong result. Lanes that do not all
 * reach a shuffle, or threads that do not all reach a barrier, abort. */
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  unsigned x, y;
} FibreIndex;

typedef struct {
  const char *name;
  void (*run) (const void *argument);
  unsigned argument_size;
  unsigned threads;
} Kernel;

/* Each ends with a NULL name. */
extern const Kernel stand_in_level_kernels[], stand_in_speech_kernels[];

extern FibreIndex fibre_thread, fibre_block;
extern unsigned fibre_wave_size;

void fibres_run_grid (const Kernel *kernel, const void *argument, FibreIndex grid);

void fibre_barrier (void);
/* Returns what each lane of the wave gave. */
const uint64_t *fibre_exchange (uint64_t value);

#ifdef __cplusplus
}
#endif
