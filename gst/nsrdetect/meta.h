/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* GstNsrRegionMeta, a GstCustomMeta with the fields `index`, `start`, `first` and `last`. */
#pragma once

#include <gst/gst.h>

/* Call this once, before the others. */
void gst_nsr_meta_register (void);

/* `buffer` is writable. */
void gst_nsr_meta_add (GstBuffer *buffer, guint64 index, GstClockTime start, gboolean first,
                       gboolean last);
/* Takes `buffer`, and returns it without the meta that another nsrdetect may have put on it. */
GstBuffer *gst_nsr_meta_strip (GstBuffer *buffer);
