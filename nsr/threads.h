/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Work on several threads at once. */
#pragma once

#include <glib.h>

/* How many threads pay for this many bytes of audio: at least 1, and at most `wanted`, where 0
 * stands for one a processor. */
guint nsr_threads_count (guint wanted, guint64 bytes);
/* Calls `work` on each of `count` tasks, which lie `size` bytes apart, and waits for them all. The
 * caller does the first, and any that gets no thread. */
void nsr_threads_run (GThreadFunc work, gpointer tasks, gsize size, guint count);
