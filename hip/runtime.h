/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* ROCm's HIP runtime or NVIDIA's driver, loaded when first needed and seen through one table. */
#pragma once

#include "nsr/nsr.h"

typedef enum {
  NSR_VENDOR_AMD,
  NSR_VENDOR_NVIDIA,
  NSR_N_VENDORS,
} NsrVendor;

/* CUlaunchAttribute and CUlaunchConfig. */
typedef struct {
  gint id;
  guint64 value[8];
} NsrLaunchAttribute;

typedef struct {
  guint grid[3], block[3], shared_size;
  gpointer stream;
  const NsrLaunchAttribute *attributes;
  guint n_attributes;
} NsrLaunchConfig;

/* X (field, HIP's name, CUDA's name, parameters...). Each returns a status, 0 for success. */
#define NSR_COMMON_CALLS(X)                                                                        \
  X (init, hipInit, cuInit, guint)                                                                 \
  X (get_version, hipRuntimeGetVersion, cuDriverGetVersion, gint *)                                \
  X (device_count, hipGetDeviceCount, cuDeviceGetCount, gint *)                                    \
  X (device_handle, hipDeviceGet, cuDeviceGet, gint *, gint)                                       \
  X (device_name, hipDeviceGetName, cuDeviceGetName, gchar *, gint, gint)                          \
  X (device_attribute, hipDeviceGetAttribute, cuDeviceGetAttribute, gint *, gint, gint)            \
  X (module_load, hipModuleLoadData, cuModuleLoadData, gpointer *, gconstpointer)                  \
  X (module_unload, hipModuleUnload, cuModuleUnload, gpointer)                                     \
  X (module_function, hipModuleGetFunction, cuModuleGetFunction, gpointer *, gpointer,             \
     const gchar *)                                                                                \
  X (launch, hipModuleLaunchKernel, cuLaunchKernel, gpointer, guint, guint, guint, guint, guint,   \
     guint, guint, gpointer, gpointer *, gpointer *)                                               \
  X (stream_new, hipStreamCreateWithFlags, cuStreamCreate, gpointer *, guint)                      \
  X (stream_free, hipStreamDestroy, cuStreamDestroy_v2, gpointer)                                  \
  X (stream_sync, hipStreamSynchronize, cuStreamSynchronize, gpointer)                             \
  X (stream_wait, hipStreamWaitEvent, cuStreamWaitEvent, gpointer, gpointer, guint)                \
  X (event_new, hipEventCreateWithFlags, cuEventCreate, gpointer *, guint)                         \
  X (event_free, hipEventDestroy, cuEventDestroy_v2, gpointer)                                     \
  X (event_record, hipEventRecord, cuEventRecord, gpointer, gpointer)                              \
  X (event_sync, hipEventSynchronize, cuEventSynchronize, gpointer)                                \
  X (device_alloc, hipMalloc, cuMemAlloc_v2, gpointer *, gsize)                                    \
  X (device_free, hipFree, cuMemFree_v2, gpointer)                                                 \
  X (pinned_alloc, hipHostMalloc, cuMemHostAlloc, gpointer *, gsize, guint)                        \
  X (pinned_free, hipHostFree, cuMemFreeHost, gpointer)                                            \
  X (upload, hipMemcpyHtoDAsync, cuMemcpyHtoDAsync_v2, gpointer, gconstpointer, gsize, gpointer)   \
  X (download, hipMemcpyDtoHAsync, cuMemcpyDtoHAsync_v2, gpointer, gconstpointer, gsize, gpointer) \
  X (copy, hipMemcpyDtoDAsync, cuMemcpyDtoDAsync_v2, gpointer, gconstpointer, gsize, gpointer)     \
  X (fill, hipMemsetD8Async, cuMemsetD8Async, gpointer, guchar, gsize, gpointer)                   \
  X (pointer_attribute, hipPointerGetAttribute, cuPointerGetAttribute, gpointer, gint,             \
     gconstpointer)

