/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/hip/support.h"

#include <dlfcn.h>

StandIn *
get_stand_in (void)
{
  const gchar *vendor = g_getenv ("NSR_STAND_IN");
  gpointer library;

  if (!vendor)
    return NULL;
  library = dlopen (g_str_equal (vendor, "amd") ? "libamdhip64.so.7" : "libcuda.so.1", RTLD_NOW);
  g_assert_nonnull (library);
  return dlsym (library, "stand_in_state");
}

NsrGpu *
begin_visit (guint device, NsrVisit *visit)
{
  GError *error = NULL;
  NsrGpu *gpu = nsr_gpu_open (device, &error);

  g_assert_no_error (error);
  g_assert_true (nsr_gpu_enter (gpu, visit, NULL));
  return gpu;
}

void
end_visit (NsrGpu *gpu, NsrVisit *visit)
{
  g_assert_true (nsr_gpu_leave (visit, TRUE, NULL));
  nsr_gpu_close (gpu);
}
