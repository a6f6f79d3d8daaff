/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The batch call on a GPU: energies, then each clip's peak if it is the reference, then spans. */
#include "hip/backend.h"
#include "hip/launch.h"
#include "nsr/clips.h"
#include "nsr/decibels.h"
#include "nsr/error.h"
#include "nsr/limit.h"

/* Clips in host memory go to the GPU in groups of about this many bytes. */
#define GROUP_SIZE (256U << 20)
#define ALIGNMENT 256

struct NsrHipBatch {
  NsrGpu *gpu;
  NsrFormat format;
  gsize frame_size;
  NsrJob job; /* the part that settings decide */

  guint8 *scratch;
  gsize scratch_size;
  gsize clear_findings; /* at the start of the scratch, once queued work is done */

  gpointer done; /* an event: the last call that did not wait is done with the scratch */
  gpointer done_stream;
  gboolean queued;
};

/* Clips that are analysed together, and where their parts of the scratch start. */
typedef struct {
  NsrClips clips;
  NsrClipTotals totals;
  guint64 extent; /* frames from the first clip's start to the last one's end */
  guint64 pitch;
  gsize offsets, spans, energies, audio, size;
} Group;

static gsize
reserve (Group *group, gsize size)
{
  const gsize start = group->size;

  group->size += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  return start;
}

static gboolean
stores_energies (const NsrHipBatch *batch)
{
  return batch->job.segment_shift == nsr_job_stored_shift (&batch->job);
}

/* Takes the next group from the front of `rest`, which has clips. */
static Group
take_group (const NsrHipBatch *batch, NsrClips *rest)
{
  const gboolean on_host = rest->memory == NSR_MEMORY_HOST;
  Group group = {.clips = *rest};
  gsize count = on_host ? 0 : MIN (rest->count, G_MAXINT32);
  guint64 steps = 0;

  while (on_host && count < rest->count && steps * batch->frame_size < GROUP_SIZE &&
         count < GROUP_SIZE / ALIGNMENT)
    steps += nsr_clips_step (rest, count++);
  group.clips.count = count;
  group.totals = nsr_clips_total (&group.clips);
  steps = rest->stride ? count * rest->stride : group.totals.frames;
  group.extent = steps - nsr_clips_step (rest, count - 1) + nsr_clips_length (rest, count - 1);
  group.pitch =
      stores_energies (batch) ? (group.totals.frames >> batch->job.segment_shift) + count : 0;

  reserve (&group, count * sizeof (NsrFindings));
  group.offsets = reserve (&group, rest->lengths ? (count + 1) * sizeof (NsrU64) : 0);
  group.spans = reserve (&group, count * sizeof (NsrSpan));
  group.energies = reserve (&group, group.pitch * batch->job.channels * sizeof (gdouble));
  group.audio = reserve (&group, on_host ? group.extent * batch->frame_size : 0);

  rest->count -= count;
  if (rest->count > 0) {
    rest->data = (const guint8 *) rest->data + steps * batch->frame_size;
    rest->lengths = rest->lengths ? rest->lengths + count : NULL;
  }
  return group;
}

gsize
nsr_hip_batch_scratch_size (const NsrHipBatch *batch, const NsrClips *clips)
{
  gsize size = batch->scratch_size;

  for (NsrClips rest = *clips; rest.count > 0;) {
    const Group group = take_group (batch, &rest);

    size = MAX (size, group.size);
  }
  return size;
}

/* Makes the scratch large enough, and the stream's own. */
static gboolean
claim_scratch (NsrHipBatch *batch, gsize size, gpointer stream, GError **error)
{
  const NsrRuntime *runtime = batch->gpu->runtime;

  if (size <= batch->scratch_size)
    return !batch->queued || stream == batch->done_stream ||
           NSR_CALL (runtime, error, stream_wait, stream, batch->done, 0);

  if (batch->queued && !NSR_CALL (runtime, error, event_sync, batch->done))
    return FALSE;
  batch->scratch_size = batch->clear_findings = 0;
  if ((batch->scratch &&
       !NSR_CALL (runtime, error, device_free, g_steal_pointer (&batch->scratch))) ||
      !NSR_CALL (runtime, error, device_alloc, (gpointer *) &batch->scratch, size))
    return FALSE;
  batch->scratch_size = size;
  return TRUE;
}

static gboolean
clear_findings (NsrHipBatch *batch, gsize count, gpointer stream, GError **error)
{
  const gboolean clear = count <= batch->clear_findings;

  batch->clear_findings = count;
  return clear || NSR_CALL (batch->gpu->runtime, error, fill, batch->scratch, 0,
                            count * sizeof (NsrFindings), stream);
}

