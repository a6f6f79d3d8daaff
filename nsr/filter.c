/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/filter.h"

#include "nsr/cpu/highpass.h"
#include "nsr/cpu/kernels.h"

/* A part stays in the first-level cache until the source has read it. */
#define PART_BYTES 16384
#define MIN_PART_FRAMES 256

struct NsrFilter {
  gboolean alters;
  guint first_channel;
  NsrAudio output; /* `frames` is the most in a part */
  guint8 *memory;  /* allocated when first needed */
  gpointer part;   /* its first whole cache line */

  const NsrKernels *kernels;
  NsrHighpass highpass;
  NsrHighpassState *states; /* of each channel; NULL without a highpass */
  gboolean primed;
};

gboolean
nsr_filter_alters (const NsrSettings *settings)
{
  return settings->highpass > 0 ||
         (settings->channel != NSR_LOUDEST_CHANNEL && settings->channels > 1);
}

NsrSettings
nsr_filter_get_output (const NsrSettings *settings)
{
  NsrSettings output = *settings;

  if (settings->highpass > 0)
    output.format = NSR_FORMAT_F64;
  if (settings->channel != NSR_LOUDEST_CHANNEL)
    output.channels = 1;
  /* A level costs less than the filter before it, so a GPU has nothing to win. */
  if (nsr_filter_alters (settings) && output.backend == NSR_BACKEND_AUTO &&
      output.detector == NSR_DETECTOR_LEVEL)
    output.backend = NSR_BACKEND_CPU;
  output.channel = NSR_LOUDEST_CHANNEL;
  output.highpass = 0;
  return output;
}

NsrFilter *
nsr_filter_new (const NsrSettings *settings)
{
  const NsrSettings output = nsr_filter_get_output (settings);
  NsrFilter *filter = g_new0 (NsrFilter, 1);

  filter->alters = nsr_filter_alters (settings);
  filter->first_channel = MAX (settings->channel, 0);
  filter->output = (NsrAudio){.format = output.format, .channels = output.channels};
  filter->output.frames =
      MAX (PART_BYTES / nsr_audio_frame_size (&filter->output), MIN_PART_FRAMES);
  filter->kernels = nsr_kernels_get ();
  if (settings->highpass > 0) {
    nsr_highpass_init (&filter->highpass, settings->highpass / settings->rate);
    filter->states = g_new (NsrHighpassState, output.channels);
  }
  return filter;
}

void
nsr_filter_free (NsrFilter *filter)
{
  if (!filter)
    return;
  g_free (filter->memory);
  g_free (filter->states);
  g_free (filter);
}

void
nsr_filter_reset (NsrFilter *filter)
{
  filter->primed = FALSE;
}

/* One channel of some audio. */
typedef struct {
  const guint8 *first;
  guint step; /* samples from one frame to the next */
} Channel;

static Channel
locate (const NsrAudio *audio, guint channel, guint64 frame)
{
  const gsize size = nsr_sample_size (audio->format);

  if (audio->layout == NSR_LAYOUT_PLANAR)
    return (Channel){(const guint8 *) audio->planes[channel] + frame * size, 1};
  return (Channel){audio->data + (frame * audio->channels + channel) * size, audio->channels};
}

NSR_INLINE void
copy_spaced (guint8 *restrict to, gsize to_step, const guint8 *restrict from, gsize from_step,
             gsize count, gsize size)
{
  for (gsize i = 0; i < count; i++)
    memcpy (to + i * to_step * size, from + i * from_step * size, size);
}

/* Stereo has loops of its own, which the compiler turns into shuffles. */
NSR_INLINE void
copy_sized (const NsrFilter *filter, const NsrAudio *audio, guint64 first, gsize frames, gsize size)
{
  const guint channels = filter->output.channels;
  const Channel left = locate (audio, filter->first_channel, first);
  guint8 *restrict to = filter->part;

  if (channels == 2) {
    const Channel right = locate (audio, 1, first);

    for (gsize i = 0; i < frames; i++) {
      memcpy (to + 2 * i * size, left.first + i * size, size);
      memcpy (to + (2 * i + 1) * size, right.first + i * size, size);
    }
  } else if (left.step == 2) {
    copy_spaced (to, 1, left.first, 2, frames, size);
  } else {
    for (guint c = 0; c < channels; c++)
      copy_spaced (to + c * size, channels, locate (audio, filter->first_channel + c, first).first,
                   left.step, frames, size);
  }
}

static void
copy_part (const NsrFilter *filter, const NsrAudio *audio, guint64 first, gsize frames)
{
  const gsize size = nsr_sample_size (audio->format);

  if (size == 1)
    copy_sized (filter, audio, first, frames, 1);
  else if (size == 2)
    copy_sized (filter, audio, first, frames, 2);
  else if (size == 3)
    copy_sized (filter, audio, first, frames, 3);
  else if (size == 4)
    copy_sized (filter, audio, first, frames, 4);
  else
    copy_sized (filter, audio, first, frames, 8);
}

static void
highpass_part (NsrFilter *filter, const NsrAudio *audio, guint64 first, gsize frames)
{
  const guint channels = filter->output.channels;
  _Alignas(NSR_CACHE_LINE) gdouble one_channel[PART_BYTES / sizeof (gdouble)];
  gdouble *part = filter->part, *values = channels == 1 ? part : one_channel;

  for (guint c = 0; c < channels; c++) {
    const Channel channel = locate (audio, filter->first_channel + c, first);

    filter->kernels->formats[audio->format].values (channel.first, frames, channel.step, values);
    if (!filter->primed)
      nsr_highpass_prime (&filter->states[c], values[0]);
    filter->kernels->highpass (&filter->highpass, &filter->states[c], values, frames);
    for (gsize i = 0; channels > 1 && i < frames; i++)
      part[i * channels + c] = values[i];
  }
  filter->primed = TRUE;
}

static gboolean
run_in_parts (NsrFilter *filter, const NsrAudio *audio, NsrAudioFunc next, gpointer data,
              GError **error)
{
  NsrAudio part = filter->output;

  if (!filter->memory)
    filter->memory = g_malloc (part.frames * nsr_audio_frame_size (&part) + NSR_CACHE_LINE);
  filter->part = filter->memory + (-(guintptr) filter->memory & (NSR_CACHE_LINE - 1));
  part.data = filter->part;
  for (guint64 done = 0; done < audio->frames; done += part.frames) {
    part.frames = MIN (part.frames, audio->frames - done);
    if (filter->states)
      highpass_part (filter, audio, done, part.frames);
    else
      copy_part (filter, audio, done, part.frames);
    if (!next (data, &part, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
nsr_filter_run (NsrFilter *filter, const NsrAudio *audio, NsrAudioFunc next, gpointer data,
                GError **error)
{
  NsrAudio whole;

  if (G_LIKELY (!filter->alters && audio->layout == NSR_LAYOUT_INTERLEAVED))
    return next (data, audio, error);

  whole = filter->output;
  whole.frames = audio->frames;
  if (!audio->data) {
    /* Filtering the step into a hole and out of it would make a sound of an offset. */
    nsr_filter_reset (filter);
  } else if (audio->layout == NSR_LAYOUT_PLANAR && whole.channels == 1 && !filter->states) {
    whole.data = audio->planes[filter->first_channel];
    whole.owner = audio->owner;
  } else {
    return run_in_parts (filter, audio, next, data, error);
  }
  return next (data, &whole, error);
}
