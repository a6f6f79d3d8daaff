/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "media.h"

#include <malloc.h>
#include <sys/resource.h>

#include "input-scan.h"

G_DEFINE_QUARK (gst - nsr - media - error, media_error)

void
media_init (void)
{
  ffmpeg_init ();
#ifdef __GLIBC__
  /* Blocks come and go in waves, and giving their memory back each time costs a tenth of a run. */
  mallopt (M_TRIM_THRESHOLD, 64 << 20);
  mallopt (M_MMAP_THRESHOLD, 4 << 20);
  /* FFmpeg's many aligned allocations leave scraps in the fast bins, which cost another tenth. */
  mallopt (M_MXFAST, 0);
  /* Each thread's own arena would reserve 64 MiB of a capped address space. */
  struct rlimit cap;
  if (getrlimit (RLIMIT_AS, &cap) == 0 && cap.rlim_cur != RLIM_INFINITY)
    mallopt (M_ARENA_MAX, 1);
#endif
}

gboolean
media_is_audio (const gchar *path)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (InputBytes) bytes = input_bytes_open (path, NULL, NULL, &error);
  if (bytes && !container_is_evident (bytes, path))
    return !input_bytes_check (bytes, NULL);
  g_autoptr (Container) container = bytes ? container_open (bytes, path, 0, &error) : NULL;
  return container || !g_error_matches (error, MEDIA_ERROR, MEDIA_ERROR_NOT_AUDIO);
}

gboolean
media_list (const MediaInput *input, MediaReport *report, GError **error)
{
  g_autoptr (InputScan) scan = input_scan_open (input, report, error);
  if (!scan || !input_scan_run (scan, &(ScanPass){.action = "pass"}, error))
    return FALSE;
  input_scan_advise (scan);
  return TRUE;
}
