/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* nsr.regions() and nsr.trim(). */
#include "python/array-audio.h"
#include "python/calls.h"
#include "python/exceptions.h"
#include "python/spares.h"

typedef struct {
  NsrPyAudio audio;
  NsrSettings settings;
  NsrRegionBatch *batch; /* has the regions */
} Search;

static void
search_clear (Search *search)
{
  if (search->batch)
    nsr_py_keep_spare (&search->settings, sizeof search->settings, search->batch,
                       (GDestroyNotify) nsr_region_batch_free);
  nsr_py_audio_clear (&search->audio);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Search, search_clear)

static gboolean
search_run (Search *search, const NsrPyArguments *arguments, NsrPyExtent extent)
{
  NsrPyAudio *audio = &search->audio;
  NsrSettings *settings = &search->settings;
  NsrRegionBatch *batch;
  GError *error = NULL;
  PyThreadState *thread;

  if (!nsr_py_audio_open (audio, arguments->x.value, extent, arguments) ||
      !nsr_py_read_settings (arguments, audio->format, audio->channels, settings) ||
      !nsr_py_audio_choose_device (audio, arguments, &settings->device))
    return FALSE;
  batch = nsr_py_take_spare (settings, sizeof *settings);
  thread = PyEval_SaveThread ();
  if (!batch)
    batch = nsr_region_batch_new (settings, &error);
  if (batch && !nsr_region_batch_run (batch, &audio->clips, audio->array.stream, &error))
    g_clear_pointer (&batch, nsr_region_batch_free);
  PyEval_RestoreThread (thread);
  search->batch = batch;
  return nsr_py_check (error);
}

static PyObject *
all_regions (const Search *search)
{
  const gsize clips = search->audio.clips.count;
  gsize total = 0, count;
  NsrRegion *next;
  PyObject *pairs;

  for (gsize clip = 0; clip < clips; clip++) {
    nsr_region_batch_get (search->batch, clip, &count);
    total += count;
  }
  pairs = nsr_py_new_pairs (total, (gpointer *) &next);
  for (gsize clip = 0; pairs && clip < clips; clip++) {
    const NsrRegion *regions = nsr_region_batch_get (search->batch, clip, &count);

    for (gsize i = 0; i < count; i++)
      *next++ = regions[i];
  }
  return pairs;
}

/* Slices of one array cost a third of what new arrays would. */
static PyObject *
regions_by_clip (const Search *search)
{
  g_autoptr (PyObject) pairs = all_regions (search);
  g_autoptr (PyObject) list = pairs ? PyList_New (search->audio.clips.count) : NULL;
  gsize start = 0, count;

  for (gsize clip = 0; list && clip < search->audio.clips.count; clip++, start += count) {
    PyObject *slice;

    nsr_region_batch_get (search->batch, clip, &count);
    slice = PySequence_GetSlice (pairs, start, start + count);
    if (!slice || PyList_SetItem (list, clip, slice) < 0)
      return NULL;
  }
  return g_steal_pointer (&list);
}

static gboolean
read_extent (const NsrPyArguments *arguments, NsrPyExtent *extent)
{
  gboolean batch = arguments->lengths.value != NULL;

  if (!nsr_py_read_flag (arguments->batch, &batch))
    return FALSE;
  if (batch)
    *extent = NSR_PY_BATCH;
  else
    *extent = arguments->batch.value ? NSR_PY_ONE_CLIP : NSR_PY_PRESUMED_CLIP;
  return batch || !arguments->lengths.value ||
         NSR_PY_RAISE (PyExc_ValueError, "lengths cannot be used with batch=False");
}

PyObject *
nsr_py_regions (PyObject *module, PyObject *positional, PyObject *keywords)
{
  g_auto (Search) search = {0};
  NsrPyArguments arguments;
  NsrPyExtent extent;

  if (!nsr_py_bind (&arguments, NSR_PY_REGIONS, positional, keywords) ||
      !read_extent (&arguments, &extent) || !search_run (&search, &arguments, extent))
    return NULL;
  return extent == NSR_PY_BATCH ? regions_by_clip (&search) : all_regions (&search);
}

static PyObject *
slice_time (PyObject *object, const NsrPyAudio *audio, NsrRegion kept)
{
  /* A slice of an array.array would be a copy. */
  const gboolean plain = audio->array.buffer.obj && !PyObject_HasAttrString (object, "shape");
  g_autoptr (PyObject) whole = plain ? PyMemoryView_FromObject (object) : Py_NewRef (object);
  g_autoptr (PyObject) start = PyLong_FromUnsignedLongLong (kept.start);
  g_autoptr (PyObject) end = PyLong_FromUnsignedLongLong (kept.end);
  g_autoptr (PyObject) slice = whole && start && end ? PySlice_New (start, end, NULL) : NULL;
  g_autoptr (PyObject) index = NULL;

  if (!slice)
    return NULL;
  index = audio->time_axis == 0 ? Py_NewRef (slice) : PyTuple_Pack (2, Py_Ellipsis, slice);
  return index ? PyObject_GetItem (whole, index) : NULL;
}

PyObject *
nsr_py_trim (PyObject *module, PyObject *positional, PyObject *keywords)
{
  g_auto (Search) search = {0};
  NsrPyArguments arguments;
  NsrRegion kept = {0, 0};
  const NsrRegion *regions;
  gsize count;

  if (!nsr_py_bind (&arguments, NSR_PY_TRIM, positional, keywords) ||
      !search_run (&search, &arguments, NSR_PY_ONE_CLIP))
    return NULL;
  regions = nsr_region_batch_get (search.batch, 0, &count);
  if (count > 0)
    kept = (NsrRegion){regions[0].start, regions[count - 1].end};
  return slice_time (arguments.x.value, &search.audio, kept);
}