static gboolean
queue_group (NsrHipBatch *batch, const Group *group, NsrSpan *spans, NsrMemory spans_memory,
             gpointer stream, GError **error)
{
  const NsrRuntime *runtime = batch->gpu->runtime;
  const NsrLauncher launcher = {batch->gpu, stream, batch->format, group->totals.frames,
                                group->totals.longest};
  const NsrClips *clips = &group->clips;
  NsrU64 *offsets = (gpointer) (batch->scratch + group->offsets);
  NsrJob job = batch->job;

  job.data = clips->data;
  job.clips = clips->count;
  job.offsets = group->totals.frames == clips->count * group->totals.longest ? NULL : offsets;
  job.length = group->totals.longest;
  job.stride = clips->stride;
  job.findings = (gpointer) batch->scratch;
  job.energies = (gpointer) (batch->scratch + group->energies);
  job.pitch = group->pitch;
  job.spans = spans_memory == NSR_MEMORY_GPU ? (gpointer) spans : batch->scratch + group->spans;

  if (clips->memory == NSR_MEMORY_HOST && group->extent > 0) {
    job.data = batch->scratch + group->audio;
    if (!NSR_CALL (runtime, error, upload, batch->scratch + group->audio, clips->data,
                   group->extent * batch->frame_size, stream))
      return FALSE;
  }
  return (!job.offsets ||
          nsr_launch_offsets (&launcher, offsets, clips->lengths, clips->count, error)) &&
         (!stores_energies (batch) || nsr_launch_energies (&launcher, &job, error)) &&
         nsr_launch_spans (&launcher, &job, error) &&
         (spans_memory == NSR_MEMORY_GPU || NSR_CALL (runtime, error, download, spans, job.spans,
                                                      clips->count * sizeof (NsrSpan), stream));
}

/* A kernel that is given ordinary memory faults, and the process then loses the whole GPU. */
static gboolean
check_in_gpu_memory (const NsrHipBatch *batch, gconstpointer pointer, const gchar *what,
                     GError **error)
{
  gint device;

  if (NSR_CALL (batch->gpu->runtime, error, pointer_attribute, &device, NSR_POINTER_DEVICE,
                pointer))
    return TRUE;
  if (error)
    (*error)->code = NSR_ERROR_INVALID;
  g_prefix_error (error, "The %s are not in GPU memory. ", what);
  return FALSE;
}

static gboolean
run (NsrHipBatch *batch, const NsrClips *clips, NsrSpan *spans, NsrMemory spans_memory,
     gpointer stream, GError **error)
{
  const NsrRuntime *runtime = batch->gpu->runtime;
  gboolean ok = claim_scratch (batch, nsr_hip_batch_scratch_size (batch, clips), stream, error);

  for (NsrClips rest = *clips; ok && rest.count > 0;) {
    const Group group = take_group (batch, &rest);

    ok = clear_findings (batch, group.clips.count, stream, error) &&
         queue_group (batch, &group, spans, spans_memory, stream, error);
    spans += group.clips.count;
  }
  if (ok && clips->memory == NSR_MEMORY_GPU && spans_memory == NSR_MEMORY_GPU) {
    ok = NSR_CALL (runtime, error, event_record, batch->done, stream);
    if (ok) {
      batch->done_stream = stream;
      batch->queued = TRUE;
      return TRUE;
    }
  }
  if (ok && NSR_CALL (runtime, error, stream_sync, stream))
    return TRUE;

  /* Work that was queued must not outlive the caller's memory. */
  runtime->stream_sync (stream);
  batch->clear_findings = 0;
  return FALSE;
}

gboolean
nsr_hip_batch_run (NsrHipBatch *batch, const NsrClips *clips, NsrSpan *spans,
                   NsrMemory spans_memory, gpointer stream, GError **error)
{
  NsrVisit visit;
  gboolean ok;

  if (spans_memory == NSR_MEMORY_GPU && GPOINTER_TO_SIZE (spans) % sizeof (NsrU64))
    return NSR_REFUSE (error, "Spans in GPU memory must start at a multiple of 8 bytes");
  ok = nsr_gpu_enter (batch->gpu, &visit, error) &&
       (clips->memory == NSR_MEMORY_HOST || !clips->data ||
        check_in_gpu_memory (batch, clips->data, "clips", error)) &&
       (spans_memory == NSR_MEMORY_HOST || check_in_gpu_memory (batch, spans, "spans", error)) &&
       run (batch, clips, spans, spans_memory, stream, error);
  return nsr_gpu_leave (&visit, ok, error);
}

NsrHipBatch *
nsr_hip_batch_new (const NsrBatchSettings *settings, GError **error)
{
  NsrGpu *gpu = nsr_gpu_open (settings->device, error);
  NsrHipBatch *batch;
  NsrVisit visit;
  gboolean ok;

  if (!gpu)
    return NULL;
  batch = g_new0 (NsrHipBatch, 1);
  batch->gpu = gpu;
  batch->format = settings->format;
  batch->frame_size = nsr_format_size (settings->format) * settings->channels;
  batch->job = nsr_job_new (settings->format, settings->channels, settings->window, G_MAXUINT);
  batch->job.ratio = nsr_power_from_db (settings->threshold_db);
  if (settings->reference_power > 0)
    batch->job.limit = NSR_LIMIT (settings->reference_power * batch->job.ratio * batch->job.window,
                                  batch->job.window);

  ok = nsr_gpu_enter (gpu, &visit, error) &&
       NSR_CALL (gpu->runtime, error, event_new, &batch->done, NSR_EVENT_NO_TIMING);
  if (!nsr_gpu_leave (&visit, ok, error))
    g_clear_pointer (&batch, nsr_hip_batch_free);
  return batch;
}

void
nsr_hip_batch_free (NsrHipBatch *batch)
{
  const NsrRuntime *runtime = batch->gpu->runtime;
  NsrVisit visit;

  nsr_gpu_enter (batch->gpu, &visit, NULL);
  if (batch->queued)
    runtime->event_sync (batch->done);
  NSR_RELEASE (runtime, event_free, &batch->done);
  NSR_RELEASE (runtime, device_free, &batch->scratch);
  nsr_gpu_leave (&visit, FALSE, NULL);
  nsr_gpu_close (batch->gpu);
  g_free (batch);
}
