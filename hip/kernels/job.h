/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the host tells the kernels. It is C, and includes nothing.
 *
 * Clips are cut into segments of frames, no longer than the window. A thread block works on a tile
 * of consecutive segments of one clip. A stream is a single clip whose start is history. */
#pragma once

typedef unsigned long long NsrU64;

enum {
  NSR_THREADS = 256,      /* in every thread block */
  NSR_MAX_SEGMENT = 256,  /* frames */
  NSR_MIN_STORED = 16,    /* frames in the shortest segment whose energy is stored */
  NSR_THREAD_ROWS = 4,    /* loads that a thread of the energy kernels has under way */
  NSR_LANE_FRAMES = 8,    /* frames of a segment whose windows one lane sums */
  NSR_MAX_ENTRIES = 1024, /* segments times channels in a tile that is searched */
};

/* The samples that a thread of the energy kernels loads at once: 16 bytes, or 12. */
#define NSR_VECTOR_SAMPLES(size) ((size) == 3 ? 4 : 16 / (size))

typedef enum {
  NSR_SIGNED,
  NSR_UNSIGNED,
  NSR_FLOATING,
} NsrNumber;

/* X (format, bytes, bits that count, kind of number). Each has its own energy kernel. */
#define NSR_ENCODINGS(X)                                                                           \
  X (S8, 1, 8, NSR_SIGNED)                                                                         \
  X (U8, 1, 8, NSR_UNSIGNED)                                                                       \
  X (S16, 2, 16, NSR_SIGNED)                                                                       \
  X (S24, 3, 24, NSR_SIGNED)                                                                       \
  X (S24_32, 4, 24, NSR_SIGNED)                                                                    \
  X (S32, 4, 32, NSR_SIGNED)                                                                       \
  X (F16, 2, 16, NSR_FLOATING)                                                                     \
  X (F32, 4, 32, NSR_FLOATING)                                                                     \
  X (F64, 8, 64, NSR_FLOATING)

typedef struct {
  unsigned size;
  unsigned bits;
  NsrNumber number;
} NsrEncoding;

/* Both at once only if no clip has more than one tile that holds frames. */
enum {
  NSR_GOAL_PEAK = 1,
  NSR_GOAL_SPANS = 2,
};

/* What tiles have found in a clip. Findings only grow, from zero, to which writing the
 * clip's span returns them. */
typedef struct {
  NsrU64 peak;      /* the bits of an energy */
  NsrU64 not_first; /* the complement of the first hit */
  NsrU64 end;       /* the frame after the last hit */
  NsrU64 tiles_done;
} NsrFindings;

/* The first and the last hit of a run, in frames from the start of its tile. */
typedef struct {
  unsigned first;
  unsigned last;
} NsrRun;

enum {
  NSR_INLINE_OFFSETS = 480
};

/* Part of NsrJob.offsets, as large as a kernel's argument can be. */
typedef struct {
  NsrU64 *destination;
  NsrU64 count;
  NsrU64 values[NSR_INLINE_OFFSETS];
} NsrOffsets;

typedef struct {
  const unsigned char *data;
  const NsrU64 *offsets; /* the frames in all clips before each one, and in all; or NULL */
  NsrU64 length;         /* of every clip, if there are no offsets */
  NsrU64 stride;         /* frames between the starts of clips; 0 takes them from the offsets */
  NsrU64 from;           /* earlier frames are history: part of windows, but not searched */
  unsigned clips;
  unsigned channels;
  unsigned window;
  unsigned segment_shift;
  NsrEncoding encoding;

  double *energies; /* of each segment, clip after clip and then channel after channel */
  NsrU64 pitch;     /* energies from one channel to the next */
  NsrFindings *findings;

  double limit; /* 0 if it follows from the peak, or from `cell_limits` */
  double ratio; /* of the limit to the peak */
  NsrU64 *spans;

  /* Streams only. Cells count from the one that holds `from`, and tiles from the first. */
  unsigned cell_shift;
  double *cell_energies;
  const double *cell_limits;
  NsrU64 reach;
  unsigned *run_counts; /* of each tile */
  NsrRun *runs;         /* room for `tile_segments` in each tile */

  /* The grid, which differs from launch to launch. */
  unsigned tile_segments;
  unsigned tiles_per_clip; /* if there are no offsets */
  unsigned tiles;
  unsigned first_column; /* added to blockIdx.x */
  unsigned pass_shift;   /* gridDim.y is 2 to this power */
  unsigned lane_shift;   /* 2 to this power of lanes, at most 32, share a segment of a channel */
  unsigned goals;        /* of nsr_search */
} NsrJob;
