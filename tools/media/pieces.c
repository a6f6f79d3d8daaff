/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pieces.h"

#include "bitrate.h"
#include "phase.h"
#include "writer.h"

struct Pieces {
  Reader *reader;
  Tags *tags;
  WriterPlan plan;
  gboolean one_by_one;

  OutputFile *file; /* NULL between files */
  Writer *writer;   /* NULL until the file gets audio */
  GArray *kept;     /* empty unless a file has been begun */
  GArray *completed;
  guint count;
  PhaseGuard phase;
  gboolean phase_noted;
};

static void
clear_piece (gpointer piece)
{
  g_free ((gpointer) ((MediaPiece *) piece)->path);
}

static gboolean
is_lossy (enum AVCodecID codec)
{
  return avcodec_descriptor_get (codec)->props & AV_CODEC_PROP_LOSSY;
}

Pieces *
pieces_new (Reader *reader, const MediaOutput *wishes, GError **error)
{
  const Container *container = reader_get_container (reader);
  const FileFormat *format = file_format_find (wishes->format);
  g_autoptr (Pieces) self = g_new0 (Pieces, 1);
  self->reader = reader;
  self->tags = tags_new (container);
  self->plan =
      (WriterPlan){.wishes = wishes,
                   .format = format,
                   .codec = file_format_choose_codec (format, reader_get_input (reader)->path,
                                                      container->audio->codecpar->codec_id),
                   .tags = self->tags};
  if (!wishes->bitrate && is_lossy (self->plan.codec) &&
      is_lossy (container->audio->codecpar->codec_id))
    self->plan.source_bitrate = bitrate_of_sound (container, reader_get_input (reader)->path);
  self->one_by_one = input_bytes_is_pipe (container->bytes);
  self->kept = g_array_new (FALSE, FALSE, sizeof (Span));
  self->completed = g_array_new (FALSE, FALSE, sizeof (MediaPiece));
  g_array_set_clear_func (self->completed, clear_piece);
  self->file = output_set_open (wishes->files, error);
  return self->file ? g_steal_pointer (&self) : NULL;
}

void
pieces_free (Pieces *self)
{
  g_clear_pointer (&self->writer, writer_free);
  tags_free (self->tags);
  g_array_unref (self->kept);
  g_array_unref (self->completed);
  g_free (self);
}

gboolean
pieces_have_chapters (const Pieces *self)
{
  return tags_have_chapters (self->tags);
}

void
pieces_begin (Pieces *self, const Span *kept, guint count)
{
  g_array_append_vals (self->kept, kept, count);
}

static gboolean
write_block (Pieces *self, const Block *block, GError **error)
{
  const gboolean mixed = self->plan.wishes->channels == 1 && block->format->layout.nb_channels == 2;
  if (!mixed || !phase_guard_add (&self->phase, block))
    return writer_write (self->writer, block, error);
  if (!self->phase_noted)
    reader_note (self->reader, "its channels are in opposite phase, so the left stands for both");
  self->phase_noted = TRUE;
  g_auto (Block) left = phase_double_left (block);
  return writer_write (self->writer, &left, error);
}

gboolean
pieces_write (Pieces *self, const Block *block, GError **error)
{
  if (self->kept->len == 0)
    return TRUE;
  if (!self->file && !(self->file = output_set_open (self->plan.wishes->files, error)))
    return FALSE;
  if (!self->writer)
    self->writer = writer_new (&self->plan, self->file, block->format,
                               (const Span *) (gpointer) self->kept->data, self->kept->len, error);
  return self->writer && write_block (self, block, error);
}

gboolean
pieces_end (Pieces *self, GstClockTime end, GError **error)
{
  MediaPiece piece = {
      .index = self->count,
      .start = reader_get_shown_time (self->reader, g_array_index (self->kept, Span, 0).start),
      .end = reader_get_shown_time (self->reader, end)};
  g_array_set_size (self->kept, 0);
  g_autoptr (Writer) writer = g_steal_pointer (&self->writer);
  if (!writer)
    return TRUE;
  OutputFile *file = g_steal_pointer (&self->file);
  if (!writer_finish (writer, &piece, error))
    return FALSE;
  piece.path = g_strdup (output_file_path (file));
  g_array_append_val (self->completed, piece);
  self->count++;
  return output_file_close (file, error) && (!self->one_by_one || pieces_commit (self, error));
}

gboolean
pieces_commit (Pieces *self, GError **error)
{
  const MediaOutput *wishes = self->plan.wishes;
  if (self->completed->len == 0)
    return TRUE;
  if (!output_set_commit (wishes->files, error))
    return FALSE;
  for (guint i = 0; wishes->written && i < self->completed->len; i++)
    wishes->written (wishes->data, &g_array_index (self->completed, MediaPiece, i));
  g_array_set_size (self->completed, 0);
  return TRUE;
}
