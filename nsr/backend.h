/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The one table through which streams and batches reach a processor. nsr/cpu and hip each define
 * one. Callers check settings and clips first. */
#pragma once

#include "nsr/engine.h"
#include "nsr/source.h"

struct NsrNetwork;
struct NsrSpeechModel;

typedef struct NsrSpanFinder NsrSpanFinder;

/* A backend's side of NsrBatch, with the same contracts. There is at least one clip to run. */
struct NsrSpanFinder {
  gboolean (*run) (NsrSpanFinder *finder, const NsrClips *clips, NsrSpan *spans,
                   NsrMemory spans_memory, gpointer stream, GError **error);
  gsize (*get_scratch_size) (const NsrSpanFinder *finder, const NsrClips *clips);
  void (*free) (NsrSpanFinder *finder);
};

typedef struct {
  NsrBackend id;
  /* `device` and `batch` are those of NsrSettings. */
  NsrEngine *(*new_engine) (const NsrShape *shape, guint device, guint64 batch, GError **error);
  NsrSpanFinder *(*new_span_finder) (const NsrBatchSettings *settings, GError **error);
  /* For each NsrDetectorKind, the covers of whole clips in any memory that the backend reads and in
   * either layout, `channel` and `highpass` included. No function, or NULL with no error, declines
   * these settings: each clip is then taken as a stream. */
  NsrClipSource *(*new_clip_source[2]) (const NsrSettings *settings, GError **error);
  /* nsr/speech states the contract. */
  struct NsrNetwork *(*new_network) (struct NsrSpeechModel *model, guint device, gsize max_chunks,
                                     GError **error);

  /* The rest is for GPUs only. */

  /* Whether its engine outruns the CPU on batches of pinned memory. It opens no GPU. */
  gboolean (*engine_pays) (const NsrShape *shape, guint64 batch);
  /* Whether host memory is pinned. The GPU is open. */
  gboolean (*is_pinned) (guint device, gconstpointer memory);
  /* Copies GPU memory to the host once the work on `stream` is done, and waits for that. */
  gboolean (*download) (guint device, gpointer to, gconstpointer from, gsize size, gpointer stream,
                        GError **error);
} NsrBackendTable;

extern const NsrBackendTable nsr_cpu_backend, nsr_hip_backend;

/* The backend for audio in this memory, where auto runs where the audio is. NULL, with an error, if
 * the chosen one cannot read it. */
const NsrBackendTable *nsr_backend_choose (NsrBackend backend, NsrMemory memory, GError **error);
