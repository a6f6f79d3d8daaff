/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stretches of an input's timeline. An array of them is in order, and none overlap. */
#pragma once

#include <gst/gst.h>

typedef struct {
  GstClockTime start, end;
} Span;
