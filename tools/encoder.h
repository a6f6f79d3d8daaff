/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A FLAC or Opus file, written by GStreamer's encoders on the caller's thread. */
#pragma once

#include <gst/audio/audio.h>

#include "output.h"

typedef struct Encoder Encoder;

/* `format` is "flac" or "opus". Fails if that cannot hold such audio. */
Encoder *encoder_new (Output *output, const gchar *format, const GstAudioInfo *info,
                      const GstTagList *tags, GError **error);
/* `time` counts from the start of the file. */
gboolean encoder_write (Encoder *self, GstBuffer *samples, GstClockTime time, GError **error);
gboolean encoder_finish (Encoder *self, GError **error);
void encoder_free (Encoder *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Encoder, encoder_free)
