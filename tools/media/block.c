/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "block.h"

#define NATIVE(name) AV_NE (AV_CODEC_ID_PCM_##name##BE, AV_CODEC_ID_PCM_##name##LE)

typedef struct {
  GstAudioFormat sample;
  enum AVSampleFormat ffmpeg;
  enum AVCodecID codec;
} Names;

static const Names names[] = {
    {GST_AUDIO_FORMAT_U8, AV_SAMPLE_FMT_U8, AV_CODEC_ID_PCM_U8},
    {GST_AUDIO_FORMAT_S16, AV_SAMPLE_FMT_S16, NATIVE (S16)},
    {GST_AUDIO_FORMAT_S32, AV_SAMPLE_FMT_S32, NATIVE (S32)},
    {GST_AUDIO_FORMAT_S24, AV_SAMPLE_FMT_S32, NATIVE (S24)},
    {GST_AUDIO_FORMAT_F32, AV_SAMPLE_FMT_FLT, NATIVE (F32)},
    {GST_AUDIO_FORMAT_F64, AV_SAMPLE_FMT_DBL, NATIVE (F64)},
    {GST_AUDIO_FORMAT_UNKNOWN, AV_SAMPLE_FMT_NONE, AV_CODEC_ID_NONE},
};

static const Names *
find (GstAudioFormat sample)
{
  const Names *row = names;
  while (row->sample && row->sample != sample)
    row++;
  return row;
}

enum AVCodecID
block_format_get_codec (GstAudioFormat sample)
{
  return find (sample)->codec;
}

enum AVSampleFormat
block_format_to_ffmpeg (GstAudioFormat sample)
{
  return find (sample)->ffmpeg;
}

GstAudioFormat
block_format_from_codec (enum AVCodecID codec)
{
  const Names *row = names;
  while (row->sample && row->codec != codec)
    row++;
  return row->sample;
}

GstAudioFormat
block_format_from_ffmpeg (enum AVSampleFormat sample)
{
  const Names *row = names;
  while (row->sample && row->ffmpeg != av_get_packed_sample_fmt (sample))
    row++;
  /* Only 64-bit integers are left. */
  return row->sample ? row->sample : GST_AUDIO_FORMAT_F64;
}

void
block_format_set (BlockFormat *self, enum AVCodecID codec, GstAudioFormat sample, gint depth,
                  gint rate, const AVChannelLayout *layout)
{
  const GstAudioFormatInfo *info = gst_audio_format_get_info (sample);
  const gboolean integers = GST_AUDIO_FORMAT_INFO_IS_INTEGER (info);
  const gint props = avcodec_descriptor_get (codec)->props;
  self->sample = sample;
  self->depth = depth > 0 && integers ? MIN (depth, info->depth) : info->depth;
  /* A codec that can be either, such as DTS, gives floats of no stated depth when it is lossy. */
  self->lossy = !(props & AV_CODEC_PROP_LOSSLESS) ||
                ((props & AV_CODEC_PROP_LOSSY) && depth == 0 && !integers);
  self->rate = rate;
  self->frame_size = layout->nb_channels * info->width / 8;
  av_channel_layout_copy (&self->layout, layout);
}

/* GStreamer unpacks every format into doubles or into 32-bit integers. */
gdouble *
block_unpack (const Block *self)
{
  const GstAudioFormatInfo *info = gst_audio_format_get_info (self->format->sample);
  const gint count = self->frames * self->format->layout.nb_channels;
  gdouble *samples = g_new (gdouble, count);
  g_autofree gint32 *integers =
      info->unpack_format == GST_AUDIO_FORMAT_F64 ? NULL : g_new (gint32, count);
  GstMapInfo map;
  gst_buffer_map (self->samples, &map, GST_MAP_READ);
  info->unpack_func (info, GST_AUDIO_PACK_FLAG_TRUNCATE_RANGE,
                     integers ? (gpointer) integers : samples, map.data, count);
  gst_buffer_unmap (self->samples, &map);
  for (gint i = 0; integers && i < count; i++)
    samples[i] = integers[i] / -(gdouble) G_MININT32;
  return samples;
}
