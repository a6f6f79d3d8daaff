/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "encoder.h"

#include "fail.h"

#define LOSSY_SOURCE_DEPTH 16
#define BITRATE_TRIES 12
/* For a channel; the range of Opus. */
#define LOWEST_BITRATE 6000
#define HIGHEST_BITRATE 256000
/* For a channel; a little under 64 kbit/s, as the measured bitrate of such a source may be. */
#define AAC_FAST_BITRATE 60000

typedef struct {
  enum AVCodecID id;
  const gchar *name;
  const gchar *encoder; /* NULL for FFmpeg's own */
  gint most_channels;
  /* Bits a second for mono when the source suggests none, and half as much for each more channel.
   * 0 if the codec is lossless. */
  gint usual_bitrate;
} CodecTraits;

static const CodecTraits codecs[] = {
    {AV_CODEC_ID_PCM_S16LE, "WAV", NULL, G_MAXINT, 0},
    {AV_CODEC_ID_PCM_S16BE, "AIFF", NULL, G_MAXINT, 0},
    {AV_CODEC_ID_FLAC, "FLAC", NULL, 8, 0},
    {AV_CODEC_ID_ALAC, "ALAC", NULL, 8, 0},
    {AV_CODEC_ID_OPUS, "Opus", "libopus", 8, 64000},
    {AV_CODEC_ID_MP3, "MP3", "libmp3lame", 2, 128000},
    {AV_CODEC_ID_AAC, "AAC", NULL, 8, 96000},
    {AV_CODEC_ID_VORBIS, "Vorbis", "libvorbis", 8, 96000},
};

/* The speakers that Vorbis and Opus give to 1 to 8 channels. */
static const guint64 vorbis_speakers[] = {AV_CH_LAYOUT_MONO,         AV_CH_LAYOUT_STEREO,
                                          AV_CH_LAYOUT_SURROUND,     AV_CH_LAYOUT_QUAD,
                                          AV_CH_LAYOUT_5POINT0_BACK, AV_CH_LAYOUT_5POINT1_BACK,
                                          AV_CH_LAYOUT_6POINT1,      AV_CH_LAYOUT_7POINT1};

/* What is asked of the encoder. */
typedef struct {
  const AVCodec *encoder;
  enum AVSampleFormat sample;
  gint depth; /* 0 for a lossy codec */
  gint rate;
  AVChannelLayout layout;
  gint64 bitrate;
  gboolean global_header;
} Setup;

/* Ends in 0. NULL if the encoder takes any. */
static const gint *
get_rates (const AVCodec *encoder)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)
  gconstpointer rates = NULL;
  avcodec_get_supported_config (NULL, encoder, AV_CODEC_CONFIG_SAMPLE_RATE, 0, &rates, NULL);
  return rates;
#else
  return encoder->supported_samplerates;
#endif
}

/* Ends in AV_SAMPLE_FMT_NONE. */
static const enum AVSampleFormat *
get_sample_formats (const AVCodec *encoder)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)
  gconstpointer formats = NULL;
  avcodec_get_supported_config (NULL, encoder, AV_CODEC_CONFIG_SAMPLE_FORMAT, 0, &formats, NULL);
  return formats;
#else
  return encoder->sample_fmts;
#endif
}

/* The lowest that loses nothing, or else the highest. */
static gint
choose_rate (const AVCodec *encoder, gint wanted)
{
  gint best = 0;
  for (const gint *rate = get_rates (encoder); rate && *rate; rate++) {
    if (best < wanted ? *rate > best : *rate >= wanted && *rate < best)
      best = *rate;
  }
  return best ? best : wanted;
}

/* `wanted`, planar or not; or else the encoder's first. */
static enum AVSampleFormat
choose_sample_format (const AVCodec *encoder, enum AVSampleFormat wanted)
{
  const enum AVSampleFormat *formats = get_sample_formats (encoder);
  for (const enum AVSampleFormat *format = formats; *format != AV_SAMPLE_FMT_NONE; format++) {
    if (av_get_packed_sample_fmt (*format) == wanted)
      return *format;
  }
  return formats[0];
}

