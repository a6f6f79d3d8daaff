/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <sys/stat.h>
#include <unistd.h>

#include "error.h"

#define BUFFER_SIZE (256 * 1024)

struct Output {
  gchar *path;
  gchar *hidden_path;
  FILE *file;
  gchar *buffer;
};

static gboolean may_replace;
static GHashTable *input_identities;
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
outputs_init (const Options *options)
{
  may_replace = options->force;
  uncommitted = g_hash_table_new (NULL, NULL);
  input_identities = g_hash_table_new (g_str_hash, g_str_equal);
  for (gchar **input = options->inputs; *input; input++) {
    struct stat status;
    if ((g_str_equal (*input, "-") ? fstat (STDIN_FILENO, &status) : stat (*input, &status)) == 0)
      g_hash_table_add (input_identities, identity_of (&status));
  }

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

gboolean
output_fail (const Output *output, const gchar *cause, GError **error)
{
  return fail (error, "cannot write %s: %s", output->path, cause);
}

static gboolean
check_place (const Output *output, GError **error)
{
  struct stat status;
  if (lstat (output->path, &status) != 0)
    return errno == ENOENT || output_fail (output, g_strerror (errno), error);
  if (stat (output->path, &status) == 0) {
    g_autofree gchar *identity = identity_of (&status);
    if (g_hash_table_contains (input_identities, identity))
      return output_fail (output, "it is an input, which is never overwritten", error);
    if (!S_ISREG (status.st_mode))
      return output_fail (output, "it is not a regular file", error);
  }
  return may_replace || output_fail (output, "it exists; --force replaces it", error);
}

static gboolean
create_hidden_file (Output *output, GError **error)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);
  const gint fd = g_mkstemp_full (output->hidden_path, O_WRONLY | O_CLOEXEC, 0666);
  if (fd < 0)
    return output_fail (output, g_strerror (errno), error);
  g_hash_table_add (uncommitted, output->hidden_path);
  output->file = fdopen (fd, "wb");
  return output->file || output_fail (output, g_strerror (errno), error);
}

Output *
output_open (const gchar *path, GError **error)
{
  g_autofree gchar *folder = g_path_get_dirname (path);
  g_autoptr (Output) output = g_new0 (Output, 1);
  output->path = g_strdup (path);
  output->hidden_path = g_build_filename (folder, ".gst-nsr-XXXXXX", NULL);
  if (!check_place (output, error) || !create_hidden_file (output, error))
    return NULL;
  output->buffer = g_malloc (BUFFER_SIZE);
  setvbuf (output->file, output->buffer, _IOFBF, BUFFER_SIZE);
  return g_steal_pointer (&output);
}

FILE *
output_file (const Output *output)
{
  return output->file;
}

gboolean
output_close (Output *output, GError **error)
{
  /* A replacement keeps the permissions, where the file system has any. */
  struct stat replaced;
  if (stat (output->path, &replaced) == 0)
    fchmod (fileno (output->file), replaced.st_mode & 0777);
  g_autofree gchar *buffer G_GNUC_UNUSED = g_steal_pointer (&output->buffer);
  return fclose (g_steal_pointer (&output->file)) == 0 ||
         output_fail (output, g_strerror (errno), error);
}

gboolean
outputs_commit (Output *const *outputs, guint count, GError **error)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);
  /* A file may have appeared meanwhile, as another job's does where names ignore case. */
  for (guint i = 0; i < count; i++) {
    if (!check_place (outputs[i], error))
      return FALSE;
  }
  for (guint i = 0; i < count; i++) {
    if (rename (outputs[i]->hidden_path, outputs[i]->path) != 0)
      return output_fail (outputs[i], g_strerror (errno), error);
    g_hash_table_remove (uncommitted, outputs[i]->hidden_path);
  }
  return TRUE;
}

void
output_free (Output *output)
{
  g_clear_pointer (&output->file, fclose);
  g_mutex_lock (&lock);
  if (g_hash_table_remove (uncommitted, output->hidden_path))
    unlink (output->hidden_path);
  g_mutex_unlock (&lock);
  g_free (output->buffer);
  g_free (output->hidden_path);
  g_free (output->path);
  g_free (output);
}
