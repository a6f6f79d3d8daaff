/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What every file of the extension starts from. Its functions need the GIL, and those that can fail
 * give FALSE or NULL with a Python exception set. */
#pragma once

/* The stable ABI has the buffer protocol from Python 3.11 on. */
#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "nsr/nsr.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PyObject, Py_DecRef)

/* Sets an exception, formatted as by PyErr_Format(), and gives FALSE. */
#define NSR_PY_RAISE(type, ...) (PyErr_Format (type, __VA_ARGS__), FALSE)
