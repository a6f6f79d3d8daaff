/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CPU's inner loops. kernels.c is built once for each instruction set.
 *
 * Results are scaled to full scale 1.0, and NaN comes out as infinity, so that plain comparisons
 * and maxima treat both alike. */
#pragma once

#include "nsr/cpu/highpass.h"
#include "nsr/sample.h"

#define NSR_MIN_BLOCK 16
#define NSR_MAX_BLOCK 256
/* Values that slide_long() may overwrite after the leaving squares. */
#define NSR_SLIDE_PAD 16

/* For each of `blocks` consecutive blocks of `frames` frames, writes every channel's energy. */
typedef void (*NsrBlockEnergies) (const guint8 *data, gsize blocks, gsize frames, guint channels,
                                  gdouble *energies);

/* A window that moves on frame by frame, by adding the square that enters and subtracting the one
 * that leaves. That is quick but rough: over NSR_GLIDE_BLOCKS blocks, the error is up to
 * NSR_GLIDE_ERROR of the squares that entered and left, and NSR_GLIDE_FLOOR. After a sample that is
 * huge or not finite, `energy` is not finite. */
#define NSR_GLIDE_BLOCKS 4
#define NSR_GLIDE_ERROR 4e-5
#define NSR_GLIDE_FLOOR 1e-35
typedef struct {
  gdouble energy, highest;
} NsrGlide;

/* Moves each channel's window on by `frames` frames. */
typedef void (*NsrGlider) (const guint8 *entering, const guint8 *leaving, gsize frames,
                           NsrGlide *glides);

typedef struct {
  NsrGlider glide[2];                 /* for one channel and two */
  NsrBlockEnergies block_energies[3]; /* for one channel, two, and more */
  /* Writes the squares of one channel's samples, starting with the one at `data`. */
  void (*squares) (const guint8 *data, gsize frames, guint channels, gdouble *squares);
  /* The same for the samples themselves, with NaN left as it is. */
  void (*values) (const guint8 *data, gsize frames, guint channels, gdouble *values);
} NsrFormatKernels;

typedef struct {
  const gchar *name;
  NsrFormatKernels formats[NSR_N_FORMATS];

  /* Raises loudest[i], for each frame i of a block, to core + leaving[i..] + entering[..i], and
   * returns the highest. There are at least `block` - 1 leaving squares. */
  gdouble (*slide_long) (gdouble *leaving, gsize n_leaving, gdouble core, const gdouble *entering,
                         gsize block, gdouble *loudest);
  /* The same for a block of NSR_MIN_BLOCK frames and a shorter window, which starts at square i. */
  gdouble (*slide_short) (const gdouble *squares, gsize window, gdouble *loudest);
  /* Filters one channel's values in place. */
  void (*highpass) (const NsrHighpass *filter, NsrHighpassState *state, gdouble *values,
                    gsize count);
} NsrKernels;

#ifdef NSR_KERNELS_NAME
/* What a kernel in a file of its own is called, in the instruction set being compiled for. */
#define NSR_KERNEL(name) G_PASTE (nsr_##name##_, NSR_KERNELS_NAME)
void NSR_KERNEL (highpass) (const NsrHighpass *filter, NsrHighpassState *state, gdouble *values,
                            gsize count);
#endif

/* The widest kernels that this processor runs, or no wider than those that the environment
 * variable NSR_CPU_KERNELS names: baseline, avx2 or avx512. */
const NsrKernels *nsr_kernels_get (void);
