/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Small helpers around GStreamer's elements. */
#pragma once

#include <gst/gst.h>

/* Adds a new element to `bin`, which owns it. The error names what to install. */
GstElement *add_element (GstElement *bin, const gchar *factory, GError **error);

/* The cause that an error message gives, in one line. */
gchar *describe_error (GstMessage *message);