/* The same for calls that one vendor has; `none` stands for the other's name. */
#define NSR_AMD_CALLS(X)                                                                           \
  X (take_last_error, hipGetLastError, none, void)                                                 \
  X (get_device, hipGetDevice, none, gint *)                                                       \
  X (set_device, hipSetDevice, none, gint)

#define NSR_NVIDIA_CALLS(X)                                                                        \
  X (context_retain, none, cuDevicePrimaryCtxRetain, gpointer *, gint)                             \
  X (context_release, none, cuDevicePrimaryCtxRelease_v2, gint)                                    \
  X (context_push, none, cuCtxPushCurrent_v2, gpointer)                                            \
  X (context_pop, none, cuCtxPopCurrent_v2, gpointer *)                                            \
  X (function_attribute, none, cuFuncGetAttribute, gint *, gint, gpointer)                         \
  X (launch_configured, none, cuLaunchKernelEx, const NsrLaunchConfig *, gpointer, gpointer *,     \
     gpointer *)

#define NSR_ALL_CALLS(X) NSR_COMMON_CALLS (X) NSR_AMD_CALLS (X) NSR_NVIDIA_CALLS (X)

/* Both vendors use these values. */
enum {
  NSR_STATUS_NO_MEMORY = 2,
  NSR_STREAM_NON_BLOCKING = 1,
  NSR_EVENT_NO_TIMING = 2,
  NSR_PINNED_PORTABLE = 1,
  NSR_PINNED_MAPPED = 2,
  NSR_POINTER_TYPE = 2,
  NSR_POINTER_MANAGED = 8,
  NSR_POINTER_DEVICE = 9,
  NSR_STREAM_PER_THREAD = 2, /* the handle of another stream in each thread */
};

/* NSR_POINTER_TYPE of pinned memory. */
enum {
  NSR_TYPE_PINNED = 1,
  NSR_TYPE_PINNED_ROCM_5 = 0,
};

#define NSR_RUNTIME_VERSION(major, minor) (100 * (major) + (minor))

/* Attributes of a device, a function and a launch. */
enum {
  NSR_AMD_PROCESSORS = 63,
  NSR_NVIDIA_PROCESSORS = 16,
  NSR_NVIDIA_PTX_VERSION = 5,
  NSR_NVIDIA_EARLY_START = 6,
};

/* Where hipDeviceProp_t has gcnArchName, in ROCm 5 and from ROCm 6, and room for either struct. */
enum {
  NSR_TARGET_OFFSET_5 = 396,
  NSR_TARGET_OFFSET_6 = 1160,
  NSR_PROPERTIES_SIZE = 1472,
};

#define NSR_DECLARE_CALL(field, hip_name, cuda_name, ...) gint (*field) (__VA_ARGS__);

typedef struct {
  NsrVendor vendor;
  gpointer library;
  guint version; /* an NSR_RUNTIME_VERSION */
  NSR_ALL_CALLS (NSR_DECLARE_CALL)
} NsrRuntime;

/* The vendor's runtime. Threads take turns at this and at starting it. */
const NsrRuntime *nsr_runtime_load (NsrVendor vendor, GError **error);
/* Starts it, and gives how many GPUs it has. 0 comes with an error. */
guint nsr_runtime_start (const NsrRuntime *runtime, GError **error);

/* Turns a failed status into NSR_ERROR_NO_MEMORY or NSR_ERROR_GPU. Every status must come here, so
 * that the program's own next hipGetLastError() does not report it. */
gboolean nsr_runtime_check (const NsrRuntime *runtime, gint status, const gchar *call,
                            GError **error);

/* Makes a call of the table, and gives FALSE with an error that names it if it fails. */
#define NSR_CALL(runtime, error, field, ...)                                                       \
  nsr_runtime_check (runtime, (runtime)->field (__VA_ARGS__), #field, error)

/* An AMD GPU's target without its features, such as "gfx90a". */
gchar *nsr_runtime_amd_target (const NsrRuntime *runtime, guint device, GError **error);
