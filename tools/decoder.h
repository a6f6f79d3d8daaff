/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From a file to the raw audio of its first audio track. */
#pragma once

#include <gst/gst.h>

/* Adds to `pipeline` what decodes `input` ("-" for standard input) and links it to `target`, with
 * a conversion only if `target` cannot take the audio as it is. Before the first buffer, sets
 * `lossy` to whether the audio was compressed with loss. Later failures are error messages; for
 * an input without an audio track that can be decoded, GST_CORE_ERROR_MISSING_PLUGIN. */
gboolean decoder_attach (GstElement *pipeline, const gchar *input, GstPad *target, gboolean *lossy,
                         GError **error);
