/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Shares a batch's clips among threads. */
#include "nsr/cpu/batch.h"

#include "nsr/clips.h"
#include "nsr/cpu/clip.h"

/* Less audio than this is read faster than a thread starts. */
#define MIN_THREAD_BYTES (1024 * 1024)

typedef struct {
  const NsrBatchSettings *settings;
  NsrScan scan;
  guint64 longest; /* the clip that `scan` is set up for; 0 if none */

  GThread *thread;
  NsrClips clips;
  NsrSpan *spans;
} Worker;

struct NsrCpuBatch {
  NsrBatchSettings settings;
  gsize frame_size;
  GArray *workers;
};

static void
clear_worker (gpointer worker)
{
  nsr_scan_clear (&((Worker *) worker)->scan);
}

NsrCpuBatch *
nsr_cpu_batch_new (const NsrBatchSettings *settings)
{
  NsrCpuBatch *batch = g_new0 (NsrCpuBatch, 1);

  batch->settings = *settings;
  if (settings->threads == 0)
    batch->settings.threads = g_get_num_processors ();
  batch->frame_size = nsr_sample_size (settings->format) * settings->channels;
  batch->workers = g_array_new (FALSE, TRUE, sizeof (Worker));
  g_array_set_clear_func (batch->workers, clear_worker);
  return batch;
}

void
nsr_cpu_batch_free (NsrCpuBatch *batch)
{
  g_array_unref (batch->workers);
  g_free (batch);
}

static guint
count_workers (const NsrCpuBatch *batch, const NsrClips *clips, guint64 frames)
{
  const guint64 useful = MIN (clips->count, frames * batch->frame_size / MIN_THREAD_BYTES);

  return CLAMP (useful, 1, batch->settings.threads);
}

gsize
nsr_cpu_batch_scratch_size (const NsrCpuBatch *batch, const NsrClips *clips)
{
  const NsrClipTotals totals = nsr_clips_total (clips);

  return count_workers (batch, clips, totals.frames) *
         nsr_clip_scan_size (&batch->settings, totals.longest);
}

static gboolean
prepare_worker (Worker *worker, const NsrBatchSettings *settings, guint64 longest, GError **error)
{
  if (worker->longest >= longest)
    return TRUE;
  clear_worker (worker);
  worker->settings = settings;
  worker->longest = nsr_clip_scan_init (&worker->scan, settings, longest, error) ? longest : 0;
  return worker->longest > 0;
}

static gpointer
run_worker (gpointer data)
{
  Worker *worker = data;
  const NsrClips *clips = &worker->clips;
  guint64 offset = 0;

  for (gsize i = 0; i < clips->count; offset += nsr_clips_step (clips, i++)) {
    const guint8 *clip = (const guint8 *) clips->data + offset * worker->scan.samples.frame_size;

    worker->spans[i] =
        nsr_clip_span (&worker->scan, worker->settings, clip, nsr_clips_length (clips, i));
  }
  return NULL;
}

/* Gives each worker consecutive clips with about the same number of frames. */
static void
share_clips (NsrCpuBatch *batch, const NsrClips *clips, NsrSpan *spans, guint64 frames, guint count)
{
  guint64 offset = 0, shared = 0;
  gsize next = 0;

  for (guint i = 0; i < count; i++) {
    Worker *worker = &g_array_index (batch->workers, Worker, i);
    const guint64 goal = i + 1 == count ? G_MAXUINT64 : frames / count * (i + 1);
    const gsize first = next;

    worker->spans = spans + first;
    worker->clips = *clips;
    worker->clips.data = (const guint8 *) clips->data + offset * batch->frame_size;
    worker->clips.lengths = clips->lengths ? clips->lengths + first : NULL;
    for (; next < clips->count && shared < goal; next++) {
      shared += nsr_clips_length (clips, next);
      offset += nsr_clips_step (clips, next);
    }
    worker->clips.count = next - first;
  }
}

gboolean
nsr_cpu_batch_run (NsrCpuBatch *batch, const NsrClips *clips, NsrSpan *spans, GError **error)
{
  const NsrClipTotals totals = nsr_clips_total (clips);
  const guint count = count_workers (batch, clips, totals.frames);
  Worker *workers;

  g_array_set_size (batch->workers, MAX (count, batch->workers->len));
  workers = &g_array_index (batch->workers, Worker, 0);
  for (guint i = 0; i < count; i++)
    if (!prepare_worker (&workers[i], &batch->settings, MAX (totals.longest, 1), error))
      return FALSE;

  share_clips (batch, clips, spans, totals.frames, count);
  for (guint i = 1; i < count; i++)
    workers[i].thread = g_thread_try_new ("nsr-batch", run_worker, &workers[i], NULL);
  /* The caller does the first share, and any that got no thread. */
  for (guint i = 0; i < count; i++) {
    if (workers[i].thread)
      g_thread_join (g_steal_pointer (&workers[i].thread));
    else
      run_worker (&workers[i]);
  }
  return TRUE;
}
