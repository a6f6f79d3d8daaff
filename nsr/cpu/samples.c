/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/cpu/samples.h"

#include "nsr/clips.h"

/* Each channel takes `plane` samples, one after the other; 0 if they are interleaved. */
static void
set_planes (NsrSamples *samples, guint64 plane)
{
  samples->step = plane > 0 ? 1 : samples->channels;
  samples->frame_size = samples->step * samples->sample_size;
  samples->channel_size = MAX (plane, 1) * samples->sample_size;
}

void
nsr_samples_init (NsrSamples *samples, NsrFormat format, guint channels)
{
  *samples = (NsrSamples){
      .kernels = &nsr_kernels_get ()->formats[format],
      .channels = channels,
      .sample_size = nsr_sample_size (format),
  };
  set_planes (samples, 0);
}

void
nsr_samples_set_clip (NsrSamples *samples, const NsrClips *clips, gsize index, guint64 offset)
{
  samples->data = (const guint8 *) clips->data + offset * samples->sample_size * samples->channels;
  set_planes (samples, clips->layout == NSR_LAYOUT_PLANAR ? nsr_clips_step (clips, index) : 0);
}

void
nsr_samples_sum_planes (const NsrSamples *samples, const guint8 *data, gsize blocks, gsize frames,
                        gdouble *energies)
{
  gdouble some[256];

  for (guint c = 0; c < samples->channels; c++, data += samples->channel_size) {
    for (gsize done = 0, part; done < blocks; done += part) {
      part = MIN (blocks - done, G_N_ELEMENTS (some));
      samples->kernels->block_energies[0](data + done * frames * samples->frame_size, part, frames,
                                          1, some);
      for (gsize i = 0; i < part; i++)
        energies[(done + i) * samples->channels + c] = some[i];
    }
  }
}

void
nsr_samples_retire (NsrSamples *samples, gsize frames)
{
  const gsize size = samples->frame_size;
  gsize kept = MIN (frames, samples->ring_frames);
  const guint8 *from = samples->data + (frames - kept) * size;
  gsize room = samples->ring_frames - samples->ring_head;

  if (kept == samples->ring_frames) {
    samples->ring_head = 0;
  } else if (kept > room) {
    memcpy (samples->ring + samples->ring_head * size, from, room * size);
    samples->ring_head = 0;
    from += room * size;
    kept -= room;
  }
  memcpy (samples->ring + samples->ring_head * size, from, kept * size);
  samples->ring_head += kept;
  samples->data_start += frames;
  samples->data = NULL;
}

/* Where `frame` is; lowers `count` to the frames that follow it in memory. */
static const guint8 *
locate (const NsrSamples *samples, guint64 frame, gsize *count)
{
  gsize age, index;

  if (frame >= samples->data_start)
    return nsr_samples_at (samples, frame);
  age = samples->data_start - frame;
  index = samples->ring_head + (age > samples->ring_head ? samples->ring_frames : 0) - age;
  *count = MIN (*count, MIN (age, samples->ring_frames - index));
  return samples->ring + index * samples->frame_size;
}

void
nsr_samples_square (const NsrSamples *samples, guint channel, gint64 first, gsize count,
                    gdouble *squares)
{
  gsize done = 0;

  if (first < 0) {
    done = MIN (count, (gsize) -first);
    memset (squares, 0, done * sizeof *squares);
  }
  while (done < count) {
    gsize part = count - done;
    const guint8 *frame = locate (samples, first + done, &part);

    samples->kernels->squares (frame + channel * samples->channel_size, part, samples->step,
                               squares + done);
    done += part;
  }
}

void
nsr_samples_glide (const NsrSamples *samples, guint64 first, gsize count, guint window,
                   NsrGlide *glides)
{
  for (gsize done = 0, part; done < count; done += part) {
    part = count - done;
    const guint8 *entering = locate (samples, first + done, &part);
    const guint8 *leaving = locate (samples, first + done - window, &part);

    for (guint c = 0; c < samples->channels; c += samples->step)
      samples->kernels->glide[samples->step - 1](entering + c * samples->channel_size,
                                                 leaving + c * samples->channel_size, part,
                                                 glides + c);
  }
}

void
nsr_samples_add_energies (const NsrSamples *samples, guint64 first, gsize count, NsrGlide *glides)
{
  gdouble energies[NSR_MAX_CHANNELS];

  for (gsize done = 0, part; done < count; done += part) {
    part = count - done;
    const guint8 *frame = locate (samples, first + done, &part);

    nsr_samples_sum (samples, samples->channels, frame, 1, part, energies);
    for (guint c = 0; c < samples->channels; c++)
      glides[c].energy += energies[c];
  }
}
