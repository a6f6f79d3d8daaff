/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "plan.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "fail.h"
#include "media/media.h"
#include "name-list.h"
#include "walk.h"

/* In a folder, a file with such a name is meant to be audio, and fails if it is not. */
static const gchar *const audio_extensions[] = {
    "aac", "ac3", "aif", "aifc", "aiff", "amr",  "ape", "au",  "caf", "flac", "m4a", "m4b",
    "mka", "mp2", "mp3", "oga",  "ogg",  "opus", "sph", "w64", "wav", "wma",  "wv",  NULL};

/* These are passed over unopened, which saves time, and FFmpeg would find audio in an archive. A
 * file with any other name is judged by its content. */
static const gchar *const other_extensions[] = {
    "7z",  "ark", "bz2", "csv",     "gz",  "h5",  "jpeg", "jpg", "json", "jsonl",
    "lab", "npy", "npz", "parquet", "pdf", "pkl", "png",  "pt",  "tar",  "textgrid",
    "tgz", "tsv", "txt", "xml",     "xz",  "zip", "zst",  NULL};

typedef struct {
  const Options *options;
  gboolean into_folder;
  GPtrArray *jobs;
  guint inputs;        /* of all shards */
  const gchar *mirror; /* where the folder being walked goes, below -o */
  GHashTable *listed;  /* absolute paths that the list has given; NULL before it is read */
  const gchar *here;   /* the current folder */
} Plan;

/* Where the extension of `path` starts, or its end if it has none. */
static const gchar *
find_extension (const gchar *path)
{
  const gchar *slash = strrchr (path, '/');
  const gchar *name = slash ? slash + 1 : path;
  const gchar *dot = strrchr (name, '.');
  return dot && dot != name ? dot : name + strlen (name);
}

/* The one of `extensions` that `path` ends in, or NULL. */
static const gchar *
match_extension (const gchar *path, const gchar *const *extensions)
{
  const gchar *dot = strrchr (path, '.');
  for (; dot && *extensions; extensions++) {
    if (g_ascii_strcasecmp (dot + 1, *extensions) == 0)
      return *extensions;
  }
  return NULL;
}

/* By the output's name alone, so that it does not depend on the other inputs or on where the tree
 * is mounted, and inputs that clash meet in one shard. */
static gboolean
is_in_shard (const Options *options, const gchar *stem)
{
  if (options->shards == 1)
    return TRUE;
  g_autofree gchar *checksum = g_compute_checksum_for_string (G_CHECKSUM_MD5, stem, -1);
  checksum[15] = '\0';
  return g_ascii_strtoull (checksum, NULL, 16) % options->shards + 1 == (guint) options->shard;
}

/* Another shard's temporary file may be gone by the time that it is opened. */
static gboolean
turns_out_audio (const WalkEntry *input)
{
  return input->size > 0 && media_is_audio (input->path) &&
         g_file_test (input->path, G_FILE_TEST_EXISTS);
}

static void
free_job (gpointer data)
{
  Job *job = data;
  g_free (job->input);
  g_free (job->output);
  g_free (job);
}

/* `name` is that of its output below -o, but for the extension. */
static void
add_input (Plan *self, const WalkEntry *input, const gchar *name, gboolean may_be_other)
{
  const Options *options = self->options;
  /* A list may spell a file in two ways, or name it as well as its folder. */
  if (self->listed &&
      !g_hash_table_add (self->listed, g_canonicalize_filename (input->path, self->here)))
    return;
  g_autofree gchar *stem = g_strndup (name, find_extension (name) - name);
  const gboolean in_shard = is_in_shard (options, stem);
  if (may_be_other && in_shard && !turns_out_audio (input))
    return;
  self->inputs++;
  if (options->output && (in_shard || !may_be_other))
    output_sets_protect (input->path);
  if (!in_shard)
    return;

  const gchar *const *formats = options->command->formats;
  const gchar *own_format = !options->output    ? NULL
                            : self->into_folder ? match_extension (input->path, formats)
                                                : match_extension (options->output, formats);
  Job *job = g_new (Job, 1);
  *job = (Job){.options = options,
               .input = g_strdup (input->path),
               .size = input->size,
               .walk_errno = input->problem,
               .format = options->format ? options->format
                         : own_format    ? own_format
                                         : formats[0],
               .existing = options->force ? EXISTING_REPLACE : EXISTING_REFUSE};
  g_autofree gchar *file = g_strconcat (stem, ".", job->format, NULL);
  job->output = self->into_folder ? g_build_filename (options->output, file, NULL)
                                  : g_strdup (options->output);
  g_ptr_array_add (self->jobs, job);
}

static void
add_found (const WalkEntry *entry, gpointer data)
{
  Plan *self = data;
  g_autofree gchar *name = g_build_filename (self->mirror, entry->below, NULL);
  if (entry->problem || !match_extension (name, other_extensions))
    add_input (self, entry, name, !entry->problem && !match_extension (name, audio_extensions));
}

static gboolean
add_folder (Plan *self, const gchar *path, const gchar *name, GError **error)
{
  const gchar *output = self->options->output;
  /* Made first, so that the walk knows it however soon another shard writes into it. */
  if (output && g_mkdir_with_parents (output, 0777) != 0)
    return fail (error, "cannot make the folder %s: %s", output, g_strerror (errno));
  if (output) {
    g_autofree gchar *mirror = g_build_filename (output, name, NULL);
    g_autofree gchar *real_path = realpath (path, NULL);
    g_autofree gchar *real_mirror = realpath (mirror, NULL);
    g_autofree gchar *real_output = realpath (output, NULL);
    if (real_path && (!g_strcmp0 (real_path, real_mirror) || !g_strcmp0 (real_path, real_output)))
      return fail (error, "outputs would lie among the inputs in %s; give -o a folder of its own",
                   path);
  }
  self->mirror = name;
  walk (path, output, add_found, self);
  return TRUE;
}