static enum AVCodecID
choose_pcm (gboolean big_endian, gboolean floats, gint depth)
{
  if (depth == 8)
    return big_endian ? AV_CODEC_ID_PCM_S8 : AV_CODEC_ID_PCM_U8;
  if (depth == 24)
    return big_endian ? AV_CODEC_ID_PCM_S24BE : AV_CODEC_ID_PCM_S24LE;
  return av_get_pcm_codec (floats ? (depth == 32 ? AV_SAMPLE_FMT_FLT : AV_SAMPLE_FMT_DBL)
                                  : (depth == 16 ? AV_SAMPLE_FMT_S16 : AV_SAMPLE_FMT_S32),
                           big_endian);
}

/* On failure, leaves the encoder NULL. */
static gboolean
choose_encoder (Setup *setup, const CodecTraits *codec, const BlockFormat *source, GError **error)
{
  const gboolean floats =
      !source->lossy && GST_AUDIO_FORMAT_INFO_IS_FLOAT (gst_audio_format_get_info (source->sample));
  const gint depth = source->lossy ? LOSSY_SOURCE_DEPTH : GST_ROUND_UP_8 (source->depth);
  enum AVCodecID id = codec->id;
  if (av_get_exact_bits_per_sample (id) > 0)
    id = choose_pcm (id == AV_CODEC_ID_PCM_S16BE, floats, depth);
  else if (!codec->usual_bitrate && floats)
    return fail (error, "%s cannot hold %d-bit float samples; WAV can", codec->name, depth);
  else if (!codec->usual_bitrate)
    setup->depth = MAX (depth, 16);

  setup->encoder =
      codec->encoder ? avcodec_find_encoder_by_name (codec->encoder) : avcodec_find_encoder (id);
  if (!setup->encoder)
    return fail (error, "this FFmpeg was built without the encoder %s",
                 codec->encoder ? codec->encoder : avcodec_get_name (id));
  setup->sample = choose_sample_format (setup->encoder, codec->usual_bitrate ? AV_SAMPLE_FMT_FLT
                                                        : depth > 16         ? AV_SAMPLE_FMT_S32
                                                                             : AV_SAMPLE_FMT_S16);
  return TRUE;
}

static AVCodecContext *
try_setup (const Setup *setup, gint *code)
{
  g_autoptr (AVCodecContext) context = ffmpeg_allocated (avcodec_alloc_context3 (setup->encoder));
  context->sample_fmt = setup->sample;
  context->bits_per_raw_sample = setup->depth;
  context->sample_rate = setup->rate;
  context->time_base = (AVRational){1, setup->rate};
  context->bit_rate = setup->bitrate;
  av_channel_layout_copy (&context->ch_layout, &setup->layout);
  if (setup->global_header)
    context->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  /* FFmpeg asks for this before it writes FLAC of 32 bits, which RFC 9639 has since defined. */
  if (setup->depth == 32)
    context->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;
  /* By FFmpeg's manual, this search is much faster and no worse from this bitrate on. */
  if (setup->encoder->id == AV_CODEC_ID_AAC &&
      setup->bitrate >= AAC_FAST_BITRATE * setup->layout.nb_channels)
    av_opt_set (context, "aac_coder", "fast", AV_OPT_SEARCH_CHILDREN);
  ffmpeg_forget_cause ();
  *code = avcodec_open2 (context, setup->encoder, NULL);
  return *code >= 0 ? g_steal_pointer (&context) : NULL;
}

/* Where the codec lacks the source's speakers, the channels keep their order and take its own. */
static AVCodecContext *
try_layouts (Setup setup, gint *code)
{
  const gint channels = setup.layout.nb_channels;
  const gboolean pcm = av_get_exact_bits_per_sample (setup.encoder->id) > 0;
  const gboolean aac_sides =
      setup.encoder->id == AV_CODEC_ID_AAC && setup.layout.order == AV_CHANNEL_ORDER_NATIVE &&
      (setup.layout.u.mask == AV_CH_LAYOUT_5POINT0 || setup.layout.u.mask == AV_CH_LAYOUT_5POINT1);
  const gboolean unknown = setup.layout.order != AV_CHANNEL_ORDER_NATIVE;
  AVCodecContext *context = NULL;
  /* AAC's surround pair is the back one; few players read the side pair's description. */
  if (pcm || (!aac_sides && !unknown))
    context = try_setup (&setup, code);
  if (!context && !pcm) {
    av_channel_layout_from_mask (&setup.layout, vorbis_speakers[channels - 1]);
    context = try_setup (&setup, code);
  }
  if (!context) {
    av_channel_layout_default (&setup.layout, channels);
    context = try_setup (&setup, code);
  }
  return context;
}

