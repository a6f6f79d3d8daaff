/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "reader.h"

#include "video.h"

/* A short input is decoded only once. Each block counts for at least its own bookkeeping. */
#define MOST_KEPT_BYTES (8 << 20)
#define BLOCK_OVERHEAD 1024
#define PROGRESS_INTERVAL (100 * G_TIME_SPAN_MILLISECOND)

struct Reader {
  const MediaInput *input;
  MediaReport *report;
  InputBytes *bytes;
  Container *container;
  Playback *playback;
  GPtrArray *formats;

  guint passes, passes_run;
  GArray *kept; /* all blocks of the first pass, or NULL */
  gsize kept_bytes;

  GstClockTime position;
  gint64 next_progress;
};

static void
show_progress (gpointer data)
{
  Reader *self = data;
  const gint64 now = g_get_monotonic_time ();
  if (!self->input->progress || now < self->next_progress)
    return;
  self->next_progress = now + PROGRESS_INTERVAL;
  const gdouble done = self->container ? container_get_progress (self->container) : -1;
  self->input->progress (self->input->data, self->position,
                         done < 0 ? -1 : (self->passes_run + done) / self->passes);
}

static gboolean
start_playback (Reader *self, GError **error)
{
  const MediaInput *input = self->input;
  g_clear_pointer (&self->playback, playback_free);
  g_clear_pointer (&self->container, container_free);
  self->container = container_open (self->bytes, input->path, input->track, error);
  if (self->container)
    self->playback = playback_new (self->container, input->threads, self->formats, error);
  return self->playback != NULL;
}

static void
note_track (Reader *self)
{
  const Container *container = self->container;
  if (container->tracks < 2)
    return;
  g_autoptr (GString) text = g_string_new (NULL);
  g_string_printf (text, "using audio track %u of %u (%s", container->track, container->tracks,
                   avcodec_get_name (container->audio->codecpar->codec_id));
  for (const gchar *const *name = (const gchar *[]){"language", "title", NULL}; *name; name++) {
    const gchar *value = ffmpeg_tag (container->audio->metadata, *name);
    if (value && !g_str_equal (value, "und"))
      g_string_append_printf (text, ", %s", value);
  }
  g_string_append (text, self->input->track ? ")" : "); --track chooses another");
  reader_note (self, text->str);
}

Reader *
reader_open (const MediaInput *input, MediaReport *report, GError **error)
{
  g_autoptr (Reader) self = g_new0 (Reader, 1);
  *report = (MediaReport){0};
  self->input = input;
  self->report = report;
  self->formats = track_formats_new ();
  self->next_progress = g_get_monotonic_time () + PROGRESS_INTERVAL;
  self->bytes = input_bytes_open (input->path, show_progress, self, error);
  if (!self->bytes || !start_playback (self, error))
    return NULL;
  note_track (self);
  return g_steal_pointer (&self);
}

void
reader_free (Reader *self)
{
  g_clear_pointer (&self->kept, g_array_unref);
  g_clear_pointer (&self->playback, playback_free);
  g_clear_pointer (&self->container, container_free);
  g_clear_pointer (&self->bytes, input_bytes_free);
  g_ptr_array_unref (self->formats);
  g_free (self);
}

void
reader_plan_pass (Reader *self)
{
  if (++self->passes == 2) {
    self->kept = g_array_new (FALSE, FALSE, sizeof (Block));
    g_array_set_clear_func (self->kept, (GDestroyNotify) block_clear);
  }
}

static void
keep (Reader *self, const Block *block)
{
  self->kept_bytes += block->frames * block->format->frame_size + BLOCK_OVERHEAD;
  if (self->kept_bytes > MOST_KEPT_BYTES) {
    g_clear_pointer (&self->kept, g_array_unref);
  } else {
    gst_buffer_ref (block->samples);
    g_array_append_vals (self->kept, block, 1);
  }
}

static void
report_start (Reader *self, const Block *first)
{
  MediaReport *report = self->report;
  report->stream = self->container->audio->index;
  report->track = self->container->track;
  report->rate = first->format->rate;
  report->channels = first->format->layout.nb_channels;
  report->video = video_describe (self->container, playback_get_origin (self->playback));
}

static Flow
decode (Reader *self, BlockFunc take, gpointer data, GError **error)
{
  const gboolean first_pass = self->passes_run == 0;
  if (!first_pass && !start_playback (self, error))
    return FLOW_FAILED;
  if (self->passes_run + 1 == self->passes)
    input_bytes_stop_spooling (self->bytes);

  Flow flow = FLOW_ON;
  while (flow == FLOW_ON) {
    g_auto (Block) block = {0};
    if (!playback_read (self->playback, &block, error))
      return FLOW_FAILED;
    if (!block.samples)
      break;
    if (self->report->rate == 0)
      report_start (self, &block);
    GST_BUFFER_PTS (block.samples) = block.time;
    self->position = block_get_end (&block);
    if (self->kept)
      keep (self, &block);
    flow = take (data, &block, error);
    show_progress (self);
  }
  if (first_pass && flow != FLOW_FAILED) {
    self->report->duration = reader_get_shown_time (self, self->position);
    if (self->input->note)
      playback_tell_losses (self->playback, self->input->note, self->input->data);
    if (container_count_tracks (self->container) > self->container->tracks)
      reader_note (self, "another audio track begins partway through, and was not read");
  }
  return flow;
}

/* No pass needs more of the input than the first has read. */
static Flow
replay (Reader *self, BlockFunc take, gpointer data, GError **error)
{
  Flow flow = FLOW_ON;
  for (guint i = 0; flow == FLOW_ON && i < self->kept->len; i++)
    flow = take (data, &g_array_index (self->kept, Block, i), error);
  return flow;
}

gboolean
reader_run_pass (Reader *self, BlockFunc take, gpointer data, GError **error)
{
  const Flow flow =
      (self->passes_run > 0 && self->kept ? replay : decode) (self, take, data, error);
  self->passes_run++;
  return flow != FLOW_FAILED;
}

const MediaInput *
reader_get_input (const Reader *self)
{
  return self->input;
}

const Container *
reader_get_container (const Reader *self)
{
  return self->container;
}

GstClockTime
reader_get_shown_time (const Reader *self, GstClockTime time)
{
  return playback_get_shown_time (self->playback, time);
}

void
reader_note (Reader *self, const gchar *text)
{
  if (self->input->note)
    self->input->note (self->input->data, text);
}