static gboolean
add_named (Plan *self, const gchar *path, const gchar *name, GError **error)
{
  struct stat status;
  const gboolean found = !g_str_equal (path, "-") && stat (path, &status) == 0;
  if (found && S_ISDIR (status.st_mode))
    return add_folder (self, path, name, error);
  const WalkEntry input = {.path = path,
                           .size = found && S_ISREG (status.st_mode) ? status.st_size : -1};
  add_input (self, &input, name, FALSE);
  return TRUE;
}

static gboolean
is_folder (const gchar *input)
{
  return !g_str_equal (input, "-") && g_file_test (input, G_FILE_TEST_IS_DIR);
}

static gboolean
add_arguments (Plan *self, GError **error)
{
  gchar **inputs = self->options->inputs;
  for (gchar **input = inputs; *input; input++) {
    /* As the names . and .. would lead out of -o. */
    g_autofree gchar *absolute = g_canonicalize_filename (*input, self->here);
    g_autofree gchar *name = g_path_get_basename (absolute);
    const gboolean is_whole_tree = !inputs[1] && !self->options->files_from && is_folder (*input);
    if (!add_named (self, *input,
                    is_whole_tree               ? ""
                    : g_str_equal (*input, "-") ? "stdin"
                                                : name,
                    error))
      return FALSE;
  }
  return TRUE;
}

/* An entry keeps its whole path, so that its output does not depend on what else is listed. */
static gboolean
add_listed (Plan *self, GHashTable *listed, GError **error)
{
  const Options *options = self->options;
  g_autoptr (GPtrArray) paths = name_list_read (options->files_from, error);
  if (paths && options->output)
    output_sets_protect (options->files_from);
  const gchar *here = self->here;
  self->listed = listed;
  for (guint i = 0; paths && i < paths->len; i++) {
    /* In a list, - is not standard input. */
    const gchar *path = g_str_equal (paths->pdata[i], "-") ? "./-" : paths->pdata[i];
    g_autofree gchar *absolute = g_canonicalize_filename (path, here);
    const gchar *name = absolute + (path_is_within (absolute, here) ? strlen (here) : 0);
    if (!add_named (self, path, name + strspn (name, "/"), error))
      return FALSE;
  }
  return paths != NULL;
}

static gboolean
choose_file_or_folder (Plan *self, GError **error)
{
  const Options *options = self->options;
  const gchar *output = options->output;
  self->into_folder = TRUE;
  if (g_str_has_suffix (output, "/") || g_file_test (output, G_FILE_TEST_IS_DIR))
    return TRUE;

  const gchar *format = match_extension (output, options->command->formats);
  if (options->files_from || options->inputs[1] || is_folder (options->inputs[0]))
    return !format ||
           fail (error, "with several inputs -o names a folder, but %s looks like a file", output);
  if (!format && !g_str_equal (options->inputs[0], "-") &&
      !g_file_test (options->inputs[0], G_FILE_TEST_EXISTS))
    return fail (error, "there is no file or folder %s", options->inputs[0]);
  /* A pattern such as *.wav may match only one file, and must then work as it does for several. */
  if (!*find_extension (output) && !format && !g_file_test (output, G_FILE_TEST_EXISTS))
    return TRUE;
  self->into_folder = FALSE;
  if (!format) {
    g_autofree gchar *formats = g_strjoinv (", .", (gchar **) options->command->formats);
    return fail (error, "-o %s must end in .%s, or / for a folder", output, formats);
  }
  return !options->format || g_str_equal (options->format, format) ||
         fail (error, "-o %s does not fit --format=%s", output, options->format);
}

static gboolean
check_clashes (const GPtrArray *jobs, GError **error)
{
  g_autoptr (GHashTable) inputs_by_output = g_hash_table_new (g_str_hash, g_str_equal);
  for (guint i = 0; i < jobs->len; i++) {
    const Job *job = jobs->pdata[i];
    if (job->walk_errno)
      continue;
    const gchar *rival = g_hash_table_lookup (inputs_by_output, job->output);
    if (rival)
      return fail (error, "%s and %s clash: both would be written to %s", rival, job->input,
                   job->output);
    g_hash_table_insert (inputs_by_output, job->output, job->input);
  }
  return TRUE;
}

GPtrArray *
plan_jobs (const Options *options, GError **error)
{
  g_autoptr (GPtrArray) jobs = g_ptr_array_new_with_free_func (free_job);
  g_autoptr (GHashTable) listed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree gchar *here = g_get_current_dir ();
  Plan self = {.options = options, .jobs = jobs, .here = here};
  if ((options->output && !choose_file_or_folder (&self, error)) || !add_arguments (&self, error) ||
      (options->files_from && !add_listed (&self, listed, error)) ||
      (options->output && !check_clashes (jobs, error)))
    return NULL;
  if (self.inputs == 0) {
    const gchar *place = options->inputs[0] ? options->inputs[0] : options->files_from;
    fail (error, "found no audio files in %s", g_strcmp0 (place, "-") == 0 ? "the list" : place);
    return NULL;
  }
  return g_steal_pointer (&jobs);
}
