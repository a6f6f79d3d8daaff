/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The element's properties as command-line options. */
#pragma once

#include <gst/gst.h>

/* Options that store what the user sets in `settings`, by property name. */
GOptionGroup *settings_option_group (GstStructure *settings);

/* A floating nsrdetect element with `settings` applied. */
GstElement *settings_make_detector (const GstStructure *settings);
