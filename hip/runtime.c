/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "hip/runtime.h"

#include <dlfcn.h>
#include <string.h>

typedef struct {
  const gchar *field;
  gsize offset;
  const gchar *symbols[NSR_N_VENDORS];
} Call;

#define DESCRIBE_CALL(field, hip_name, cuda_name, ...)                                             \
  {#field, G_STRUCT_OFFSET (NsrRuntime, field), {#hip_name, #cuda_name}},

static const Call calls[] = {NSR_ALL_CALLS (DESCRIBE_CALL)};

/* ROCm's own packages do not always tell the dynamic linker about /opt/rocm. */
static const gchar *const libraries[NSR_N_VENDORS][7] = {
    [NSR_VENDOR_AMD] = {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5",
                        "/opt/rocm/lib/libamdhip64.so.7", "/opt/rocm/lib/libamdhip64.so.6",
                        "/opt/rocm/lib/libamdhip64.so.5"},
    [NSR_VENDOR_NVIDIA] = {"libcuda.so.1"},
};

/* A runtime starts threads and exit handlers, so it is never unloaded. */
static NsrRuntime runtimes[NSR_N_VENDORS];

/* One that the program has loaded comes first: its streams and pointers mean nothing to another. */
static gpointer
open_library (NsrVendor vendor, GError **error)
{
  const gint modes[] = {RTLD_NOW | RTLD_NOLOAD, RTLD_NOW};
  g_autofree gchar *reason = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (modes); i++) {
    for (const gchar *const *name = libraries[vendor]; *name; name++) {
      gpointer library = dlopen (*name, modes[i]);

      if (library)
        return library;
      if (modes[i] == RTLD_NOW && !reason)
        reason = g_strdup (dlerror ());
    }
  }
  g_set_error (error, NSR_ERROR, NSR_ERROR_NO_GPU, "cannot load %s (%s)",
               vendor == NSR_VENDOR_AMD ? "ROCm 5, 6 or 7" : "the driver", reason);
  return NULL;
}

static gboolean
load (NsrRuntime *runtime, NsrVendor vendor, GError **error)
{
  gpointer library = open_library (vendor, error);

  for (gsize i = 0; library && i < G_N_ELEMENTS (calls); i++) {
    const gchar *symbol = calls[i].symbols[vendor];
    gpointer function = dlsym (library, symbol);

    if (!function && !g_str_equal (symbol, "none")) {
      g_set_error (error, NSR_ERROR, NSR_ERROR_NO_GPU, "the runtime lacks %s", symbol);
      return FALSE;
    }
    memcpy (G_STRUCT_MEMBER_P (runtime, calls[i].offset), &function, sizeof function);
  }
  runtime->vendor = vendor;
  runtime->library = library;
  return library != NULL;
}

const NsrRuntime *
nsr_runtime_start (NsrVendor vendor, guint *devices, GError **error)
{
  NsrRuntime *runtime = &runtimes[vendor];
  gint count = 0;

  if (!runtime->library && !load (runtime, vendor, error))
    return NULL;
  if (!NSR_CALL (runtime, error, init, 0) || !NSR_CALL (runtime, error, device_count, &count)) {
    g_prefix_error (error, "no device found: ");
    return NULL;
  }
  if (count < 1) {
    g_set_error (error, NSR_ERROR, NSR_ERROR_NO_GPU, "no device found");
    return NULL;
  }
  *devices = count;
  return runtime;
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
