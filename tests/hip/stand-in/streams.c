/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/hip/stand-in/streams.h"

#include <string.h>

#include "tests/hip/stand-in/stand-in.h"

typedef struct {
  Event awaited;
  const Kernel *kernel;
  gpointer argument;
  FibreIndex grid;
  gpointer to;
  gconstpointer from; /* NULL fills with `byte` */
  guchar byte;
  gsize size;
} Work;

static void
queue (Stream *stream, Work work)
{
  g_queue_push_tail (&stream->work, g_memdup2 (&work, sizeof work));
}

void
stream_launch (Stream *stream, const Kernel *kernel, gconstpointer argument, FibreIndex grid)
{
  gpointer copy = g_memdup2 (argument, kernel->argument_size);

  queue (stream, (Work){.kernel = kernel, .argument = copy, .grid = grid});
}

void
stream_copy (Stream *stream, gpointer to, gconstpointer from, gsize size)
{
  queue (stream, (Work){.to = to, .from = from, .size = size});
}

void
stream_fill (Stream *stream, gpointer to, guchar byte, gsize size)
{
  queue (stream, (Work){.to = to, .byte = byte, .size = size});
}

void
stream_await (Stream *stream, Event event)
{
  queue (stream, (Work){.awaited = event});
}

Event
stream_end (Stream *stream)
{
  return (Event){stream, stream->done + stream->work.length};
}

void
event_reach (Event event) // NOLINT(misc-no-recursion): as deep as there are streams
{
  while (event.stream && event.stream->done < event.count) {
    g_autofree Work *work = g_queue_pop_head (&event.stream->work);

    event_reach (work->awaited);
    stand_in_state.launches_done += work->kernel != NULL;
    if (work->kernel)
      fibres_run_grid (work->kernel, work->argument, work->grid);
    else if (work->from)
      memcpy (work->to, work->from, work->size);
    else if (work->to)
      memset (work->to, work->byte, work->size);
    g_free (work->argument);
    event.stream->done++;
  }
}
