/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "python/array.h"

static PyObject *libraries, *numpy_empty, *numpy_int64, *exchange_name;

gboolean
nsr_py_arrays_init (void)
{
  g_autoptr (PyObject) numpy = PyImport_ImportModule ("numpy");

  return numpy && (numpy_empty = PyObject_GetAttrString (numpy, "empty")) &&
         (numpy_int64 = PyObject_CallMethod (numpy, "dtype", "s", "int64")) &&
         (exchange_name = PyUnicode_InternFromString ("__dlpack_c_exchange_api__")) &&
         (libraries = PyImport_ImportModule ("nsr._libraries"));
}

PyObject *
nsr_py_ask_library (const gchar *function, PyObject *first, PyObject *second)
{
  g_autoptr (PyObject) callable = PyObject_GetAttrString (libraries, function);

  return callable ? PyObject_CallFunctionObjArgs (callable, first, second, NULL) : NULL;
}

PyObject *
nsr_py_new_pairs (gsize count, gpointer *data)
{
  g_autoptr (PyObject) pairs =
      PyObject_CallFunction (numpy_empty, "(ni)O", (Py_ssize_t) count, 2, numpy_int64);
  Py_buffer buffer;

  if (!pairs || PyObject_GetBuffer (pairs, &buffer, PyBUF_WRITABLE) < 0)
    return NULL;
  *data = buffer.buf;
  PyBuffer_Release (&buffer);
  return g_steal_pointer (&pairs);
}

static void
set_row_major_strides (NsrPyArray *array)
{
  gint64 stride = array->size;

  for (gint axis = array->axes - 1; axis >= 0; axis--) {
    array->strides[axis] = stride;
    stride *= array->shape[axis];
  }
}

/* `format` is written as for Python's struct module. The other byte order counts as opaque. */
static guint
code_from_format (const gchar *format)
{
  if (format[0] && strchr (G_BYTE_ORDER == G_LITTLE_ENDIAN ? "@=<" : "@=>!", format[0]))
    format++;
  if (strlen (format) != 1)
    return NSR_DL_OPAQUE;
  if (strchr ("efd", format[0]))
    return NSR_DL_FLOAT;
  if (strchr ("bhilq", format[0]))
    return NSR_DL_INT;
  return strchr ("BHILQ", format[0]) ? NSR_DL_UINT : NSR_DL_OPAQUE;
}

static void
describe_buffer (NsrPyArray *array)
{
  const Py_buffer *buffer = &array->buffer;

  array->data = buffer->buf;
  array->code = code_from_format (buffer->format ? buffer->format : "B");
  array->size = buffer->itemsize;
  array->axes = buffer->ndim;
  if (array->axes > NSR_PY_MAX_AXES)
    return;
  for (gint axis = 0; axis < array->axes; axis++) {
    array->shape[axis] = buffer->shape[axis];
    array->strides[axis] = buffer->strides ? buffer->strides[axis] : 0;
  }
  if (!buffer->strides)
    set_row_major_strides (array);
}

static gboolean
describe_tensor (NsrPyArray *array, const NsrDlTensor *tensor)
{
  switch (tensor->device_type) {
  case NSR_DL_CPU:
  case NSR_DL_CUDA_HOST:
  case NSR_DL_ROCM_HOST:
    break;
  case NSR_DL_CUDA:
  case NSR_DL_CUDA_MANAGED:
  case NSR_DL_ROCM:
    array->memory = NSR_MEMORY_GPU;
    array->device = tensor->device_id;
    break;
  default:
    return NSR_PY_RAISE (PyExc_ValueError,
                         "The array must be on the CPU or on a CUDA or ROCm GPU, not on a device "
                         "of DLPack's type %d",
                         tensor->device_type);
  }
  array->data = tensor->data ? (guint8 *) tensor->data + tensor->byte_offset : NULL;
  array->code = tensor->lanes == 1 && tensor->bits % 8 == 0 ? tensor->code : NSR_DL_OPAQUE;
  array->size = tensor->bits / 8;
  array->axes = tensor->ndim;
  if (array->axes > NSR_PY_MAX_AXES)
    return TRUE;
  for (gint axis = 0; axis < array->axes; axis++) {
    array->shape[axis] = tensor->shape[axis];
    array->strides[axis] = tensor->strides ? tensor->strides[axis] * array->size : 0;
  }
  if (!tensor->strides)
    set_row_major_strides (array);
  return TRUE;
}

