/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Conversion between sample formats. */
#pragma once

#include <gst/audio/audio.h>

/* A new reference to `buffer`, or to a copy in another format. It neither dithers nor moves a
 * channel, so nothing is lost unless `to` has less depth. */
GstBuffer *samples_convert (GstBuffer *buffer, GstAudioFormat from, GstAudioFormat to);
