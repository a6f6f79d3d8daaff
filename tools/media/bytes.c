/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fail.h"

#define BUFFER_SIZE (32 * 1024)
#define IDLE_MS 100

struct InputBytes {
  gint file;     /* or the spool; -1 if that could not be made */
  gint64 origin; /* where the input starts in `file` */
  gint64 size;   /* of the input's part in `file` */
  gint64 position;

  gint pipe;    /* -1 for a file */
  gint64 piped; /* bytes read from it */
  gboolean spooling;
  gint spool_errno;
  void (*waiting) (gpointer data);
  gpointer data;

  GError *error;
};

/* /tmp is often in memory. */
static const gchar *
spool_folder (void)
{
  return g_getenv ("TMPDIR") ? g_get_tmp_dir () : "/var/tmp";
}

/* A failure matters only once a byte is needed again. */
static void
start_spool (InputBytes *self)
{
  g_autofree gchar *path = g_build_filename (spool_folder (), "gst-nsr-XXXXXX", NULL);
  self->file = g_mkstemp_full (path, O_RDWR | O_CLOEXEC, 0600);
  self->spooling = self->file >= 0;
  if (self->spooling)
    unlink (path);
  else
    self->spool_errno = errno;
}

static void
add_to_spool (InputBytes *self, const guint8 *bytes, gint size)
{
  while (self->spooling && size > 0) {
    const gssize written = write (self->file, bytes, size);
    if (written < 0) {
      self->spool_errno = errno;
      self->spooling = FALSE;
      return;
    }
    self->size += written;
    bytes += written;
    size -= written;
  }
}

static gint
fail_to_read (InputBytes *self)
{
  if (!self->error)
    fail (&self->error, "cannot be read: %s", g_strerror (errno));
  return AVERROR (EIO);
}

static gint
fail_to_go_back (InputBytes *self)
{
  if (!self->error && self->spool_errno)
    fail (&self->error, "cannot be copied to %s, to be read twice: %s; TMPDIR sets that folder",
          spool_folder (), g_strerror (self->spool_errno));
  return AVERROR (ESPIPE);
}

static gint
read_pipe (InputBytes *self, guint8 *bytes, gint size)
{
  struct pollfd readable = {.fd = self->pipe, .events = POLLIN};
  while (poll (&readable, 1, IDLE_MS) <= 0) {
    if (self->waiting)
      self->waiting (self->data);
  }
  const gssize count = read (self->pipe, bytes, size);
  if (count <= 0)
    return count < 0 ? fail_to_read (self) : AVERROR_EOF;
  self->piped += count;
  add_to_spool (self, bytes, count);
  return count;
}

static int
read_bytes (void *data, uint8_t *bytes, int size)
{
  InputBytes *self = data;
  gint count;
  if (self->pipe < 0 || self->position < self->size) {
    count = pread (self->file, bytes, size, self->origin + self->position);
    if (count <= 0)
      return count < 0 ? fail_to_read (self) : AVERROR_EOF;
  } else if (self->position < self->piped) {
    return fail_to_go_back (self);
  } else if ((count = read_pipe (self, bytes, size)) < 0) {
    return count;
  }
  self->position += count;
  return count;
}

/* FFmpeg skips forward in a pipe by reading, and comes here only to go back. */
static int64_t
seek_bytes (void *data, int64_t offset, int whence)
{
  InputBytes *self = data;
  if (whence & AVSEEK_SIZE)
    return input_bytes_get_size (self);
  if ((whence & ~AVSEEK_FORCE) != SEEK_SET || offset < 0)
    return AVERROR (EINVAL);
  if (self->pipe >= 0 && offset >= self->size && offset != self->piped)
    return fail_to_go_back (self);
  return self->position = offset;
}

InputBytes *
input_bytes_open (const gchar *path, void (*waiting) (gpointer data), gpointer data, GError **error)
{
  g_autoptr (InputBytes) self = g_new (InputBytes, 1);
  *self = (InputBytes){.pipe = -1, .waiting = waiting, .data = data};
  self->file = g_str_equal (path, "-") ? dup (STDIN_FILENO) : open (path, O_RDONLY | O_CLOEXEC);
  struct stat status;
  if (self->file < 0 || fstat (self->file, &status) != 0) {
    fail (error, "cannot be read: %s", g_strerror (errno));
    return NULL;
  }
  if (S_ISDIR (status.st_mode)) {
    fail (error, "is a folder");
    return NULL;
  }
  if (S_ISREG (status.st_mode)) {
    self->origin = lseek (self->file, 0, SEEK_CUR);
    self->size = MAX (status.st_size - self->origin, 0);
  } else {
    self->pipe = self->file;
    start_spool (self);
  }
  return g_steal_pointer (&self);
}

void
input_bytes_free (InputBytes *self)
{
  if (self->file >= 0)
    close (self->file);
  if (self->pipe >= 0)
    close (self->pipe);
  g_clear_error (&self->error);
  g_free (self);
}

AVIOContext *
input_bytes_start (InputBytes *self)
{
  AVIOContext *io =
      ffmpeg_allocated (avio_alloc_context (ffmpeg_allocated (av_malloc (BUFFER_SIZE)), BUFFER_SIZE,
                                            0, self, read_bytes, NULL, seek_bytes));
  /* Otherwise demuxers would look at the end first, which a live pipe never reaches. */
  if (self->pipe >= 0)
    io->seekable = 0;
  self->position = 0;
  return io;
}

gint
input_bytes_peek (InputBytes *self, gint64 offset, gpointer bytes, gint size)
{
  const gssize count = pread (self->file, bytes, size, self->origin + offset);
  return MAX (count, 0);
}

gboolean
input_bytes_is_pipe (const InputBytes *self)
{
  return self->pipe >= 0;
}

gboolean
input_bytes_is_file (const InputBytes *self)
{
  return self->pipe < 0 && self->piped == 0;
}

gint64
input_bytes_get_size (const InputBytes *self)
{
  return self->pipe < 0 ? self->size : 0;
}

gboolean
input_bytes_is_empty (const InputBytes *self)
{
  return self->size == 0 && self->piped == 0;
}

void
input_bytes_stop_spooling (InputBytes *self)
{
  self->spooling = FALSE;
}

gboolean
input_bytes_spool_all (InputBytes *self, GError **error)
{
  guint8 bytes[BUFFER_SIZE];
  while (self->spooling && read_pipe (self, bytes, sizeof bytes) > 0)
    continue;
  if (!self->spooling)
    fail_to_go_back (self);
  close (self->pipe);
  self->pipe = -1;
  return input_bytes_check (self, error);
}

gboolean
input_bytes_check (const InputBytes *self, GError **error)
{
  if (self->error)
    g_propagate_error (error, g_error_copy (self->error));
  return !self->error;
}
