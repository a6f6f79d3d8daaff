/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How the CPU reads one sample of each format. With a constant format each function folds to a few
 * instructions. */
#pragma once

#include <math.h>
#include <string.h>

#include "nsr/nsr.h"

#define NSR_INLINE static inline __attribute__ ((always_inline))
#define NSR_CACHE_LINE 64

#define NSR_FOR_EACH_FORMAT(X)                                                                     \
  X (S8) X (U8) X (S16) X (S24) X (S24_32) X (S32) X (F16) X (F32) X (F64)
#define NSR_N_FORMATS (NSR_FORMAT_F64 + 1)

#define NSR_LOAD(type, address)                                                                    \
  ({                                                                                               \
    type loaded;                                                                                   \
    memcpy (&loaded, address, sizeof loaded);                                                      \
    loaded;                                                                                        \
  })

NSR_INLINE gsize
nsr_sample_size (NsrFormat format)
{
  switch (format) {
  case NSR_FORMAT_S8:
  case NSR_FORMAT_U8:
    return 1;
  case NSR_FORMAT_S16:
  case NSR_FORMAT_F16:
    return 2;
  case NSR_FORMAT_S24:
    return 3;
  case NSR_FORMAT_S24_32:
  case NSR_FORMAT_S32:
  case NSR_FORMAT_F32:
    return 4;
  case NSR_FORMAT_F64:
    return 8;
  }
  return 0;
}

/* The byte that digital silence consists of. */
NSR_INLINE guint8
nsr_silent_byte (NsrFormat format)
{
  return format == NSR_FORMAT_U8 ? 0x80 : 0;
}

/* What scales the square of nsr_sample_value() to full scale 1.0. */
NSR_INLINE gdouble
nsr_square_scale (NsrFormat format)
{
  switch (format) {
  case NSR_FORMAT_S8:
  case NSR_FORMAT_U8:
    return 0x1p-14;
  case NSR_FORMAT_S16:
    return 0x1p-30;
  case NSR_FORMAT_S24:
  case NSR_FORMAT_S24_32:
  case NSR_FORMAT_S32:
    return 0x1p-62;
  default:
    return 1;
  }
}

/* NaN comes out as infinity. */
NSR_INLINE gdouble
nsr_half_value (guint16 half)
{
  const guint64 exponent = half >> 10 & 31, fraction = half & 1023;
  const guint64 bits = (exponent + 1023 - 15) << 52 | fraction << 42;
  gdouble size = exponent == 31 ? INFINITY : NSR_LOAD (gdouble, &bits);

  if (exponent == 0)
    size = (gdouble) fraction * 0x1p-24;
  return half >> 15 ? -size : size;
}

/* The sample at `at`, unscaled. 24-bit samples are read as 32-bit ones. */
NSR_INLINE gdouble
nsr_sample_value (NsrFormat format, const guint8 *at)
{
  const guint low = G_BYTE_ORDER == G_LITTLE_ENDIAN ? 0 : 2;

  switch (format) {
  case NSR_FORMAT_S8:
    return (gint8) *at;
  case NSR_FORMAT_U8:
    return *at - 128;
  case NSR_FORMAT_S16:
    return NSR_LOAD (gint16, at);
  case NSR_FORMAT_S24:
    return (gint32) ((guint32) at[2 - low] << 24 | at[1] << 16 | at[low] << 8);
  case NSR_FORMAT_S24_32:
    return (gint32) (NSR_LOAD (guint32, at) << 8);
  case NSR_FORMAT_S32:
    return NSR_LOAD (gint32, at);
  case NSR_FORMAT_F16:
    return nsr_half_value (NSR_LOAD (guint16, at));
  case NSR_FORMAT_F32:
    return NSR_LOAD (gfloat, at);
  default:
    return NSR_LOAD (gdouble, at);
  }
}
