/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "buffers.h"

typedef struct {
  GstBuffer *buffer;
  GstMapInfo map;
} MappedBuffer;

static void
update_audio_meta (GstBuffer *buffer, gsize frames)
{
  GstAudioMeta *meta = gst_buffer_get_audio_meta (buffer);

  if (meta)
    meta->samples = frames;
}

GstBuffer *
gst_nsr_buffer_cut (GstBuffer *buffer, gsize frame_size, gsize skip, gsize frames)
{
  GstBuffer *piece = gst_buffer_copy_region (
      buffer, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_META | GST_BUFFER_COPY_MEMORY,
      skip * frame_size, frames * frame_size);

  update_audio_meta (piece, frames);
  if (skip > 0)
    GST_BUFFER_FLAG_UNSET (piece, GST_BUFFER_FLAG_DISCONT | GST_BUFFER_FLAG_RESYNC);
  if (GST_BUFFER_OFFSET_IS_VALID (buffer)) {
    GST_BUFFER_OFFSET (piece) = GST_BUFFER_OFFSET (buffer) + skip;
    GST_BUFFER_OFFSET_END (piece) = GST_BUFFER_OFFSET (piece) + frames;
  }
  return piece;
}

gboolean
gst_nsr_buffer_is_borrowed (GstBuffer *buffer)
{
  return buffer->pool || gst_buffer_get_parent_buffer_meta (buffer);
}

GstBuffer *
gst_nsr_buffer_detach (GstBuffer *buffer)
{
  GstBuffer *copy = gst_buffer_copy_deep (buffer);
  GstParentBufferMeta *parent;

  /* GStreamer 1.20 keeps this meta even on a deep copy. */
  while ((parent = gst_buffer_get_parent_buffer_meta (copy)))
    gst_buffer_remove_meta (copy, &parent->parent);
  gst_buffer_unref (buffer);
  return copy;
}

static void
mapped_buffer_free (gpointer data)
{
  MappedBuffer *mapped = data;

  gst_buffer_unmap (mapped->buffer, &mapped->map);
  gst_buffer_unref (mapped->buffer);
  g_free (mapped);
}

GBytes *
gst_nsr_buffer_to_bytes (GstBuffer *buffer)
{
  MappedBuffer *mapped = g_new (MappedBuffer, 1);

  if (!gst_buffer_map (buffer, &mapped->map, GST_MAP_READ)) {
    g_free (mapped);
    return NULL;
  }
  mapped->buffer = gst_buffer_ref (buffer);
  return g_bytes_new_with_free_func (mapped->map.data, mapped->map.size, mapped_buffer_free,
                                     mapped);
}

GstBuffer *
gst_nsr_buffer_align (GstBuffer *buffer, gsize frame_size, GstMemory **partial)
{
  buffer = gst_buffer_make_writable (buffer);
  if (*partial)
    gst_buffer_prepend_memory (buffer, g_steal_pointer (partial));

  const gsize size = gst_buffer_get_size (buffer), extra = size % frame_size;

  if (extra > 0) {
    gpointer bytes = g_malloc (extra);

    gst_buffer_extract (buffer, size - extra, bytes, extra);
    *partial = gst_memory_new_wrapped (0, bytes, extra, 0, extra, bytes, g_free);
  }
  if (size < frame_size) {
    gst_buffer_unref (buffer);
    return NULL;
  }
  gst_buffer_set_size (buffer, (gssize) (size - extra));
  update_audio_meta (buffer, size / frame_size);
  GST_BUFFER_DURATION (buffer) = GST_CLOCK_TIME_NONE;
  return buffer;
}

GstMemory *
gst_nsr_silence_new (const GstAudioFormatInfo *format, gsize size)
{
  gpointer bytes = g_malloc (size);

  gst_audio_format_info_fill_silence (format, bytes, size);
  return gst_memory_new_wrapped (GST_MEMORY_FLAG_READONLY, bytes, size, 0, size, bytes, g_free);
}
