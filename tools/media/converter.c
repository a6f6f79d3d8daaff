/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "converter.h"

#include "fail.h"

/* For encoders that take any. */
#define FRAME_SIZE 4096
/* libswresample's limit. */
#define MOST_CHANNELS 64

struct Converter {
  const AVCodecContext *encoder;
  FrameFunc take;
  gpointer data;
  const BlockFormat *format;
  SwrContext *resampler;
  AVFrame *frame; /* being filled */
  gint filled;
};

Converter *
converter_new (const AVCodecContext *encoder, FrameFunc take, gpointer data)
{
  Converter *self = g_new (Converter, 1);
  *self = (Converter){.encoder = encoder, .take = take, .data = data};
  self->frame = ffmpeg_allocated (av_frame_alloc ());
  self->frame->format = encoder->sample_fmt;
  self->frame->sample_rate = encoder->sample_rate;
  self->frame->nb_samples = encoder->frame_size > 0 ? encoder->frame_size : FRAME_SIZE;
  av_channel_layout_copy (&self->frame->ch_layout, &encoder->ch_layout);
  return self;
}

void
converter_free (Converter *self)
{
  swr_free (&self->resampler);
  av_frame_free (&self->frame);
  g_free (self);
}

static gboolean
check (gint code, GError **error)
{
  return code >= 0 || fail (error, "cannot be converted: %s", ffmpeg_cause (code));
}

/* Channels that stand for no speakers are dealt out in turn, and averaged. */
static gint
deal_channels (SwrContext *resampler, gint from, gint to)
{
  g_autofree gdouble *matrix = g_new0 (gdouble, (gsize) from * to);
  for (gint i = 0; i < MAX (from, to); i++) {
    const gint sharers = (MAX (from, to) - i % to + to - 1) / to;
    matrix[i % to * from + i % from] = 1.0 / sharers;
  }
  return swr_set_matrix (resampler, matrix, from);
}

static gboolean
start (Converter *self, const BlockFormat *format, GError **error)
{
  const AVCodecContext *encoder = self->encoder;
  const gint from = format->layout.nb_channels, to = encoder->ch_layout.nb_channels;
  if (MAX (from, to) > MOST_CHANNELS)
    return fail (error, "cannot be converted: that takes at most %d channels", MOST_CHANNELS);
  AVChannelLayout source, target;
  av_channel_layout_default (&source, from);
  av_channel_layout_default (&target, to);
  /* FFmpeg's mixes know the usual speakers, and would drop the others. */
  const guint64 usual = (AV_CH_SIDE_RIGHT << 1) - 1;
  const gboolean by_speakers = from != to && format->layout.order == AV_CHANNEL_ORDER_NATIVE &&
                               !(format->layout.u.mask & ~usual) && to <= 8;
  if (by_speakers)
    source = format->layout;

  swr_free (&self->resampler);
  self->format = format;
  ffmpeg_forget_cause ();
  gint code =
      swr_alloc_set_opts2 (&self->resampler, &target, encoder->sample_fmt, encoder->sample_rate,
                           &source, block_format_to_ffmpeg (format->sample), format->rate, 0, NULL);
  if (code < 0)
    return check (code, error);
  /* A mix of floats must not pass full scale either. */
  av_opt_set_double (self->resampler, "rematrix_maxval", 1, 0);
  if (by_speakers && swr_init (self->resampler) >= 0)
    return TRUE;
  if (from != to)
    code = deal_channels (self->resampler, from, to);
  return check (code, error) && check (swr_init (self->resampler), error);
}

static gboolean
send_frame (Converter *self, GError **error)
{
  self->frame->nb_samples = self->filled;
  self->filled = 0;
  return self->take (self->data, self->frame, error);
}

/* Without `samples`, drains the resampler. */
static gboolean
convert (Converter *self, const guint8 *samples, gint count, GError **error)
{
  AVFrame *frame = self->frame;
  const gboolean planar = av_sample_fmt_is_planar (frame->format);
  const gint channels = frame->ch_layout.nb_channels;
  const gsize step = av_get_bytes_per_sample (frame->format) * (planar ? 1 : channels);
  for (;; count = 0) {
    /* An encoder may still hold the last frame's memory. */
    if (self->filled == 0 &&
        !check (frame->buf[0] ? av_frame_make_writable (frame) : av_frame_get_buffer (frame, 0),
                error))
      return FALSE;
    guint8 *planes[MOST_CHANNELS] = {0};
    for (gint i = 0; i < (planar ? channels : 1); i++)
      planes[i] = frame->extended_data[i] + self->filled * step;
    const gint made = swr_convert (self->resampler, planes, frame->nb_samples - self->filled,
                                   samples ? &samples : NULL, count);
    if (!check (made, error))
      return FALSE;
    self->filled += made;
    if (self->filled < frame->nb_samples)
      return TRUE;
    if (!send_frame (self, error))
      return FALSE;
  }
}

gboolean
converter_add (Converter *self, const Block *block, GError **error)
{
  if (block->format != self->format &&
      ((self->format && !convert (self, NULL, 0, error)) || !start (self, block->format, error)))
    return FALSE;

  GstMapInfo map;
  gst_buffer_map (block->samples, &map, GST_MAP_READ);
  g_autofree guint8 *widened = NULL;
  if (block->format->sample == GST_AUDIO_FORMAT_S24) {
    const GstAudioFormatInfo *info = gst_audio_format_get_info (GST_AUDIO_FORMAT_S24);
    const gint count = block->frames * block->format->layout.nb_channels;
    widened = g_malloc_n (count, sizeof (gint32));
    info->unpack_func (info, GST_AUDIO_PACK_FLAG_TRUNCATE_RANGE, widened, map.data, count);
  }
  const gboolean converted = convert (self, widened ? widened : map.data, block->frames, error);
  gst_buffer_unmap (block->samples, &map);
  return converted;
}

gboolean
converter_finish (Converter *self, GError **error)
{
  return !self->format ||
         (convert (self, NULL, 0, error) && (self->filled == 0 || send_frame (self, error)));
}
