/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "hip/runtime.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "hip/library.h"

#define AMD_DRIVER "/dev/kfd"

typedef struct {
  const gchar *field;
  gsize offset;
  const gchar *symbols[NSR_N_VENDORS];
} Call;

#define DESCRIBE_CALL(field, hip_name, cuda_name, ...)                                             \
  {#field, G_STRUCT_OFFSET (NsrRuntime, field), {#hip_name, #cuda_name}},

static const Call calls[] = {NSR_ALL_CALLS (DESCRIBE_CALL)};

/* A runtime starts threads and exit handlers, so it is never unloaded. */
static NsrRuntime runtimes[NSR_N_VENDORS];

static gboolean
look_up_calls (NsrRuntime *runtime, gpointer library, GError **error)
{
  for (gsize i = 0; i < G_N_ELEMENTS (calls); i++) {
    const gchar *symbol = calls[i].symbols[runtime->vendor];
    gpointer function = dlsym (library, symbol);

    /* Drivers before CUDA 11.8 lack the one call that only saves time. */
    if (!function && !g_str_equal (symbol, "none") &&
        !g_str_equal (calls[i].field, "launch_configured")) {
      g_set_error (error, NSR_ERROR, NSR_ERROR_NO_GPU, "the runtime lacks %s", symbol);
      return FALSE;
    }
    memcpy (G_STRUCT_MEMBER_P (runtime, calls[i].offset), &function, sizeof function);
  }
  runtime->library = library;
  return TRUE;
}

const NsrRuntime *
nsr_runtime_load (NsrVendor vendor, GError **error)
{
  NsrRuntime *runtime = &runtimes[vendor];
  gpointer library;

  if (runtime->library)
    return runtime;
  runtime->vendor = vendor;
  library = nsr_library_open (vendor, error);
  return library && look_up_calls (runtime, library, error) ? runtime : NULL;
}

/* The two usual reasons why ROCm sees no GPU. */
static const gchar *
explain_no_device (const NsrRuntime *runtime)
{
  if (runtime->vendor != NSR_VENDOR_AMD || access (AMD_DRIVER, R_OK | W_OK) == 0)
    return "";
  return errno == ENOENT
             ? " (there is no " AMD_DRIVER ": load the amdgpu driver, and pass it to a container)"
             : " (this user may not open " AMD_DRIVER ": join the groups render and video)";
}

guint
nsr_runtime_start (const NsrRuntime *runtime, GError **error)
{
  g_autoptr (GError) reason = NULL;
  gint count = 0, version = 0;

  if (!NSR_CALL (runtime, &reason, init, 0) || !NSR_CALL (runtime, &reason, device_count, &count) ||
      count < 1 || !NSR_CALL (runtime, &reason, get_version, &version)) {
    g_set_error (error, NSR_ERROR, NSR_ERROR_NO_GPU, "no device found%s%s%s",
                 explain_no_device (runtime), reason ? ": " : "", reason ? reason->message : "");
    return 0;
  }
  version = runtime->vendor == NSR_VENDOR_AMD
                ? version / 100000
                : NSR_RUNTIME_VERSION (version / 1000, version % 1000 / 10);
  /* Other threads may be reading it. */
  if (runtime->version != (guint) version)
    runtimes[runtime->vendor].version = version;
  return count;
}

static const gchar *
describe_status (const NsrRuntime *runtime, gint status)
{
  const gchar *(*hip_describe) (gint) = dlsym (runtime->library, "hipGetErrorString");
  gint (*cuda_describe) (gint, const gchar **) = dlsym (runtime->library, "cuGetErrorString");
  const gchar *text = NULL;

  if (hip_describe)
    text = hip_describe (status);
  else if (cuda_describe)
    cuda_describe (status, &text);
  return text ? text : "unknown error";
}

gboolean
nsr_runtime_check (const NsrRuntime *runtime, gint status, const gchar *call, GError **error)
{
  if (status == 0)
    return TRUE;
  if (runtime->take_last_error)
    runtime->take_last_error ();
  for (gsize i = 0; i < G_N_ELEMENTS (calls); i++)
    if (g_str_equal (calls[i].field, call))
      call = calls[i].symbols[runtime->vendor];
  g_set_error (error, NSR_ERROR,
               status == NSR_STATUS_NO_MEMORY ? NSR_ERROR_NO_MEMORY : NSR_ERROR_GPU,
               "GPU call %s failed: %s (%d)", call, describe_status (runtime, status), status);
  return FALSE;
}

gchar *
nsr_runtime_amd_target (const NsrRuntime *runtime, guint device, GError **error)
{
  gint (*get_properties) (gpointer, gint) = dlsym (runtime->library, "hipGetDevicePropertiesR0600");
  guint64 properties[NSR_PROPERTIES_SIZE / sizeof (guint64)] = {0};
  const gchar *name = (const gchar *) properties + NSR_TARGET_OFFSET_6;

  if (!get_properties) {
    get_properties = dlsym (runtime->library, "hipGetDeviceProperties");
    name = (const gchar *) properties + NSR_TARGET_OFFSET_5;
  }
  if (!nsr_runtime_check (runtime, get_properties (properties, device), "hipGetDeviceProperties",
                          error))
    return NULL;
  return g_strndup (name, strcspn (name, ":"));
}
