/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Cuts audio into tiles, and queues the level detector's kernels. Call these during a visit. */
#pragma once

#include "hip/device.h"

NsrEncoding nsr_encoding_of (NsrFormat format);
/* Slices of at most `max_slice` frames, a power of two. It has no room for energies yet. */
NsrSlicing nsr_slicing_new (guint window, guint max_slice);
/* The same with the slices whose energies are stored: where they differ, only cells need any. */
NsrSlicing nsr_slicing_as_stored (NsrSlicing slicing);

/* What all kernels of one analysis work on. */
typedef struct {
  const NsrGpu *gpu;
  gpointer stream;
  NsrFormat format;
  NsrGpuAudio audio;
  NsrSlicing slicing;
  guint64 frames;  /* to search, in all clips */
  guint64 longest; /* of those, in one clip */
} NsrLauncher;

/* With too many tiles for a launch, `tiles` is 0. */
NsrTiling nsr_tiling_new (const NsrLauncher *launcher, guint tile_slices);
/* The first tile number of a clip that has `preceding` frames before it. */
guint nsr_tiling_get_first (const NsrTiling *tiling, gsize clip, guint64 preceding);
/* Whether the kernels of hip/kernels/mono.hpp can take such audio. */
gboolean nsr_suits_mono_kernels (NsrFormat format, guint channels, gconstpointer data,
                                 guint window);
/* The tiles that keep the GPU busy. */
guint nsr_launcher_get_full_load (const NsrLauncher *launcher);
/* Doubles `slices`, up to `most`, while that leaves about `tiles` tiles or more. */
guint nsr_launcher_grow_tile (const NsrLauncher *launcher, guint slices, guint most, guint tiles);
/* Slices in a tile that `threads` threads search, for about `tiles` tiles or more. */
guint nsr_launcher_size_search (const NsrLauncher *launcher, guint threads, guint tiles);
/* `tiling` is the start of the kernel's argument. `inwards` orders the tiles as tiles.hpp says. */
gboolean nsr_launch_tiles (const NsrLauncher *launcher, NsrKernel kernel, NsrTiling *tiling,
                           gboolean inwards, GError **error);

/* `limit` and `tallies` are those of NsrEnergyJob. */
gboolean nsr_launch_energies (const NsrLauncher *launcher, gdouble limit, NsrTally *tallies,
                              GError **error);
gboolean nsr_launch_cells (const NsrLauncher *launcher, NsrCellArray energies, GError **error);
gboolean nsr_launch_peaks (const NsrLauncher *launcher, NsrTally *tallies, gdouble inverse_ratio,
                           GError **error);
/* A job that lacks only its limits and the memory for its results. */
NsrRunJob nsr_run_job_new (const NsrLauncher *launcher, guint64 reach);
/* Queues the writing of NsrGpuAudio.preceding. `lengths` is not used after the call. */
gboolean nsr_launch_preceding (const NsrLauncher *launcher, NsrU64 *preceding,
                               const guint64 *lengths, gsize count, GError **error);
