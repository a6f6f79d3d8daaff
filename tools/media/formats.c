/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats.h"

#include "media.h"

const gchar *const media_formats[] = {"wav",  "flac", "opus", "mp3", "m4a",  "ogg",
                                      "aiff", "m4b",  "oga",  "aif", "aifc", NULL};

static const FileFormat formats[] = {
    {"wav", "wav", "rf64=auto", AV_CODEC_ID_PCM_S16LE, .tags = TAGS_RIFF},
    {"flac", "flac", "", AV_CODEC_ID_FLAC, .tags = TAGS_FLAC},
    {"opus", "opus", "", AV_CODEC_ID_OPUS, .tags = TAGS_OGG},
    {"mp3", "mp3", "", AV_CODEC_ID_MP3, .tags = TAGS_BY_MUXER},
    {"m4a,m4b", "ipod", "", AV_CODEC_ID_AAC, {AV_CODEC_ID_ALAC}, .tags = TAGS_MP4},
    {"ogg,oga",
     "ogg",
     "",
     AV_CODEC_ID_VORBIS,
     {AV_CODEC_ID_OPUS, AV_CODEC_ID_FLAC},
     .tags = TAGS_OGG},
    {"aiff,aif,aifc", "aiff", "write_id3v2=1", AV_CODEC_ID_PCM_S16BE, .tags = TAGS_BY_MUXER,
     .most_bytes = G_MAXUINT32},
};

const FileFormat *
file_format_find (const gchar *extension)
{
  const FileFormat *format = formats;
  while (!av_match_name (extension, format->extensions))
    format++;
  return format;
}

enum AVCodecID
file_format_choose_codec (const FileFormat *self, const gchar *source_path,
                          enum AVCodecID source_codec)
{
  const gboolean kept =
      source_codec == self->kept_codecs[0] || source_codec == self->kept_codecs[1];
  return kept && av_match_ext (source_path, self->extensions) ? source_codec : self->codec;
}
