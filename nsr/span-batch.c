/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* NsrBatch: checks the clips and hands them to a backend. */
#include "nsr/backend.h"
#include "nsr/clips.h"
#include "nsr/error.h"
#include "nsr/settings.h"

struct NsrBatch {
  NsrBatchSettings settings;
  NsrSpanFinder *finders[NSR_BACKEND_HIP + 1]; /* each opened when first needed */
};

static NsrSpanFinder *
open_finder (NsrBatch *batch, NsrMemory memory, GError **error)
{
  const NsrBackendTable *backend = nsr_backend_choose (batch->settings.backend, memory, error);

  if (!backend)
    return NULL;
  if (!batch->finders[backend->id])
    batch->finders[backend->id] = backend->new_span_finder (&batch->settings, error);
  return batch->finders[backend->id];
}

NsrBatch *
nsr_batch_new (const NsrBatchSettings *settings, GError **error)
{
  g_autoptr (NsrBatch) batch = NULL;

  if (!nsr_batch_settings_check (settings, error))
    return NULL;
  batch = g_new0 (NsrBatch, 1);
  batch->settings = *settings;
  return open_finder (batch, NSR_MEMORY_HOST, error) ? g_steal_pointer (&batch) : NULL;
}

void
nsr_batch_free (NsrBatch *batch)
{
  for (gsize i = 0; batch && i < G_N_ELEMENTS (batch->finders); i++)
    if (batch->finders[i])
      batch->finders[i]->free (batch->finders[i]);
  g_free (batch);
}

static NsrSpanFinder *
finder_for (NsrBatch *batch, const NsrClips *clips, GError **error)
{
  const NsrBatchSettings *settings = &batch->settings;

  if (!nsr_clips_check (clips, nsr_format_size (settings->format) * settings->channels, error))
    return NULL;
  return open_finder (batch, clips->memory, error);
}

gboolean
nsr_batch_run (NsrBatch *batch, const NsrClips *clips, NsrSpan *spans, NsrMemory spans_memory,
               gpointer stream, GError **error)
{
  NsrSpanFinder *finder;

  if (clips->count > 0 && !spans)
    return NSR_REFUSE (error, "There is no room for the spans");
  if ((guint) spans_memory > NSR_MEMORY_GPU)
    return NSR_REFUSE (error, "There is no kind of memory %d", spans_memory);
  finder = finder_for (batch, clips, error);
  return finder &&
         (clips->count == 0 || finder->run (finder, clips, spans, spans_memory, stream, error));
}

gboolean
nsr_batch_get_scratch_size (NsrBatch *batch, const NsrClips *clips, gsize *size, GError **error)
{
  const NsrSpanFinder *finder = finder_for (batch, clips, error);

  if (finder)
    *size = finder->get_scratch_size (finder, clips);
  return finder != NULL;
}
