/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "output-set.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fail.h"

struct OutputFile {
  gchar *path;
  gchar *hidden_path;
  FILE *stream;
  off_t size;      /* -1 until it is closed */
  gboolean unused; /* the file in its place is kept */
};

struct OutputSet {
  gchar *path;
  gboolean numbered;
  Existing existing;
  GPtrArray *files;
  guint committed;
  /* Holds the lock on the first hidden file, which tells other processes that it is no leftover. */
  gint claim;
};

static GHashTable *protected_identities;
static sigset_t ending_signals;

static GMutex lock;
static GHashTable *uncommitted; /* hidden paths */

/* The same for every name of a file. */
static gchar *
identity_of (const struct stat *status)
{
  return g_strdup_printf ("%ju:%ju", (uintmax_t) status->st_dev, (uintmax_t) status->st_ino);
}

static void
remove_file (gpointer path, gpointer value, gpointer data)
{
  unlink (path);
}

static gpointer
await_ending_signal (gpointer data)
{
  gint number;
  sigwait (&ending_signals, &number);
  /* Never unlocked, so that no job starts another file. */
  g_mutex_lock (&lock);
  g_hash_table_foreach (uncommitted, remove_file, NULL);
  signal (number, SIG_DFL);
  pthread_sigmask (SIG_UNBLOCK, &ending_signals, NULL);
  raise (number);
  return NULL;
}

void
output_sets_init (void)
{
  uncommitted = g_hash_table_new (NULL, NULL);
  protected_identities = g_hash_table_new (g_str_hash, g_str_equal);

  /* These become errors of the write that caused them. */
  signal (SIGPIPE, SIG_IGN);
  signal (SIGXFSZ, SIG_IGN);
  sigemptyset (&ending_signals);
  sigaddset (&ending_signals, SIGINT);
  sigaddset (&ending_signals, SIGTERM);
  const gboolean under_nohup = signal (SIGHUP, SIG_IGN) == SIG_IGN;
  if (!under_nohup)
    sigaddset (&ending_signals, SIGHUP);
  pthread_sigmask (SIG_BLOCK, &ending_signals, NULL);
  g_thread_unref (g_thread_new ("signals", await_ending_signal, NULL));
}

void
output_sets_protect (const gchar *path)
{
  struct stat status;
  if ((g_str_equal (path, "-") ? fstat (STDIN_FILENO, &status) : stat (path, &status)) != 0)
    return;
  g_autofree gchar *identity = identity_of (&status);
  if (!g_hash_table_contains (protected_identities, identity))
    g_hash_table_add (protected_identities, g_steal_pointer (&identity));
}

gboolean
output_sets_protects (const gchar *path)
{
  struct stat status;
  g_autofree gchar *identity = stat (path, &status) == 0 ? identity_of (&status) : NULL;
  return identity && g_hash_table_contains (protected_identities, identity);
}

gchar *
output_piece_path (const gchar *path, guint index)
{
  const gchar *dot = strrchr (path, '.');
  return g_strdup_printf ("%.*s-%03u%s", (gint) (dot - path), path, index, dot);
}

const gchar *
output_file_path (const OutputFile *self)
{
  return self->path;
}

FILE *
output_file_stream (const OutputFile *self)
{
  return self->stream;
}

gboolean
output_file_fail (const OutputFile *self, const gchar *cause, GError **error)
{
  return fail (error, "cannot write %s: %s", self->path, cause);
}

gboolean
output_file_close (OutputFile *self, GError **error)
{
  /* A replacement keeps the permissions, where the file system has any. */
  struct stat status;
  if (stat (self->path, &status) == 0)
    fchmod (fileno (self->stream), status.st_mode & 0777);
  if (fclose (g_steal_pointer (&self->stream)) != 0 || stat (self->hidden_path, &status) != 0)
    return output_file_fail (self, g_strerror (errno), error);
  self->size = status.st_size;
  return TRUE;
}

static void
free_file (gpointer data)
{
  OutputFile *self = data;
  g_clear_pointer (&self->stream, fclose);
  g_mutex_lock (&lock);
  if (g_hash_table_remove (uncommitted, self->hidden_path))
    unlink (self->hidden_path);
  g_mutex_unlock (&lock);
  g_free (self->hidden_path);
  g_free (self->path);
  g_free (self);
}

OutputSet *
output_set_new (const gchar *path, gboolean numbered, Existing existing)
{
  OutputSet *self = g_new (OutputSet, 1);
  *self = (OutputSet){.path = g_strdup (path),
                      .numbered = numbered,
                      .existing = existing,
                      .files = g_ptr_array_new_with_free_func (free_file),
                      .claim = -1};
  return self;
}

