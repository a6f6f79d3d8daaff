/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the host tells each of the level detector's kernels. It is C.
 *
 * Clips are cut into slices of frames, no longer than the window. A thread block works on a tile of
 * consecutive slices of one clip. A stream is a single clip whose start is history. */
#pragma once

#include "hip/kernels/encoding.h"

enum {
  NSR_MAX_SLICE_SHIFT = 8,
  NSR_MAX_SLICE = 1 << NSR_MAX_SLICE_SHIFT, /* frames */
  NSR_MIN_STORED = 16,    /* frames in the shortest slice whose energy is stored */
  NSR_THREAD_ROWS = 4,    /* loads that a thread has under way while it sums slices */
  NSR_LANE_FRAMES = 8,    /* frames of a slice whose windows one lane sums */
  NSR_SHARE = 4,          /* slices that one thread bounds */
  NSR_SMALL_THREADS = 64, /* in the thread blocks for short clips */
  NSR_MAX_LEAD = 32,      /* slices before its tile that a thread block may sum too */
  NSR_INLINE_STEPS = 940, /* that fit in 4 KiB with the arguments that ROCm adds */
};

/* The samples that a thread loads at once while it sums slices: 16 bytes, or 12. */
#define NSR_VECTOR_SAMPLES(size) ((size) == 3 ? 4 : 16 / (size))

/* Where the samples are. */
typedef struct {
  const unsigned char *data;
  const NsrU64 *preceding; /* the frames in all clips before each one, and in all; or NULL */
  NsrU64 length;           /* of the longest clip, and of all if `preceding` is NULL */
  NsrU64 stride;           /* frames between the starts of clips; 0 if they are packed */
  NsrU64 from;             /* earlier frames are history: part of windows, but not searched */
  unsigned clips;
  unsigned channels;
  unsigned planar;
  unsigned aligned; /* `data` is a multiple of the sample size, which is even. Launching sets it */
  unsigned chosen;  /* the only channel that is searched, counted from 1; or 0 */
  NsrEncoding encoding;
} NsrGpuAudio;

/* How they are cut into slices. */
typedef struct {
  unsigned window;
  unsigned shift;   /* a slice has 2 to this power of frames */
  double *energies; /* of each slice, clip after clip and then channel after channel */
  NsrU64 pitch;     /* energies from one channel to the next */
} NsrSlicing;

/* How the slices are dealt out to the thread blocks of one launch. */
typedef struct {
  NsrGpuAudio audio;
  NsrSlicing slicing;
  unsigned tile_slices;    /* a power of two, but in the energy kernels */
  unsigned tiles_per_clip; /* 0 if it follows from `preceding` */
  unsigned tiles;
  unsigned first_column; /* added to blockIdx.x */
  unsigned pass_shift;   /* gridDim.y is 2 to this power */
} NsrTiling;

/* What the tiles of a clip have found. It only grows, from zero, to which writing the clip's span
 * returns it. */
typedef struct {
  NsrU64 peak;      /* the bits of an energy */
  NsrU64 not_first; /* the complement of the first hit */
  NsrU64 end;       /* the frame after the last hit */
  NsrU64 tiles_done;
} NsrTally;

/* The first and the last hit of a run, in frames from the start of its tile. */
typedef struct {
  unsigned first;
  unsigned last;
} NsrRun;

typedef struct {
  NsrTiling tiling;
  unsigned lane_shift; /* 2 to this power of lanes, at most 32, share a slice of a channel */
  double limit;        /* if not 0, hits are noted in `tallies` and tiles between them left out */
  NsrTally *tallies;
} NsrEnergyJob;

typedef struct {
  NsrTiling tiling;
  NsrTally *tallies;
  double inverse_ratio; /* as in NsrSpanJob if the peak is for a span; 0 if it must be exact */
} NsrPeakJob;

typedef struct {
  NsrTiling tiling;
  NsrTally *tallies;
  double limit; /* 0 if it follows from the peak */
  double ratio; /* of the limit to the peak */
  double inverse_ratio;
  NsrU64 *spans;
} NsrSpanJob;

/* Something that each cell has. A clip's cells start at index (preceding >> shift) + clip, where
 * `preceding` is the frames in the clips before it. A stream's start with the one that holds
 * `from`. */
typedef struct {
  unsigned shift; /* a cell has 2 to this power of frames */
  double *values;
} NsrCellArray;

typedef struct {
  NsrTiling tiling; /* a tile has a cell for each thread, and starts with one */
  NsrCellArray energies;
} NsrCellJob;

typedef struct {
  NsrTiling tiling;      /* a slice is a cell, and a tile has one for each thread */
  unsigned char *probes; /* a frame for each cell, placed as in an NsrCellArray */
} NsrProbeJob;

typedef struct {
  NsrTiling tiling;      /* a slice is a cell, and a tile has NSR_PROBES */
  const double *offsets; /* each channel's for each tile, placed as if that were a cell */
  unsigned char *result; /* laid out as the audio */
} NsrSubtractJob;

typedef struct {
  NsrTiling tiling; /* a tile has at most a slice for each thread */
  double limit;     /* 0 if each cell has its own */
  NsrCellArray limits;
  NsrU64 reach;
  unsigned *counts; /* of the runs in each tile */
  NsrRun *runs;
  unsigned room; /* for runs, in each tile */
} NsrRunJob;

/* Writes part of NsrGpuAudio.preceding: `base` plus each of `steps`. */
typedef struct {
  NsrU64 *destination;
  NsrU64 base;
  unsigned count;
  unsigned steps[NSR_INLINE_STEPS];
} NsrPrecedingJob;
