/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "hip/images.h"

#include <fnmatch.h>

/* The first ROCm that loads generic kernels. */
#define GENERIC_VERSION NSR_RUNTIME_VERSION (6, 3)

/* From LLVM's guide to its AMDGPU backend. */
static const struct {
  const gchar *members, *generic;
} families[] = {
    {"gfx90[02469c]", "gfx9-generic"}, {"gfx942", "gfx9-4-generic"},
    {"gfx950", "gfx9-4-generic"},      {"gfx101?", "gfx10-1-generic"},
    {"gfx103?", "gfx10-3-generic"},    {"gfx11[05]?", "gfx11-generic"},
    {"gfx120?", "gfx12-generic"},
};

NsrVendor
nsr_image_vendor (const NsrImage *image)
{
  return g_str_equal (image->target, NSR_NVIDIA_TARGET) ? NSR_VENDOR_NVIDIA : NSR_VENDOR_AMD;
}

gboolean
nsr_images_serve (const NsrImage *images, NsrVendor vendor)
{
  for (const NsrImage *image = images; image->target; image++)
    if (nsr_image_vendor (image) == vendor)
      return TRUE;
  return FALSE;
}

static const NsrImage *
find_named (const NsrImage *images, const gchar *target)
{
  for (const NsrImage *image = images; image->target; image++)
    if (g_str_equal (image->target, target))
      return image;
  return NULL;
}

static const NsrImage *
find_generic (const NsrImage *images, const gchar *target)
{
  for (gsize i = 0; i < G_N_ELEMENTS (families); i++)
    if (fnmatch (families[i].members, target, 0) == 0)
      return find_named (images, families[i].generic);
  return NULL;
}

/* The runtime is not left to choose among AMD targets: ROCm 5.2 aborts if it finds no match. */
const NsrImage *
nsr_images_find (const NsrImage *images, const NsrRuntime *runtime, guint device, GError **error)
{
  g_autofree gchar *target = runtime->vendor == NSR_VENDOR_AMD
                                 ? nsr_runtime_amd_target (runtime, device, error)
                                 : g_strdup (NSR_NVIDIA_TARGET);
  const NsrImage *named, *generic;

  if (!target)
    return NULL;
  named = find_named (images, target);
  generic = find_generic (images, target);
  if (named || (generic && runtime->version >= GENERIC_VERSION))
    return named ? named : generic;
  g_set_error (error, NSR_ERROR, NSR_ERROR_NO_GPU,
               "this build has %s for %s (%srebuild with -Damd_targets=%s)",
               generic ? "only generic kernels" : "no kernels", target,
               generic ? "install ROCm 6.3 or later, or " : "", target);
  return NULL;
}
