/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds hits and peaks on the CPU without a level for every frame.
 *
 * A pass reduces each block of frames to its energy. Sums of these bound every window that ends in
 * a block. Where the bounds leave the answer open, a glide over the block narrows them,
 * and only a block that holds a hit gets a level for each frame. In those levels nothing is
 * subtracted, so a loud or infinite sample touches only the windows that hold it.
 *
 *        leaving         core: whole blocks         block
 *   |.....=======|=========|=========|=========|====.....|     = a window that ends in the block
 */
#pragma once

#include "nsr/cpu/samples.h"

#define NSR_NO_HIT G_MAXUINT64

/* Energies of the loudest channel, for the windows that end in one block. */
typedef struct {
  gdouble last_at_least; /* the window of the last frame measured */
  gdouble all_at_most;
} NsrBounds;

typedef struct {
  NsrSamples samples; /* the owner keeps this up: a window and a block before each pass */

  const NsrKernels *kernels;
  guint window, block, block_shift;
  guint core_blocks, leaving_blocks, history_blocks;

  guint threads; /* for summing a pass; the owner may raise it from 1 */

  guint64 first_glide; /* the first frame before which a whole window of blocks is known */
  guint64 end;         /* the frame after the latest pass */
  guint64 first_block; /* of the latest pass; `energies`, `cores` and `bounds` start with it */
  gdouble *energies;   /* blocks by channels, with `history_blocks` before it */
  gdouble *cores;      /* blocks by channels */
  NsrBounds *bounds;
  gdouble *table, *table_end; /* where `energies` moves along */

  /* The core slides in rounds of `core_blocks`: it is what is left of the previous round, by phase
   * and channel, plus this round so far, by channel. */
  gdouble *round_left, *round_so_far;
  guint phase;

  /* The energy of each window that ends in `exact_block`, if it is `exact_limit` or more. */
  guint64 exact_block;
  gdouble exact_limit, exact_highest;
  gdouble exact[NSR_MAX_BLOCK];
} NsrScan;

/* Sets up for passes of up to `pass` frames. No block crosses a multiple of `cell`, a power of two
 * of NSR_MIN_BLOCK or more. `scan` is to be cleared also after a failure. */
gboolean nsr_scan_init (NsrScan *scan, NsrFormat format, guint channels, guint window, guint cell,
                        guint64 pass, GError **error);
/* The bytes that such a scan allocates. */
gsize nsr_scan_size (guint channels, guint window, guint cell, guint64 pass);
void nsr_scan_clear (NsrScan *scan);

/* Lets the next pass start at `frame`, a multiple of the cell. Windows that begin before it are
 * right only if it is 0. */
void nsr_scan_restart (NsrScan *scan, guint64 frame);
/* Makes a pass over the next `frames` frames, at least one. The calls below ask about this pass. */
void nsr_scan_measure (NsrScan *scan, gsize frames);

/* The loudest channel's energy in each of `count` cells, from the one that starts at frame `start`.
 * They end within the pass. */
void nsr_scan_cells (const NsrScan *scan, guint64 start, guint cell, gsize count,
                     gdouble *energies);

/* The first or last frame of `from` up to `to` whose window reaches `limit`, or NSR_NO_HIT. */
guint64 nsr_scan_first_hit (NsrScan *scan, guint64 from, guint64 to, gdouble limit);
guint64 nsr_scan_last_hit (NsrScan *scan, guint64 from, guint64 to, gdouble limit);

/* Bounds on nsr_scan_peak() that cost no work for each frame. */
void nsr_scan_bound_peak (const NsrScan *scan, gdouble *at_least, gdouble *at_most);
/* Brings such bounds within about 1e-4 of each other, at a fraction of the cost of the peak. */
void nsr_scan_narrow_peak (NsrScan *scan, gdouble *at_least, gdouble *at_most);
/* The highest finite energy of a window, or `at_least` if that is higher. */
gdouble nsr_scan_peak (NsrScan *scan, gdouble at_least);

/* The energy of the blocks that leave the window while it crosses the block and channel of
 * `energy`, which points into `energies`. */
NSR_INLINE gdouble
nsr_scan_leaving_energy (const NsrScan *scan, const gdouble *energy, guint channels)
{
  const gdouble *nearer = energy - ((gsize) scan->core_blocks + 1) * channels;

  return scan->leaving_blocks == 1 ? *nearer : *nearer + *(nearer - channels);
}
