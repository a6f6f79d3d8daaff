/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tags.h"

#include <gst/audio/audio.h>

typedef struct {
  AVCodecParameters *codec;
  AVPacket *packet;
  AVDictionary *tags;
} Picture;

typedef struct {
  Span span;
  AVDictionary *tags;
} Chapter;

struct Tags {
  AVDictionary *text;
  GArray *pictures;
  GArray *chapters;
  gint rate; /* in which the time reference counts */
};

/* Those of the old container and encoder, and lengths and times that no longer hold. */
static const gchar *const stale_tags[] = {"encoder",
                                          "encoder_options",
                                          "major_brand",
                                          "minor_version",
                                          "compatible_brands",
                                          "handler_name",
                                          "vendor_id",
                                          "duration",
                                          "tlen",
                                          "itunsmpb",
                                          "cuesheet",
                                          "timecode",
                                          "bps",
                                          "bps-*",
                                          "duration-*",
                                          "number_of_*",
                                          "_statistics_*",
                                          "id3v2_priv.*",
                                          "waveformatextensible_channel_mask",
                                          NULL};

/* What the WAV demuxer calls the fields of a broadcast extension, and what the muxer does. */
static const gchar *const broadcast_fields[][2] = {{"comment", "description"},
                                                   {"encoded_by", "originator"},
                                                   {"date", "origination_date"},
                                                   {"creation_time", "origination_time"}};

/* ID3's picture types in the order of their numbers, as FFmpeg names them. */
static const gchar *const picture_types[] = {"Other",
                                             "32x32 pixels 'file icon'",
                                             "Other file icon",
                                             "Cover (front)",
                                             "Cover (back)",
                                             "Leaflet page",
                                             "Media (e.g. label side of CD)"};
#define FRONT_COVER 3

static gboolean
is_stale (const AVDictionaryEntry *tag)
{
  g_autofree gchar *name = g_ascii_strdown (tag->key, -1);
  for (const gchar *const *pattern = stale_tags; *pattern; pattern++) {
    if (g_pattern_match_simple (*pattern, name))
      return TRUE;
  }
  return g_str_equal (name, "language") && g_str_equal (tag->value, "und");
}

static void
copy_text (Tags *self, const AVDictionary *from)
{
  for (const AVDictionaryEntry *tag = NULL;
       (tag = av_dict_get (from, "", tag, AV_DICT_IGNORE_SUFFIX));) {
    if (!is_stale (tag))
      av_dict_set (&self->text, tag->key, tag->value, AV_DICT_DONT_OVERWRITE);
  }
}

static void
copy_picture (Tags *self, const AVStream *stream)
{
  Picture picture = {ffmpeg_allocated (avcodec_parameters_alloc ()),
                     ffmpeg_allocated (av_packet_clone (&stream->attached_pic)), NULL};
  avcodec_parameters_copy (picture.codec, stream->codecpar);
  picture.codec->codec_tag = 0;
  /* Muxers insist on a size, which is unknown if the picture was not decoded. */
  picture.codec->width = MAX (picture.codec->width, 1);
  picture.codec->height = MAX (picture.codec->height, 1);
  av_dict_copy (&picture.tags, stream->metadata, 0);
  av_dict_set (&picture.tags, "comment", picture_types[FRONT_COVER], AV_DICT_DONT_OVERWRITE);
  g_array_append_val (self->pictures, picture);
}

static gint
compare_chapters (gconstpointer first, gconstpointer second)
{
  const Chapter *a = first, *b = second;
  return (a->span.start > b->span.start) - (a->span.start < b->span.start);
}

static void
copy_chapters (Tags *self, const AVFormatContext *format)
{
  for (guint i = 0; i < format->nb_chapters; i++) {
    const AVChapter *from = format->chapters[i];
    Chapter chapter = {
        .span = {MAX (av_rescale_q (from->start, from->time_base, NANOSECONDS), 0),
                 MAX (av_rescale_q (MAX (from->end, 0), from->time_base, NANOSECONDS), 0)}};
    av_dict_copy (&chapter.tags, from->metadata, 0);
    g_array_append_val (self->chapters, chapter);
  }
  /* Some formats give only the starts. */
  g_array_sort (self->chapters, compare_chapters);
  GstClockTime next = GST_CLOCK_TIME_NONE;
  for (guint i = self->chapters->len; i-- > 0;) {
    Span *span = &g_array_index (self->chapters, Chapter, i).span;
    if (span->end <= span->start)
      span->end = next;
    next = span->start;
  }
}

static void
clear_picture (gpointer data)
{
  Picture *picture = data;
  avcodec_parameters_free (&picture->codec);
  av_packet_free (&picture->packet);
  av_dict_free (&picture->tags);
}

