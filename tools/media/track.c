/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "track.h"

#include <nsr/nsr.h>

#include "error.h"

/* Sums and differences of stamps within this range cannot overflow. */
#define LATEST_STAMP (G_MAXINT64 / 4)

struct Track {
  Container *container;
  Decoder *decoder; /* NULL if the packets are samples already */
  GPtrArray *formats;
  const BlockFormat *format;
  enum AVSampleFormat decoded_format;
  SwrContext *interleaver;
};

static void
free_format (gpointer format)
{
  av_channel_layout_uninit (&((BlockFormat *) format)->layout);
  g_free (format);
}

GPtrArray *
track_formats_new (void)
{
  return g_ptr_array_new_with_free_func (free_format);
}

static gboolean
is_same_format (gconstpointer first, gconstpointer second)
{
  const BlockFormat *a = first, *b = second;
  return a->sample == b->sample && a->rate == b->rate && a->depth == b->depth &&
         av_channel_layout_compare (&a->layout, &b->layout) == 0;
}

/* `depth` is 0 if the codec does not say. */
static gboolean
set_format (Track *self, GstAudioFormat sample, gint depth, gint rate,
            const AVChannelLayout *layout, GError **error)
{
  const gint channels = layout->nb_channels;
  if (channels < 1 || rate < 1)
    return fail (error, "is corrupt: it has no %s", channels < 1 ? "channels" : "sample rate");
  if (channels > NSR_MAX_CHANNELS)
    return fail (error, "has %d channels, and the most is %d", channels, NSR_MAX_CHANNELS);

  const GstAudioFormatInfo *info = gst_audio_format_get_info (sample);
  const gint props = avcodec_descriptor_get (self->container->audio->codecpar->codec_id)->props;
  /* A codec that can be either, such as DTS, states a depth when it is lossless. */
  const gboolean lossless =
      (props & AV_CODEC_PROP_LOSSLESS) &&
      (!(props & AV_CODEC_PROP_LOSSY) || depth > 0 || GST_AUDIO_FORMAT_INFO_IS_INTEGER (info));
  BlockFormat *format = g_new (BlockFormat, 1);
  *format = (BlockFormat){.sample = sample,
                          .depth = depth > 0 && GST_AUDIO_FORMAT_INFO_IS_INTEGER (info)
                                       ? MIN (depth, info->depth)
                                       : info->depth,
                          .lossy = !lossless,
                          .rate = rate,
                          .frame_size = channels * info->width / 8};
  av_channel_layout_copy (&format->layout, layout);
  guint index = self->formats->len;
  if (g_ptr_array_find_with_equal_func (self->formats, format, is_same_format, &index))
    free_format (format);
  else
    g_ptr_array_add (self->formats, format);
  self->format = self->formats->pdata[index];
  return TRUE;
}

static gboolean
follow_format (Track *self, const AVFrame *frame, GError **error)
{
  if (self->format && frame->format == self->decoded_format &&
      frame->sample_rate == self->format->rate &&
      av_channel_layout_compare (&frame->ch_layout, &self->format->layout) == 0)
    return TRUE;
  const GstAudioFormat sample = block_format_from_ffmpeg (frame->format);
  if (!set_format (self, sample, decoder_get_depth (self->decoder), frame->sample_rate,
                   &frame->ch_layout, error))
    return FALSE;
  self->decoded_format = frame->format;
  swr_free (&self->interleaver);

  const enum AVSampleFormat packed = block_format_to_ffmpeg (sample);
  AVChannelLayout layout;
  av_channel_layout_default (&layout, frame->ch_layout.nb_channels);
  if (packed ==
      (layout.nb_channels == 1 ? av_get_packed_sample_fmt (frame->format) : frame->format))
    return TRUE;
  ffmpeg_forget_cause ();
  gint code = swr_alloc_set_opts2 (&self->interleaver, &layout, packed, frame->sample_rate, &layout,
                                   frame->format, frame->sample_rate, 0, NULL);
  if (code >= 0)
    code = swr_init (self->interleaver);
  return code >= 0 || fail (error, "cannot be decoded: %s", ffmpeg_cause (code));
}

