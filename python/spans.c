/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* nsr.spans(). */
#include "python/array-audio.h"
#include "python/calls.h"
#include "python/exceptions.h"
#include "python/spares.h"

static gboolean
find_spans (const NsrPyAudio *audio, const NsrBatchSettings *settings, NsrSpan *spans,
            NsrMemory memory)
{
  NsrBatch *batch = nsr_py_take_spare (settings, sizeof *settings);
  PyThreadState *thread = PyEval_SaveThread ();
  GError *error = NULL;

  if (!batch)
    batch = nsr_batch_new (settings, &error);
  if (batch && !nsr_batch_run (batch, &audio->clips, spans, memory, audio->array.stream, &error))
    g_clear_pointer (&batch, nsr_batch_free);
  PyEval_RestoreThread (thread);
  if (batch)
    nsr_py_keep_spare (settings, sizeof *settings, batch, (GDestroyNotify) nsr_batch_free);
  return nsr_py_check (error);
}

static PyObject *
spans_on_host (const NsrPyAudio *audio, const NsrBatchSettings *settings)
{
  gpointer spans;
  g_autoptr (PyObject) pairs = nsr_py_new_pairs (audio->clips.count, &spans);

  if (!pairs || !find_spans (audio, settings, spans, NSR_MEMORY_HOST))
    return NULL;
  return g_steal_pointer (&pairs);
}

/* Only a library with a current stream orders its own work, and its reuse of memory, after ours.
 * For any other the call has to wait, and the spans go by way of the host. */
static PyObject *
spans_on_gpu (const NsrPyAudio *audio, const NsrBatchSettings *settings, PyObject *batch)
{
  g_autoptr (PyObject) count = PyLong_FromSize_t (audio->clips.count);
  g_autoptr (PyObject) room = count ? nsr_py_ask_library ("new_pairs", batch, count) : NULL;
  unsigned long long address;
  PyObject *pairs;

  if (room == Py_None) {
    g_autoptr (PyObject) on_host = spans_on_host (audio, settings);

    return on_host ? nsr_py_ask_library ("put_beside", batch, on_host) : NULL;
  }
  if (!room || !PyArg_ParseTuple (room, "OK", &pairs, &address) ||
      !find_spans (audio, settings, GSIZE_TO_POINTER (address), NSR_MEMORY_GPU))
    return NULL;
  return Py_NewRef (pairs);
}

PyObject *
nsr_py_spans (PyObject *module, PyObject *positional, PyObject *keywords)
{
  g_auto (NsrPyAudio) audio = {0};
  NsrBatchSettings settings = {0};
  NsrPyArguments arguments;

  if (!nsr_py_bind (&arguments, NSR_PY_SPANS, positional, keywords) ||
      !nsr_py_audio_open (&audio, arguments.batch.value, NSR_PY_BATCH, &arguments) ||
      !nsr_py_read_span_settings (&arguments, audio.format, audio.channels, &settings) ||
      !nsr_py_audio_choose_device (&audio, &arguments, &settings.device))
    return NULL;
  return audio.clips.memory == NSR_MEMORY_HOST
             ? spans_on_host (&audio, &settings)
             : spans_on_gpu (&audio, &settings, arguments.batch.value);
}
