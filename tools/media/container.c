/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "container.h"

#include <libavutil/parseutils.h>

#include "fail.h"
#include "media.h"
#include "wav-input.h"

#define LONGEST_USUAL_CHUNK (64 << 10)
#define GLANCE_SIZE (32 * 1024)
#define TEXT_SAMPLE_SIZE 256
#define LOWEST_CREDIBLE_SCORE 5
/* Other tracks that start this little earlier differ only by their codecs' delays. */
#define CODEC_DELAY (40 * GST_MSECOND)

static gboolean
fail_not_audio (GError **error, const gchar *text)
{
  g_set_error_literal (error, MEDIA_ERROR, MEDIA_ERROR_NOT_AUDIO, text);
  return FALSE;
}

static int
refuse_to_open (AVFormatContext *format, AVIOContext **io, const char *url, int flags,
                AVDictionary **options)
{
  return AVERROR (EPERM);
}

/* FFmpeg finds protocols and patterns in names, so it never sees the real one. */
static gchar *
make_hint (const gchar *path)
{
  const gchar *dot = strrchr (path, '.');
  gchar *hint = g_strconcat ("input", dot, NULL);
  return g_strcanon (hint, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".", '_');
}

/* In any encoding: with a byte order mark of UTF-16, or without control characters. */
static gboolean
begins_as_text (Container *self)
{
  guint8 head[TEXT_SAMPLE_SIZE];
  const gint size = input_bytes_peek (self->bytes, 0, head, sizeof head);
  if (size >= 2 && (memcmp (head, "\xff\xfe", 2) == 0 || memcmp (head, "\xfe\xff", 2) == 0))
    return TRUE;
  for (gint i = 0; i < size; i++) {
    if (head[i] < ' ' && !g_ascii_isspace (head[i]))
      return FALSE;
  }
  return size > 0;
}

static gboolean
is_evident (const AVInputFormat *kind, gint score, const gchar *hint)
{
  return score > AVPROBE_SCORE_EXTENSION ||
         (kind->extensions && av_match_ext (hint, kind->extensions));
}

/* A few bytes of anything can look like a frame of some codec. */
static gboolean
is_credible (Container *self, const AVInputFormat *kind, gint score, const gchar *hint)
{
  if (kind->flags & AVFMT_NOFILE)
    return FALSE;
  return is_evident (kind, score, hint) ||
         (score >= LOWEST_CREDIBLE_SCORE && !begins_as_text (self));
}

/* FFmpeg takes some extensions for raw samples, and those for a CD's. */
static gboolean
guesses_rate (const AVInputFormat *kind)
{
  const AVOption *rate =
      av_opt_find ((gpointer) &kind->priv_class, "sample_rate", NULL, 0, AV_OPT_SEARCH_FAKE_OBJ);
  return rate && rate->default_val.i64 == 44100;
}

gboolean
container_is_evident (InputBytes *bytes, const gchar *path)
{
  g_autofree gchar *hint = make_hint (path);
  const AVInputFormat *kind = NULL;
  AVIOContext *io = input_bytes_start (bytes);
  const gint score = av_probe_input_buffer2 (io, &kind, hint, NULL, 0, GLANCE_SIZE);
  ffmpeg_free_io (io);
  /* An ID3 tag can be longer than the glance. */
  gchar magic[4] = "";
  input_bytes_peek (bytes, 0, magic, 3);
  return g_str_equal (magic, "ID3") || (score >= 0 && is_evident (kind, score, hint));
}

static const AVInputFormat *
recognise (Container *self, const gchar *hint, GError **error)
{
  const AVInputFormat *kind = NULL;
  self->io = input_bytes_start (self->bytes);
  const gint score = av_probe_input_buffer2 (self->io, &kind, hint, NULL, 0, 0);
  if (!input_bytes_check (self->bytes, error))
    return NULL;
  if (input_bytes_is_empty (self->bytes)) {
    fail_not_audio (error, "is empty");
    return NULL;
  }
  if (score >= 0 && guesses_rate (kind)) {
    fail_not_audio (error,
                    "is not audio in a known format: raw samples tell neither rate nor channels");
    return NULL;
  }
  if (score < 0 || !is_credible (self, kind, score, hint)) {
    fail_not_audio (error, "is not audio in a known format");
    return NULL;
  }
  return kind;
}

