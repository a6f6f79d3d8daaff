/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/level/subtract.h"

#include "nsr/level/units.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* Both stay in the first-level cache. */
#define ROW_BYTES 1024
#define RESULT_BYTES 16384
#define PREFETCH_BYTES 4096

/* Does the bulk of the two usual formats without widening them, and returns the bytes done. */
NSR_INLINE gsize
subtract_vectors (NsrFormat format, const guint8 *data, const guint8 *row, gsize size,
                  guint8 *result)
{
  gsize at = 0;

#ifdef __SSE2__
  if (format != NSR_FORMAT_S16 && format != NSR_FORMAT_F32)
    return 0;
#pragma GCC unroll 4
  for (; at < size / 16 * 16; at += 16) {
    if (format == NSR_FORMAT_S16) {
      const __m128i samples = NSR_LOAD (__m128i, data + at);

      NSR_STORE (__m128i, result + at,
                 _mm_andnot_si128 (_mm_cmpeq_epi16 (samples, _mm_setzero_si128 ()),
                                   _mm_subs_epi16 (samples, NSR_LOAD (__m128i, row + at))));
    } else {
      const __m128 samples = NSR_LOAD (__m128, data + at);

      NSR_STORE (__m128, result + at,
                 _mm_andnot_ps (_mm_cmpeq_ps (samples, _mm_setzero_ps ()),
                                _mm_sub_ps (samples, NSR_LOAD (__m128, row + at))));
    }
  }
#endif
  return at;
}

NSR_INLINE void
subtract (NsrFormat format, const guint8 *restrict data, const guint8 *restrict row, gsize size,
          guint8 *restrict result)
{
  for (gsize at = subtract_vectors (format, data, row, size, result); at < size;
       at += nsr_sample_size (format)) {
    const gdouble sample = nsr_sample_units (format, data + at);

    nsr_store_units (format, result + at,
                     sample - (sample == 0 ? 0 : nsr_sample_units (format, row + at)));
  }
}

static void
subtract_row (NsrFormat format, const guint8 *data, const guint8 *row, gsize size, guint8 *result)
{
#define SUBTRACT(name)                                                                             \
  case NSR_FORMAT_##name:                                                                          \
    subtract (NSR_FORMAT_##name, data, row, size, result);                                         \
    break;
  switch (format) {
    NSR_FOR_EACH_FORMAT (SUBTRACT)
  }
}

static gsize
frame_size_of (const NsrSubtractor *subtractor)
{
  return nsr_sample_size (subtractor->format) * subtractor->channels;
}

void
nsr_subtractor_init (NsrSubtractor *subtractor, const NsrShape *shape)
{
  const gsize frame_size = nsr_sample_size (shape->format) * shape->channels;

  *subtractor = (NsrSubtractor){
      .format = shape->format,
      .channels = shape->channels,
      .row_frames = MAX (ROW_BYTES / frame_size, 1),
      .most_frames = MAX (RESULT_BYTES / frame_size / shape->cell, 1) * shape->cell,
  };
}

void
nsr_subtractor_clear (NsrSubtractor *subtractor)
{
  g_clear_pointer (&subtractor->row, g_free);
  g_clear_pointer (&subtractor->result, g_free);
}

void
nsr_subtractor_set (NsrSubtractor *subtractor, const NsrOffset *offsets)
{
  const gsize size = nsr_sample_size (subtractor->format), frame_size = frame_size_of (subtractor);

  if (!subtractor->row) {
    subtractor->row = g_malloc (subtractor->row_frames * frame_size);
    subtractor->result = g_malloc (subtractor->most_frames * frame_size);
  }
  for (guint c = 0; c < subtractor->channels; c++)
    nsr_store_units (subtractor->format, subtractor->row + c * size, offsets[c].value);
  for (gsize done = 1; done < subtractor->row_frames; done *= 2)
    memcpy (subtractor->row + done * frame_size, subtractor->row,
            MIN (done, subtractor->row_frames - done) * frame_size);
}

const guint8 *
nsr_subtractor_run (NsrSubtractor *subtractor, const guint8 *data, gsize frames)
{
  const gsize size = frames * frame_size_of (subtractor);
  const gsize row_size = subtractor->row_frames * frame_size_of (subtractor);

  for (gsize at = 0; at < size; at += row_size) {
    for (gsize line = 0; line < ROW_BYTES; line += NSR_CACHE_LINE)
      __builtin_prefetch (data + at + line + PREFETCH_BYTES);
    subtract_row (subtractor->format, data + at, subtractor->row, MIN (row_size, size - at),
                  subtractor->result + at);
  }
  return subtractor->result;
}
