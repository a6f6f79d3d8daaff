/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "flac-quirks.h"

/* In the first stream header, the 64 bits of STREAMINFO that end in its count of frames. */
#define FRAME_COUNT_OFFSET 27
#define FRAME_COUNT_MASK ((G_GUINT64_CONSTANT (1) << 36) - 1)

typedef struct {
  guint64 parsed_frames, decoded_frames;
} Watch;

/* With 7 or 8 channels, the elements of GStreamer 1.22 put the third and fourth after the fifth
 * and sixth, against RFC 9639. They are known by the layout that they ask for 7 channels. */
static gboolean
has_old_channel_order (void)
{
  g_autoptr (GstElementFactory) flacenc = gst_element_factory_find ("flacenc");
  g_autoptr (GstCaps) old =
      gst_caps_from_string ("audio/x-raw,channels=7,channel-mask=(bitmask)0x13f");
  return flacenc && gst_element_factory_can_sink_any_caps (flacenc, old);
}

GstBuffer *
flac_quirks_reorder (GstBuffer *buffer, const GstAudioInfo *info)
{
  static const GstAudioChannelPosition straight[] = {0, 1, 2, 3, 4, 5, 6, 7};
  static const GstAudioChannelPosition swapped[] = {0, 1, 4, 5, 2, 3, 6, 7};
  if (info->channels < 7 || !has_old_channel_order ())
    return buffer;
  buffer = gst_buffer_make_writable (buffer);
  gst_audio_buffer_reorder_channels (buffer, GST_AUDIO_INFO_FORMAT (info), info->channels, straight,
                                     swapped);
  return buffer;
}

/* 0 if the header does not say. */
static guint64
promised_frames (GstAudioDecoder *flacdec)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (GST_AUDIO_DECODER_SINK_PAD (flacdec));
  const GValue *headers =
      caps ? gst_structure_get_value (gst_caps_get_structure (caps, 0), "streamheader") : NULL;
  guint64 bits = 0;
  if (headers)
    gst_buffer_extract (gst_value_get_buffer (gst_value_array_get_value (headers, 0)),
                        FRAME_COUNT_OFFSET, &bits, sizeof bits);
  return GUINT64_FROM_BE (bits) & FRAME_COUNT_MASK;
}

/* flacparse skips damaged blocks, and libFLAC may put silence in their place. */
static GstPadProbeReturn
on_parsed (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Watch *watch = data;
  const GstAudioInfo *info =
      gst_audio_decoder_get_audio_info (GST_AUDIO_DECODER (GST_PAD_PARENT (pad)));
  if (GST_BUFFER_DURATION_IS_VALID (probe->data))
    watch->parsed_frames +=
        GST_CLOCK_TIME_TO_FRAMES (GST_BUFFER_DURATION (probe->data), info->rate);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
on_decoded (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Watch *watch = data;
  const GstAudioInfo *info =
      gst_audio_decoder_get_audio_info (GST_AUDIO_DECODER (GST_PAD_PARENT (pad)));
  watch->decoded_frames += gst_buffer_get_size (probe->data) / info->bpf;
  probe->data = flac_quirks_reorder (probe->data, info);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
check_at_end (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  const Watch *watch = data;
  if (GST_EVENT_TYPE (probe->data) != GST_EVENT_EOS)
    return GST_PAD_PROBE_OK;

  GstAudioDecoder *flacdec = GST_AUDIO_DECODER (GST_PAD_PARENT (pad));
  const guint64 intact = MIN (watch->parsed_frames, watch->decoded_frames);
  const guint64 promised = promised_frames (flacdec);
  if (intact < promised)
    GST_ELEMENT_ERROR (flacdec, STREAM, DECODE,
                       ("only %" G_GUINT64_FORMAT " of its %" G_GUINT64_FORMAT " frames are intact",
                        intact, promised),
                       (NULL));
  return GST_PAD_PROBE_OK;
}

void
flac_quirks_watch_decoder (GstElement *flacdec, gboolean native)
{
  Watch *watch = g_new0 (Watch, 1);
  GstPad *sink = GST_AUDIO_DECODER_SINK_PAD (flacdec),
         *source = GST_AUDIO_DECODER_SRC_PAD (flacdec);
  gst_pad_add_probe (source, GST_PAD_PROBE_TYPE_BUFFER, on_decoded, watch, g_free);
  if (native) {
    gst_pad_add_probe (sink, GST_PAD_PROBE_TYPE_BUFFER, on_parsed, watch, NULL);
    gst_pad_add_probe (source, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, check_at_end, watch, NULL);
  }
}
