/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/speech/mixer.h"

void
nsr_mixer_init (NsrMixer *mixer, const NsrSettings *settings, guint block)
{
  const gboolean all = settings->channel == NSR_LOUDEST_CHANNEL;

  *mixer = (NsrMixer){
      .loops = nsr_speech_loops_get (),
      .format = settings->format,
      .channels = settings->channels,
      .first = all ? 0 : settings->channel,
      .mixed = all ? settings->channels : 1,
      .block = block,
      .plane_size = (gsize) (block + NSR_BLOCK_PADDING - 1) / NSR_BLOCK_PADDING * NSR_BLOCK_PADDING,
  };
  mixer->planes = g_new0 (gfloat, mixer->mixed * mixer->plane_size);
  mixer->last_frame = g_new0 (gfloat, mixer->mixed);
  mixer->polarities = g_new0 (NsrPolarity, mixer->mixed);
}

void
nsr_mixer_clear (NsrMixer *mixer)
{
  g_free (mixer->planes);
  g_free (mixer->last_frame);
  g_free (mixer->polarities);
}

void
nsr_mixer_reset (NsrMixer *mixer)
{
  mixer->filled = 0;
  memset (mixer->polarities, 0, mixer->mixed * sizeof *mixer->polarities);
}

guint
nsr_mixer_add (NsrMixer *mixer, const guint8 *data, guint64 frames)
{
  const guint count = MIN (frames, mixer->block - mixer->filled);

  for (guint i = 0; i < mixer->mixed; i++) {
    gfloat *samples = mixer->planes + i * mixer->plane_size + mixer->filled;

    if (data)
      mixer->loops->convert[mixer->format](data +
                                               (mixer->first + i) * nsr_sample_size (mixer->format),
                                           mixer->channels, count, samples);
    else
      memset (samples, 0, count * sizeof *samples);
    mixer->last_frame[i] = samples[count - 1];
  }
  mixer->filled += count;
  return count;
}

void
nsr_mixer_pad (NsrMixer *mixer)
{
  for (guint i = 0; i < mixer->mixed; i++)
    for (guint frame = mixer->filled; frame < mixer->block; frame++)
      mixer->planes[i * mixer->plane_size + frame] = mixer->last_frame[i];
  mixer->filled = mixer->block;
}

const gfloat *
nsr_mixer_take (NsrMixer *mixer)
{
  for (guint i = 1; i < mixer->mixed; i++)
    mixer->loops->mix (mixer->planes, mixer->planes + i * mixer->plane_size, mixer->block,
                       &mixer->polarities[i]);
  mixer->filled = 0;
  return mixer->planes;
}
