/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* bench-gpu-element: times the element alone on the GPU, from pinned and from ordinary memory,
 * beside backend=cpu and plain uploads of the same buffers. Ready-made buffers of 48 kHz audio,
 * more than any cache holds, go through `action=drop` into a pad that discards them. */
#include <stdlib.h>

#include "bench/gpu/gpu-rig.h"
#include "bench/pump.h"

#define SIGNAL_SIZE (256U << 20)
#define RUNS 3

typedef struct {
  gsize buffer_kib, batch_kib;
  guint copies;
  const gchar *properties;
} Row;

typedef struct {
  GstAudioFormat format;
  guint channels;
  gsize frame_size;
  guint8 *pinned, *ordinary;
  gpointer on_gpu;
} Audio;

static const Row rows[] = {
    {16, 16, 1, ""},
    {16, 4096, 1, ""},
    {256, 256, 1, ""},
    {512, 512, 1, ""},
    {1024, 1024, 1, ""},
    {4096, 4096, 1, ""},
    {16384, 16384, 1, ""},
    {4096, 32, 1, ""},
    {256, 256, 256, ""},
    {4096, 4096, 1, "auto-threshold=true"},
    {4096, 4096, 1, "reference=peak"},
    {4096, 4096, 1, "max-region=30000000000"},
    {4096, 4096, 1, "window-time=10000000000"},
    {4096, 4096, 1, "window-length=1"},
};

static GstClockTime
batch_time (const Audio *audio, const Row *row)
{
  return GST_FRAMES_TO_CLOCK_TIME ((row->batch_kib << 10) / audio->frame_size, PUMP_RATE);
}

/* In GB/s. */
static gdouble
measure_element (const Audio *audio, const Row *row, const gchar *backend, gboolean pinned)
{
  g_autofree gchar *element =
      g_strdup_printf ("nsrdetect action=drop attach-meta=false threshold=-60 backend=%s "
                       "batch-time=%" G_GUINT64_FORMAT " %s",
                       backend, batch_time (audio, row), row->properties);
  const Pump pump = {
      .element = element,
      .format = audio->format,
      .channels = audio->channels,
      .data = pinned ? audio->pinned : audio->ordinary,
      .size = SIGNAL_SIZE,
      .copies = row->copies,
      .buffer_frames = (row->buffer_kib << 10) / audio->frame_size,
  };
  gdouble times[RUNS];

  for (guint run = 0; run < RUNS; run++)
    times[run] = pump_time (&pump) * audio->channels;
  return audio->frame_size / median (times, RUNS);
}

/* In GB/s, with a wait after each buffer. */
static gdouble
measure_link (const Audio *audio, const Row *row, gboolean pinned)
{
  const guint8 *data = pinned ? audio->pinned : audio->ordinary;
  const gsize size = row->buffer_kib << 10, count = MIN (SIGNAL_SIZE / size, 1000);
  const GstClockTime start = gst_util_get_timestamp ();

  for (gsize i = 0; i < count; i++) {
    CALL (upload, audio->on_gpu, data + i * size, size, rig.stream);
    CALL (stream_sync, rig.stream);
  }
  return (gdouble) (count * size) / (gdouble) (gst_util_get_timestamp () - start);
}

static void
measure_format (NsrFormat format, GstAudioFormat gst_format, guint channels)
{
  Audio audio = {gst_format, channels, nsr_format_size (format) * channels, NULL, NULL, NULL};

  audio.pinned = nsr_pinned_alloc (0, SIGNAL_SIZE, &rig_error);
  require (audio.pinned != NULL);
  CALL (device_alloc, &audio.on_gpu, SIGNAL_SIZE);
  rig_generate (audio.on_gpu, format, channels, SOUND_SPEECH, SIGNAL_SIZE / audio.frame_size,
                20 * PUMP_RATE);
  CALL (download, audio.pinned, audio.on_gpu, SIGNAL_SIZE, rig.stream);
  CALL (stream_sync, rig.stream);
  audio.ordinary = g_memdup2 (audio.pinned, SIGNAL_SIZE);

  for (const Row *row = rows; row < rows + G_N_ELEMENTS (rows); row++) {
    g_print ("%-5s %uch %7zu %7zu %9.2f", gst_audio_format_to_string (gst_format), channels,
             row->buffer_kib, row->batch_kib, (gdouble) batch_time (&audio, row) / GST_SECOND);
    g_print (" %6.1f", measure_element (&audio, row, "cpu", FALSE));
    for (gint pinned = TRUE; pinned >= FALSE; pinned--) {
      g_print (" %8.1f", measure_element (&audio, row, "hip", pinned));
      g_print (" %6.1f", measure_link (&audio, row, pinned));
    }
    g_print (" %8u %s\n", row->copies, row->properties);
  }
  g_free (audio.ordinary);
  CALL (device_free, audio.on_gpu);
  nsr_pinned_free (0, audio.pinned);
}

int
main (int argc, char **argv)
{
  rig_open ();
  gst_init (&argc, &argv);
  g_print ("%-9s %15s %9s %6s %15s %15s\n", "", "KiB in a", "batch", "GB/s:", "from pinned",
           "from ordinary");
  g_print ("%-9s %7s %7s %9s %6s %8s %6s %8s %6s %8s\n", "audio", "buffer", "batch", "seconds",
           "cpu", "hip", "link", "hip", "link", "elements");
  measure_format (NSR_FORMAT_F32, GST_AUDIO_FORMAT_F32, 2);
  measure_format (NSR_FORMAT_S16, GST_AUDIO_FORMAT_S16, 1);
  return EXIT_SUCCESS;
}
