/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "writer.h"

#include <errno.h>

#include "encoder.h"
#include "error.h"
#include "samples.h"
#include "wav.h"

struct Writer {
  Output *output;
  GstAudioInfo info; /* of the file */
  guint64 frames;
  Encoder *encoder; /* NULL for WAV */
};

static GstAudioFormat
stored_format (const gchar *format, const Stream *stream)
{
  const gboolean wav = g_str_equal (format, "wav");
  const GstAudioFormatInfo *samples = stream->info.finfo;
  if (stream->lossy || g_str_equal (format, "opus"))
    return GST_AUDIO_FORMAT_S16LE;
  if (GST_AUDIO_FORMAT_INFO_IS_FLOAT (samples))
    return samples->width == 32 ? GST_AUDIO_FORMAT_F32LE : GST_AUDIO_FORMAT_F64LE;
  return gst_audio_format_build_integer (!wav || samples->depth > 8, G_LITTLE_ENDIAN,
                                         samples->depth, samples->depth);
}

static gboolean
check_errno (const Writer *self, gboolean success, GError **error)
{
  return success || output_fail (self->output, g_strerror (errno), error);
}

Writer *
writer_new (Output *output, const gchar *format, const Stream *stream, GError **error)
{
  g_autoptr (Writer) self = g_new0 (Writer, 1);
  self->output = output;
  self->info = stream->info;
  self->info.finfo = gst_audio_format_get_info (stored_format (format, stream));
  self->info.bpf = self->info.channels * GST_AUDIO_INFO_BPS (&self->info);
  if (g_str_equal (format, "wav")) {
    if (!check_errno (self, wav_write_header (output_file (output), &self->info, 0), error))
      return NULL;
  } else if (!(self->encoder = encoder_new (output, format, &self->info, stream->tags, error))) {
    return NULL;
  }
  return g_steal_pointer (&self);
}

gboolean
writer_write (Writer *self, const Stream *stream, GstBuffer *buffer, GError **error)
{
  const GstAudioInfo *info = &self->info;
  if (stream->info.rate != info->rate || stream->info.channels != info->channels)
    return fail (error, "changes from %d Hz, %d ch to %d Hz, %d ch, which one file cannot hold",
                 info->rate, info->channels, stream->info.rate, stream->info.channels);

  g_autoptr (GstBuffer) stored =
      samples_convert (buffer, GST_AUDIO_INFO_FORMAT (&stream->info), GST_AUDIO_INFO_FORMAT (info));
  const guint64 first_frame = self->frames;
  self->frames += gst_buffer_get_size (stored) / info->bpf;
  if (self->encoder)
    return encoder_write (self->encoder, stored, GST_FRAMES_TO_CLOCK_TIME (first_frame, info->rate),
                          error);
  return check_errno (self, wav_write_samples (output_file (self->output), stored), error);
}

gboolean
writer_finish (Writer *self, GError **error)
{
  if (self->encoder)
    return encoder_finish (self->encoder, error);
  return check_errno (self, wav_finish (output_file (self->output), &self->info, self->frames),
                      error);
}

void
writer_free (Writer *self)
{
  g_clear_pointer (&self->encoder, encoder_free);
  g_free (self);
}
