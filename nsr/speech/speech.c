/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Frames are mixed in blocks, resampled, cut into chunks, levelled and queued for the network.
 *
 * After a stretch of digital silence nothing is left on its way, and the stream rests: blocks of
 * zeros and holes are only counted. The first other block is the origin of a new grid of chunks. */
#include "nsr/speech/speech.h"

#include "nsr/speech/mixer.h"
#include "nsr/speech/network.h"
#include "nsr/speech/resampler.h"

#define BLOCK_MS 12
#define MAX_BLOCK 8192
#define MAX_QUEUED 1024 /* chunks */

typedef struct {
  NsrSource source;
  NsrMixer mixer;
  NsrResampler resampler;
  NsrNetwork *network;
  gdouble threshold;
  guint64 gathered;   /* frames that may wait for the network */
  guint64 rest_after; /* frames of silence */

  guint64 fed;
  guint64 mixed;  /* the end of the last block */
  guint64 silent; /* the frames of zeros that end there, up to `rest_after` */
  guint64 origin, chunks;

  gfloat row[NSR_ROW];
  gsize in_chunk;
  gboolean has_context;
  NsrLeveller leveller;

  NsrRegion *queue; /* the frames of each row that the network has yet to run */
  guint queued;
  guint64 judged; /* the rows that it has run */
} SpeechSource;

/* Where the chunk being filled starts. */
static guint64
chunk_start (const SpeechSource *self)
{
  const guint64 rate = self->resampler.rate, samples = self->chunks * NSR_CHUNK;

  return self->origin + samples / NSR_SPEECH_RATE * rate +
         samples % NSR_SPEECH_RATE * rate / NSR_SPEECH_RATE;
}

static gboolean
run_queue (SpeechSource *self, GError **error)
{
  if (self->queued > 0 && !self->network->run (self->network, self->queued, error))
    return FALSE;
  for (guint i = 0; i < self->queued; i++) {
    const guint64 start = self->queue[i].start, end = MIN (self->queue[i].end, self->fed);
    const gdouble least = nsr_least_probability (self->threshold, self->judged++);

    if (start < end && self->network->probabilities[i] >= least)
      self->source.on_cover (self->source.owner, start, end);
  }
  self->queued = 0;
  self->source.analysed = MIN (chunk_start (self), self->fed);
  return TRUE;
}

static gboolean
take_chunk (SpeechSource *self, GError **error)
{
  const NsrSpeechLoops *loops = self->mixer.loops;
  const NsrChunkLevel level = loops->measure (self->row + NSR_CONTEXT);
  const gboolean had_context = self->has_context;
  const guint64 start = chunk_start (self);
  gfloat *levelled = self->network->rows[self->queued];

  self->chunks++;
  self->in_chunk = 0;
  self->has_context = level.power >= NSR_BLANK_POWER;
  if (!self->has_context)
    return TRUE;

  nsr_leveller_follow (&self->leveller, level.power);
  loops->level (self->row, level.mean, nsr_leveller_gain (self->leveller), levelled);
  if (!had_context)
    memset (levelled, 0, NSR_CONTEXT * sizeof *levelled);
  memcpy (self->row, self->row + NSR_CHUNK, NSR_CONTEXT * sizeof *self->row);
  self->queue[self->queued++] = (NsrRegion){start, chunk_start (self)};
  return self->queued < self->network->capacity || run_queue (self, error);
}

static gboolean
resample (SpeechSource *self, const gfloat *samples, gsize left, GError **error)
{
  for (;;) {
    gsize made;

    if (!nsr_resampler_run (&self->resampler, &samples, &left,
                            self->row + NSR_CONTEXT + self->in_chunk, NSR_CHUNK - self->in_chunk,
                            &made, error))
      return FALSE;
    self->in_chunk += made;
    if (self->in_chunk < NSR_CHUNK)
      return TRUE;
    if (!take_chunk (self, error))
      return FALSE;
  }
}

static void
rest (SpeechSource *self)
{
  nsr_resampler_reset (&self->resampler);
  self->silent = self->rest_after;
  self->origin = self->mixed;
  self->chunks = self->in_chunk = 0;
  self->has_context = FALSE;
}

