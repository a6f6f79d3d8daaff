/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Speech in a batch of clips at 16 kHz, on a GPU. Clips go in groups and groups in rounds, so that
 * the GPU's scratch memory is bounded. Only the probabilities come back. */
#include "hip/speech/clip-source.h"

#include "hip/scratch.h"
#include "hip/speech/preparation.h"
#include "hip/speech/runner.h"
#include "nsr/clips.h"
#include "nsr/speech/speech.h"

#define CLIPS_PER_PROCESSOR 2
#define ROWS_PER_PROCESSOR 2048
#define MAX_UPLOAD (256U << 20)

typedef struct {
  NsrClipSource source;
  NsrRunner runner;
  NsrFormat format;
  guint channels;
  gint channel;
  gdouble threshold;

  /* Of the last run, in pinned memory. */
  NsrSpeechClip *clips;
  gfloat *probabilities;
  GArray *covers;
} ClipSource;

/* Clips that are analysed together, and where their parts of the GPU's buffer start. */
typedef struct {
  NsrClips clips;
  guint64 chunks; /* of the longest */
  guint capacity;
  gsize upload_size;
  gsize rows, counts, places, lstms, states, polarities, audio, size;
} SpeechGroup;

static guint64
count_chunks (guint64 frames)
{
  return (frames + NSR_CHUNK - 1) / NSR_CHUNK;
}

static guint
count_mixed (const ClipSource *self)
{
  return self->channel == NSR_LOUDEST_CHANNEL ? self->channels : 1;
}

/* Whether a group of `count` clips takes one more, of `chunks` chunks at most. A group fills the
 * GPU once, or several times if it then needs only one round. A launch has under 2^16 rows. */
static gboolean
has_room (const ClipSource *self, gsize count, guint64 chunks)
{
  const gsize processors = self->runner.gpu->processors, full = processors * CLIPS_PER_PROCESSOR;
  const gsize fills = count / full + 1;

  return fills == 1 ||
         (count < G_MAXUINT16 &&
          NSR_WHOLE_TILES (chunks) <= ROWS_PER_PROCESSOR / CLIPS_PER_PROCESSOR / fills);
}

/* The clips from `first` on, of which there is at least one, start `offset` frames in. */
static SpeechGroup
plan_group (const ClipSource *self, const NsrClips *clips, gsize first, guint64 offset)
{
  const gsize sample_size = nsr_format_size (self->format),
              frame_size = sample_size * self->channels;
  const gboolean on_host = clips->memory == NSR_MEMORY_HOST;
  SpeechGroup group = {.clips = *clips, .chunks = 1};
  guint64 steps = 0, budget, rounds;
  gsize count = 0;

  group.clips.data = (const guint8 *) clips->data + offset * frame_size;
  group.clips.lengths = clips->lengths ? clips->lengths + first : NULL;
  for (; first + count < clips->count && !(on_host && steps * frame_size >= MAX_UPLOAD); count++) {
    const guint64 length = nsr_clips_length (&group.clips, count);
    const guint64 chunks = MAX (group.chunks, count_chunks (length));

    if (!has_room (self, count, chunks))
      break;
    group.chunks = chunks;
    if (on_host && length > 0)
      group.upload_size =
          steps * frame_size + nsr_clips_extent (&group.clips, count, self->channels) * sample_size;
    steps += nsr_clips_step (&group.clips, count);
  }
  group.clips.count = count;

  budget = MAX ((gsize) self->runner.gpu->processors * ROWS_PER_PROCESSOR / MAX (count, 1),
                NSR_TILE_ROWS);
  rounds = (group.chunks + budget - 1) / budget;
  group.capacity = NSR_WHOLE_TILES ((group.chunks + rounds - 1) / rounds);
  group.rows = nsr_reserve (&group.size, count * group.capacity * NSR_ROW * sizeof (gfloat));
  group.counts = nsr_reserve (&group.size, count * sizeof (guint));
  group.places = nsr_reserve (&group.size, count * group.capacity * sizeof (guint64));
  group.lstms = nsr_reserve (&group.size, count * sizeof (NsrLstm));
  group.states = nsr_reserve (&group.size, count * sizeof (NsrClipState));
  group.polarities = nsr_reserve (&group.size, count * count_mixed (self) * sizeof (NsrPolarity));
  group.audio = nsr_reserve (&group.size, group.upload_size);
  return group;
}

/* Says where the GPU finds each clip. */
static void
locate_clips (const ClipSource *self, const SpeechGroup *group, const guint8 *data,
              NsrSpeechClip *clips)
{
  const gsize sample_size = nsr_format_size (self->format);

  for (gsize i = 0; i < group->clips.count; i++) {
    const guint64 step = nsr_clips_step (&group->clips, i);

    clips[i].channel_step = sample_size * (group->clips.layout == NSR_LAYOUT_PLANAR ? step : 1);
    clips[i].data = data + MAX (self->channel, 0) * clips[i].channel_step;
    data += step * sample_size * self->channels;
  }
}

