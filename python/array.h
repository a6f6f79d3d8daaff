/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The memory of another library's array, borrowed by the buffer protocol or by DLPack. */
#pragma once

#include "python/dlpack.h"
#include "python/stable-abi.h"

#define NSR_PY_MAX_AXES 3

typedef struct {
  gpointer data;
  guint code, size; /* of an element: NSR_DL_INT or the like, and its bytes */
  gint axes;        /* beyond NSR_PY_MAX_AXES, `shape` and `strides` are not filled */
  gint64 shape[NSR_PY_MAX_AXES];
  gint64 strides[NSR_PY_MAX_AXES]; /* in bytes */

  NsrMemory memory;
  guint device;
  gpointer stream; /* work that is queued on it sees the array's contents */

  /* Private: whichever keeps the memory alive. */
  Py_buffer buffer;
  PyObject *capsule;
  NsrDlVersioned *exported;
} NsrPyArray;

gboolean nsr_py_arrays_init (void);

/* `array` starts as zeros. Clear it afterwards, also after a failure. */
gboolean nsr_py_array_borrow (NsrPyArray *array, PyObject *object);
void nsr_py_array_clear (NsrPyArray *array);

/* A new NumPy array of `count` by 2 int64, and where to write them. */
PyObject *nsr_py_new_pairs (gsize count, gpointer *data);

/* Calls `function` of nsr._libraries. `second` is NULL if it takes one argument. */
PyObject *nsr_py_ask_library (const gchar *function, PyObject *first, PyObject *second);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (NsrPyArray, nsr_py_array_clear)