static gboolean
describe_versioned (NsrPyArray *array, const NsrDlVersioned *versioned)
{
  if (versioned->major != NSR_DL_MAJOR_VERSION)
    return NSR_PY_RAISE (PyExc_BufferError, "The array uses DLPack %u, and nsr reads version %d",
                         versioned->major, NSR_DL_MAJOR_VERSION);
  return describe_tensor (array, &versioned->tensor);
}

/* The table of C functions that recent libraries offer. It spares several microseconds a call. */
static const NsrDlExchange *
find_exchange (PyObject *object)
{
  g_autoptr (PyObject) capsule = PyObject_GetAttr ((PyObject *) Py_TYPE (object), exchange_name);
  const NsrDlExchange *exchange =
      capsule ? PyCapsule_GetPointer (capsule, "dlpack_exchange_api") : NULL;

  PyErr_Clear ();
  return exchange && exchange->major == NSR_DL_MAJOR_VERSION ? exchange : NULL;
}

static gboolean
borrow_by_exchange (NsrPyArray *array, PyObject *object, const NsrDlExchange *exchange)
{
  return exchange->export_tensor (object, &array->exported) == 0 &&
         describe_versioned (array, array->exported) &&
         (array->memory == NSR_MEMORY_HOST ||
          exchange->current_stream (array->exported->tensor.device_type, array->device,
                                    &array->stream) == 0);
}

/* The capsule is kept and not marked as used, so dropping it gives the tensor back. */
static gboolean
borrow_by_capsule (NsrPyArray *array, PyObject *object)
{
  g_autoptr (PyObject) answer = nsr_py_ask_library ("export", object, NULL);
  const NsrDlTensor *tensor;
  unsigned long long stream;
  PyObject *capsule;

  if (!answer || !PyArg_ParseTuple (answer, "OK", &capsule, &stream))
    return FALSE;
  array->capsule = Py_NewRef (capsule);
  array->stream = GSIZE_TO_POINTER (stream);
  if (PyCapsule_IsValid (capsule, "dltensor_versioned"))
    return describe_versioned (array, PyCapsule_GetPointer (capsule, "dltensor_versioned"));
  tensor = PyCapsule_GetPointer (capsule, "dltensor");
  return tensor && describe_tensor (array, tensor);
}

gboolean
nsr_py_array_borrow (NsrPyArray *array, PyObject *object)
{
  const NsrDlExchange *exchange;

  if (PyObject_CheckBuffer (object) &&
      PyObject_GetBuffer (object, &array->buffer, PyBUF_RECORDS_RO) == 0) {
    describe_buffer (array);
    return TRUE;
  }
  /* JAX and CuPy have the buffer protocol, and refuse it for an array on a GPU. */
  PyErr_Clear ();
  exchange = find_exchange (object);
  return exchange ? borrow_by_exchange (array, object, exchange)
                  : borrow_by_capsule (array, object);
}

void
nsr_py_array_clear (NsrPyArray *array)
{
  PyObject *type, *value, *traceback;

  /* A deleter may run Python code, which must not find an exception set. */
  PyErr_Fetch (&type, &value, &traceback);
  PyBuffer_Release (&array->buffer);
  Py_XDECREF (array->capsule);
  if (array->exported && array->exported->deleter)
    array->exported->deleter (array->exported);
  PyErr_Restore (type, value, traceback);
  *array = (NsrPyArray){0};
}
