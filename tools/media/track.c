/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "track.h"

#include <nsr/nsr.h>

#include "fail.h"

struct Track {
  Container *container;
  Decoder *decoder; /* NULL if the packets are samples already */
  GPtrArray *formats;
  const BlockFormat *format;
  gint64 decoded_bytes;
  gdouble decoded_seconds;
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

/* Takes over the format's layout. */
static gboolean
set_format (Track *self, BlockFormat *format, GError **error)
{
  guint index = self->formats->len;
  if (g_ptr_array_find_with_equal_func (self->formats, format, is_same_format, &index))
    av_channel_layout_uninit (&format->layout);
  else
    g_ptr_array_add (self->formats, g_memdup2 (format, sizeof *format));
  self->format = self->formats->pdata[index];

  const gint channels = self->format->layout.nb_channels;
  if (channels < 1 || self->format->rate < 1)
    return fail (error, "is corrupt: it has no %s", channels < 1 ? "channels" : "sample rate");
  return channels <= NSR_MAX_CHANNELS ||
         fail (error, "has %d channels, and the most is %d", channels, NSR_MAX_CHANNELS);
}

static GstBuffer *
wrap (guint8 *samples, gsize size, gpointer owner, GDestroyNotify free_owner)
{
  return gst_buffer_new_wrapped_full (GST_MEMORY_FLAG_READONLY, samples, size, 0, size, owner,
                                      free_owner);
}

static gboolean
read_decoded (Track *self, StampedBlock *next, GError **error)
{
  Decoded decoded = {0};
  while (decoded.frames == 0) {
    if (!decoder_read (self->decoder, &decoded))
      return TRUE;
    next->undecoded.bytes += decoded.undecoded.bytes;
    next->undecoded.time += decoded.undecoded.time;
  }
  self->decoded_bytes += decoded.bytes;
  self->decoded_seconds += (gdouble) decoded.frames / MAX (decoded.format.rate, 1);
  if (!self->container->wav && !self->container->bare)
    next->stamps = decoded.stamps;
  next->block.frames = decoded.frames;
  next->block.samples = wrap (decoded.samples, (gsize) decoded.frames * decoded.format.frame_size,
                              decoded.samples, av_free);
  if (!set_format (self, &decoded.format, error))
    return FALSE;
  next->block.format = self->format;
  return decoded.failure >= 0 ||
         fail (error, "cannot be decoded: %s", av_err2str (decoded.failure));
}

/* A file that was cut short may end in part of a frame. */
static void
read_packet (Track *self, StampedBlock *next)
{
  g_autoptr (AVPacket) packet = container_read (self->container);
  const gint frames = packet ? packet->size / self->format->frame_size : 0;
  if (frames == 0)
    return;
  self->decoded_bytes += packet->size;
  self->decoded_seconds += (gdouble) frames / self->format->rate;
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
  const gboolean raw = container->wav && sample != GST_AUDIO_FORMAT_UNKNOWN &&
                       codec->block_align == codec->ch_layout.nb_channels *
                                                 av_get_exact_bits_per_sample (codec->codec_id) / 8;
  BlockFormat format = {0};
  if (raw)
    block_format_set (&format, codec->codec_id, sample, 0, codec->sample_rate, &codec->ch_layout);
  if (raw ? !set_format (self, &format, error)
          : !(self->decoder = decoder_new (container, threads, error)))
    g_clear_pointer (&self, track_free);
  return self;
}

void
track_free (Track *self)
{
  g_clear_pointer (&self->decoder, decoder_free);
  g_free (self);
}

gboolean
track_read (Track *self, StampedBlock *next, GError **error)
{
  *next = (StampedBlock){.stamps = {.start = GST_CLOCK_STIME_NONE}};
  if (!self->decoder) {
    read_packet (self, next);
  } else if (!read_decoded (self, next, error)) {
    block_clear (&next->block);
    return FALSE;
  }
  if (next->block.samples)
    return TRUE;
  return input_bytes_check (self->container->bytes, error);
}

GstClockTime
track_estimate (const Track *self, Undecoded data)
{
  const gdouble seconds =
      self->decoded_bytes ? data.bytes * self->decoded_seconds / self->decoded_bytes : 0;
  return MAX (data.time, (GstClockTime) (MIN (seconds, G_MAXINT) * GST_SECOND));
}
