/* SPDX-License-Identifier: LGPL-2.1-or-later */
#define _GNU_SOURCE
#include "hip/device.h"

#include <dlfcn.h>
#include <pthread.h>

#include "hip/images.h"

#define KERNELS_VARIABLE "NSR_GPU_KERNELS"
#define DESCRIBE_KERNEL(name, threads) {"nsr_" #name, threads},

static const struct {
  const gchar *name;
  guint threads;
} kernels[NSR_N_KERNELS] = {NSR_KERNELS (DESCRIBE_KERNEL)};

static const struct {
  const gchar *name, *runtime, *compiler;
} vendors[NSR_N_VENDORS] = {{"AMD", "HIP", "clang and lld"}, {"NVIDIA", "CUDA", "nvcc"}};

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
    NSR_RELEASE (gpu->runtime, module_unload, &gpu->module);
    nsr_gpu_leave (&visit, FALSE, NULL);
  }
  if (gpu->context)
    NSR_CALL (gpu->runtime, NULL, context_release, gpu->handle);
  g_free (gpu->code);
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
                   gpu->kernels[NSR_KERNEL_spans]);
  gpu->starts_early = ptx_version >= 90 && runtime->launch_configured;

  return nsr_gpu_leave (&visit, ok, error);
}

static NsrGpu *
open_with_runtime (const NsrRuntime *runtime, guint index, GError **error)
{
  const gchar *path = g_getenv (KERNELS_VARIABLE);
  const NsrImage *image = path ? NULL : nsr_images_find (nsr_images, runtime, index, error);
  NsrGpu *gpu;

  if (!path && !image)
    return NULL;
  gpu = g_new0 (NsrGpu, 1);
  gpu->runtime = runtime;
  gpu->index = index;
  gpu->target = image ? image->target : "from " KERNELS_VARIABLE;
  if ((path && !g_file_get_contents (path, &gpu->code, NULL, error)) || !attach (gpu, error) ||
      !load_kernels (gpu, image ? image->code : gpu->code, error))
    g_clear_pointer (&gpu, free_gpu);
  return gpu;
}

static NsrGpu *
open_with_vendor (NsrVendor vendor, guint index, GError **error)
{
  const NsrRuntime *runtime;
  guint devices;

  if (!g_getenv (KERNELS_VARIABLE) && !nsr_images_serve (nsr_images, vendor)) {
    g_set_error (error, NSR_ERROR, NSR_ERROR_NO_GPU, "this build has no kernels (rebuild with %s)",
                 vendors[vendor].compiler);
    return NULL;
  }
  runtime = nsr_runtime_load (vendor, error);
  devices = runtime ? nsr_runtime_start (runtime, error) : 0;
  if (index < devices)
    return open_with_runtime (runtime, index, error);
  if (devices > 0)
    g_set_error (error, NSR_ERROR, NSR_ERROR_NO_GPU, "the last device is %u", devices - 1);
  return NULL;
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

NsrGpu *
nsr_gpu_find (guint index)
{
  NsrGpu *gpu;

  pthread_mutex_lock (&lock);
  gpu = find_open_gpu (index);
  pthread_mutex_unlock (&lock);
  return gpu;
}

static void
describe_device (GString *text, const NsrRuntime *runtime, guint index)
{
  g_autofree gchar *target =
      runtime->vendor == NSR_VENDOR_AMD ? nsr_runtime_amd_target (runtime, index, NULL) : NULL;
  g_autoptr (GError) error = NULL;
  gchar name[256] = "";
  NsrGpu *gpu = NULL;
  gint handle;

  if (NSR_CALL (runtime, &error, device_handle, &handle, index) &&
      NSR_CALL (runtime, &error, device_name, name, sizeof name - 1, handle))
    gpu = open_with_runtime (runtime, index, &error);
  g_string_append_printf (text, "  device %u: %s%s%s: ", index, name, target ? ", " : "",
                          target ? target : "");
  if (gpu)
    g_string_append_printf (text, "%d multiprocessors, kernels %s\n", gpu->processors, gpu->target);
  else
    g_string_append_printf (text, "cannot be used: %s\n", error->message);
  g_clear_pointer (&gpu, free_gpu);
}

/* Gives the number of its devices. */
static guint
describe_vendor (GString *text, NsrVendor vendor)
{
  g_autoptr (GError) error = NULL;
  const NsrRuntime *runtime = nsr_runtime_load (vendor, &error);
  const guint devices = runtime ? nsr_runtime_start (runtime, &error) : 0;
  Dl_info library = {0};

  g_string_append_printf (text, "%s\n  built-in kernels:", vendors[vendor].name);
  for (const NsrImage *image = nsr_images; image->target; image++)
    if (nsr_image_vendor (image) == vendor)
      g_string_append_printf (text, " %s", image->target);
  if (!nsr_images_serve (nsr_images, vendor))
    g_string_append_printf (text, " none (rebuild with %s)", vendors[vendor].compiler);
  if (runtime && dladdr ((gpointer) runtime->init, &library))
    g_string_append_printf (text, "\n  runtime: %s", library.dli_fname);
  if (devices > 0)
    g_string_append_printf (text, ", %s %u.%u\n", vendors[vendor].runtime, runtime->version / 100,
                            runtime->version % 100);
  else
    g_string_append_printf (text, "\n  %s\n", error->message);
  for (guint index = 0; index < devices; index++)
    describe_device (text, runtime, index);
  return devices;
}

gchar *
nsr_gpu_describe (guint *devices)
{
  GString *text = g_string_new (NULL);

  *devices = 0;
  pthread_mutex_lock (&lock);
  for (NsrVendor vendor = 0; vendor < NSR_N_VENDORS; vendor++) {
    const guint count = describe_vendor (text, vendor);

    *devices = MAX (*devices, count);
  }
  pthread_mutex_unlock (&lock);
  return g_string_free (text, FALSE);
}