static gint
read_header (Container *self, const AVInputFormat *kind, const gchar *hint)
{
  self->format = ffmpeg_allocated (avformat_alloc_context ());
  self->format->pb = self->io;
  /* Demuxers that nest others hand on the list of protocols, but not the function. */
  self->format->io_open = refuse_to_open;
  self->format->protocol_whitelist = ffmpeg_allocated (av_strdup ("none"));
  self->wav = g_str_equal (kind->name, "wav");
  if (self->wav)
    wav_input_prepare (self);
  ffmpeg_forget_cause ();
  return avformat_open_input (&self->format, hint, kind, NULL);
}

static void
close_demuxer (Container *self)
{
  avformat_close_input (&self->format);
  g_clear_pointer (&self->io, ffmpeg_free_io);
}

static gboolean
open_demuxer (Container *self, const gchar *path, GError **error)
{
  g_autofree gchar *hint = make_hint (path);
  const AVInputFormat *kind = recognise (self, hint, error);
  if (!kind)
    return FALSE;
  gint code = read_header (self, kind, hint);
  if (code < 0 && input_bytes_is_pipe (self->bytes)) {
    /* Some files can be read only with seeks. */
    close_demuxer (self);
    if (!input_bytes_spool_all (self->bytes, error))
      return FALSE;
    self->io = input_bytes_start (self->bytes);
    code = read_header (self, kind, hint);
  }
  if (code >= 0)
    return TRUE;
  if (!input_bytes_check (self->bytes, error))
    return FALSE;

  /* The demuxers of playlists and scripts fail for want of what those name. */
  if (begins_as_text (self))
    return fail_not_audio (error, "is not audio but text; playlists are not followed");
  /* This demuxer, for the music of game consoles, lays claim to every gzip file. */
  if (g_str_equal (kind->name, "libgme"))
    return fail_not_audio (error, "is not audio in a known format");
  return fail (error, "is corrupt (%s): %s", kind->name, ffmpeg_cause (code));
}

static gboolean
is_picture (const AVStream *stream)
{
  return stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
         !(stream->disposition & AV_DISPOSITION_ATTACHED_PIC);
}

static gboolean
is_audio (const AVStream *stream)
{
  return stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO;
}

/* TRUE if the header lists every stream, and none is or may turn out to be audio. */
static gboolean
lacks_audio (const AVFormatContext *format)
{
  for (guint i = 0; i < format->nb_streams; i++) {
    if (is_audio (format->streams[i]) ||
        format->streams[i]->codecpar->codec_type == AVMEDIA_TYPE_UNKNOWN)
      return FALSE;
  }
  return !(format->ctx_flags & AVFMTCTX_NOHEADER);
}

static gboolean
choose_streams (Container *self, guint track, GError **error)
{
  self->track = MAX (track, 1);
  for (guint i = 0; i < self->format->nb_streams; i++) {
    AVStream *stream = self->format->streams[i];
    if (is_audio (stream) && ++self->tracks == self->track)
      self->audio = stream;
    else
      stream->discard = AVDISCARD_ALL;
    if (!self->video && is_picture (stream))
      self->video = stream;
  }
  if (self->tracks == 0)
    return fail_not_audio (error, self->video ? "has no audio track" : "is not audio");
  return self->audio || fail (error, "has no audio track %u, only %u", track, self->tracks);
}

Container *
container_open (InputBytes *bytes, const gchar *path, guint track, GError **error)
{
  g_autoptr (Container) self = g_new0 (Container, 1);
  self->bytes = bytes;
  if (!open_demuxer (self, path, error))
    return NULL;
  self->wav = self->wav && self->format->nb_streams > 0 && is_audio (self->format->streams[0]);
  /* What this fails to find out, decoding will report. */
  if (!self->wav && !lacks_audio (self->format))
    avformat_find_stream_info (self->format, NULL);
  if (!input_bytes_check (bytes, error) || !choose_streams (self, track, error))
    return NULL;
  if (self->wav)
    wav_input_start (self);
  else
    self->bare = junk_is_bare_stream (self->format, self->audio);
  return g_steal_pointer (&self);
}

void
container_free (Container *self)
{
  av_packet_free (&self->first);
  close_demuxer (self);
  g_free (self);
}

static AVPacket *
read_packet (Container *self)
{
  g_autoptr (AVPacket) packet = ffmpeg_allocated (av_packet_alloc ());
  for (gint64 failed_at = -1;; av_packet_unref (packet)) {
    const gint code = av_read_frame (self->format, packet);
    if (code >= 0 && packet->stream_index == self->audio->index && packet->size > 0)
      return g_steal_pointer (&packet);
    if (code >= 0)
      continue;
    self->stumbled |= code != AVERROR_EOF;
    /* A demuxer may find its feet again for as long as it moves on. */
    if (code == AVERROR_EOF || avio_feof (self->io) || avio_tell (self->io) <= failed_at)
      return NULL;
    failed_at = avio_tell (self->io);
  }
}

