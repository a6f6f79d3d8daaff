/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kinds of memory that a GPU reaches, and allocations that are handed to the program. */
#include "hip/device.h"
#include "nsr/error.h"

gboolean
nsr_gpu_pin (const NsrGpu *gpu, gpointer *memory, gsize size, GError **error)
{
  return NSR_CALL (gpu->runtime, error, pinned_alloc, memory, MAX (size, 1),
                   NSR_PINNED_PORTABLE | NSR_PINNED_MAPPED);
}

gboolean
nsr_gpu_is_pinned (const NsrGpu *gpu, gconstpointer pointer)
{
  const NsrRuntime *runtime = gpu->runtime;
  const gboolean rocm_5 =
      runtime->vendor == NSR_VENDOR_AMD && runtime->version < NSR_RUNTIME_VERSION (6, 0);
  gint type = -1;

  return NSR_CALL (runtime, NULL, pointer_attribute, &type, NSR_POINTER_TYPE, pointer) &&
         type == (rocm_5 ? NSR_TYPE_PINNED_ROCM_5 : NSR_TYPE_PINNED);
}

gboolean
nsr_gpu_check_memory (const NsrGpu *gpu, gconstpointer pointer, const gchar *what, GError **error)
{
  g_autoptr (GError) reason = NULL;
  gint device, managed = FALSE;

  if (!NSR_CALL (gpu->runtime, &reason, pointer_attribute, &device, NSR_POINTER_DEVICE, pointer))
    return NSR_REFUSE (error, "The %s are not in GPU memory. %s", what, reason->message);
  if ((guint) device == gpu->index || nsr_gpu_is_pinned (gpu, pointer))
    return TRUE;
  return NSR_CALL (gpu->runtime, error, pointer_attribute, &managed, NSR_POINTER_MANAGED,
                   pointer) &&
         (managed || NSR_REFUSE (error, "The %s are in the memory of GPU %d, but the device is %u",
                                 what, device, gpu->index));
}

static gboolean
empty_buffer (NsrGpuBuffer *buffer, const NsrRuntime *runtime, GError **error)
{
  gpointer data = g_steal_pointer (&buffer->data);

  buffer->size = 0;
  return !data || (buffer->kind == NSR_MEMORY_HOST ? NSR_CALL (runtime, error, pinned_free, data)
                                                   : NSR_CALL (runtime, error, device_free, data));
}

gboolean
nsr_gpu_buffer_grow (NsrGpuBuffer *buffer, const NsrGpu *gpu, NsrMemory kind, gsize size,
                     GError **error)
{
  gpointer *data = (gpointer *) &buffer->data;

  if (size <= buffer->size)
    return TRUE;
  buffer->kind = kind;
  if (!empty_buffer (buffer, gpu->runtime, error) ||
      !(kind == NSR_MEMORY_HOST ? nsr_gpu_pin (gpu, data, size, error)
                                : NSR_CALL (gpu->runtime, error, device_alloc, data, size)))
    return FALSE;
  buffer->size = size;
  return TRUE;
}

void
nsr_gpu_buffer_clear (NsrGpuBuffer *buffer, const NsrGpu *gpu)
{
  empty_buffer (buffer, gpu->runtime, NULL);
}

static void
release (NsrGpu *gpu, NsrGpuBuffer buffer)
{
  NsrVisit visit;

  nsr_gpu_enter (gpu, &visit, NULL);
  nsr_gpu_buffer_clear (&buffer, gpu);
  nsr_gpu_leave (&visit, FALSE, NULL);
  nsr_gpu_close (gpu);
}

/* Each allocation keeps its GPU open. */
static gpointer
allocate (guint device, NsrMemory kind, gconstpointer data, gsize size, GError **error)
{
  NsrGpu *gpu = nsr_gpu_open (device, error);
  NsrGpuBuffer buffer = {0};
  NsrVisit visit;
  gboolean ok;

  if (!gpu)
    return NULL;
  ok = nsr_gpu_enter (gpu, &visit, error) &&
       nsr_gpu_buffer_grow (&buffer, gpu, kind, MAX (size, 1), error);
  if (ok && data && size > 0)
    ok = NSR_CALL (gpu->runtime, error, upload, buffer.data, data, size, NULL) &&
         NSR_CALL (gpu->runtime, error, stream_sync, NULL);
  if (nsr_gpu_leave (&visit, ok, error))
    return buffer.data;
  release (gpu, buffer);
  return NULL;
}

static void
take_back (guint device, gpointer memory, NsrMemory kind)
{
  NsrGpu *gpu = nsr_gpu_find (device);

  if (!memory)
    return;
  g_return_if_fail (gpu != NULL);
  release (gpu, (NsrGpuBuffer){.data = memory, .kind = kind});
}

gpointer
nsr_pinned_alloc (guint device, gsize size, GError **error)
{
  return allocate (device, NSR_MEMORY_HOST, NULL, size, error);
}

void
nsr_pinned_free (guint device, gpointer memory)
{
  take_back (device, memory, NSR_MEMORY_HOST);
}

gpointer
nsr_gpu_memory_new (guint device, gconstpointer data, gsize size, GError **error)
{
  return allocate (device, NSR_MEMORY_GPU, data, size, error);
}

void
nsr_gpu_memory_free (guint device, gpointer memory)
{
  take_back (device, memory, NSR_MEMORY_GPU);
}