static gboolean
check_place (const OutputSet *self, OutputFile *file, GError **error)
{
  struct stat status;
  file->unused = FALSE;
  if (lstat (file->path, &status) != 0)
    return errno == ENOENT || output_file_fail (file, g_strerror (errno), error);
  if (output_sets_protects (file->path))
    return output_file_fail (file, "it is an input, which is never overwritten", error);
  if (stat (file->path, &status) == 0 && !S_ISREG (status.st_mode))
    return output_file_fail (file, "it is not a regular file", error);
  if (self->existing == EXISTING_REFUSE)
    return output_file_fail (file, "it exists; --force replaces it", error);
  file->unused = self->existing == EXISTING_KEEP;
  return !file->unused || file->size < 0 || file->size == status.st_size ||
         output_file_fail (
             file, "it exists, but these options did not make it; --force replaces it", error);
}

/* A checksum keeps it short, however long the name is. */
static gchar *
hidden_path_of (const gchar *path)
{
  g_autofree gchar *folder = g_path_get_dirname (path);
  g_autofree gchar *name = g_path_get_basename (path);
  g_autofree gchar *checksum = g_compute_checksum_for_string (G_CHECKSUM_MD5, name, -1);
  return g_strconcat (folder, "/.gst-nsr-", checksum, NULL);
}

/* Whether this process alone now has the file at `path`. Some file systems have no locks. */
static gboolean
claim (gint fd, const gchar *path)
{
  struct stat opened, named;
  return (flock (fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) && fstat (fd, &opened) == 0 &&
         lstat (path, &named) == 0 && opened.st_ino == named.st_ino;
}

static void
remove_leftover (const gchar *hidden_path)
{
  const gint fd = open (hidden_path, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (fd < 0)
    return;
  if (claim (fd, hidden_path))
    unlink (hidden_path);
  close (fd);
}

static gboolean
create_hidden_file (OutputSet *self, OutputFile *file, GError **error)
{
  static const gchar busy[] = "another job is writing it";
  g_autofree gchar *folder = g_path_get_dirname (file->path);
  if (!g_file_test (folder, G_FILE_TEST_IS_DIR) && g_mkdir_with_parents (folder, 0777) != 0)
    return fail (error, "cannot make the folder %s: %s", folder, g_strerror (errno));
  remove_leftover (file->hidden_path);

  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);
  const gint fd = open (file->hidden_path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (fd < 0)
    return output_file_fail (file, errno == EEXIST ? busy : g_strerror (errno), error);
  file->stream = fdopen (fd, "w+b");
  if (!claim (fd, file->hidden_path))
    return output_file_fail (file, busy, error);
  g_hash_table_add (uncommitted, file->hidden_path);
  if (self->claim < 0)
    self->claim = fcntl (fd, F_DUPFD_CLOEXEC, 0);
  return file->stream || output_file_fail (file, g_strerror (errno), error);
}

OutputFile *
output_set_open (OutputSet *self, GError **error)
{
  OutputFile *file = g_new0 (OutputFile, 1);
  file->path =
      self->numbered ? output_piece_path (self->path, self->files->len) : g_strdup (self->path);
  file->hidden_path = hidden_path_of (file->path);
  file->size = -1;
  g_ptr_array_add (self->files, file);
  return check_place (self, file, error) && create_hidden_file (self, file, error) ? file : NULL;
}

static gboolean
put_in_place (OutputFile *file, GError **error)
{
  if ((file->unused ? unlink (file->hidden_path) : rename (file->hidden_path, file->path)) != 0)
    return output_file_fail (file, g_strerror (errno), error);
  g_hash_table_remove (uncommitted, file->hidden_path);
  return TRUE;
}

gboolean
output_set_commit (OutputSet *self, GError **error)
{
  OutputFile **files = (OutputFile **) self->files->pdata;
  const guint first = self->committed;
  guint end = first;
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);
  /* A file may have appeared meanwhile, as another job's does where names ignore case. */
  for (; end < self->files->len && files[end]->size >= 0; end++) {
    if (!check_place (self, files[end], error))
      return FALSE;
  }
  /* An old first piece would vouch for a mixture of old and new ones. */
  if (end - first > 1 && self->existing == EXISTING_REPLACE)
    unlink (files[first]->path);
  for (guint i = end; i > first; i--) {
    if (!put_in_place (files[i - 1], error))
      return FALSE;
  }
  self->committed = end;
  return TRUE;
}

void
output_set_free (OutputSet *self)
{
  g_ptr_array_unref (self->files);
  if (self->claim >= 0)
    close (self->claim);
  g_free (self->path);
  g_free (self);
}
