/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes wavparse read the files that it would cut short, mistime or refuse. */
#pragma once

#include <gst/gst.h>

void wav_quirks_watch_parser (GstElement *wavparse);
