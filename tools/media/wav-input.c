/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "wav-input.h"

/* Large enough to spread the cost of a packet, and small enough to stay in the cache. */
#define PACKET_SIZE (192 * 1024)
#define SMALLEST_PACKET_SIZE 1024
#define PIPE_PACKETS_A_SECOND 20
/* Enough for FFmpeg to recognise DTS or AC-3 that poses as stereo PCM. */
#define DISGUISE_SIZE (32 * 1024)
/* The lengths that programs put in a header to which they cannot return. */
#define LOWEST_PLACEHOLDER 0x7fff0000U
#define HIGHEST_PLACEHOLDER 0x80000000U
/* So much after the samples is no padding. */
#define LONGEST_PADDING (64 * 1024)
#define ID3_HEADER_SIZE 10

static void
set_demuxer_option (Container *container, const gchar *name, gint64 value)
{
  av_opt_set_int (container->format, name, value, AV_OPT_SEARCH_CHILDREN);
}

static gboolean
is_big_endian (Container *container)
{
  gchar magic[5] = "";
  input_bytes_peek (container->bytes, 0, magic, 4);
  return g_str_equal (magic, "RIFX");
}

/* FFmpeg reads the header of a big-endian WAV file, and then takes its samples for little-endian.
 */
static void
follow_byte_order (Container *container)
{
  AVCodecParameters *codec = container->audio->codecpar;
  if (!is_big_endian (container))
    return;
  g_autoptr (GString) name = g_string_new (avcodec_get_name (codec->codec_id));
  g_string_replace (name, "le", "be", 1);
  const AVCodecDescriptor *swapped = avcodec_descriptor_get_by_name (name->str);
  if (swapped)
    codec->codec_id = swapped->id;
}

/* The bytes of samples by the header, which has just been read. */
static guint32
read_claim (Container *container)
{
  guint8 size[4] = {0};
  input_bytes_peek (container->bytes, avio_tell (container->io) - sizeof size, size, sizeof size);
  return is_big_endian (container) ? GST_READ_UINT32_BE (size) : GST_READ_UINT32_LE (size);
}

/* The claim is a placeholder, has wrapped at 4 GiB, or was last updated before a crash. */
static gboolean
claims_too_little (Container *container, guint32 claim)
{
  if (claim >= LOWEST_PLACEHOLDER && claim <= HIGHEST_PLACEHOLDER)
    return TRUE;
  /* All ones mean that the length is elsewhere, or unknown. */
  const gint64 end = avio_tell (container->io) + claim;
  if (claim == G_MAXUINT32 || input_bytes_get_size (container->bytes) - end < LONGEST_PADDING)
    return FALSE;
  /* The header of a file that has been joined on is no audio. */
  gchar next[5] = "";
  input_bytes_peek (container->bytes, end, next, sizeof next - 1);
  return !g_str_equal (next, "RIFF") && !container_has_chunk_at (container, end);
}

void
wav_input_prepare (Container *container)
{
  /* FFmpeg would search 32 packets for a disguised codec, which takes longer than a short clip. */
  container->format->max_probe_packets = 1;
  /* Newer versions of FFmpeg no longer step over an ID3 tag here. Its size has 7 bits a byte. */
  guint8 id3[ID3_HEADER_SIZE];
  if (input_bytes_peek (container->bytes, 0, id3, sizeof id3) == sizeof id3 &&
      memcmp (id3, "ID3", 3) == 0)
    avio_skip (container->io, sizeof id3 + (id3[6] << 21 | id3[7] << 14 | id3[8] << 7 | id3[9]));
}

void
wav_input_start (Container *container)
{
  const guint32 claim = read_claim (container);
  if (claims_too_little (container, claim))
    set_demuxer_option (container, "ignore_length", TRUE);

  const AVCodecParameters *codec = container->audio->codecpar;
  if (av_get_exact_bits_per_sample (codec->codec_id) < 8)
    return;
  const gint64 byte_rate = (gint64) codec->sample_rate * codec->block_align;
  if (claim < LOWEST_PLACEHOLDER && byte_rate > 0)
    container->wav_length = av_rescale (claim, GST_SECOND, byte_rate);
  const gboolean may_be_disguised = codec->codec_id == AV_CODEC_ID_PCM_S16LE &&
                                    codec->ch_layout.nb_channels == 2 &&
                                    (codec->sample_rate == 44100 || codec->sample_rate == 48000);
  set_demuxer_option (container, "max_size",
                      may_be_disguised ? DISGUISE_SIZE : SMALLEST_PACKET_SIZE);
  container->first = container_read (container);
  follow_byte_order (container);
  /* A packet is whole before it is seen, so those of a live pipe must be short. */
  set_demuxer_option (
      container, "max_size",
      input_bytes_is_pipe (container->bytes)
          ? CLAMP (byte_rate / PIPE_PACKETS_A_SECOND, SMALLEST_PACKET_SIZE, PACKET_SIZE)
          : PACKET_SIZE);
}
