/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "hip/images.h"

gboolean
nsr_images_serve (const NsrImage *images, NsrVendor vendor)
{
  for (const NsrImage *image = images; image->target; image++)
    if (g_str_equal (image->target, NSR_NVIDIA_TARGET) == (vendor == NSR_VENDOR_NVIDIA))
      return TRUE;
  return FALSE;
}

/* The runtime is not left to choose among AMD targets: ROCm 5.2 aborts if it finds no match. */
gconstpointer
nsr_images_find (const NsrImage *images, const NsrRuntime *runtime, guint device, GError **error)
{
  g_autofree gchar *target = runtime->vendor == NSR_VENDOR_AMD
                                 ? nsr_runtime_amd_target (runtime, device, error)
                                 : g_strdup (NSR_NVIDIA_TARGET);

  if (!target)
    return NULL;
  for (const NsrImage *image = images; image->target; image++)
    if (g_str_equal (image->target, target))
      return image->code;
  g_set_error (error, NSR_ERROR, NSR_ERROR_NO_GPU,
               "this build has no kernels for %s (rebuild with -Damd_targets=%s)", target, target);
  return NULL;
}
