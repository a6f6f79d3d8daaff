/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "walk.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct {
  gsize root_length; /* with its slash */
  gchar *real_root;
  gchar *real_avoided; /* NULL if there is none */
  GHashTable *walked;  /* real paths */
  GQueue links;        /* to folders, still to follow */
  WalkFunc found;
  gpointer data;
} Walk;

gboolean
path_is_within (const gchar *path, const gchar *folder)
{
  const gsize length = g_str_equal (folder, "/") ? 0 : strlen (folder);
  return strncmp (path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

/* The root may itself lie in the avoided folder, as it does with -o . */
static gboolean
is_avoided (const Walk *self, const gchar *real_path)
{
  return self->real_avoided && path_is_within (real_path, self->real_avoided) &&
         !(path_is_within (self->real_root, self->real_avoided) &&
           path_is_within (real_path, self->real_root));
}

static void
report (const Walk *self, const gchar *path, gint64 size, gint problem)
{
  const gchar *below = path + MIN (self->root_length, strlen (path));
  self->found (&(WalkEntry){path, below, size, problem}, self->data);
}

static void
visit_link (Walk *self, const gchar *path)
{
  struct stat status;
  g_autofree gchar *target = realpath (path, NULL);
  if (!target || stat (target, &status) != 0)
    report (self, path, -1, 0);
  else if (S_ISDIR (status.st_mode) && !path_is_within (self->real_root, target))
    g_queue_push_tail (&self->links, g_strdup (path));
  else if (S_ISREG (status.st_mode) && !is_avoided (self, target))
    report (self, path, status.st_size, 0);
}

static gint
is_visible (const struct dirent *entry)
{
  return entry->d_name[0] != '.';
}

/* The depth is bounded by the longest path that the system takes. */
static void
visit_folder (Walk *self, const gchar *folder) /* NOLINT(misc-no-recursion) */
{
  gchar *real_folder = realpath (folder, NULL);
  if (real_folder &&
      (!g_hash_table_add (self->walked, real_folder) || is_avoided (self, real_folder)))
    return;
  g_autofree struct dirent **entries = NULL;
  /* LC_COLLATE is never set, so the order is that of the bytes on every machine. */
  const gint count = real_folder ? scandir (folder, &entries, is_visible, alphasort) : -1;
  if (count < 0)
    report (self, folder, -1, errno);

  for (gint i = 0; i < count; i++) {
    g_autofree gchar *path = g_build_filename (folder, entries[i]->d_name, NULL);
    free (entries[i]);
    struct stat status;
    if (lstat (path, &status) != 0)
      report (self, path, -1, errno == ENOENT ? 0 : errno);
    else if (S_ISDIR (status.st_mode))
      visit_folder (self, path);
    else if (S_ISLNK (status.st_mode))
      visit_link (self, path);
    else if (S_ISREG (status.st_mode))
      report (self, path, status.st_size, 0);
  }
}

void
walk (const gchar *root, const gchar *avoided, WalkFunc found, gpointer data)
{
  g_autofree gchar *sample = g_build_filename (root, "x", NULL);
  g_autofree gchar *real_root = realpath (root, NULL);
  const gint problem = errno;
  g_autofree gchar *real_avoided = avoided ? realpath (avoided, NULL) : NULL;
  g_autoptr (GHashTable) walked = g_hash_table_new_full (g_str_hash, g_str_equal, free, NULL);
  Walk self = {strlen (sample) - 1, real_root, real_avoided, walked, G_QUEUE_INIT, found, data};
  if (!real_root) {
    report (&self, root, -1, problem);
    return;
  }
  visit_folder (&self, root);
  for (gchar *link; (link = g_queue_pop_head (&self.links)); g_free (link))
    visit_folder (&self, link);
}