static gboolean
queue_group (ClipSource *self, const SpeechGroup *group, NsrSpeechClip *clips, gpointer stream,
             GError **error)
{
  const NsrRunner *runner = &self->runner;
  const NsrEncoding encoding = nsr_encoding_of (self->format);
  const guint count = group->clips.count;
  guint8 *area = runner->device.data;
  NsrPreparation job = {
      .round = {.weights = runner->weights,
                .capacity = group->capacity,
                .rows = (gpointer) (area + group->rows),
                .counts = (gpointer) (area + group->counts),
                .places = (gpointer) (area + group->places),
                .lstms = (gpointer) (area + group->lstms),
                .probabilities = self->probabilities},
      .clips = clips,
      .encoding = encoding,
      .frame_step = encoding.size * (group->clips.layout == NSR_LAYOUT_PLANAR ? 1 : self->channels),
      .channels = count_mixed (self),
      .states = (gpointer) (area + group->states),
      .polarities = (gpointer) (area + group->polarities),
  };

  locate_clips (self, group, group->upload_size ? area + group->audio : group->clips.data, clips);
  if (group->upload_size && !NSR_CALL (runner->gpu->runtime, error, upload, area + group->audio,
                                       group->clips.data, group->upload_size, stream))
    return FALSE;
  for (; job.first_chunk < group->chunks; job.first_chunk += group->capacity) {
    job.round.opening = job.first_chunk == 0;
    if (!nsr_gpu_launch (runner->gpu, NSR_KERNEL_speech_prepare, count, 1, &job, stream, error) ||
        !nsr_runner_queue (runner, &job.round, count, group->capacity, stream, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
run_groups (ClipSource *self, const NsrClips *clips, gpointer stream, GError **error)
{
  g_autoptr (GArray) groups = g_array_new (FALSE, FALSE, sizeof (SpeechGroup));
  const gsize clips_size = clips->count * sizeof *self->clips;
  guint64 offset = 0, chunks = 0;
  gsize device_size = 0;
  gboolean ok = TRUE;

  for (gsize i = 0; i < clips->count;) {
    const SpeechGroup group = plan_group (self, clips, i, offset);

    for (const gsize end = i + group.clips.count; i < end; i++) {
      offset += nsr_clips_step (clips, i);
      chunks += count_chunks (nsr_clips_length (clips, i));
    }
    device_size = MAX (device_size, group.size);
    g_array_append_val (groups, group);
  }
  if (!nsr_runner_reserve (&self->runner, device_size, clips_size + chunks * sizeof (gfloat),
                           error))
    return FALSE;
  self->clips = (gpointer) self->runner.pinned.data;
  self->probabilities = (gpointer) (self->runner.pinned.data + clips_size);
  for (gsize i = 0, first_place = 0; i < clips->count; i++) {
    self->clips[i] =
        (NsrSpeechClip){.frames = nsr_clips_length (clips, i), .first_place = first_place};
    first_place += count_chunks (self->clips[i].frames);
  }
  if (chunks == 0)
    return TRUE;

  for (gsize i = 0, first = 0; ok && i < groups->len; i++) {
    const SpeechGroup *group = &g_array_index (groups, SpeechGroup, i);

    ok = queue_group (self, group, self->clips + first, stream, error);
    first += group->clips.count;
  }
  return nsr_runner_wait (&self->runner, stream, ok, error);
}

static gboolean
source_run (NsrClipSource *source, const NsrClips *clips, gpointer stream, GError **error)
{
  ClipSource *self = (ClipSource *) source;
  NsrVisit visit;
  const gboolean ok = nsr_gpu_enter (self->runner.gpu, &visit, error) &&
                      (clips->memory == NSR_MEMORY_HOST || !clips->data ||
                       nsr_gpu_check_memory (self->runner.gpu, clips->data, "clips", error)) &&
                      run_groups (self, clips, stream, error);

  return nsr_gpu_leave (&visit, ok, error);
}

const gfloat *
nsr_hip_speech_get_probabilities (const NsrClipSource *source, gsize clip)
{
  const ClipSource *self = (const ClipSource *) source;

  return self->probabilities + self->clips[clip].first_place;
}

static NsrClipFindings
source_get (NsrClipSource *source, gsize clip)
{
  ClipSource *self = (ClipSource *) source;
  const gfloat *probabilities = nsr_hip_speech_get_probabilities (source, clip);
  const guint64 frames = self->clips[clip].frames, chunks = count_chunks (frames);
  const gdouble threshold = self->threshold;
  guint64 judged = 0, start = 0;
  gboolean covering = FALSE;

  g_array_set_size (self->covers, 0);
  for (guint64 i = 0; i <= chunks; i++) {
    const gfloat probability = i < chunks ? probabilities[i] : 0;
    const gboolean speech = probability >= nsr_least_probability (threshold, judged);

    judged += probability > 0;
    if (speech == covering)
      continue;
    if (covering)
      g_array_append_vals (self->covers, &(NsrRegion){start, MIN (i * NSR_CHUNK, frames)}, 1);
    start = i * NSR_CHUNK;
    covering = speech;
  }
  return (NsrClipFindings){.covers = (gpointer) self->covers->data, .n_covers = self->covers->len};
}

static void
source_free (NsrClipSource *source)
{
  ClipSource *self = (ClipSource *) source;

  nsr_runner_close (&self->runner);
  g_array_unref (self->covers);
  g_free (self);
}

NsrClipSource *
nsr_hip_speech_clip_source_new (const NsrSettings *settings, GError **error)
{
  g_autoptr (NsrSpeechModel) model = NULL;
  ClipSource *self;

  /* The resampler and the filter run on the CPU. */
  if (settings->rate != NSR_SPEECH_RATE || settings->highpass > 0)
    return NULL;
  model = nsr_speech_model_open (settings->model, error);
  if (!model)
    return NULL;
  self = g_new (ClipSource, 1);
  *self = (ClipSource){
      .source = {.run = source_run, .get = source_get, .free = source_free},
      .format = settings->format,
      .channels = settings->channels,
      .channel = settings->channel,
      .threshold = settings->speech_threshold,
      .covers = g_array_new (FALSE, FALSE, sizeof (NsrRegion)),
  };
  if (nsr_runner_open (&self->runner, settings->device, model, error))
    return &self->source;
  source_free (&self->source);
  return NULL;
}
