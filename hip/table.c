/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The GPU's table in nsr/backend.h. */
#include "hip/table.h"

#include "hip/device.h"
#include "nsr/speech/speech.h"

static gboolean
is_pinned (guint device, gconstpointer memory)
{
  NsrGpu *gpu = nsr_gpu_open (device, NULL);
  NsrVisit visit;
  gboolean pinned;

  if (!gpu)
    return FALSE;
  pinned = nsr_gpu_enter (gpu, &visit, NULL) && nsr_gpu_is_pinned (gpu, memory);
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
  ok = nsr_gpu_enter (gpu, &visit, error) && nsr_gpu_check_memory (gpu, from, "clips", error) &&
       NSR_CALL (gpu->runtime, error, download, to, from, size, stream) &&
       NSR_CALL (gpu->runtime, error, stream_sync, stream);
  ok = nsr_gpu_leave (&visit, ok, error);
  nsr_gpu_close (gpu);
  return ok;
}

const NsrBackendTable nsr_hip_backend = {
    .id = NSR_BACKEND_HIP,
    .new_engine = nsr_hip_engine_new,
    .new_span_finder = nsr_hip_span_finder_new,
    .new_network = nsr_hip_network_new,
    .new_clip_source = {nsr_hip_cover_finder_new, nsr_hip_speech_clip_source_new},
    .engine_pays = nsr_hip_engine_pays,
    .is_pinned = is_pinned,
    .download = download,
};
