/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "writer.h"

#include <errno.h>
#include <unistd.h>

#include "converter.h"
#include "encoder.h"
#include "fail.h"
#include "late-tags.h"

#define BUFFER_SIZE (64 * 1024)

#if LIBAVFORMAT_VERSION_MAJOR >= 61
typedef const uint8_t WrittenByte;
#else
typedef uint8_t WrittenByte;
#endif

struct Writer {
  const WriterPlan *plan;
  OutputFile *file;
  gint fd;
  const BlockFormat *source; /* of the first block */
  AVCodecContext *encoder;
  Converter *converter; /* NULL while blocks are the codec's packets as they stand */
  AVFormatContext *muxer;
  AVPacket *packet;
  guint64 frames;
};

static int
write_bytes (void *data, WrittenByte *bytes, int size)
{
  const Writer *self = data;
  for (gint done = 0, count; done < size; done += count) {
    if ((count = write (self->fd, bytes + done, size - done)) < 0)
      return AVERROR (errno);
  }
  return size;
}

static int64_t
seek_bytes (void *data, int64_t offset, int whence)
{
  const Writer *self = data;
  if (whence & AVSEEK_SIZE)
    return AVERROR (ENOSYS);
  const off_t position = lseek (self->fd, offset, whence & ~AVSEEK_FORCE);
  return position < 0 ? AVERROR (errno) : position;
}

static gboolean
check (const Writer *self, gint code, GError **error)
{
  const AVIOContext *io = self->muxer->pb;
  if (io->error < 0)
    return output_file_fail (self->file, g_strerror (AVUNERROR (io->error)), error);
  return code >= 0 || output_file_fail (self->file, ffmpeg_cause (code), error);
}

static gboolean
check_size (const Writer *self, GError **error)
{
  const guint64 most = self->plan->format->most_bytes;
  return !most || (guint64) avio_tell (self->muxer->pb) <= most ||
         output_file_fail (self->file, "the format ends at 4 GiB; WAV and FLAC go on", error);
}

static gboolean
write_packet (Writer *self, GError **error)
{
  av_packet_rescale_ts (self->packet, self->encoder->time_base, self->muxer->streams[0]->time_base);
  const gint code = av_write_frame (self->muxer, self->packet);
  av_packet_unref (self->packet);
  return check (self, code, error) && check_size (self, error);
}

/* A NULL frame drains the encoder. */
static gboolean
encode (gpointer data, AVFrame *frame, GError **error)
{
  Writer *self = data;
  if (frame) {
    frame->pts = self->frames;
    self->frames += frame->nb_samples;
  }
  ffmpeg_forget_cause ();
  gint code = avcodec_send_frame (self->encoder, frame);
  while (code >= 0 && (code = avcodec_receive_packet (self->encoder, self->packet)) >= 0) {
    if (!write_packet (self, error))
      return FALSE;
  }
  return code == AVERROR (EAGAIN) || code == AVERROR_EOF || check (self, code, error);
}

static gboolean
is_packet_format (const Writer *self, const BlockFormat *format)
{
  const AVCodecContext *encoder = self->encoder;
  return encoder->codec_id == block_format_get_codec (format->sample) &&
         encoder->sample_rate == format->rate &&
         encoder->ch_layout.nb_channels == format->layout.nb_channels;
}

static gboolean
write_as_packet (Writer *self, const Block *block, GError **error)
{
  GstMapInfo map;
  gst_buffer_map (block->samples, &map, GST_MAP_READ);
  self->packet->data = map.data;
  self->packet->size = map.size;
  self->packet->pts = self->packet->dts = self->frames;
  self->packet->duration = block->frames;
  self->frames += block->frames;
  /* A large one is not worth copying into the buffer. */
  self->muxer->pb->direct = map.size >= BUFFER_SIZE / 2;
  const gboolean written = write_packet (self, error);
  self->muxer->pb->direct = FALSE;
  gst_buffer_unmap (block->samples, &map);
  return written;
}

