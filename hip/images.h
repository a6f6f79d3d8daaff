/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Compiled kernels. */
#pragma once

#include "hip/runtime.h"

/* The target of the one image that serves every NVIDIA GPU. Any other is an AMD target. */
#define NSR_NVIDIA_TARGET "nvidia"

typedef struct {
  const gchar *target; /* NULL ends a list */
  gconstpointer code;
} NsrImage;

/* The build writes this list, which may be empty, with embed.py. */
extern const NsrImage nsr_images[];

NsrVendor nsr_image_vendor (const NsrImage *image);
gboolean nsr_images_serve (const NsrImage *images, NsrVendor vendor);
/* The image for one GPU: that of its own target, or else that of its family. NULL with an error
 * that says how to get one. */
const NsrImage *nsr_images_find (const NsrImage *images, const NsrRuntime *runtime, guint device,
                                 GError **error);
