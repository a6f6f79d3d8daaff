/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "bench/audio.h"

#include <math.h>
#include <string.h>

#define RATE 48000
#define QUIET_DB (-85)
#define PREFETCH_BYTES 4096

const gchar *
audio_name (Audio audio)
{
  static const gchar *const names[] = {"speech",
                                       "noise burst",
                                       "unbroken speech",
                                       "steady tone",
                                       "noise at the threshold",
                                       "noise just under it",
                                       "silence",
                                       "denormals"};

  return names[audio];
}

static void
add_utterances (Signal *clip, gsize from, gsize to, GRand *random)
{
  while (from < to) {
    const gsize length = (gsize) (RATE * g_rand_double_range (random, 1, 4));

    signal_add_speech (clip, from, MIN (from + length, to), RATE, -22, random);
    from += length + (gsize) (RATE * g_rand_double_range (random, 0.2, 2));
  }
}

static void
fill_clip (Signal *clip, Audio audio, GRand *random)
{
  const gsize frames = clip->frames, from = frames / 10, to = frames - from;

  if (audio <= AUDIO_TONE)
    signal_fill_noise (clip, 0, frames, QUIET_DB, random);
  switch (audio) {
  case AUDIO_SPEECH:
    add_utterances (clip, from, to, random);
    break;
  case AUDIO_BURST:
    signal_fill_noise (clip, from, to, -15, random);
    break;
  case AUDIO_UNBROKEN:
    signal_add_speech (clip, 0, frames, RATE, -22, random);
    break;
  case AUDIO_TONE:
    /* It fades in, so that where it begins depends on the exact peak. */
    for (gsize i = from; i < to; i++)
      signal_fill (clip, i, i + 1,
                   0.5 * fmin ((gdouble) (i - from) / RATE * 4, 1) * sin (0.0576 * (gdouble) i));
    break;
  case AUDIO_HOVERING:
  case AUDIO_UNDER:
    signal_fill_noise (clip, 0, frames, audio == AUDIO_UNDER ? -61 : -60, random);
    signal_fill (clip, frames / 2, frames / 2 + 2048, 1);
    break;
  case AUDIO_DENORMALS:
    signal_fill_noise (clip, 0, frames, clip->format == NSR_FORMAT_F64 ? -6250 : -820, random);
    break;
  case AUDIO_SILENCE:
    break;
  }
}

Signal *
audio_new (Audio audio, NsrFormat format, guint channels, gsize frames, gsize clip_frames,
           gsize misalignment)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (Signal) clip = signal_new (format, 1, clip_frames, 0);
  Signal *signal = signal_new (format, channels, frames, misalignment);
  const gsize clip_size = MIN (clip_frames, frames) * signal->frame_size,
              size = frames * signal->frame_size;

  fill_clip (clip, audio, random);
  for (gsize i = 0; i < clip_size / clip->frame_size; i++)
    memcpy (signal->data + i * clip->frame_size, clip->data + i / channels * clip->frame_size,
            clip->frame_size);
  for (gsize at = clip_size; at < size; at += clip_size)
    memcpy (signal->data + at, signal->data, MIN (clip_size, size - at));
  return signal;
}

/* One byte of each cache line moves all of it, and leaves nothing but the memory to wait for. */
static guint
read_lines (const guint8 *data, gsize size, Read read)
{
  guint sum = 0;

  for (gsize at = 0; at < size; at += 64) {
    if (read == READ_PREFETCHING)
      __builtin_prefetch (data + MIN (at + PREFETCH_BYTES, size), 0, 2);
    sum += *(volatile const guint8 *) &data[at];
  }
  return sum;
}

gdouble
audio_time_read (const Signal *signal, Read read)
{
  gint64 best = G_MAXINT64;

  for (guint run = 0; run < 5; run++) {
    const gint64 start = g_get_monotonic_time ();

    read_lines (signal->data, signal->frames * signal->frame_size, read);
    const gint64 elapsed = g_get_monotonic_time () - start;
    best = MIN (best, elapsed);
  }
  return 1e3 * (gdouble) best / (gdouble) (signal->frames * signal->channels);
}