static void
clear_chapter (gpointer chapter)
{
  av_dict_free (&((Chapter *) chapter)->tags);
}

Tags *
tags_new (const Container *container)
{
  const AVFormatContext *format = container->format;
  Tags *self = g_new0 (Tags, 1);
  self->rate = container->audio->codecpar->sample_rate;
  self->pictures = g_array_new (FALSE, FALSE, sizeof (Picture));
  self->chapters = g_array_new (FALSE, FALSE, sizeof (Chapter));
  g_array_set_clear_func (self->pictures, clear_picture);
  g_array_set_clear_func (self->chapters, clear_chapter);
  copy_text (self, format->metadata);
  copy_text (self, container->audio->metadata);
  copy_chapters (self, format);
  for (guint i = 0; i < format->nb_streams; i++) {
    if (format->streams[i]->attached_pic.size > 0)
      copy_picture (self, format->streams[i]);
  }
  return self;
}

void
tags_free (Tags *self)
{
  av_dict_free (&self->text);
  g_array_unref (self->pictures);
  g_array_unref (self->chapters);
  g_free (self);
}

gboolean
tags_have_chapters (const Tags *self)
{
  return self->chapters->len > 0;
}

/* ---- Times ---- */

static void
move_time_reference (const Tags *self, AVFormatContext *muxer, TagStyle style, GstClockTime start)
{
  const gchar *reference = ffmpeg_tag (self->text, "time_reference");
  if (!reference || self->rate <= 0)
    return;
  const gint rate = muxer->streams[0]->codecpar->sample_rate;
  const guint64 frames =
      g_ascii_strtoull (reference, NULL, 10) + GST_CLOCK_TIME_TO_FRAMES (start, self->rate);
  av_dict_set_int (&muxer->metadata, "time_reference",
                   gst_util_uint64_scale_int_round (frames, rate, self->rate), 0);
  if (style != TAGS_RIFF)
    return;
  av_opt_set_int (muxer, "write_bext", TRUE, AV_OPT_SEARCH_CHILDREN);
  for (gsize i = 0; i < G_N_ELEMENTS (broadcast_fields); i++)
    av_dict_set (&muxer->metadata, broadcast_fields[i][1],
                 ffmpeg_tag (self->text, broadcast_fields[i][0]), 0);
}

/* Where `time` lies in a file that holds only the spans. */
static GstClockTime
place_in_output (GstClockTime time, const Span *kept, guint count)
{
  GstClockTime place = 0;
  for (guint i = 0; i < count && kept[i].start < time; i++)
    place += MIN (time, kept[i].end) - kept[i].start;
  return place;
}

/* By Xiph's chapter extension. FFmpeg 5.1 writes none to FLAC, and rounds those of Ogg wrongly. */
static void
add_chapter_comment (AVFormatContext *muxer, guint index, GstClockTime start,
                     const Chapter *chapter)
{
  g_autofree gchar *name = g_strdup_printf ("CHAPTER%03u", index);
  g_autofree gchar *title = g_strconcat (name, "NAME", NULL);
  const guint64 ms = GST_TIME_AS_MSECONDS (start + GST_MSECOND / 2);
  g_autofree gchar *time =
      g_strdup_printf ("%02u:%02u:%02u.%03u", (guint) (ms / 3600000), (guint) (ms / 60000 % 60),
                       (guint) (ms / 1000 % 60), (guint) (ms % 1000));
  av_dict_set (&muxer->metadata, name, time, 0);
  av_dict_set (&muxer->metadata, title, ffmpeg_tag (chapter->tags, "title"), 0);
}

static void
add_chapter (AVFormatContext *muxer, Span place, const Chapter *from)
{
  AVChapter *chapter = ffmpeg_allocated (av_mallocz (sizeof *chapter));
  chapter->id = muxer->nb_chapters;
  chapter->time_base = (AVRational){1, muxer->streams[0]->codecpar->sample_rate};
  chapter->start = av_rescale_q (place.start, NANOSECONDS, chapter->time_base);
  chapter->end = av_rescale_q (place.end, NANOSECONDS, chapter->time_base);
  av_dict_copy (&chapter->metadata, from->tags, 0);
  av_dynarray_add (&muxer->chapters, (gint *) &muxer->nb_chapters, chapter);
}

