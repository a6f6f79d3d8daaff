/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Operations on buffers of interleaved audio. */
#pragma once

#include <gst/audio/audio.h>

/* As gst_buffer_make_writable(), which takes a lock to look for a list that holds the buffer. A
 * list would have a reference of its own. */
static inline GstBuffer *
gst_nsr_buffer_make_writable (GstBuffer *buffer)
{
  return G_LIKELY (GST_MINI_OBJECT_REFCOUNT_VALUE (buffer) == 1)
             ? buffer
             : gst_buffer_make_writable (buffer);
}

/* A new buffer that shares `frames` frames of `buffer`, after the first `skip`. It has no times. */
GstBuffer *gst_nsr_buffer_cut (GstBuffer *buffer, gsize frame_size, gsize skip, gsize frames);

/* Whether upstream may be waiting to get `buffer` or its memory back. */
gboolean gst_nsr_buffer_is_borrowed (GstBuffer *buffer);
/* Takes `buffer`, and returns a copy that has no ties to it. */
GstBuffer *gst_nsr_buffer_detach (GstBuffer *buffer);

/* The contents of `buffer`, which stays referenced and mapped. NULL if it cannot be read. */
GBytes *gst_nsr_buffer_to_bytes (GstBuffer *buffer);

/* Takes `buffer`, and returns its whole frames, with the bytes in `*partial` before them; NULL if
 * that is less than a frame. The bytes that are left over go to `*partial`, which may be NULL. */
GstBuffer *gst_nsr_buffer_align (GstBuffer *buffer, gsize frame_size, GstMemory **partial);

/* Read-only digital silence. */
GstMemory *gst_nsr_silence_new (const GstAudioFormatInfo *format, gsize size);
