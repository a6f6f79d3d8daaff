/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/threads.h"

/* Less audio than this is read faster than a thread starts. */
#define MIN_THREAD_BYTES (1024 * 1024)

guint
nsr_threads_count (guint wanted, guint64 bytes)
{
  const guint64 useful = bytes / MIN_THREAD_BYTES;

  if (useful < 2)
    return 1;
  return MIN (useful, wanted > 0 ? wanted : g_get_num_processors ());
}

void
nsr_threads_run (GThreadFunc work, gpointer tasks, gsize size, guint count)
{
  g_autofree GThread **threads = g_new0 (GThread *, count - 1);

  for (guint i = 1; i < count; i++)
    threads[i - 1] = g_thread_try_new ("nsr-batch", work, (guint8 *) tasks + i * size, NULL);
  work (tasks);
  for (guint i = 1; i < count; i++) {
    if (threads[i - 1])
      g_thread_join (threads[i - 1]);
    else
      work ((guint8 *) tasks + i * size);
  }
}
