/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "wav-quirks.h"

/* A program that cannot seek back to its header leaves a size of at least this there. */
#define LARGE_SIZE 0x7fff0000

#define CHUNK_HEADER_SIZE 8
#define FIRST_CHUNK_OFFSET 12
#define DS64_RIFF_SIZE_OFFSET 20
#define DS64_DATA_SIZE_OFFSET 28

static guint64
read_number (GstBuffer *header, gsize offset, guint bits)
{
  guint64 number = 0;
  if (offset < gst_buffer_get_size (header))
    gst_buffer_extract (header, offset, &number, bits / 8);
  return GUINT64_FROM_LE (number);
}

/* The size of the samples if the header puts more chunks after them. Otherwise they reach to the
 * end of the input, whatever it claims. */
static guint64
find_limit (GstBuffer *header)
{
  const gboolean rf64 = gst_buffer_memcmp (header, 0, "RF64", 4) == 0;
  const guint64 riff_size =
      rf64 ? read_number (header, DS64_RIFF_SIZE_OFFSET, 64) : read_number (header, 4, 32);
  for (guint64 at = FIRST_CHUNK_OFFSET; at + CHUNK_HEADER_SIZE <= gst_buffer_get_size (header);) {
    const gboolean samples = gst_buffer_memcmp (header, at, "data", 4) == 0;
    const guint64 size = samples && rf64 ? read_number (header, DS64_DATA_SIZE_OFFSET, 64)
                                         : read_number (header, at + 4, 32);
    at += CHUNK_HEADER_SIZE + size + size % 2;
    if (samples)
      return at <= riff_size ? size : G_MAXUINT64;
  }
  return G_MAXUINT64;
}

static GstPadProbeReturn
stop_at_limit (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  guint64 *left = data;
  if (*left == 0)
    return GST_PAD_PROBE_DROP;
  if (gst_buffer_get_size (info->data) > *left) {
    info->data = gst_buffer_make_writable (info->data);
    gst_buffer_set_size (info->data, *left);
  }
  *left -= gst_buffer_get_size (info->data);
  return GST_PAD_PROBE_OK;
}

/* wavparse stops at a placeholder's size, and in GStreamer 1.22 after 2 GiB of any file. The rest
 * would be lost without a word. */
static GstPadProbeReturn
read_large_file_whole (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  if (read_number (info->data, 4, 32) >= LARGE_SIZE) {
    g_autoptr (GstPad) source = gst_element_get_static_pad (GST_PAD_PARENT (pad), "src");
    guint64 *limit = g_new (guint64, 1);
    *limit = find_limit (info->data);
    gst_pad_add_probe (source, GST_PAD_PROBE_TYPE_BUFFER, stop_at_limit, limit, g_free);
    g_object_set (GST_PAD_PARENT (pad), "ignore-length", TRUE, NULL);
  }
  return GST_PAD_PROBE_REMOVE;
}

/* wavparse gives no mask for 3, 7 or over 8 channels of unknown positions, which makes its caps
 * invalid. */
static GstPadProbeReturn
supply_channel_mask (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstEvent *event = GST_PAD_PROBE_INFO_EVENT (info);
  if (GST_EVENT_TYPE (event) != GST_EVENT_CAPS)
    return GST_PAD_PROBE_OK;

  GstCaps *caps;
  gint channels = 0;
  gst_event_parse_caps (event, &caps);
  const GstStructure *format = gst_caps_get_structure (caps, 0);
  gst_structure_get_int (format, "channels", &channels);
  if (channels > 2 && !gst_structure_has_field (format, "channel-mask")) {
    g_autoptr (GstCaps) valid = gst_caps_copy (caps);
    gst_caps_set_simple (valid, "channel-mask", GST_TYPE_BITMASK, (guint64) 0, NULL);
    GST_PAD_PROBE_INFO_DATA (info) = gst_event_new_caps (valid);
    gst_event_unref (event);
  }
  return GST_PAD_PROBE_OK;
}

/* wavparse takes its times from the header's bytes a second, which are often wrong for ADPCM. The
 * audio has no holes, so without times its frames are simply counted from 0. */
static GstPadProbeReturn
discard_times (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  if (info->type & GST_PAD_PROBE_TYPE_BUFFER) {
    GstBuffer *buffer = info->data = gst_buffer_make_writable (info->data);
    GST_BUFFER_PTS (buffer) = GST_BUFFER_OFFSET (buffer) == 0 ? 0 : GST_CLOCK_TIME_NONE;
    GST_BUFFER_DURATION (buffer) = GST_CLOCK_TIME_NONE;
  } else if (GST_EVENT_TYPE (info->data) == GST_EVENT_SEGMENT) {
    GstSegment endless;
    gst_segment_init (&endless, GST_FORMAT_TIME);
    gst_event_unref (info->data);
    info->data = gst_event_new_segment (&endless);
  }
  return GST_PAD_PROBE_OK;
}

void
wav_quirks_watch_parser (GstElement *wavparse)
{
  g_autoptr (GstPad) sink = gst_element_get_static_pad (wavparse, "sink");
  g_autoptr (GstPad) source = gst_element_get_static_pad (wavparse, "src");
  gst_pad_add_probe (sink, GST_PAD_PROBE_TYPE_BUFFER, read_large_file_whole, NULL, NULL);
  gst_pad_add_probe (source, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, supply_channel_mask, NULL, NULL);
  gst_pad_add_probe (source, GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
                     discard_times, NULL, NULL);
}
