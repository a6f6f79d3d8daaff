/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "shared-log.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fail.h"

/* For this process's own threads, since some file systems have no locks. */
static GMutex lock;

static gboolean
fail_to_write (const gchar *path, const gchar *cause, GError **error)
{
  return fail (error, "cannot write %s: %s", path, cause);
}

/* Returns a descriptor that holds the lock, or -1. On NFS, taking the lock also refreshes what
 * this machine knows of the file's size. */
static gint
open_locked (const gchar *path, struct stat *status, GError **error)
{
  if (stat (path, status) != 0) {
    g_autofree gchar *folder = g_path_get_dirname (path);
    g_mkdir_with_parents (folder, 0777);
  } else if (!S_ISREG (status->st_mode)) {
    fail_to_write (path, "it is not a regular file", error);
    return -1;
  }

  for (;;) {
    const gint fd = open (path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0) {
      fail_to_write (path, g_strerror (errno), error);
      return -1;
    }
    flock (fd, LOCK_EX);
    /* Whoever had the lock may have replaced the file. */
    struct stat named;
    if (fstat (fd, status) == 0 && stat (path, &named) == 0 && named.st_ino == status->st_ino)
      return fd;
    close (fd);
  }
}

static gboolean
write_all (gint fd, const gchar *bytes, gsize size)
{
  for (gssize count; size > 0; bytes += count, size -= count) {
    if ((count = write (fd, bytes, size)) < 0)
      return FALSE;
  }
  return TRUE;
}

gboolean
shared_log_append (const gchar *path, const GString *lines, GError **error)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);
  struct stat status;
  const gint fd = open_locked (path, &status, error);
  if (fd < 0)
    return FALSE;

  /* A process that was killed may have left half a line. */
  gchar last;
  const gboolean torn =
      status.st_size > 0 && pread (fd, &last, 1, status.st_size - 1) == 1 && last != '\n';
  gint problem = write_all (fd, "\n", torn) && write_all (fd, lines->str, lines->len) ? 0 : errno;
  if (problem && ftruncate (fd, status.st_size) != 0)
    problem = errno;
  if (close (fd) != 0 && !problem)
    problem = errno;
  return !problem || fail_to_write (path, g_strerror (problem), error);
}

static gboolean
filter_locked (const gchar *path, gint fd, const struct stat *status, SharedLogFilter filter,
               gpointer data, GError **error)
{
  g_autoptr (GMappedFile) file = g_mapped_file_new_from_fd (fd, FALSE, error);
  if (!file)
    return FALSE;
  const gsize size = g_mapped_file_get_length (file);
  g_autoptr (GString) text = g_string_new_len (g_mapped_file_get_contents (file), size);
  if (!filter (text, data, error))
    return FALSE;
  g_autofree gchar *target = realpath (path, NULL);
  return text->len == size ||
         g_file_set_contents_full (target ? target : path, text->str, text->len,
                                   G_FILE_SET_CONTENTS_CONSISTENT, status->st_mode & 0777, error);
}

gboolean
shared_log_filter (const gchar *path, SharedLogFilter filter, gpointer data, GError **error)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);
  struct stat status;
  const gint fd = open_locked (path, &status, error);
  if (fd < 0)
    return FALSE;
  const gboolean filtered = filter_locked (path, fd, &status, filter, data, error);
  close (fd);
  return filtered;
}
