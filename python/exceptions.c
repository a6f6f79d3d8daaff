/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "python/exceptions.h"

static PyObject *gpu_error, *model_error;

gboolean
nsr_py_add_exceptions (PyObject *module)
{
  gpu_error = PyErr_NewExceptionWithDoc (
      "nsr.GpuError", "There is no usable GPU, or a call to it failed.", PyExc_RuntimeError, NULL);
  if (PyModule_AddObjectRef (module, "GpuError", gpu_error) < 0)
    return FALSE;
  model_error = PyErr_NewExceptionWithDoc (
      "nsr.ModelError", "The speech model is missing or unusable.", PyExc_RuntimeError, NULL);
  return PyModule_AddObjectRef (module, "ModelError", model_error) == 0;
}

gboolean
nsr_py_check (GError *error)
{
  PyObject *type = PyExc_ValueError;

  if (!error)
    return TRUE;
  if (error->code == NSR_ERROR_NO_MEMORY)
    type = PyExc_MemoryError;
  else if (error->code == NSR_ERROR_NO_GPU || error->code == NSR_ERROR_GPU)
    type = gpu_error;
  else if (error->code == NSR_ERROR_MODEL)
    type = model_error;
  PyErr_Format (type, "%s", error->message);
  g_error_free (error);
  return FALSE;
}
