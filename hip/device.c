/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "hip/device.h"

#include <pthread.h>

#include "hip/images.h"

#define DESCRIBE_KERNEL(name, threads) {"nsr_" #name, threads},

static const struct {
  const gchar *name;
  guint threads;
} kernels[NSR_N_KERNELS] = {NSR_KERNELS (DESCRIBE_KERNEL)};

static const struct {
  const gchar *name, *compiler;
} vendors[NSR_N_VENDORS] = {{"AMD", "hipcc"}, {"NVIDIA", "nvcc"}};

/* For `open_gpus`, their users, and starting a runtime. TSan cannot see into a GMutex. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static GSList *open_gpus;

gboolean
nsr_gpu_enter (const NsrGpu *gpu, NsrVisit *visit, GError **error)
{
  const NsrRuntime *runtime = gpu->runtime;
  gboolean ok;

  *visit = (NsrVisit){0};
  if (runtime->vendor == NSR_VENDOR_NVIDIA)
    ok = NSR_CALL (runtime, error, context_push, gpu->context);
  else
    ok = NSR_CALL (runtime, error, get_device, &visit->previous) &&
         NSR_CALL (runtime, error, set_device, gpu->index);
  visit->gpu = ok ? gpu : NULL;
  return ok;
}

gboolean
nsr_gpu_leave (NsrVisit *visit, gboolean ok, GError **error)
{
  const NsrGpu *gpu = g_steal_pointer (&visit->gpu);
  gpointer context;

  if (!gpu)
    return ok;
  if (gpu->runtime->vendor == NSR_VENDOR_NVIDIA)
    return NSR_CALL (gpu->runtime, ok ? error : NULL, context_pop, &context) && ok;
  return NSR_CALL (gpu->runtime, ok ? error : NULL, set_device, visit->previous) && ok;
}

static void
free_gpu (NsrGpu *gpu)
{
  if (gpu->module) {
    NsrVisit visit;

    nsr_gpu_enter (gpu, &visit, NULL);
    gpu->runtime->module_unload (gpu->module);
    nsr_gpu_leave (&visit, FALSE, NULL);
  }
  if (gpu->context)
    gpu->runtime->context_release (gpu->handle);
  g_free (gpu);
}

static gboolean
attach (NsrGpu *gpu, GError **error)
{
  const NsrRuntime *runtime = gpu->runtime;
  const gboolean amd = runtime->vendor == NSR_VENDOR_AMD;

  return NSR_CALL (runtime, error, device_handle, &gpu->handle, gpu->index) &&
         NSR_CALL (runtime, error, device_attribute, &gpu->processors,
                   amd ? NSR_AMD_PROCESSORS : NSR_NVIDIA_PROCESSORS, gpu->handle) &&
         (amd || NSR_CALL (runtime, error, context_retain, &gpu->context, gpu->handle));
}

static gboolean
load_kernels (NsrGpu *gpu, gconstpointer code, GError **error)
{
  const NsrRuntime *runtime = gpu->runtime;
  gint ptx_version = 0;
  NsrVisit visit;
  gboolean ok;

  ok = nsr_gpu_enter (gpu, &visit, error) &&
       NSR_CALL (runtime, error, module_load, &gpu->module, code);
  for (guint i = 0; ok && i < NSR_N_KERNELS; i++)
    ok = NSR_CALL (runtime, error, module_function, &gpu->kernels[i], gpu->module, kernels[i].name);
  if (ok && runtime->vendor == NSR_VENDOR_NVIDIA)
    ok = NSR_CALL (runtime, error, function_attribute, &ptx_version, NSR_NVIDIA_PTX_VERSION,
                   gpu->kernels[NSR_KERNEL_search]);
  gpu->starts_early = ptx_version >= 90;

  return nsr_gpu_leave (&visit, ok, error);
}

static NsrGpu *
open_with_vendor (NsrVendor vendor, guint index, GError **error)
{
  const gchar *path = g_getenv ("NSR_GPU_KERNELS");
  g_autofree gchar *from_file = NULL;
  const NsrRuntime *runtime;
  gconstpointer code;
  guint devices;
  NsrGpu *gpu;

  if (path && !g_file_get_contents (path, &from_file, NULL, error))
    return NULL;
  if (!path && !nsr_images_serve (nsr_images, vendor)) {
    g_set_error (error, NSR_ERROR, NSR_ERROR_NO_GPU, "this build has no kernels (rebuild with %s)",
                 vendors[vendor].compiler);
    return NULL;
  }
  runtime = nsr_runtime_start (vendor, &devices, error);
  if (!runtime)
    return NULL;
  if (index >= devices) {
    g_set_error (error, NSR_ERROR, NSR_ERROR_NO_GPU, "the last device is %u", devices - 1);
    return NULL;
  }
  code = path ? from_file : nsr_images_find (nsr_images, runtime, index, error);
  if (!code)
    return NULL;

  gpu = g_new0 (NsrGpu, 1);
  gpu->runtime = runtime;
  gpu->index = index;
  if (!attach (gpu, error) || !load_kernels (gpu, code, error))
    g_clear_pointer (&gpu, free_gpu);
  return gpu;
}

static NsrGpu *
open_with_any_vendor (guint index, GError **error)
{
  g_autoptr (GString) reasons = g_string_new (NULL);

  for (NsrVendor vendor = 0; vendor < NSR_N_VENDORS; vendor++) {
    g_autoptr (GError) reason = NULL;
    NsrGpu *gpu = open_with_vendor (vendor, index, &reason);

    if (gpu)
      return gpu;
    g_string_append_printf (reasons, ". %s: %s", vendors[vendor].name, reason->message);
  }
  g_set_error (error, NSR_ERROR, NSR_ERROR_NO_GPU, "Cannot use GPU %u%s", index, reasons->str);
  return NULL;
}

static NsrGpu *
find_open_gpu (guint index)
{
  for (GSList *link = open_gpus; link; link = link->next)
    if (((NsrGpu *) link->data)->index == index)
      return link->data;
  return NULL;
}

NsrGpu *
nsr_gpu_open (guint index, GError **error)
{
  NsrGpu *gpu;

  pthread_mutex_lock (&lock);
  gpu = find_open_gpu (index);
  if (!gpu)
    gpu = open_with_any_vendor (index, error);
  if (gpu && gpu->users++ == 0)
    open_gpus = g_slist_prepend (open_gpus, gpu);
  pthread_mutex_unlock (&lock);
  return gpu;
}

void
nsr_gpu_close (NsrGpu *gpu)
{
  pthread_mutex_lock (&lock);
  if (--gpu->users == 0) {
    open_gpus = g_slist_remove (open_gpus, gpu);
    free_gpu (gpu);
  }
  pthread_mutex_unlock (&lock);
}

gboolean
nsr_gpu_launch (const NsrGpu *gpu, NsrKernel kernel, guint columns, guint rows,
                gconstpointer argument, gpointer stream, GError **error)
{
  return NSR_CALL (gpu->runtime, error, launch, gpu->kernels[kernel], columns, rows, 1,
                   kernels[kernel].threads, 1, 1, 0, stream, (gpointer *) &argument, NULL);
}

gboolean
nsr_gpu_launch_early (const NsrGpu *gpu, NsrKernel kernel, guint columns, guint rows,
                      gconstpointer argument, gpointer stream, GError **error)
{
  static const NsrLaunchAttribute early_start = {NSR_NVIDIA_EARLY_START, {TRUE}};
  const NsrLaunchConfig config = {
      {columns, rows, 1}, {kernels[kernel].threads, 1, 1}, 0, stream, &early_start, 1};

  if (!gpu->starts_early)
    return nsr_gpu_launch (gpu, kernel, columns, rows, argument, stream, error);
  return NSR_CALL (gpu->runtime, error, launch_configured, &config, gpu->kernels[kernel],
                   (gpointer *) &argument, NULL);
}

gboolean
nsr_gpu_pin (const NsrGpu *gpu, gpointer *memory, gsize size, GError **error)
{
  return NSR_CALL (gpu->runtime, error, pinned_alloc, memory, MAX (size, 1),
                   NSR_PINNED_PORTABLE | NSR_PINNED_MAPPED);
}

/* Each allocation keeps its GPU open. */
gpointer
nsr_pinned_alloc (guint device, gsize size, GError **error)
{
  NsrGpu *gpu = nsr_gpu_open (device, error);
  gpointer memory = NULL;
  NsrVisit visit;
  gboolean ok;

  if (!gpu)
    return NULL;
  ok = nsr_gpu_enter (gpu, &visit, error) && nsr_gpu_pin (gpu, &memory, size, error);
  if (!nsr_gpu_leave (&visit, ok, error)) {
    NSR_RELEASE (gpu->runtime, pinned_free, &memory);
    nsr_gpu_close (gpu);
  }
  return memory;
}

void
nsr_pinned_free (guint device, gpointer memory)
{
  NsrVisit visit;
  NsrGpu *gpu;

  if (!memory)
    return;
  pthread_mutex_lock (&lock);
  gpu = find_open_gpu (device);
  pthread_mutex_unlock (&lock);
  g_return_if_fail (gpu != NULL);

  nsr_gpu_enter (gpu, &visit, NULL);
  gpu->runtime->pinned_free (memory);
  nsr_gpu_leave (&visit, FALSE, NULL);
  nsr_gpu_close (gpu);
}
