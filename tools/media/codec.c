/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "codec.h"

#include "junk.h"

/* Joined frames stay within the second-level cache. */
#define MOST_JOINED_BYTES (120 * 1024)
/* Sums and differences of stamps within this range cannot overflow. */
#define LATEST_STAMP (G_MAXINT64 / 4)

struct Codec {
  AVCodecContext *context;
  AVFrame *frame;

  /* Of the latest frame. */
  enum AVSampleFormat sample;
  BlockFormat format;
  SwrContext *interleaver; /* NULL if there is nothing to do but copy */
  gint failure;
};

static void
clear_decoded (gpointer data)
{
  Decoded *decoded = data;
  av_free (decoded->samples);
  av_channel_layout_uninit (&decoded->format.layout);
}

GArray *
decoded_array_new (void)
{
  GArray *array = g_array_new (FALSE, TRUE, sizeof (Decoded));
  g_array_set_clear_func (array, clear_decoded);
  return array;
}

Codec *
codec_open (const AVStream *stream, gint *code)
{
  const AVCodec *decoder = avcodec_find_decoder (stream->codecpar->codec_id);
  Codec *self = g_new0 (Codec, 1);
  self->frame = ffmpeg_allocated (av_frame_alloc ());
  AVCodecContext *context = self->context = ffmpeg_allocated (avcodec_alloc_context3 (decoder));
  *code = avcodec_parameters_to_context (context, stream->codecpar);
  context->pkt_timebase = stream->time_base;
  context->thread_count = 1;
  /* Lossy codecs conceal damage. In the others it would be a burst of noise. */
  if (!(avcodec_descriptor_get (decoder->id)->props & AV_CODEC_PROP_LOSSY))
    context->err_recognition = AV_EF_CRCCHECK | AV_EF_EXPLODE;
  if (*code < 0 || (*code = avcodec_open2 (context, decoder, NULL)) < 0)
    g_clear_pointer (&self, codec_free);
  return self;
}

void
codec_free (Codec *self)
{
  avcodec_free_context (&self->context);
  av_frame_free (&self->frame);
  av_channel_layout_uninit (&self->format.layout);
  swr_free (&self->interleaver);
  g_free (self);
}

/* TRUE if the frame's format differs from the last one's. */
static gboolean
follow_format (Codec *self)
{
  const AVFrame *frame = self->frame;
  if (frame->format == self->sample && frame->sample_rate == self->format.rate &&
      av_channel_layout_compare (&frame->ch_layout, &self->format.layout) == 0)
    return FALSE;
  self->sample = frame->format;
  block_format_set (&self->format, self->context->codec_id,
                    block_format_from_ffmpeg (frame->format), self->context->bits_per_raw_sample,
                    frame->sample_rate, &frame->ch_layout);
  swr_free (&self->interleaver);
  self->failure = 0;

  const enum AVSampleFormat packed = block_format_to_ffmpeg (self->format.sample);
  AVChannelLayout layout;
  av_channel_layout_default (&layout, frame->ch_layout.nb_channels);
  if (packed ==
      (layout.nb_channels == 1 ? av_get_packed_sample_fmt (frame->format) : frame->format))
    return TRUE;
  self->failure = swr_alloc_set_opts2 (&self->interleaver, &layout, packed, frame->sample_rate,
                                       &layout, frame->format, frame->sample_rate, 0, NULL);
  if (self->failure >= 0)
    self->failure = swr_init (self->interleaver);
  return TRUE;
}

static GstClockTimeDiff
get_stamp (const Codec *self)
{
  if (self->frame->pts == AV_NOPTS_VALUE)
    return GST_CLOCK_STIME_NONE;
  const gint64 stamp = av_rescale_q (self->frame->pts, self->context->pkt_timebase, NANOSECONDS);
  return stamp > -LATEST_STAMP && stamp < LATEST_STAMP ? stamp : GST_CLOCK_STIME_NONE;
}

static gboolean
can_join (const Decoded *last, gint frames, GstClockTimeDiff stamp)
{
  if (last->frames + frames > last->capacity)
    return FALSE;
  return !GST_CLOCK_STIME_IS_VALID (stamp) || (GST_CLOCK_STIME_IS_VALID (last->stamps.end) &&
                                               ABS (stamp - last->stamps.end) <= STAMP_ROUNDING);
}

static Decoded *
get_last (GArray *results)
{
  return &g_array_index (results, Decoded, results->len - 1);
}

static void
add_frame (Codec *self, guint later_packets, GArray *results)
{
  const gboolean changed = follow_format (self);
  const BlockFormat *format = &self->format;
  const gint frames = self->frame->nb_samples;
  const GstClockTimeDiff stamp = get_stamp (self);
  const GstClockTimeDiff length = frames * GST_SECOND / MAX (format->rate, 1);
  if (changed || results->len == 0 || !can_join (get_last (results), frames, stamp)) {
    const gint64 capacity = MIN ((gint64) frames * (later_packets + 1),
                                 MOST_JOINED_BYTES / MAX (format->frame_size, 1));
    Decoded fresh = {
        .format = *format, .capacity = MAX (capacity, frames), .stamps = {stamp, stamp, length}};
    fresh.format.layout = (AVChannelLayout){0};
    av_channel_layout_copy (&fresh.format.layout, &format->layout);
    fresh.samples = ffmpeg_allocated (av_malloc ((gsize) fresh.capacity * format->frame_size));
    g_array_append_val (results, fresh);
  }

  Decoded *last = get_last (results);
  guint8 *samples = last->samples + (gsize) last->frames * format->frame_size;
  if (!self->interleaver)
    memcpy (samples, self->frame->data[0], (gsize) frames * format->frame_size);
  else if (self->failure >= 0)
    self->failure = swr_convert (self->interleaver, &samples, frames,
                                 (const guint8 **) self->frame->extended_data, frames);
  last->failure = MIN (self->failure, 0);
  last->frames += frames;
  if (GST_CLOCK_STIME_IS_VALID (stamp))
    last->stamps.end = stamp;
  if (GST_CLOCK_STIME_IS_VALID (last->stamps.end))
    last->stamps.end += length;
}

void
codec_decode (Codec *self, const AVPacket *packet, guint later_packets, GArray *results)
{
  const gint junk = packet ? junk_get_size (packet) : 0;
  if (junk > 0)
    g_array_append_vals (results, &(Decoded){.undecoded.bytes = junk}, 1);

  gboolean failed = avcodec_send_packet (self->context, packet) < 0, gave_audio = FALSE;
  gint code;
  while ((code = avcodec_receive_frame (self->context, self->frame)) >= 0) {
    gave_audio |= self->frame->nb_samples > 0;
    if (self->frame->nb_samples > 0)
      add_frame (self, later_packets, results);
  }
  failed |= code != AVERROR (EAGAIN) && code != AVERROR_EOF;
  if (!packet)
    return;

  const gint size = MAX (packet->size - junk, 0);
  if (failed && !junk_is_tag (packet)) {
    const GstClockTimeDiff time =
        av_rescale_q (packet->duration, self->context->pkt_timebase, NANOSECONDS);
    g_array_append_vals (results, &(Decoded){.undecoded = {size, MAX (time, 0)}}, 1);
  } else if (gave_audio) {
    get_last (results)->bytes += size;
    get_last (results)->packets++;
  }
}
