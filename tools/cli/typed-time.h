/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Times as people type them. */
#pragma once

#include <gst/gst.h>

/* Reads seconds (0.5), a number with a unit (500ms), or a clock's time (1:30, 1:02:03.5). */
gboolean parse_time (const gchar *text, GstClockTime *time);