static gboolean
write_header (Writer *self, const Span *kept, guint count, GError **error)
{
  const WriterPlan *plan = self->plan;
  AVStream *stream = ffmpeg_allocated (avformat_new_stream (self->muxer, NULL));
  stream->time_base = self->encoder->time_base;
  gint code = avcodec_parameters_from_context (stream->codecpar, self->encoder);
  tags_prepare (plan->tags, self->muxer, plan->format->tags, kept, count);

  g_autoptr (AVDictionary) options = NULL;
  av_dict_parse_string (&options, plan->format->muxer_options, "=", ":", 0);
  /* MP4 states the length in these units, which are milliseconds otherwise. */
  av_dict_set_int (&options, "movie_timescale", self->encoder->sample_rate, 0);
  ffmpeg_forget_cause ();
  if (code >= 0)
    code = avformat_write_header (self->muxer, &options);
  if (code >= 0)
    code = tags_write_pictures (plan->tags, self->muxer, plan->format->tags);
  return check (self, code, error);
}

Writer *
writer_new (const WriterPlan *plan, OutputFile *file, const BlockFormat *source, const Span *kept,
            guint count, GError **error)
{
  g_autoptr (Writer) self = g_new (Writer, 1);
  *self = (Writer){.plan = plan,
                   .file = file,
                   .fd = fileno (output_file_stream (file)),
                   .source = source,
                   .packet = ffmpeg_allocated (av_packet_alloc ())};
  if (avformat_alloc_output_context2 (&self->muxer, NULL, plan->format->muxer, NULL) < 0) {
    fail (error, "this FFmpeg was built without the muxer %s", plan->format->muxer);
    return NULL;
  }
  self->muxer->flush_packets = FALSE;
  self->muxer->pb =
      ffmpeg_allocated (avio_alloc_context (ffmpeg_allocated (av_malloc (BUFFER_SIZE)), BUFFER_SIZE,
                                            TRUE, self, NULL, write_bytes, seek_bytes));
  self->encoder = encoder_open (
      &(EncoderRequest){plan->codec, source, plan->source_bitrate, plan->wishes,
                        .global_header = (self->muxer->oformat->flags & AVFMT_GLOBALHEADER) != 0},
      error);
  return self->encoder && write_header (self, kept, count, error) ? g_steal_pointer (&self) : NULL;
}

void
writer_free (Writer *self)
{
  g_clear_pointer (&self->converter, converter_free);
  avcodec_free_context (&self->encoder);
  av_packet_free (&self->packet);
  if (self->muxer) {
    AVIOContext *io = self->muxer->pb;
    avformat_free_context (self->muxer);
    ffmpeg_free_io (io);
  }
  g_free (self);
}

/* A conversion that the user has not asked for would lose sound or mix channels. */
static gboolean
check_change (const Writer *self, const BlockFormat *format, GError **error)
{
  const MediaOutput *wishes = self->plan->wishes;
  const BlockFormat *first = self->source;
  const gboolean rate = !wishes->rate && format->rate != first->rate;
  const gboolean channels =
      !wishes->channels && format->layout.nb_channels != first->layout.nb_channels;
  if (!rate && !channels)
    return TRUE;
  return fail (error,
               "changes from %d Hz, %d ch to %d Hz, %d ch, which one file cannot hold without %s",
               first->rate, first->layout.nb_channels, format->rate, format->layout.nb_channels,
               !wishes->rate && !wishes->channels ? "--rate and --channels"
               : rate                             ? "--rate"
                                                  : "--channels");
}

gboolean
writer_write (Writer *self, const Block *block, GError **error)
{
  if (!check_change (self, block->format, error))
    return FALSE;
  if (!self->converter && is_packet_format (self, block->format))
    return write_as_packet (self, block, error);
  if (!self->converter)
    self->converter = converter_new (self->encoder, encode, self);
  return converter_add (self->converter, block, error);
}

gboolean
writer_finish (Writer *self, MediaPiece *piece, GError **error)
{
  if ((self->converter && !converter_finish (self->converter, error)) ||
      !encode (self, NULL, error) || !check (self, av_write_trailer (self->muxer), error) ||
      !check_size (self, error))
    return FALSE;
  const TagStyle style = self->plan->format->tags;
  if ((style == TAGS_MP4 && !late_tags_add_to_mp4 (self->fd, self->muxer)) ||
      (style == TAGS_RIFF && !late_tags_add_to_wav (self->fd, self->muxer)))
    return output_file_fail (self->file, g_strerror (errno), error);
  piece->frames = self->frames;
  piece->rate = self->encoder->sample_rate;
  piece->channels = self->encoder->ch_layout.nb_channels;
  return TRUE;
}