gboolean
container_has_chunk_at (const Container *self, gint64 offset)
{
  gchar bytes[6] = "";
  input_bytes_peek (self->bytes, offset, bytes, sizeof bytes - 1);
  /* A name, perhaps after a byte of padding. */
  const gchar *name = bytes + (bytes[0] == 0);
  return g_ascii_isgraph (name[0]) && g_ascii_isalnum (name[1]) && g_ascii_isalnum (name[2]) &&
         !g_str_has_prefix (name, "RIFF") && !g_str_has_prefix (name, "FORM");
}

/* The demuxers of WAV and AIFF stop where the header says, whatever follows. */
static gboolean
may_go_on (const Container *self, gint64 rest)
{
  if (!av_match_name (self->format->iformat->name, "wav,aiff"))
    return FALSE;
  /* What a pipe had there is gone. */
  return input_bytes_is_pipe (self->bytes) ? rest > LONGEST_USUAL_CHUNK
                                           : !container_has_chunk_at (self, self->packet_end);
}

guint
container_count_tracks (const Container *self)
{
  guint count = 0;
  for (guint i = 0; i < self->format->nb_streams; i++)
    count += is_audio (self->format->streams[i]);
  return count;
}

AVPacket *
container_read (Container *self)
{
  if (self->first)
    return g_steal_pointer (&self->first);
  AVPacket *packet = read_packet (self);
  if (packet) {
    self->packet_end = avio_tell (self->io);
    self->stumbled = FALSE;
    if (self->bare)
      junk_count (&self->junk, self->format, packet);
  } else {
    const gint64 size = input_bytes_get_size (self->bytes);
    const gint64 rest = (size > 0 ? size : avio_tell (self->io)) - self->packet_end;
    if (self->stumbled || may_go_on (self, rest))
      self->unread_bytes = MAX (rest, 0);
  }
  return packet;
}

GstClockTimeDiff
container_find_origin (const Container *self, GstClockTimeDiff first_stamp)
{
  GstClockTimeDiff origin = first_stamp;
  for (guint i = 0; i < self->format->nb_streams; i++) {
    const AVStream *stream = self->format->streams[i];
    if (stream == self->audio || stream->start_time == AV_NOPTS_VALUE)
      continue;
    const GstClockTimeDiff start =
        av_rescale_q (stream->start_time, stream->time_base, NANOSECONDS);
    if (start > G_MININT64 / 4 &&
        (is_picture (stream) || (is_audio (stream) && start < first_stamp - CODEC_DELAY)))
      origin = MIN (origin, start);
  }
  return origin;
}

GstClockTime
container_get_stream_length (const AVStream *stream)
{
  if (stream->duration > 0)
    return MAX (av_rescale_q (stream->duration, stream->time_base, NANOSECONDS), 0);
  /* Matroska has a tag, which FFmpeg sets to the time of the end. */
  const gchar *tag = ffmpeg_tag (stream->metadata, "DURATION");
  int64_t end;
  if (!tag || av_parse_time (&end, tag, TRUE) < 0)
    return 0;
  const gint64 start =
      av_rescale_q (MAX (stream->start_time, 0), stream->time_base, AV_TIME_BASE_Q);
  return start >= 0 && end > start ? (end - start) * GST_USECOND : 0;
}

GstClockTime
container_get_stated_length (const Container *self)
{
  const AVFormatContext *format = self->format;
  if (self->wav)
    return self->wav_length;
  if (format->duration_estimation_method != AVFMT_DURATION_FROM_STREAM)
    return 0;
  const gboolean alone = self->tracks == 1 && !self->video && format->duration > 0;
  const GstClockTime length = container_get_stream_length (self->audio);
  return length == 0 && alone ? MAX (av_rescale_q (format->duration - MAX (format->start_time, 0),
                                                   AV_TIME_BASE_Q, NANOSECONDS),
                                     0)
                              : (gint64) length;
}

gdouble
container_get_progress (const Container *self)
{
  const gint64 size = input_bytes_get_size (self->bytes);
  return size > 0 ? MIN ((gdouble) avio_tell (self->io) / size, 1) : -1;
}
