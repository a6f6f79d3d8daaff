/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Linked into a test, this keeps the sanitizers from reporting what GLib and GStreamer do. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <gst/gst.h>

#ifdef NSR_ASAN
#include <sanitizer/lsan_interface.h>

/* GStreamer 1.22 leaks a factory when it starts a tracer. */
__attribute__ ((constructor)) static void
start_gstreamer_unwatched (void)
{
  __lsan_disable ();
  gst_init (NULL, NULL);
  __lsan_enable ();
}
#endif

#ifdef NSR_TSAN
#include <sanitizer/tsan_interface.h>

/* GLib builds its locks on futexes, which TSan does not see. These take their place everywhere but
 * in GLib itself, and tell TSan what they do. */
#define IN_GLIB(function) ((__typeof__ (&(function))) dlsym (RTLD_NEXT, #function))

void
g_mutex_lock (GMutex *mutex)
{
  IN_GLIB (g_mutex_lock) (mutex);
  __tsan_acquire (mutex);
}

void
g_mutex_unlock (GMutex *mutex)
{
  __tsan_release (mutex);
  IN_GLIB (g_mutex_unlock) (mutex);
}

void
g_cond_wait (GCond *cond, GMutex *mutex)
{
  __tsan_release (mutex);
  IN_GLIB (g_cond_wait) (cond, mutex);
  __tsan_acquire (mutex);
}
#endif
