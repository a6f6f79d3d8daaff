/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which frames an offset is judged by: one in each cell, called its probe. This includes nothing,
 * so that kernels can. */
#pragma once

/* The cells in a group, after which the offsets may change. */
#define NSR_PROBES 32

/* Where in the cell with this index the probe lies. The places are scattered, since at even
 * distances some tones would look like an offset. */
#define NSR_PROBE_PLACE(index, cell)                                                               \
  ((unsigned) ((NSR_PROBE_CUBE ((unsigned) ((index) % NSR_PROBES)) * 2654435761U >> 16) *          \
                   (unsigned) (cell) >>                                                            \
               16))
#define NSR_PROBE_CUBE(n) ((n) * (n) * (n))
