/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The extension module nsr._nsr, which the package nsr presents. */
#include "python/array.h"
#include "python/calls.h"
#include "python/exceptions.h"
#include "python/spares.h"

static PyMethodDef functions[] = {
    {"regions", NSR_PY_WITH_KEYWORDS (nsr_py_regions),
     "regions(x, rate, *, batch=None, lengths=None, **settings)\n--\n\n"
     "Return the start and end frame of each non-silent region of x, as an N x 2 array.\n\n"
     "With batch=True or lengths, x holds many clips, and each gets its array in a list.\n"
     "The settings, with times in seconds: threshold, reference, auto_threshold, window_time,\n"
     "window_length, min_silence, min_sound, pad_before, pad_after, max_region, min_region,\n"
     "keep_apart, channel, highpass, detector, model, speech_threshold, channels_first, backend,\n"
     "device_id and threads."},
    {"trim", NSR_PY_WITH_KEYWORDS (nsr_py_trim),
     "trim(x, rate, **settings)\n--\n\n"
     "Return a view of the clip x from its first region's start to its last region's end.\n\n"
     "It takes the settings of regions()."},
    {"spans", NSR_PY_WITH_KEYWORDS (nsr_py_spans),
     "spans(batch, lengths=None, *, threshold=-60.0, window_length=2048, reference_power=None, "
     "channels_first=None, backend='auto', device_id=None, threads=1)\n--\n\n"
     "Return the begin and length of the sound in each clip, as RPP and DALI do.\n\n"
     "The result has a row for each clip. For a batch on a GPU it is on that GPU."},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "nsr._nsr", .m_size = -1,
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit__nsr (void);

PyMODINIT_FUNC
PyInit__nsr (void)
{
  g_autoptr (PyObject) module = PyModule_Create (&definition);

  if (!module || !nsr_py_arrays_init () || !nsr_py_spares_init () ||
      !nsr_py_add_exceptions (module) || !nsr_py_add_detector (module) ||
      PyModule_AddStringConstant (module, "__version__", NSR_VERSION) < 0)
    return NULL;
  return g_steal_pointer (&module);
}
