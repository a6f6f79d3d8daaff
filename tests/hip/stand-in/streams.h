/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Streams that do their work as late as the rules allow: when something waits for it. So a
 * missing wait shows as a wrong result, or as a use of freed memory. */
#pragma once

#include "tests/hip/stand-in/fibres.h"

#include <glib.h>

typedef struct {
  GQueue work;
  guint64 done; /* the pieces of work that have left the queue */
  gint device;
} Stream;

/* A point in a stream. */
typedef struct {
  Stream *stream;
  guint64 count;
} Event;

void stream_launch (Stream *stream, const Kernel *kernel, gconstpointer argument, FibreIndex grid);
void stream_copy (Stream *stream, gpointer to, gconstpointer from, gsize size);
void stream_fill (Stream *stream, gpointer to, guchar byte, gsize size);
void stream_await (Stream *stream, Event event);

Event stream_end (Stream *stream);
/* Does all work up to the event. */
void event_reach (Event event);
