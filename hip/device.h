/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An open GPU: one context and one module, shared by everything in the process that uses it. */
#pragma once

#include "hip/kernels/list.h"
#include "hip/runtime.h"

#define NSR_DECLARE_KERNEL(name, threads) NSR_KERNEL_##name,

/* A format's value is that of its energy kernel. */
typedef enum {
  NSR_KERNELS (NSR_DECLARE_KERNEL) NSR_N_KERNELS
} NsrKernel;

typedef struct {
  const NsrRuntime *runtime;
  guint index;
  gint processors;
  gboolean starts_early; /* the kernels have AWAIT_PREVIOUS_KERNEL() */
  gpointer kernels[NSR_N_KERNELS];

  /* Private. */
  guint users;
  gint handle;
  gpointer context;
  gpointer module;
  gchar *code; /* from a file; ROCm reads it for as long as the module lives */
  const gchar *target;
} NsrGpu;

/* Fails with NSR_ERROR_NO_GPU. The last close gives everything back. */
NsrGpu *nsr_gpu_open (guint index, GError **error);
void nsr_gpu_close (NsrGpu *gpu);
/* The GPU with this index if it is open, for one of its users. */
NsrGpu *nsr_gpu_find (guint index);

/* The current GPU belongs to a thread, and the caller may be using another. So runtime calls are
 * made during a visit, which puts it back. */
typedef struct {
  const NsrGpu *gpu; /* NULL unless it was entered */
  gint previous;
} NsrVisit;

gboolean nsr_gpu_enter (const NsrGpu *gpu, NsrVisit *visit, GError **error);
/* Ends the visit, if it began. Gives `ok`, unless that is TRUE and leaving fails. */
gboolean nsr_gpu_leave (NsrVisit *visit, gboolean ok, GError **error);

/* Frees `*handle`, if there is one, with a call of the table. A failure leaves nothing to do. */
#define NSR_RELEASE(runtime, field, handle)                                                        \
  G_STMT_START                                                                                     \
  {                                                                                                \
    if (*(handle))                                                                                 \
      NSR_CALL (runtime, NULL, field, g_steal_pointer (handle));                                   \
  }                                                                                                \
  G_STMT_END

/* Queues `columns` by `rows` thread blocks, during a visit. `argument` is copied. */
gboolean nsr_gpu_launch (const NsrGpu *gpu, NsrKernel kernel, guint columns, guint rows,
                         gconstpointer argument, gpointer stream, GError **error);
/* The same for a kernel that calls AWAIT_PREVIOUS_KERNEL() before it touches memory. */
gboolean nsr_gpu_launch_early (const NsrGpu *gpu, NsrKernel kernel, guint columns, guint rows,
                               gconstpointer argument, gpointer stream, GError **error);

/* ---- Memory, during a visit ---- */

/* Host memory that copies need not stage, and that kernels reach by the same address. */
gboolean nsr_gpu_pin (const NsrGpu *gpu, gpointer *memory, gsize size, GError **error);
gboolean nsr_gpu_is_pinned (const NsrGpu *gpu, gconstpointer pointer);
/* Refuses memory that this GPU's kernels cannot reach, since they would fault, and the process then
 * loses the whole GPU. `what` is a plural, for the message. */
gboolean nsr_gpu_check_memory (const NsrGpu *gpu, gconstpointer pointer, const gchar *what,
                               GError **error);

/* Memory that only grows. It starts as zeros. */
typedef struct {
  guint8 *data;
  gsize size;
  NsrMemory kind; /* on the host it is pinned */
} NsrGpuBuffer;

/* Makes it at least `size` bytes. If it has to grow it loses its content, and no work may use it.
 */
gboolean nsr_gpu_buffer_grow (NsrGpuBuffer *buffer, const NsrGpu *gpu, NsrMemory kind, gsize size,
                              GError **error);
void nsr_gpu_buffer_clear (NsrGpuBuffer *buffer, const NsrGpu *gpu);
