/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The part of DLPack's binary interface that a reader needs, as of version 1.3. It is declared here
 * because distributions ship headers from before 1.0, and pip cannot install one. */
#pragma once

#include <glib.h>

#define NSR_DL_MAJOR_VERSION 1

enum {
  NSR_DL_CPU = 1,
  NSR_DL_CUDA = 2,
  NSR_DL_CUDA_HOST = 3,
  NSR_DL_ROCM = 10,
  NSR_DL_ROCM_HOST = 11,
  NSR_DL_CUDA_MANAGED = 13,
};

enum {
  NSR_DL_INT = 0,
  NSR_DL_UINT = 1,
  NSR_DL_FLOAT = 2,
  NSR_DL_OPAQUE = 3,
};

/* DLTensor. A capsule named "dltensor" points to a struct that starts with one. */
typedef struct {
  gpointer data;
  gint32 device_type, device_id;
  gint32 ndim;
  guint8 code, bits;
  guint16 lanes;
  const gint64 *shape;
  const gint64 *strides; /* in elements; NULL for row-major order */
  guint64 byte_offset;
} NsrDlTensor;

/* DLManagedTensorVersioned, in a capsule named "dltensor_versioned". */
typedef struct NsrDlVersioned {
  guint32 major, minor;
  gpointer context;
  void (*deleter) (struct NsrDlVersioned *self);
  guint64 flags;
  NsrDlTensor tensor;
} NsrDlVersioned;

/* DLPackExchangeAPI, in a capsule named "dlpack_exchange_api". Its calls give 0 for success. */
typedef struct {
  guint32 major, minor;
  gpointer older, allocate;
  gint (*export_tensor) (gpointer object, NsrDlVersioned **tensor);
  gpointer import_tensor, describe_tensor;
  gint (*current_stream) (gint32 device_type, gint32 device_id, gpointer *stream);
} NsrDlExchange;
