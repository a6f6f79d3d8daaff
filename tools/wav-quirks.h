/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes wavparse read the files that it would cut short or refuse. */
#pragma once

#include <gst/gst.h>

/* `size` is the input's in bytes, G_MAXINT64 for a stream. It must outlive `wavparse`. */
void wav_quirks_watch_parser (GstElement *wavparse, gint64 *size);
