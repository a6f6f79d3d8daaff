/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Times an element alone: ready-made buffers go in, and a pad discards what comes out. */
#pragma once

#include <gst/audio/audio.h>

#define PUMP_RATE 48000

typedef struct {
  const gchar
      *element; /* "name property=value ..."; of two values for a property, the later counts */
  GstAudioFormat format;
  guint channels;
  guint8 *data;
  gsize size;
  gsize buffer_frames;
  guint copies; /* elements that take turns, each with its own part of `data`; 0 for one */
} Pump;

/* Nanoseconds a sample, EOS included. An element's first buffer, which sets it up, is not timed. */
gdouble pump_time (const Pump *pump);
