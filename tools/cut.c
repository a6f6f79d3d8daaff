/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* gst-nsr trim, squash and split */
#include "commands.h"
#include "console.h"
#include "error.h"
#include "writer.h"

typedef struct {
  const Job *job;
  GPtrArray *outputs;
  Writer *writer; /* of the last output; NULL until it gets audio */
} Cut;

static gboolean
open_output (Cut *self, const gchar *path, GError **error)
{
  Output *output = output_open (path, error);
  if (output)
    g_ptr_array_add (self->outputs, output);
  return output != NULL;
}

static Output *
last_output (const Cut *self)
{
  return g_ptr_array_index (self->outputs, self->outputs->len - 1);
}

static gboolean
close_output (Cut *self, GError **error)
{
  g_autoptr (Writer) writer = g_steal_pointer (&self->writer);
  return writer_finish (writer, error) && output_close (last_output (self), error);
}

static gboolean
write_audio (gpointer data, const Stream *stream, GstBuffer *buffer, GError **error)
{
  Cut *self = data;
  if (!self->writer)
    self->writer = writer_new (last_output (self), self->job->format, stream, error);
  return self->writer && writer_write (self->writer, stream, buffer, error);
}

static gboolean
write_piece (gpointer data, const Stream *stream, GstBuffer *buffer, GError **error)
{
  Cut *self = data;
  if (self->writer && !GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_DELTA_UNIT)) {
    g_autofree gchar *path = job_piece_name (self->job, self->outputs->len);
    if (!close_output (self, error) || !open_output (self, path, error))
      return FALSE;
  }
  return write_audio (self, stream, buffer, error);
}

static gboolean
write_outputs (Cut *self, const Consumer *consumer, Summary *summary, GError **error)
{
  if (!analyse (self->job, consumer, summary, error))
    return FALSE;
  if (summary->regions == 0) {
    g_autofree gchar *advice = summary_advice (summary);
    return fail (error, "nothing written: %s", advice);
  }
  return close_output (self, error) &&
         outputs_commit ((Output **) self->outputs->pdata, self->outputs->len, error);
}

/* Returns the number of files written, 0 on failure. The first is opened before any audio is
 * read, so that a refusal comes at once. */
static guint
cut (const Job *job, const gchar *first_path, Consumer consumer, GError **error)
{
  g_autoptr (GPtrArray) outputs = g_ptr_array_new_with_free_func ((GDestroyNotify) output_free);
  Cut self = {.job = job, .outputs = outputs};
  Summary summary;
  consumer.data = &self;
  const gboolean written =
      open_output (&self, first_path, error) && write_outputs (&self, &consumer, &summary, error);
  g_clear_pointer (&self.writer, writer_free);
  if (!written)
    return 0;

  g_autofree gchar *name = printable (first_path);
  g_autofree gchar *others =
      outputs->len > 1 ? g_strdup_printf (" and %u more", outputs->len - 1) : g_strdup ("");
  console_print (job, "%s%s: kept %.2f of %.2f s", name, others, summary.sound_seconds,
                 summary.seconds);
  summary_advise (&summary, job);
  return outputs->len;
}

gboolean
run_shorten (Job *job, GError **error)
{
  return cut (job, job->output, (Consumer){.audio = write_audio}, error) > 0;
}

gboolean
run_split (Job *job, GError **error)
{
  g_autofree gchar *first = job_piece_name (job, 0);
  const guint count = cut (job, first, (Consumer){.audio = write_piece}, error);
  g_autofree gchar *next = job_piece_name (job, count);
  if (count > 0 && g_file_test (next, G_FILE_TEST_EXISTS))
    console_note (job, "%s and any after it are not from this run", next);
  return count > 0;
}
