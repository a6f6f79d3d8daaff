/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "hip/scratch.h"

#include "nsr/threads.h"

/* Clips in host memory go to the GPU in portions of about this many bytes. */
#define UPLOAD_SIZE (256U << 20)
#define ALIGNMENT 256
/* The cells of this many frames are as worth a thread as a byte of audio is. */
#define FRAMES_LIKE_A_BYTE 4

gboolean
nsr_scratch_init (NsrScratch *scratch, guint device, NsrFormat format, guint channels,
                  GError **error)
{
  NsrVisit visit;
  gboolean ok;

  *scratch =
      (NsrScratch){.gpu = nsr_gpu_open (device, error), .format = format, .channels = channels};
  if (!scratch->gpu)
    return FALSE;
  ok = nsr_gpu_enter (scratch->gpu, &visit, error) &&
       NSR_CALL (scratch->gpu->runtime, error, event_new, &scratch->done, NSR_EVENT_NO_TIMING);
  return nsr_gpu_leave (&visit, ok, error);
}

void
nsr_scratch_clear (NsrScratch *scratch)
{
  const NsrRuntime *runtime;
  NsrVisit visit;

  if (!scratch->gpu)
    return;
  runtime = scratch->gpu->runtime;
  nsr_gpu_enter (scratch->gpu, &visit, NULL);
  if (scratch->queued)
    NSR_CALL (runtime, NULL, event_sync, scratch->done);
  NSR_RELEASE (runtime, event_free, &scratch->done);
  nsr_gpu_buffer_clear (&scratch->memory, scratch->gpu);
  nsr_gpu_leave (&visit, FALSE, NULL);
  g_clear_pointer (&scratch->gpu, nsr_gpu_close);
}

gsize
nsr_reserve (gsize *total, gsize size)
{
  const gsize start = *total;

  *total += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  return start;
}

gsize
nsr_portion_count (const NsrPortion *portion, guint shift)
{
  return (portion->totals.frames >> shift) + portion->clips.count;
}

/* Consecutive clips, for one thread. */
typedef struct {
  NsrClips clips;
  gsize first;
  guint64 preceding;
  NsrClipFunc func;
  gconstpointer data;
} Task;

static gpointer
do_task (gpointer data)
{
  const Task *task = data;
  guint64 preceding = task->preceding;

  for (gsize i = 0; i < task->clips.count; preceding += nsr_clips_length (&task->clips, i++))
    task->func (task->data, task->first + i, preceding, nsr_clips_length (&task->clips, i));
  return NULL;
}

void
nsr_portion_for_each_clip (const NsrPortion *portion, guint threads, NsrClipFunc func,
                           gconstpointer data)
{
  const guint64 frames = portion->totals.frames;
  const guint count = nsr_threads_count (threads, frames / FRAMES_LIKE_A_BYTE);
  g_autofree Task *tasks = g_new (Task, count);
  NsrClips rest = portion->clips;
  guint64 preceding = 0;

  for (guint i = 0; i < count; preceding += nsr_clips_total (&tasks[i++].clips).frames) {
    const gsize first = portion->clips.count - rest.count;

    tasks[i] = (Task){nsr_clips_take (&rest, i + 1 < count ? frames / count : G_MAXUINT64, 0),
                      first, preceding, func, data};
  }
  nsr_threads_run (do_task, tasks, sizeof *tasks, count);
}

/* How many clips it takes to reach `frames` frames of memory, or all of them. */
static gsize
count_reaching (const NsrClips *clips, guint64 frames)
{
  gsize count = 0;

  if (clips->stride)
    return MIN (clips->count, frames / clips->stride + 1);
  if (frames >= NSR_MAX_FRAMES / NSR_MAX_CHANNELS / sizeof (gdouble))
    return clips->count;
  for (guint64 sum = 0; count < clips->count && sum < frames; count++)
    sum += clips->lengths[count];
  return count;
}

