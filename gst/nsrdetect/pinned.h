/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An allocator of host memory that a GPU reads at the full speed of its link. */
#pragma once

#include <gst/gst.h>

G_DECLARE_FINAL_TYPE (GstNsrPinnedAllocator, gst_nsr_pinned_allocator, GST_NSR, PINNED_ALLOCATOR,
                      GstAllocator)

/* Its memories work as system memory, and may outlive both the allocator and the element. */
GstAllocator *gst_nsr_pinned_allocator_new (guint device);
