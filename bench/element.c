/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* bench-element [PATTERN]: times the element alone on the CPU, beside its peers and in its corners,
 * and prints Markdown. With PATTERN, only the rows whose names hold it. */
#include <math.h>

#include "bench/audio.h"
#include "bench/pump.h"

#define SIGNAL_SIZE (128 << 20)
#define RUNS 5
#define FIXED_DROP "threshold=-60 action=drop attach-meta=false"

typedef struct {
  GstAudioFormat gst;
  NsrFormat nsr;
} Format;

#define FORMAT(name)                                                                               \
  {                                                                                                \
    GST_AUDIO_FORMAT_##name, NSR_FORMAT_##name                                                     \
  }
static const Format s16 = FORMAT (S16), f32 = FORMAT (F32), f64 = FORMAT (F64);

typedef struct {
  Format format;
  guint channels;
  const gchar *properties;
  Audio audio;
  gsize buffer_frames, misalignment;
  guint copies;
  const gchar *kernels;
} Row;

static const gchar *pattern = "";

static gchar *
name_row (const Row *row)
{
  GString *name = g_string_new (NULL);

  g_string_printf (name, "%s x%u, %" G_GSIZE_FORMAT " frames",
                   gst_audio_format_to_string (row->format.gst), row->channels, row->buffer_frames);
  if (row->properties)
    g_string_append_printf (name, ", `%s`", row->properties);
  else
    g_string_append (name, ", defaults");
  if (row->audio != AUDIO_SPEECH)
    g_string_append_printf (name, ", %s", audio_name (row->audio));
  if (row->misalignment)
    g_string_append (name, ", unaligned");
  if (row->copies)
    g_string_append_printf (name, ", %u elements", row->copies);
  if (row->kernels)
    g_string_append_printf (name, ", %s kernels", row->kernels);
  return g_string_free (name, FALSE);
}

/* The best of RUNS, in turns with `peer`; with no peer, beside the memory's limit. */
static void
measure (Row row, const gchar *peer)
{
  row.channels = MAX (row.channels, 1);
  row.buffer_frames = row.buffer_frames ? row.buffer_frames : 4096;

  g_autofree gchar *name = name_row (&row);

  if (!strstr (name, pattern))
    return;

  const gsize sample_size = nsr_format_size (row.format.nsr);
  g_autoptr (Signal) signal =
      audio_new (row.audio, row.format.nsr, row.channels, SIGNAL_SIZE / sample_size / row.channels,
                 (gsize) 20 * PUMP_RATE, row.misalignment);
  g_autofree gchar *element = g_strconcat ("nsrdetect ", row.properties, NULL);
  Pump ours = {element,
               row.format.gst,
               row.channels,
               signal->data,
               signal->frames * signal->frame_size,
               row.buffer_frames,
               row.copies};
  Pump theirs = ours;
  gdouble our_time = INFINITY,
          their_time = peer ? INFINITY : audio_time_read (signal, READ_PREFETCHING);

  theirs.element = peer;
  if (row.kernels)
    g_setenv ("NSR_CPU_KERNELS", row.kernels, TRUE);
  for (guint run = 0; run < RUNS; run++) {
    our_time = fmin (our_time, pump_time (&ours));
    if (peer)
      their_time = fmin (their_time, pump_time (&theirs));
  }
  if (row.kernels)
    g_unsetenv ("NSR_CPU_KERNELS");
  if (peer)
    g_print ("| %s | %.3f | `%s` | %.2f | %.1fx |\n", name, our_time, peer, their_time,
             their_time / our_time);
  else
    g_print ("| %s | %.3f | %.1f | %.0f%% |\n", name, our_time, (gdouble) sample_size / our_time,
             100 * their_time / our_time);
}

static void
measure_peers (void)
{
  static const gsize sizes[] = {480, 1024, 4096, 65536};
  static const gchar *const cutter = "cutter leaky=true threshold-dB=-60";

  g_print ("| Element alone | ns a sample | Peer | ns a sample | Ratio |\n|---|--:|---|--:|--:|\n");
  measure ((Row){s16, .buffer_frames = 4096}, cutter);
  measure ((Row){s16, .audio = AUDIO_MUSIC}, cutter);
  measure ((Row){s16, .buffer_frames = 480}, "level audio-level-meta=true");
  measure ((Row){s16, .buffer_frames = 480}, cutter);
  measure ((Row){f32, .channels = 2}, "level");
  measure ((Row){s16, .properties = "threshold=-60"}, cutter);
  measure ((Row){s16, .properties = "action=drop"}, "removesilence remove=true");
  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    measure ((Row){s16, .properties = FIXED_DROP, .buffer_frames = sizes[i]}, cutter);
  measure ((Row){s16, .properties = FIXED_DROP, .audio = AUDIO_UNDER}, cutter);
  measure ((Row){s16, .properties = "highpass=100"}, cutter);
}

static void
measure_layouts (void)
{
  static const Format formats[] = {FORMAT (S8),     FORMAT (U8),  FORMAT (S16), FORMAT (S24),
                                   FORMAT (S24_32), FORMAT (S32), FORMAT (F32), FORMAT (F64)};
  static const guint channels[] = {1, 2, 6, 16, 17};

  for (gsize f = 0; f < G_N_ELEMENTS (formats); f++)
    for (gsize c = 0; c < G_N_ELEMENTS (channels); c++)
      measure ((Row){formats[f], .channels = channels[c]}, NULL);
}

static void
measure_corners (Format format)
{
  static const gchar *const properties[] = {"threshold=-60",
                                            "attach-meta=false",
                                            "action=drop",
                                            "action=skip",
                                            "action=squash fade-time=5000000",
                                            "action=mute",
                                            "action=squash",
                                            "action=trim",
                                            "action=split",
                                            "reference=peak",
                                            "highpass=100",
                                            "min-region=5000000000 max-region=30000000000",
                                            "keep-apart=true",
                                            "max-region=2000000000",
                                            "window-length=1",
                                            "window-length=16",
                                            "window-time=5000000",
                                            "window-time=1000000000",
                                            "window-time=10000000000"};

  for (gsize i = 0; i < G_N_ELEMENTS (properties); i++)
    measure ((Row){format, .properties = properties[i]}, NULL);
  for (Audio audio = AUDIO_UNBROKEN; audio <= AUDIO_SILENCE; audio++)
    measure ((Row){format, .audio = audio,
                   .properties = audio == AUDIO_TONE ? "reference=peak" : "threshold=-60"},
             NULL);
  measure ((Row){format, .channels = 2, .properties = "channel=1"}, NULL);
  measure ((Row){format, .misalignment = 1}, NULL);
  measure ((Row){format, .copies = 256}, NULL);
  measure ((Row){format, .kernels = "avx2"}, NULL);
  measure ((Row){format, .kernels = "baseline"}, NULL);
}

int
main (int argc, char **argv)
{
  gst_init (&argc, &argv);
  if (argc > 1)
    pattern = argv[1];
  measure_peers ();
  g_print ("\n| Element alone | ns a sample | GB/s | Of the limit |\n|---|--:|--:|--:|\n");
  measure_layouts ();
  measure_corners (s16);
  measure_corners (f32);
  measure ((Row){f32, .audio = AUDIO_DENORMALS}, NULL);
  measure ((Row){f64, .audio = AUDIO_DENORMALS}, NULL);
  return 0;
}