NsrPortion
nsr_scratch_take_portion (const NsrScratch *scratch, NsrClips *rest, gsize most_bytes)
{
  const gboolean on_host = rest->memory == NSR_MEMORY_HOST;
  const gsize sample_size = nsr_format_size (scratch->format);
  const gsize frame_size = sample_size * scratch->channels;
  const gsize reaching = count_reaching (rest, (on_host ? UPLOAD_SIZE : most_bytes) / frame_size);
  const gsize count = MIN (reaching, on_host ? UPLOAD_SIZE / ALIGNMENT : G_MAXINT32);
  NsrPortion portion = {.clips = *rest};
  guint64 steps;

  portion.clips.count = count;
  portion.totals = nsr_clips_total (&portion.clips);
  steps = rest->stride ? count * rest->stride : portion.totals.frames;
  portion.extent = (steps - nsr_clips_step (rest, count - 1)) * frame_size +
                   nsr_clips_extent (rest, count - 1, scratch->channels) * sample_size;
  nsr_reserve (&portion.size, count * sizeof (NsrTally));
  portion.preceding =
      nsr_reserve (&portion.size, rest->lengths ? (count + 1) * sizeof (NsrU64) : 0);
  portion.audio = nsr_reserve (&portion.size, on_host ? portion.extent : 0);

  rest->count -= count;
  if (rest->count > 0) {
    rest->data = (const guint8 *) rest->data + steps * frame_size;
    rest->lengths = rest->lengths ? rest->lengths + count : NULL;
  }
  return portion;
}

gboolean
nsr_scratch_claim (NsrScratch *scratch, gsize size, gpointer stream, GError **error)
{
  const NsrRuntime *runtime = scratch->gpu->runtime;
  const gboolean same_stream =
      stream == scratch->done_stream && GPOINTER_TO_SIZE (stream) != NSR_STREAM_PER_THREAD;

  if (size <= scratch->memory.size)
    return !scratch->queued || same_stream ||
           NSR_CALL (runtime, error, stream_wait, stream, scratch->done, 0);

  if (scratch->queued && !NSR_CALL (runtime, error, event_sync, scratch->done))
    return FALSE;
  scratch->clear_tallies = 0;
  return nsr_gpu_buffer_grow (&scratch->memory, scratch->gpu, NSR_MEMORY_GPU, size, error);
}

gboolean
nsr_scratch_stage (NsrScratch *scratch, const NsrPortion *portion, gpointer stream,
                   NsrLauncher *launcher, GError **error)
{
  const NsrRuntime *runtime = scratch->gpu->runtime;
  const NsrClips *clips = &portion->clips;
  const NsrClipTotals *totals = &portion->totals;
  const gboolean uploads = clips->memory == NSR_MEMORY_HOST && totals->frames > 0;
  const gboolean ragged = totals->frames != clips->count * totals->longest;
  const gboolean clear = clips->count <= scratch->clear_tallies;
  NsrU64 *preceding = (gpointer) (scratch->memory.data + portion->preceding);

  *launcher = (NsrLauncher){
      .gpu = scratch->gpu,
      .stream = stream,
      .format = scratch->format,
      .audio = {.data = uploads ? scratch->memory.data + portion->audio : clips->data,
                .preceding = ragged ? preceding : NULL,
                .length = totals->longest,
                .stride = clips->stride,
                .clips = clips->count,
                .channels = scratch->channels,
                .planar = clips->layout == NSR_LAYOUT_PLANAR,
                .encoding = nsr_encoding_of (scratch->format)},
      .frames = totals->frames,
      .longest = totals->longest,
  };
  scratch->clear_tallies = clips->count;
  return (clear || NSR_CALL (runtime, error, fill, scratch->memory.data, 0,
                             clips->count * sizeof (NsrTally), stream)) &&
         (!uploads || NSR_CALL (runtime, error, upload, scratch->memory.data + portion->audio,
                                clips->data, portion->extent, stream)) &&
         (!ragged ||
          nsr_launch_preceding (launcher, preceding, clips->lengths, clips->count, error));
}

gboolean
nsr_scratch_release (NsrScratch *scratch, gboolean ok, gboolean may_queue, gpointer stream,
                     GError **error)
{
  const NsrRuntime *runtime = scratch->gpu->runtime;

  if (ok && may_queue) {
    ok = NSR_CALL (runtime, error, event_record, scratch->done, stream);
    if (ok) {
      scratch->done_stream = stream;
      return scratch->queued = TRUE;
    }
  }
  ok = NSR_CALL (runtime, ok ? error : NULL, stream_sync, stream) && ok;
  if (!ok)
    scratch->clear_tallies = 0;
  return ok;
}
