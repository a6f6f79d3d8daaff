/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The GPU memory in which a batch is analysed, one portion of clips at a time. */
#pragma once

#include "hip/launch.h"
#include "nsr/clips.h"

typedef struct {
  NsrGpu *gpu;
  NsrFormat format;
  guint channels;
  NsrGpuBuffer memory; /* it starts with an NsrTally for each clip */
  gsize clear_tallies; /* how many are zero once queued work is done; stage() counts on them */

  /* Private. */
  gpointer done; /* an event: the last call that did not wait is done with the memory */
  gpointer done_stream;
  gboolean queued;
} NsrScratch;

/* Clips that are analysed together, and where their parts of the scratch start. */
typedef struct {
  NsrClips clips;
  NsrClipTotals totals;
  gsize extent; /* bytes from the first sample to after the last */
  gsize preceding, audio, size;
} NsrPortion;

/* Opens the GPU. Clear the scratch also after a failure. */
gboolean nsr_scratch_init (NsrScratch *scratch, guint device, NsrFormat format, guint channels,
                           GError **error);
void nsr_scratch_clear (NsrScratch *scratch);

/* Takes the next portion from the front of `rest`, which has clips. If they are in GPU memory, it
 * ends with the clip that reaches `most_bytes`. */
NsrPortion nsr_scratch_take_portion (const NsrScratch *scratch, NsrClips *rest, gsize most_bytes);
/* Adds a part to memory of `*total` bytes, and gives its start. */
gsize nsr_reserve (gsize *total, gsize size);
/* Elements in an array with one for each 2 to the power of `shift` frames of each clip. */
gsize nsr_portion_count (const NsrPortion *portion, guint shift);

typedef void (*NsrClipFunc) (gconstpointer data, gsize clip, guint64 preceding, guint64 length);
/* For the host's work on the cells of each clip, on as many of `threads` as pay. `preceding` is the
 * frames in the portion's earlier clips. */
void nsr_portion_for_each_clip (const NsrPortion *portion, guint threads, NsrClipFunc func,
                                gconstpointer data);

/* ---- During a visit ---- */

/* Makes the scratch at least this large, and the stream's own. */
gboolean nsr_scratch_claim (NsrScratch *scratch, gsize size, gpointer stream, GError **error);
/* Queues what makes the portion ready for kernels, and describes it in `launcher` but for
 * `slicing`.
 */
gboolean nsr_scratch_stage (NsrScratch *scratch, const NsrPortion *portion, gpointer stream,
                            NsrLauncher *launcher, GError **error);
/* Ends a call, in which all went well if `ok`. If it did and `may_queue`, the work goes on.
 * Otherwise this waits, so that no work outlives the caller's memory. */
gboolean nsr_scratch_release (NsrScratch *scratch, gboolean ok, gboolean may_queue, gpointer stream,
                              GError **error);
