/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Copies one unbroken stretch of an input, whose regions an earlier pass has found. The element's
 * own trim has to hold each pause until it knows whether sound follows; this holds nothing. */
#pragma once

#include "pieces.h"

/* Runs a pass, and writes a file for each of the `count` spans, which touch. `whole` is the span of
 * all the input's audio. An end at which audio is cut off fades for `fade_time`. */
gboolean excerpt_write (Reader *reader, Pieces *pieces, const Span *spans, guint count, Span whole,
                        GstClockTime fade_time, GError **error);