static void
add_chapters (const Tags *self, AVFormatContext *muxer, TagStyle style, const Span *kept,
              guint count)
{
  for (guint i = 0, added = 0; i < self->chapters->len; i++) {
    const Chapter *chapter = &g_array_index (self->chapters, Chapter, i);
    const Span place = {place_in_output (chapter->span.start, kept, count),
                        place_in_output (chapter->span.end, kept, count)};
    if (place.end < place.start + GST_MSECOND)
      continue;
    if (style == TAGS_FLAC || style == TAGS_OGG)
      add_chapter_comment (muxer, added++, place.start, chapter);
    else
      add_chapter (muxer, place, chapter);
  }
}

/* ---- Pictures ---- */

static void
append_number (GByteArray *bytes, guint32 number)
{
  const guint32 big_endian = GUINT32_TO_BE (number);
  g_byte_array_append (bytes, (const guint8 *) &big_endian, sizeof big_endian);
}

static void
append_counted (GByteArray *bytes, gconstpointer data, guint32 size)
{
  append_number (bytes, size);
  g_byte_array_append (bytes, data, size);
}

/* FLAC's picture block (RFC 9639, 8.8) in base64. */
static void
add_picture_comment (AVFormatContext *muxer, const Picture *picture)
{
  const gchar *mime_type = avcodec_descriptor_get (picture->codec->codec_id)->mime_types[0];
  const gchar *title = ffmpeg_tag (picture->tags, "title");
  guint type = G_N_ELEMENTS (picture_types) - 1;
  while (type > 0 &&
         g_ascii_strcasecmp (picture_types[type], ffmpeg_tag (picture->tags, "comment")) != 0)
    type--;

  g_autoptr (GByteArray) block = g_byte_array_new ();
  append_number (block, type);
  append_counted (block, mime_type, strlen (mime_type));
  append_counted (block, title ? title : "", title ? strlen (title) : 0);
  append_number (block, picture->codec->width);
  append_number (block, picture->codec->height);
  append_number (block, 0); /* bits a pixel, and colours of a palette: not stated */
  append_number (block, 0);
  append_counted (block, picture->packet->data, picture->packet->size);
  g_autofree gchar *text = g_base64_encode (block->data, block->len);
  av_dict_set (&muxer->metadata, "METADATA_BLOCK_PICTURE", text, AV_DICT_MULTIKEY);
}

static gboolean
can_hold (TagStyle style, const Picture *picture)
{
  /* FLAC counts a block's bytes in 24 bits. */
  if (style == TAGS_RIFF || (style == TAGS_FLAC && picture->packet->size > 0xff0000))
    return FALSE;
  const enum AVCodecID id = picture->codec->codec_id;
  return id == AV_CODEC_ID_MJPEG || id == AV_CODEC_ID_PNG || id == AV_CODEC_ID_BMP ||
         (style != TAGS_MP4 && (id == AV_CODEC_ID_GIF || id == AV_CODEC_ID_TIFF));
}

static void
add_picture_stream (AVFormatContext *muxer, const Picture *picture)
{
  AVStream *stream = ffmpeg_allocated (avformat_new_stream (muxer, NULL));
  avcodec_parameters_copy (stream->codecpar, picture->codec);
  av_dict_copy (&stream->metadata, picture->tags, 0);
  stream->disposition = AV_DISPOSITION_ATTACHED_PIC;
}

void
tags_prepare (const Tags *self, AVFormatContext *muxer, TagStyle style, const Span *kept,
              guint count)
{
  av_dict_copy (&muxer->metadata, self->text, 0);
  av_dict_set (&muxer->streams[0]->metadata, "language", ffmpeg_tag (self->text, "language"), 0);
  move_time_reference (self, muxer, style, kept->start);
  add_chapters (self, muxer, style, kept, count);
  for (guint i = 0; i < self->pictures->len; i++) {
    const Picture *picture = &g_array_index (self->pictures, Picture, i);
    if (can_hold (style, picture))
      (style == TAGS_OGG ? add_picture_comment : add_picture_stream) (muxer, picture);
  }
  /* Ogg's comments belong to the stream, and the muxer would move only one of a name there. */
  if (style == TAGS_OGG) {
    av_dict_free (&muxer->streams[0]->metadata);
    muxer->streams[0]->metadata = g_steal_pointer (&muxer->metadata);
  }
}

gint
tags_write_pictures (const Tags *self, AVFormatContext *muxer, TagStyle style)
{
  gint code = 0;
  for (guint i = 0, stream = 1; stream < muxer->nb_streams && code >= 0; i++) {
    const Picture *picture = &g_array_index (self->pictures, Picture, i);
    if (!can_hold (style, picture))
      continue;
    g_autoptr (AVPacket) packet = ffmpeg_allocated (av_packet_clone (picture->packet));
    packet->stream_index = stream++;
    packet->pts = packet->dts = 0;
    code = av_write_frame (muxer, packet);
  }
  return code;
}
