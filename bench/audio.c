/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "bench/audio.h"

#include <math.h>
#include <string.h>

#define QUIET_DB (-75)
#define VARIED_FRAMES ((gsize) 60 * AUDIO_RATE)
#define PREFETCH_BYTES 4096

const gchar *
audio_name (Audio audio)
{
  static const gchar *const names[] = {"speech",
                                       "music",
                                       "noise burst",
                                       "unbroken speech",
                                       "steady tone",
                                       "noise at the threshold",
                                       "noise just under it",
                                       "silence",
                                       "denormals"};

  return names[audio];
}

static GMappedFile *
open_recording (const gchar *name)
{
  g_autofree gchar *path = NULL;
  GError *error = NULL;
  GMappedFile *file;

  if (!g_getenv ("NSR_BENCH_AUDIO"))
    g_error ("NSR_BENCH_AUDIO is not set; run this through scripts/bench");
  path = g_build_filename (g_getenv ("NSR_BENCH_AUDIO"), name, NULL);
  file = g_mapped_file_new (path, FALSE, &error);
  if (!file)
    g_error ("%s", error->message);
  return file;
}

/* From a random place in the recording. */
static void
add_recording (Signal *clip, gsize from, gsize to, const gchar *name, GRand *random)
{
  g_autoptr (GMappedFile) file = open_recording (name);
  const gfloat *samples = (gconstpointer) g_mapped_file_get_contents (file);
  const gsize length = g_mapped_file_get_length (file) / sizeof *samples;
  const gsize first = g_rand_int (random);

  for (gsize i = from; i < to; i++)
    signal_set (clip, i, 0, signal_get (clip, i, 0) + samples[(first + i) % length]);
}

static void
add_utterances (Signal *clip, gsize from, gsize to, GRand *random)
{
  while (from < to) {
    const gsize length = (gsize) (AUDIO_RATE * g_rand_double_range (random, 1, 4));

    add_recording (clip, from, MIN (from + length, to), "speech.f32", random);
    from += length + (gsize) (AUDIO_RATE * g_rand_double_range (random, 0.2, 2));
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
  case AUDIO_MUSIC:
    add_recording (clip, 0, frames, "music.f32", random);
    break;
  case AUDIO_BURST:
    signal_fill_noise (clip, from, to, -15, random);
    break;
  case AUDIO_UNBROKEN:
    add_recording (clip, 0, frames, "speech.f32", random);
    break;
  case AUDIO_TONE:
    /* It fades in, so that where it begins depends on the exact peak. */
    for (gsize i = from; i < to; i++)
      signal_fill (clip, i, i + 1,
                   0.5 * fmin ((gdouble) (i - from) / AUDIO_RATE * 4, 1) *
                       sin (0.0576 * (gdouble) i));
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
  const gsize varied = MAX (VARIED_FRAMES / channels / clip_frames, 1) * clip_frames;
  g_autoptr (Signal) mono = signal_new (format, 1, varied, 0);
  Signal *signal = signal_new (format, channels, frames, misalignment);
  const gsize varied_size = MIN (varied, frames) * signal->frame_size,
              size = frames * signal->frame_size;

  for (gsize from = 0; from < varied; from += clip_frames) {
    Signal clip = signal_part (mono, from, clip_frames);

    fill_clip (&clip, audio, random);
  }
  for (gsize i = 0; i < varied_size / mono->frame_size; i++)
    memcpy (signal->data + i * mono->frame_size, mono->data + i / channels * mono->frame_size,
            mono->frame_size);
  for (gsize at = varied_size; at < size; at += varied_size)
    memcpy (signal->data + at, signal->data, MIN (varied_size, size - at));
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
