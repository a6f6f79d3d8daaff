/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ramp.h"

#include <math.h>

#include "times.h"

#define CHUNK_SAMPLES 1024

/* GStreamer unpacks floats to doubles, and integers to the high bits of 32. */
typedef union {
  gdouble reals[CHUNK_SAMPLES];
  gint32 integers[CHUNK_SAMPLES];
} Chunk;

static void
scale (const GstAudioFormatInfo *format, Chunk *chunk, guint from, guint to, gdouble gain)
{
  if (GST_AUDIO_FORMAT_INFO_IS_FLOAT (format)) {
    for (guint i = from; i < to; i++)
      chunk->reals[i] *= gain;
    return;
  }

  /* Packing cuts the low bits off, so round here. */
  const gdouble step = 1U << (32 - GST_AUDIO_FORMAT_INFO_DEPTH (format));

  for (guint i = from; i < to; i++)
    chunk->integers[i] = (gint32) (rint (chunk->integers[i] * gain / step) * step);
}

void
gst_nsr_ramp_apply (const GstAudioInfo *info, gpointer data, gsize frames, guint64 distance,
                    guint64 length, GstNsrRampDirection direction)
{
  const GstAudioFormatInfo *format = info->finfo;
  const guint channels = GST_AUDIO_INFO_CHANNELS (info);
  const gboolean rises = direction == GST_NSR_RAMP_IN;
  const gsize first = rises ? 0 : gst_nsr_subtract (distance + 1, length);
  const gsize end = rises ? MIN (frames, gst_nsr_subtract (length, distance)) : frames;
  Chunk chunk;

  for (gsize frame = first; frame < end;) {
    const guint count = MIN (end - frame, CHUNK_SAMPLES / channels);
    guint8 *bytes = (guint8 *) data + frame * GST_AUDIO_INFO_BPF (info);

    format->unpack_func (format, GST_AUDIO_PACK_FLAG_TRUNCATE_RANGE, &chunk, bytes,
                         (gint) (count * channels));
    for (guint i = 0; i < count; i++, frame++)
      scale (format, &chunk, i * channels, (i + 1) * channels,
             (gdouble) (rises ? distance + frame : distance - frame) / (gdouble) length);
    format->pack_func (format, GST_AUDIO_PACK_FLAG_NONE, &chunk, bytes, (gint) (count * channels));
  }
}
