/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The GPU's table in nsr/backend.h. */
#include "nsr/backend.h"

#include "hip/backend.h"
#include "hip/device.h"
#include "nsr/error.h"
#include "nsr/speech/speech.h"

typedef struct {
  NsrSpanFinder parent;
  NsrHipBatch *batch;
} Finder;

static gboolean
finder_run (NsrSpanFinder *finder, const NsrClips *clips, NsrSpan *spans, NsrMemory spans_memory,
            gpointer stream, GError **error)
{
  if (clips->layout == NSR_LAYOUT_PLANAR)
    return NSR_REFUSE (error, "The GPU takes interleaved clips only");
  return nsr_hip_batch_run (((Finder *) finder)->batch, clips, spans, spans_memory, stream, error);
}

static gsize
finder_get_scratch_size (const NsrSpanFinder *finder, const NsrClips *clips)
{
  return nsr_hip_batch_scratch_size (((const Finder *) finder)->batch, clips);
}

static void
finder_free (NsrSpanFinder *finder)
{
  nsr_hip_batch_free (((Finder *) finder)->batch);
  g_free (finder);
}

static NsrSpanFinder *
new_span_finder (const NsrBatchSettings *settings, GError **error)
{
  const Finder finder = {{finder_run, finder_get_scratch_size, finder_free},
                         nsr_hip_batch_new (settings, error)};

  return finder.batch ? g_memdup2 (&finder, sizeof finder) : NULL;
}

static NsrClipSource *
decline (const NsrSettings *settings, GError **error)
{
  return NULL;
}

static gboolean
is_pinned (guint device, gconstpointer memory)
{
  NsrGpu *gpu = nsr_gpu_open (device, NULL);
  NsrVisit visit;
  gint owner;
  gboolean pinned;

  if (!gpu)
    return FALSE;
  pinned = nsr_gpu_enter (gpu, &visit, NULL) &&
           NSR_CALL (gpu->runtime, NULL, pointer_attribute, &owner, NSR_POINTER_DEVICE, memory);
  pinned = nsr_gpu_leave (&visit, pinned, NULL);
  nsr_gpu_close (gpu);
  return pinned;
}

static gboolean
download (guint device, gpointer to, gconstpointer from, gsize size, gpointer stream,
          GError **error)
{
  NsrGpu *gpu = nsr_gpu_open (device, error);
  NsrVisit visit;
  gboolean ok;

  if (!gpu)
    return FALSE;
  ok = nsr_gpu_enter (gpu, &visit, error) &&
       NSR_CALL (gpu->runtime, error, download, to, from, size, stream) &&
       NSR_CALL (gpu->runtime, error, stream_sync, stream);
  ok = nsr_gpu_leave (&visit, ok, error);
  nsr_gpu_close (gpu);
  return ok;
}

const NsrBackendTable nsr_hip_backend = {
    .id = NSR_BACKEND_HIP,
    .new_engine = nsr_hip_engine_new,
    .new_span_finder = new_span_finder,
    .new_network = nsr_hip_network_new,
    .new_clip_source = {decline, nsr_hip_speech_clip_source_new},
    .engine_pays = nsr_hip_engine_pays,
    .is_pinned = is_pinned,
    .download = download,
};
