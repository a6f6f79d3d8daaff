/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "hip/speech/runner.h"

gboolean
nsr_runner_open (NsrRunner *runner, guint device, const NsrSpeechModel *model, GError **error)
{
  const NsrRuntime *runtime;
  NsrVisit visit;
  gboolean ok;

  runner->gpu = nsr_gpu_open (device, error);
  if (!runner->gpu)
    return FALSE;
  runtime = runner->gpu->runtime;
  ok =
      nsr_gpu_enter (runner->gpu, &visit, error) &&
      NSR_CALL (runtime, error, stream_new, &runner->stream, NSR_STREAM_NON_BLOCKING) &&
      NSR_CALL (runtime, error, device_alloc, (gpointer *) &runner->weights, sizeof (NsrWeights)) &&
      NSR_CALL (runtime, error, upload, runner->weights, nsr_speech_model_get_weights (model),
                sizeof (NsrWeights), runner->stream) &&
      nsr_runner_wait (runner, runner->stream, TRUE, error);
  return nsr_gpu_leave (&visit, ok, error);
}

void
nsr_runner_close (NsrRunner *runner)
{
  NsrVisit visit;

  if (!runner->gpu)
    return;
  nsr_gpu_enter (runner->gpu, &visit, NULL);
  NSR_RELEASE (runner->gpu->runtime, stream_free, &runner->stream);
  NSR_RELEASE (runner->gpu->runtime, device_free, &runner->weights);
  nsr_gpu_buffer_clear (&runner->device, runner->gpu);
  nsr_gpu_buffer_clear (&runner->pinned, runner->gpu);
  nsr_gpu_leave (&visit, FALSE, NULL);
  nsr_gpu_close (runner->gpu);
}

gboolean
nsr_runner_reserve (NsrRunner *runner, gsize device_size, gsize pinned_size, GError **error)
{
  return nsr_gpu_buffer_grow (&runner->device, runner->gpu, NSR_MEMORY_GPU, device_size, error) &&
         nsr_gpu_buffer_grow (&runner->pinned, runner->gpu, NSR_MEMORY_HOST, pinned_size, error);
}

gboolean
nsr_runner_queue (const NsrRunner *runner, const NsrRound *round, guint clips, guint most,
                  gpointer stream, GError **error)
{
  const guint tiles = (most + NSR_TILE_ROWS - 1) / NSR_TILE_ROWS;

  return nsr_gpu_launch (runner->gpu, NSR_KERNEL_speech_encode, tiles, clips, round, stream,
                         error) &&
         nsr_gpu_launch (runner->gpu, NSR_KERNEL_speech_recur, clips, 1, round, stream, error);
}

gboolean
nsr_runner_wait (const NsrRunner *runner, gpointer stream, gboolean ok, GError **error)
{
  return NSR_CALL (runner->gpu->runtime, ok ? error : NULL, stream_sync, stream) && ok;
}