static gint64
choose_bitrate (const CodecTraits *codec, const EncoderRequest *request, const Setup *setup)
{
  const BlockFormat *source = request->source;
  const gint channels = setup->layout.nb_channels;
  const gint source_channels = source->layout.nb_channels;
  const gboolean follows = source->lossy && request->source_bitrate > 0;
  const gint64 bitrate =
      follows ? request->source_bitrate / source_channels * MIN (channels, source_channels)
              : codec->usual_bitrate / 2 * (channels + 1);
  /* At a low rate, a codec has no use for more than about four bits a sample. */
  const gint64 most = follows && setup->rate >= source->rate
                          ? HIGHEST_BITRATE
                          : MIN (4 * (gint64) setup->rate, HIGHEST_BITRATE);
  return CLAMP (bitrate, LOWEST_BITRATE * channels, most * channels);
}

/* The range that Vorbis accepts depends on the rate and the channels, and only trying tells it. At
 * unusual rates it accepts none, and goes by its default quality. */
static AVCodecContext *
try_bitrates (Setup setup, gint *code)
{
  const gint64 middle = 2 * (gint64) MIN (setup.rate, 48000) * setup.layout.nb_channels;
  for (gint tries = BITRATE_TRIES; tries > 0; tries--) {
    AVCodecContext *context = try_layouts (setup, code);
    if (context)
      return context;
    setup.bitrate += (middle - setup.bitrate) / tries;
  }
  setup.bitrate = 0;
  return try_layouts (setup, code);
}

AVCodecContext *
encoder_open (const EncoderRequest *request, GError **error)
{
  const MediaOutput *wishes = request->wishes;
  const BlockFormat *source = request->source;
  const CodecTraits *codec = codecs;
  while (codec->id != request->codec)
    codec++;

  Setup setup = {.layout = source->layout, .global_header = request->global_header};
  if (wishes->channels && wishes->channels != source->layout.nb_channels)
    av_channel_layout_default (&setup.layout, wishes->channels);
  const gint channels = setup.layout.nb_channels;
  if (channels > codec->most_channels) {
    fail (error, "%s cannot hold %d channels; --channels=%d mixes them down", codec->name, channels,
          codec->most_channels);
    return NULL;
  }
  choose_encoder (&setup, codec, source, error);
  if (!setup.encoder)
    return NULL;
  setup.rate = choose_rate (setup.encoder, wishes->rate ? wishes->rate : source->rate);
  if (wishes->rate && setup.rate != wishes->rate) {
    fail (error, "%s has no rate of %d Hz; it has %d", codec->name, wishes->rate, setup.rate);
    return NULL;
  }

  gint code;
  const gboolean free_bitrate = codec->usual_bitrate && !wishes->bitrate;
  if (codec->usual_bitrate)
    setup.bitrate = free_bitrate ? choose_bitrate (codec, request, &setup) : wishes->bitrate;
  g_autoptr (AVCodecContext) context = (free_bitrate ? try_bitrates : try_layouts) (setup, &code);
  if (!context && wishes->bitrate && setup.bitrate)
    fail (error, "%s cannot hold %d Hz, %d ch in %d bit/s; leave --bitrate out, or try another",
          codec->name, setup.rate, channels, wishes->bitrate);
  else if (!context)
    fail (error, "%s cannot hold %d Hz, %d ch: %s", codec->name, setup.rate, channels,
          ffmpeg_cause (code));
  else if (context->bits_per_raw_sample < setup.depth)
    fail (error, "%s cannot hold %d-bit samples with this FFmpeg; WAV can", codec->name,
          setup.depth);
  else
    return g_steal_pointer (&context);
  return NULL;
}
