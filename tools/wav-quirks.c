/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "wav-quirks.h"

/* A program that cannot seek back to its header leaves a size of at least this there. */
#define PLACEHOLDER_SIZE 0x7fff0000

/* wavparse would stop at a placeholder's 2 or 4 GiB, and the rest would be lost. */
static GstPadProbeReturn
read_past_placeholder (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  const gint64 *size = data;
  guint32 header[2] = {0};
  gst_buffer_extract (GST_PAD_PROBE_INFO_BUFFER (info), 0, header, sizeof header);
  const gint64 claimed = GUINT32_FROM_LE (header[1]);
  if (memcmp (header, "RIFF", 4) == 0 && claimed >= PLACEHOLDER_SIZE &&
      *size > claimed + (gint64) sizeof header)
    g_object_set (GST_PAD_PARENT (pad), "ignore-length", TRUE, NULL);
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

void
wav_quirks_watch_parser (GstElement *wavparse, gint64 *size)
{
  g_autoptr (GstPad) sink = gst_element_get_static_pad (wavparse, "sink");
  g_autoptr (GstPad) source = gst_element_get_static_pad (wavparse, "src");
  gst_pad_add_probe (sink, GST_PAD_PROBE_TYPE_BUFFER, read_past_placeholder, size, NULL);
  gst_pad_add_probe (source, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, supply_channel_mask, NULL, NULL);
}
