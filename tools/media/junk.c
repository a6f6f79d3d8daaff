/* SPDX-License-Identifier: LGPL-2.1-or-later */
#define _GNU_SOURCE
#include "junk.h"

/* No frame begins with so many zeros. */
#define WIPED_BYTES 64
/* A demuxer is never further ahead of the packets that it gives. */
#define READ_AHEAD 4096
/* More than a frame of variable size takes for a channel. */
#define CHANNEL_BYTES 1024
#define ID3V1_SIZE 128

gboolean
junk_is_tag (const AVPacket *packet)
{
  static const gchar *const marks[] = {"APETAGEX", "LYRICSBEGIN", "ID3\2",   "ID3\3",
                                       "ID3\4",    "OpusHead",    "OpusTags"};
  for (gsize i = 0; i < G_N_ELEMENTS (marks); i++) {
    if (memmem (packet->data, MIN (packet->size, 2 * ID3V1_SIZE), marks[i], strlen (marks[i])))
      return TRUE;
  }
  return packet->size >= ID3V1_SIZE &&
         memcmp (packet->data + packet->size - ID3V1_SIZE, "TAG", 3) == 0;
}

gboolean
junk_is_bare_stream (const AVFormatContext *format, const AVStream *stream)
{
  const gint flags = format->iformat->flags;
  if (!(flags & AVFMT_GENERIC_INDEX) || (flags & AVFMT_TS_DISCONT) ||
      !av_stream_get_parser (stream))
    return FALSE;
  for (guint i = 0; i < format->nb_streams; i++) {
    if (format->streams[i] != stream && format->streams[i]->attached_pic.size == 0)
      return FALSE;
  }
  /* A lossless frame can have any size. */
  const AVCodecDescriptor *codec = avcodec_descriptor_get (stream->codecpar->codec_id);
  return codec && !(codec->props & AV_CODEC_PROP_LOSSLESS);
}

static gint
count_inside (JunkCounter *self, const AVPacket *packet, gint channels)
{
  gint zeros = 0;
  while (zeros < packet->size && packet->data[zeros] == 0)
    zeros++;
  if (zeros >= WIPED_BYTES)
    return zeros;
  if (self->largest_frame > 0 && packet->size / 2 > self->largest_frame &&
      packet->size / CHANNEL_BYTES > channels)
    return junk_is_tag (packet) ? 0 : packet->size - self->largest_frame;
  self->largest_frame = MAX (self->largest_frame, packet->size);
  return 0;
}

void
junk_count (JunkCounter *self, const AVFormatContext *format, AVPacket *packet)
{
  const AVStream *stream = format->streams[packet->stream_index];
  const gint64 position = avio_tell (format->pb);
  const gint64 skipped = self->position > 0 ? position - self->position - packet->size : 0;
  self->position = position;
  const gint64 junk = count_inside (self, packet, stream->codecpar->ch_layout.nb_channels) +
                      (skipped > READ_AHEAD ? skipped : 0);
  packet->opaque = GINT_TO_POINTER (MIN (junk, G_MAXINT));
}
