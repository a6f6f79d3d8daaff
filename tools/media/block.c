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
