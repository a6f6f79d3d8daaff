/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The formats that can be written. */
#pragma once

#include "ffmpeg.h"

/* How a format holds tags, which FFmpeg's muxers do not all convert to. */
typedef enum {
  TAGS_BY_MUXER, /* the muxer takes tags, chapters and pictures as they are */
  TAGS_RIFF,     /* no pictures, but a broadcast extension */
  TAGS_FLAC,     /* chapters are comments */
  TAGS_OGG,      /* chapters and pictures are comments */
  TAGS_MP4,      /* the muxer leaves out free-form tags */
} TagStyle;

typedef struct {
  const gchar *extensions; /* with commas between them */
  const gchar *muxer;
  const gchar *muxer_options;
  enum AVCodecID codec; /* for PCM, that of 16 bits */
  /* A file that keeps its extension also keeps one of these codecs. */
  enum AVCodecID kept_codecs[2];
  TagStyle tags;
  guint64 most_bytes; /* 0 for no limit */
} FileFormat;

/* `extension` is one of media_formats. */
const FileFormat *file_format_find (const gchar *extension);

/* The codec for the audio of file `source_path`, which is in `source_codec`. */
enum AVCodecID file_format_choose_codec (const FileFormat *self, const gchar *source_path,
                                         enum AVCodecID source_codec);
