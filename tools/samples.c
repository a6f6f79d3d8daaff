/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "samples.h"

GstBuffer *
samples_convert (GstBuffer *buffer, GstAudioFormat from, GstAudioFormat to)
{
  if (from == to)
    return gst_buffer_ref (buffer);

  /* As mono, any number of channels converts, whatever their positions. */
  GstAudioInfo from_info, to_info;
  gst_audio_info_set_format (&from_info, from, 1, 1, NULL);
  gst_audio_info_set_format (&to_info, to, 1, 1, NULL);
  GstAudioConverter *converter = gst_audio_converter_new (0, &from_info, &to_info, NULL);

  GstMapInfo map;
  gpointer converted;
  gsize size;
  gst_buffer_map (buffer, &map, GST_MAP_READ);
  gst_audio_converter_convert (converter, 0, map.data, map.size, &converted, &size);
  gst_buffer_unmap (buffer, &map);
  gst_audio_converter_free (converter);
  return gst_buffer_new_wrapped (converted, size);
}
