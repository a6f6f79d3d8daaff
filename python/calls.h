/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the module offers. docs/python.md describes it. */
#pragma once

#include "python/stable-abi.h"

/* The function and flags of a PyMethodDef. */
#define NSR_PY_WITH_KEYWORDS(function)                                                             \
  (PyCFunction) (void (*) (void)) (function), METH_VARARGS | METH_KEYWORDS

PyObject *nsr_py_regions (PyObject *module, PyObject *positional, PyObject *keywords);
PyObject *nsr_py_trim (PyObject *module, PyObject *positional, PyObject *keywords);
PyObject *nsr_py_spans (PyObject *module, PyObject *positional, PyObject *keywords);

/* Adds the types Detector and Event. */
gboolean nsr_py_add_detector (PyObject *module);