static GstBuffer *
wrap (guint8 *samples, gsize size, gpointer owner, GDestroyNotify free_owner)
{
  return gst_buffer_new_wrapped_full (GST_MEMORY_FLAG_READONLY, samples, size, 0, size, owner,
                                      free_owner);
}

static gboolean
read_frame (Track *self, StampedBlock *next, GError **error)
{
  g_autoptr (AVFrame) frame = decoder_read (self->decoder, &next->undecoded);
  if (!frame)
    return TRUE;
  if (!follow_format (self, frame, error))
    return FALSE;
  if (frame->pts != AV_NOPTS_VALUE && !self->container->plain) {
    const gint64 stamp = av_rescale_q (frame->pts, self->container->audio->time_base, NANOSECONDS);
    if (stamp > -LATEST_STAMP && stamp < LATEST_STAMP)
      next->stamp = stamp;
  }

  const gint frames = frame->nb_samples;
  const gsize size = (gsize) frames * self->format->frame_size;
  next->block = (Block){.format = self->format, .frames = frames};
  if (self->interleaver) {
    guint8 *samples = ffmpeg_allocated (av_malloc (size));
    next->block.samples = wrap (samples, size, samples, av_free);
    const gint code = swr_convert (self->interleaver, &samples, frames,
                                   (const guint8 **) frame->extended_data, frames);
    return code >= 0 || fail (error, "cannot be decoded: %s", ffmpeg_cause (code));
  }
  guint8 *samples = frame->data[0];
  next->block.samples =
      wrap (samples, size, g_steal_pointer (&frame), (GDestroyNotify) ffmpeg_free_frame);
  return TRUE;
}

/* A file that was cut short may end in part of a frame. */
static void
read_packet (Track *self, StampedBlock *next)
{
  g_autoptr (AVPacket) packet = container_read (self->container);
  const gint frames = packet ? packet->size / self->format->frame_size : 0;
  if (frames == 0)
    return;
  guint8 *samples = packet->data;
  next->block =
      (Block){.samples = wrap (samples, (gsize) frames * self->format->frame_size,
                               g_steal_pointer (&packet), (GDestroyNotify) ffmpeg_free_packet),
              .format = self->format,
              .frames = frames};
}

Track *
track_new (Container *container, guint threads, GPtrArray *formats, GError **error)
{
  Track *self = g_new0 (Track, 1);
  self->container = container;
  self->formats = formats;
  const AVCodecParameters *codec = container->audio->codecpar;
  const GstAudioFormat sample = block_format_from_codec (codec->codec_id);
  const gboolean raw = container->plain && sample != GST_AUDIO_FORMAT_UNKNOWN &&
                       codec->block_align == codec->ch_layout.nb_channels *
                                                 av_get_exact_bits_per_sample (codec->codec_id) / 8;
  if (raw ? !set_format (self, sample, 0, codec->sample_rate, &codec->ch_layout, error)
          : !(self->decoder = decoder_new (container, threads, error)))
    g_clear_pointer (&self, track_free);
  return self;
}

void
track_free (Track *self)
{
  g_clear_pointer (&self->decoder, decoder_free);
  swr_free (&self->interleaver);
  g_free (self);
}

gboolean
track_read (Track *self, StampedBlock *next, GError **error)
{
  *next = (StampedBlock){.stamp = GST_CLOCK_STIME_NONE};
  if (!self->decoder) {
    read_packet (self, next);
  } else if (!read_frame (self, next, error)) {
    block_clear (&next->block);
    return FALSE;
  }
  if (next->block.samples)
    return TRUE;
  next->undecoded.bytes += self->container->abandoned_bytes;
  return input_bytes_check (self->container->bytes, error);
}

gint64
track_get_decoded_bytes (const Track *self)
{
  return self->decoder ? decoder_get_decoded_bytes (self->decoder) : 0;
}
