/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Samples as numbers in their format's own units: 24-bit ones count in 24 bits, and U8 ones from
 * 128. */
#pragma once

#include "nsr/sample.h"

#define NSR_STORE(type, address, value)                                                            \
  G_STMT_START                                                                                     \
  {                                                                                                \
    const type stored = (type) (value);                                                            \
    memcpy (address, &stored, sizeof stored);                                                      \
  }                                                                                                \
  G_STMT_END

/* What turns nsr_sample_value() into units. */
NSR_INLINE gdouble
nsr_unit_scale (NsrFormat format)
{
  return format == NSR_FORMAT_S24 || format == NSR_FORMAT_S24_32 ? 0x1p-8 : 1;
}

NSR_INLINE gdouble
nsr_sample_units (NsrFormat format, const guint8 *at)
{
  return nsr_sample_value (format, at) * nsr_unit_scale (format);
}

NSR_INLINE gdouble
nsr_full_scale_units (NsrFormat format)
{
  return nsr_unit_scale (format) / sqrt (nsr_square_scale (format));
}

static inline guint16
nsr_half_toward_zero (gfloat value)
{
  const guint32 bits = NSR_LOAD (guint32, &value), sign = bits >> 16 & 0x8000;
  const gfloat size = fabsf (value);

  if (!(size < INFINITY))
    return sign | 0x7c00;
  if (size < 0x1p-14F)
    return sign | (guint32) (size * 0x1p24F);
  return sign | MIN (((bits & 0x7fffffff) >> 13) - ((127 - 15) << 10), 0x7bff);
}

NSR_INLINE gint32
nsr_saturate (gdouble value, guint bits)
{
  const gdouble range = (gdouble) (1U << (bits - 1));

  return (gint32) CLAMP (value, -range, range - 1);
}

/* Integers saturate. They and F16 are rounded toward zero. */
NSR_INLINE void
nsr_store_units (NsrFormat format, guint8 *at, gdouble value)
{
  const guint low = G_BYTE_ORDER == G_LITTLE_ENDIAN ? 0 : 2;

  switch (format) {
  case NSR_FORMAT_S8:
  case NSR_FORMAT_U8:
    *at = (guint8) (nsr_saturate (value, 8) + nsr_silent_byte (format));
    break;
  case NSR_FORMAT_S16:
    NSR_STORE (gint16, at, nsr_saturate (value, 16));
    break;
  case NSR_FORMAT_S24:
    at[low] = (guint8) nsr_saturate (value, 24);
    at[1] = (guint8) ((guint32) nsr_saturate (value, 24) >> 8);
    at[2 - low] = (guint8) ((guint32) nsr_saturate (value, 24) >> 16);
    break;
  case NSR_FORMAT_S24_32:
  case NSR_FORMAT_S32:
    NSR_STORE (gint32, at, nsr_saturate (value, format == NSR_FORMAT_S32 ? 32 : 24));
    break;
  case NSR_FORMAT_F16:
    NSR_STORE (guint16, at, nsr_half_toward_zero ((gfloat) value));
    break;
  case NSR_FORMAT_F32:
    NSR_STORE (gfloat, at, value);
    break;
  default:
    NSR_STORE (gdouble, at, value);
  }
}
