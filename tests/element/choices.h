/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns bytes, from a fuzzer or a seed, into the choices that make up a scenario. */
#pragma once

#include <gst/gst.h>

/* When the bytes run out, each choice is the first. */
typedef struct {
  const guint8 *bytes;
  gsize left;
} Choices;

#define PICK(choices, array) (array)[choose (choices, G_N_ELEMENTS (array))]

/* From 0 to `count` - 1. */
static inline guint
choose (Choices *choices, guint count)
{
  if (choices->left == 0)
    return 0;
  choices->left--;
  return *choices->bytes++ % count;
}

static inline gboolean
one_in (Choices *choices, guint count)
{
  return choose (choices, count) == count - 1;
}

/* From 0 to 1023, and small as often as large. */
static inline guint
choose_length (Choices *choices)
{
  const guint length = choose (choices, 256) * 4 + 3;

  return length >> choose (choices, 8);
}

/* Up to about 0.1 s. */
static inline GstClockTime
choose_time (Choices *choices, guint zero_one_in)
{
  return choose (choices, zero_one_in) == 0 ? 0 : choose_length (choices) * 100 * GST_USECOND;
}
