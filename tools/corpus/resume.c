/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "resume.h"

#include <sys/stat.h>

#include "fail.h"
#include "manifest.h"
#include "shared-log.h"

/* What the manifest says of a job, and what follows. */
typedef struct {
  guint lines;
  guint written; /* lines that name its outputs, in order from the first */
  gint64 pieces;
  gboolean silent;
  gboolean done;
} History;

/* A line of the manifest that may stay. */
typedef struct {
  gsize start, length;
  const History *history; /* NULL if its source is no job of this run */
} Entry;

typedef struct {
  const Options *options;
  GPtrArray *jobs;
  History *histories; /* one for each job */
  gchar *here;        /* the current folder */
} Resume;

/* An empty one is what a power cut can leave. */
static gboolean
has_output (const Job *job, guint index)
{
  g_autofree gchar *path = job_output_path (job, index);
  struct stat status;
  return stat (path, &status) == 0 && S_ISREG (status.st_mode) && status.st_size > 0 &&
         !output_sets_protects (path);
}

static gboolean
is_recorded (const Job *job, const History *history)
{
  if (history->silent)
    return history->lines == 1;
  if (history->lines == 0 || history->written != history->lines ||
      history->written != history->pieces)
    return FALSE;
  for (guint i = 0; i < history->written; i++) {
    if (!has_output (job, i))
      return FALSE;
  }
  return TRUE;
}

static void
judge_jobs (const Resume *self)
{
  const Options *options = self->options;
  for (guint i = 0; options->skip_existing && i < self->jobs->len; i++) {
    Job *job = self->jobs->pdata[i];
    /* A pipe or a missing file is never done. */
    if (job->size < 0)
      continue;
    self->histories[i].done =
        options->manifest ? is_recorded (job, &self->histories[i]) : has_output (job, 0);
    if (!self->histories[i].done && !options->force)
      job->existing = has_output (job, 0) ? EXISTING_KEEP : EXISTING_REPLACE;
  }
}

static void
note_line (const Resume *self, const ManifestLine *line, guint job_index)
{
  History *history = &self->histories[job_index];
  history->lines++;
  history->silent |= line->kind == MANIFEST_LINE_SILENT;
  if (line->kind != MANIFEST_LINE_WRITTEN || line->index != history->written)
    return;
  g_autofree gchar *path = job_output_path (self->jobs->pdata[job_index], history->written);
  g_autofree gchar *expected = g_canonicalize_filename (path, self->here);
  g_autofree gchar *named = g_canonicalize_filename (line->path, self->here);
  history->written += g_str_equal (named, expected);
  history->pieces = line->pieces;
}

static GArray *
read_entries (const Resume *self, const GString *text, GError **error)
{
  const Options *options = self->options;
  g_autoptr (GHashTable) histories = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < self->jobs->len; i++) {
    const Job *job = self->jobs->pdata[i];
    /* The lines of an earlier pipe are of other audio, and its outputs stay unless forced. */
    if (job_reads_pipe (job) && !options->force)
      continue;
    g_hash_table_insert (histories, g_canonicalize_filename (job->input, self->here),
                         &self->histories[i]);
  }

  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  for (gsize start = 0, length; start < text->len; start += length) {
    const gchar *end = memchr (text->str + start, '\n', text->len - start);
    length = end ? (gsize) (end + 1 - text->str) - start : text->len - start;
    g_auto (ManifestLine) line = manifest_line_parse (text->str + start, length - (end != NULL));
    if (line.kind == MANIFEST_LINE_FOREIGN && !options->force) {
      fail (error, "%s exists, and is no manifest; --force replaces it", options->manifest);
      return NULL;
    }
    if (line.kind == MANIFEST_LINE_FOREIGN || line.kind == MANIFEST_LINE_TORN || !end)
      continue;

    g_autofree gchar *source = g_canonicalize_filename (line.source, self->here);
    const Entry entry = {start, length, g_hash_table_lookup (histories, source)};
    if (entry.history && !options->force && !options->skip_existing) {
      fail (error, "%s exists, and has %s already; --skip-existing resumes, --force starts again",
            options->manifest, line.source);
      return NULL;
    }
    if (entry.history)
      note_line (self, &line, entry.history - self->histories);
    g_array_append_val (entries, entry);
  }
  return g_steal_pointer (&entries);
}

static gboolean
filter_manifest (GString *text, gpointer data, GError **error)
{
  const Resume *self = data;
  const Options *options = self->options;
  /* With shards, the other lines may have been written a moment ago. */
  if (options->force && !options->skip_existing && options->shards == 1)
    g_string_truncate (text, 0);
  g_autoptr (GArray) entries = read_entries (self, text, error);
  if (!entries)
    return FALSE;
  judge_jobs (self);

  gsize kept = 0;
  for (guint i = 0; i < entries->len; i++) {
    const Entry *entry = &g_array_index (entries, Entry, i);
    if (!entry->history || entry->history->done) {
      memmove (text->str + kept, text->str + entry->start, entry->length);
      kept += entry->length;
    }
  }
  g_string_truncate (text, kept);
  return TRUE;
}

static gboolean
prepare_manifest (Resume *self, GError **error)
{
  const gchar *path = self->options->manifest;
  if (output_sets_protects (path))
    return fail (error, "cannot write %s: it is an input, which is never overwritten", path);
  if (!shared_log_filter (path, filter_manifest, self, error))
    return FALSE;
  output_sets_protect (path);
  return TRUE;
}

gboolean
resume_jobs (GPtrArray *jobs, const Options *options, GError **error)
{
  g_autofree History *histories = g_new0 (History, jobs->len);
  g_autofree gchar *here = g_get_current_dir ();
  Resume self = {options, jobs, histories, here};
  if (!options->manifest)
    judge_jobs (&self);
  else if (!prepare_manifest (&self, error))
    return FALSE;

  /* Those that are done go to the end, where they are freed. */
  guint kept = 0;
  for (guint i = 0; i < jobs->len; i++) {
    if (!histories[i].done) {
      gpointer job = jobs->pdata[i];
      jobs->pdata[i] = jobs->pdata[kept];
      jobs->pdata[kept++] = job;
    }
  }
  g_ptr_array_set_size (jobs, kept);
  return TRUE;
}
