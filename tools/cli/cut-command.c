/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* gst-nsr trim, squash and split */
#include "commands.h"
#include "console.h"
#include "corpus/manifest.h"

typedef struct {
  const Job *job;
  GArray *regions; /* pairs of times; NULL unless the manifest lists them */
  GArray *pieces;  /* MediaPiece, not yet in the manifest; their paths are gone */
  guint count;
  GError *manifest_error;
} Cutting;

static void
keep_region (gpointer data, const GstStructure *region)
{
  const Cutting *self = data;
  const GstClockTime times[] = {message_get_number (region, "start"),
                                message_get_number (region, "end")};
  g_array_append_vals (self->regions, times, G_N_ELEMENTS (times));
}

static void
keep_piece (gpointer data, const MediaPiece *piece)
{
  Cutting *self = data;
  const Job *job = self->job;
  self->count++;
  if (!job_reads_pipe (job) || job->options->command->id != COMMAND_SPLIT) {
    g_array_append_val (self->pieces, *piece);
    return;
  }

  /* A pipe may never end, so each piece is told at once. */
  if (!self->manifest_error)
    manifest_add_audio (job, piece, 1, NULL, &self->manifest_error);
  g_autofree gchar *name = printable (piece->path);
  console_print (job, "%s: %.2f to %.2f s", name, to_seconds (piece->start),
                 to_seconds (piece->end));
}

static void
report_files (const Cutting *self, const MediaReport *report)
{
  const Job *job = self->job;
  const gboolean split = job->options->command->id == COMMAND_SPLIT;
  g_autofree gchar *first = job_output_path (job, 0);
  g_autofree gchar *name = printable (first);
  g_autofree gchar *others =
      self->count > 1 ? g_strdup_printf (" and %u more", self->count - 1) : g_strdup ("");
  console_print (job, "%s%s: kept %.2f of %.2f s", name, others, to_seconds (report->sound),
                 to_seconds (report->duration));

  g_autofree gchar *next = output_piece_path (job->output, self->count);
  if (split && g_file_test (next, G_FILE_TEST_EXISTS))
    console_note (job, "%s and any after it are not from this run", next);
}

gboolean
run_cut (const Job *job, GError **error)
{
  const Options *options = job->options;
  const CommandId command = options->command->id;
  g_autoptr (OutputSet) files =
      output_set_new (job->output, command == COMMAND_SPLIT, job->existing);
  g_autoptr (GArray) pieces = g_array_new (FALSE, FALSE, sizeof (MediaPiece));
  g_autoptr (GArray) regions = command == COMMAND_SQUASH && options->manifest
                                   ? g_array_new (FALSE, FALSE, sizeof (GstClockTime))
                                   : NULL;
  Cutting self = {.job = job, .regions = regions, .pieces = pieces};
  const MediaInput input = job_input (&self.job, regions ? keep_region : NULL);
  const MediaOutput output = {.cut = command == COMMAND_TRIM     ? MEDIA_CUT_TRIM
                                     : command == COMMAND_SQUASH ? MEDIA_CUT_SQUASH
                                                                 : MEDIA_CUT_SPLIT,
                              .format = job->format,
                              .bitrate = options->bitrate,
                              .rate = options->rate,
                              .channels = options->channels,
                              .files = files,
                              .written = keep_piece,
                              .data = &self};
  MediaReport report;
  if (!media_cut (&input, &output, &report, error)) {
    g_clear_error (&self.manifest_error);
    return FALSE;
  }
  report_files (&self, &report);
  if (self.manifest_error) {
    g_propagate_error (error, self.manifest_error);
    return FALSE;
  }
  return manifest_add_audio (job, (MediaPiece *) pieces->data, pieces->len, regions, error);
}
