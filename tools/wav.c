/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "wav.h"

#define FORMAT_PCM 1
#define FORMAT_FLOAT 3
#define FORMAT_EXTENSIBLE 0xfffe
#define SUBFORMAT_GUID_TAIL "\x00\x00\x00\x00\x10\x00\x80\x00\x00\xaa\x00\x38\x9b\x71"

#define CHUNK_HEADER_SIZE 8
#define DS64_SIZE 28

/* WAV's speakers are GStreamer's first twelve positions, less its second LFE. Layouts with others
 * are written as having no positions. */
static guint32
speaker_mask (const GstAudioInfo *info)
{
  const guint64 lfe2 = GST_AUDIO_CHANNEL_POSITION_MASK (LFE2);
  const guint64 sides =
      GST_AUDIO_CHANNEL_POSITION_MASK (SIDE_LEFT) | GST_AUDIO_CHANNEL_POSITION_MASK (SIDE_RIGHT);
  guint64 mask;
  if (GST_AUDIO_INFO_IS_UNPOSITIONED (info) ||
      !gst_audio_channel_positions_to_mask (info->position, info->channels, FALSE, &mask) ||
      (mask & ~(sides | (lfe2 - 1))))
    return 0;
  return (mask & (lfe2 - 1)) | (mask & sides) >> 1;
}

static void
put_number (GString *header, guint bits, guint64 number)
{
  const guint64 little_endian = GUINT64_TO_LE (number);
  g_string_append_len (header, (const gchar *) &little_endian, bits / 8);
}

static void
put_chunk_header (GString *header, const gchar *id, guint32 size)
{
  g_string_append (header, id);
  put_number (header, 32, size);
}

/* Mono and stereo take the plain form at any depth, which is the one that all programs read. */
static guint
format_size (const GstAudioInfo *info)
{
  return info->channels > 2 ? 40 : GST_AUDIO_INFO_IS_FLOAT (info) ? 18 : 16;
}

static void
put_format (GString *header, const GstAudioInfo *info)
{
  const guint16 format = GST_AUDIO_INFO_IS_FLOAT (info) ? FORMAT_FLOAT : FORMAT_PCM;
  const gboolean extensible = info->channels > 2;
  put_chunk_header (header, "fmt ", format_size (info));
  put_number (header, 16, extensible ? FORMAT_EXTENSIBLE : format);
  put_number (header, 16, info->channels);
  put_number (header, 32, info->rate);
  put_number (header, 32, (guint32) info->rate * info->bpf);
  put_number (header, 16, info->bpf);
  put_number (header, 16, GST_AUDIO_INFO_WIDTH (info));
  if (format_size (info) > 16)
    put_number (header, 16, format_size (info) - 18);
  if (extensible) {
    put_number (header, 16, GST_AUDIO_INFO_DEPTH (info));
    put_number (header, 32, speaker_mask (info));
    put_number (header, 16, format);
    g_string_append_len (header, SUBFORMAT_GUID_TAIL, sizeof SUBFORMAT_GUID_TAIL - 1);
  }
}

gboolean
wav_write_header (FILE *file, const GstAudioInfo *info, guint64 frames)
{
  const guint64 data_size = frames * info->bpf;
  const guint64 riff_size = strlen ("WAVE") + 3 * CHUNK_HEADER_SIZE + DS64_SIZE +
                            format_size (info) + data_size + data_size % 2;
  const gboolean rf64 = riff_size >= G_MAXUINT32;

  g_autoptr (GString) header = g_string_new (NULL);
  put_chunk_header (header, rf64 ? "RF64" : "RIFF", rf64 ? G_MAXUINT32 : riff_size);
  g_string_append (header, "WAVE");
  put_chunk_header (header, rf64 ? "ds64" : "JUNK", DS64_SIZE);
  put_number (header, 64, riff_size);
  put_number (header, 64, data_size);
  put_number (header, 64, frames);
  put_number (header, 32, 0); /* no table of other chunks' sizes */
  put_format (header, info);
  put_chunk_header (header, "data", rf64 ? G_MAXUINT32 : data_size);
  return fwrite (header->str, header->len, 1, file) == 1;
}

gboolean
wav_write_samples (FILE *file, GstBuffer *samples)
{
  GstMapInfo map;
  gst_buffer_map (samples, &map, GST_MAP_READ);
  const gboolean written = fwrite (map.data, map.size, 1, file) == 1;
  gst_buffer_unmap (samples, &map);
  return written;
}

gboolean
wav_finish (FILE *file, const GstAudioInfo *info, guint64 frames)
{
  const gboolean needs_padding = frames * info->bpf % 2;
  return (!needs_padding || fputc (0, file) != EOF) && fseek (file, 0, SEEK_SET) == 0 &&
         wav_write_header (file, info, frames);
}
