/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Shares a batch's clips among threads. If there are more threads, they share the clips' frames. */
#include "nsr/clips.h"
#include "nsr/cpu/clip.h"
#include "nsr/cpu/cpu.h"
#include "nsr/error.h"
#include "nsr/threads.h"

typedef struct {
  const NsrBatchSettings *settings;
  NsrScan scan;
  guint64 longest; /* the clip that `scan` is set up for; 0 if none */

  NsrClips clips;
  NsrSpan *spans;
} Worker;

typedef struct {
  NsrSpanFinder parent;
  NsrBatchSettings settings;
  gsize frame_size;
  GArray *workers;
} Finder;

static void
clear_worker (gpointer worker)
{
  nsr_scan_clear (&((Worker *) worker)->scan);
}

static guint
count_workers (const Finder *self, const NsrClips *clips, guint64 frames)
{
  const guint threads = nsr_threads_count (self->settings.threads, frames * self->frame_size);

  return CLAMP (clips->count, 1, threads);
}

static gsize
finder_get_scratch_size (const NsrSpanFinder *finder, const NsrClips *clips)
{
  const Finder *self = (const Finder *) finder;
  const NsrClipTotals totals = nsr_clips_total (clips);

  return count_workers (self, clips, totals.frames) *
         nsr_clip_scan_size (&self->settings, totals.longest);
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
    nsr_samples_set_clip (&worker->scan.samples, clips, i, offset);
    worker->spans[i] = nsr_clip_span (&worker->scan, worker->settings, nsr_clips_length (clips, i));
  }
  return NULL;
}

static gboolean
finder_run (NsrSpanFinder *finder, const NsrClips *clips, NsrSpan *spans, NsrMemory spans_memory,
            gpointer stream, GError **error)
{
  Finder *self = (Finder *) finder;
  const NsrClipTotals totals = nsr_clips_total (clips);
  const guint count = count_workers (self, clips, totals.frames);
  const guint threads =
      nsr_threads_count (self->settings.threads, totals.frames * self->frame_size);
  NsrClips rest = *clips;

  if (spans_memory == NSR_MEMORY_GPU)
    return NSR_REFUSE (error, "The CPU backend cannot write spans to GPU memory");
  g_array_set_size (self->workers, MAX (count, self->workers->len));
  for (guint i = 0; i < count; i++) {
    Worker *worker = &g_array_index (self->workers, Worker, i);

    if (!prepare_worker (worker, &self->settings, MAX (totals.longest, 1), error))
      return FALSE;
    worker->scan.threads = threads / count;
    worker->spans = spans + (clips->count - rest.count);
    worker->clips =
        i + 1 < count ? nsr_clips_take (&rest, totals.frames / count, self->frame_size) : rest;
  }
  nsr_threads_run (run_worker, self->workers->data, sizeof (Worker), count);
  return TRUE;
}

static void
finder_free (NsrSpanFinder *finder)
{
  g_array_unref (((Finder *) finder)->workers);
  g_free (finder);
}

NsrSpanFinder *
nsr_cpu_span_finder_new (const NsrBatchSettings *settings, GError **error)
{
  Finder *self = g_new0 (Finder, 1);

  self->parent = (NsrSpanFinder){finder_run, finder_get_scratch_size, finder_free};
  self->settings = *settings;
  self->frame_size = nsr_sample_size (settings->format) * settings->channels;
  self->workers = g_array_new (FALSE, TRUE, sizeof (Worker));
  g_array_set_clear_func (self->workers, clear_worker);
  return &self->parent;
}