static gboolean
take_block (SpeechSource *self, GError **error)
{
  const guint block = self->mixer.block;
  const gfloat *samples = nsr_mixer_take (&self->mixer);
  guint zeros = 0;

  while (zeros < block && samples[zeros] == 0)
    zeros++;
  self->mixed += block;
  self->silent = zeros == block ? self->silent + block : 0;
  if (self->silent < self->rest_after)
    return resample (self, samples, block, error);
  rest (self);
  return TRUE;
}

static gboolean
source_feed (NsrSource *source, const NsrAudio *audio, GError **error)
{
  SpeechSource *self = (SpeechSource *) source;
  const guint block = self->mixer.block;

  self->fed += audio->frames;
  for (guint64 done = 0; done < audio->frames;) {
    const NsrAudio part = nsr_audio_part (audio, done, audio->frames - done);

    if (!part.data && part.frames >= block && self->mixer.filled == 0 &&
        self->silent == self->rest_after) {
      const guint64 skipped = part.frames - part.frames % block;

      self->origin = self->mixed += skipped;
      done += skipped;
    } else {
      done += nsr_mixer_add (&self->mixer, part.data, part.frames);
      if (self->mixer.filled == block && !take_block (self, error))
        return FALSE;
    }
  }
  if (self->queued > 0 && self->fed - source->analysed <= self->gathered)
    return TRUE;
  return run_queue (self, error);
}

static gboolean
source_flush (NsrSource *source, GError **error)
{
  return run_queue ((SpeechSource *) source, error);
}

static gboolean
source_finish (NsrSource *source, GError **error)
{
  SpeechSource *self = (SpeechSource *) source;

  while (chunk_start (self) < self->fed) {
    nsr_mixer_pad (&self->mixer);
    if (!take_block (self, error))
      return FALSE;
  }
  return run_queue (self, error);
}

static gboolean
source_update (NsrSource *source, const NsrSettings *settings, GError **error)
{
  ((SpeechSource *) source)->threshold = settings->speech_threshold;
  return TRUE;
}

static void
source_reset (NsrSource *source)
{
  SpeechSource *self = (SpeechSource *) source;

  nsr_mixer_reset (&self->mixer);
  self->network->reset (self->network);
  self->leveller = (NsrLeveller){0};
  source->analysed = self->fed = self->mixed = self->judged = self->queued = 0;
  rest (self);
}

static void
source_free (NsrSource *source)
{
  SpeechSource *self = (SpeechSource *) source;

  nsr_mixer_clear (&self->mixer);
  nsr_resampler_reset (&self->resampler);
  self->network->free (self->network);
  g_free (self->queue);
  g_free (self);
}

static NsrNetwork *
open_network (const NsrSettings *settings, const NsrBackendTable *backend, GError **error)
{
  g_autoptr (NsrSpeechModel) model = nsr_speech_model_open (settings->model, error);

  return model ? backend->new_network (model, settings->device, MAX_QUEUED, error) : NULL;
}

NsrSource *
nsr_speech_source_new (const NsrSettings *settings, GError **error)
{
  const NsrBackendTable *backend = nsr_backend_choose (settings->backend, NSR_MEMORY_HOST, error);
  NsrNetwork *network = backend ? open_network (settings, backend, error) : NULL;
  const guint64 rate = settings->rate;
  /* Where no resampler comes between them, a block is a chunk. */
  const gboolean direct = rate == NSR_SPEECH_RATE;
  const guint block = direct ? NSR_CHUNK : CLAMP (rate * BLOCK_MS / 1000, 1, MAX_BLOCK);
  const guint64 lag =
      block + (direct ? 0 : nsr_resampler_get_lag (rate) + rate * NSR_CHUNK / NSR_SPEECH_RATE + 1);
  SpeechSource *self;

  if (!network)
    return NULL;
  self = g_new0 (SpeechSource, 1);
  self->network = network;
  self->queue = g_new (NsrRegion, network->capacity);
  self->threshold = settings->speech_threshold;
  self->gathered = network->capacity > 1 ? MIN (settings->batch, NSR_MAX_FRAMES) : 0;
  self->rest_after = 4 * lag;
  self->resampler.rate = rate;
  nsr_mixer_init (&self->mixer, settings, block);
  self->source = (NsrSource){
      .feed = source_feed,
      .flush = source_flush,
      .finish = source_finish,
      .update = source_update,
      .reset = source_reset,
      .free = source_free,
      .backend = backend->id,
      .lag = MAX (lag, self->gathered),
  };
  return &self->source;
}
