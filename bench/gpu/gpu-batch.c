/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* bench-gpu-batch [TEXT]: times the batch call on clips in GPU memory, beside one plain read of the
 * same bytes. With TEXT, only the rows whose name holds it. Each row's first and last clip are
 * checked against the CPU. */
#include <stdlib.h>
#include <string.h>

#include "bench/gpu/gpu-rig.h"

#define CLIP_FRAMES 256000
#define CORNER_SAMPLES (1024 * CLIP_FRAMES)
#define MOST_CLIPS 65536
#define MOST_BYTES (4096 * CLIP_FRAMES * sizeof (gfloat))

typedef struct {
  NsrBatchSettings settings;
  Sound sound;
  gsize clips;
  guint64 frames;
  gsize misalignment;
  gboolean ragged; /* packed, with lengths that differ by a few frames */
  gboolean planar;
} Row;

typedef struct {
  NsrBatch *batch;
  NsrClips clips;
} Call;

#define FORMAT_NAME(format, ...) [NSR_FORMAT_##format] = #format,
static const gchar *const format_names[] = {NSR_ENCODINGS (FORMAT_NAME)};
static const gchar *const sound_names[] = {"syllables", "recorded", "tone",    "beep",
                                           "hovering",  "noise",    "silence", "denormals"};

static const gchar *filter = "";
static guint8 *audio;
static NsrSpan *spans;

static gsize
frame_size (const Row *row)
{
  return nsr_format_size (row->settings.format) * row->settings.channels;
}

static void
queue_call (gconstpointer data)
{
  const Call *call = data;

  require (
      nsr_batch_run (call->batch, &call->clips, spans, NSR_MEMORY_GPU, rig.stream, &rig_error));
}

static void
require_agreement (gsize clip, gboolean agrees)
{
  if (agrees)
    return;
  g_printerr ("Clip %" G_GSIZE_FORMAT " differs from the CPU\n", clip);
  exit (EXIT_FAILURE);
}

static void
print_row (const gchar *name, gdouble time, gsize size, guint64 samples)
{
  const gdouble read = rig_time_read (audio, size);

  g_print ("%-58s %9.1f %9.1f %6.2f %7.0f %7.2f\n", name, time, read, time / read,
           size / time / 1e3, time * 1e6 / samples);
}

static void
check_against_cpu (const Row *row, gsize clip, guint64 start, guint64 frames)
{
  g_autoptr (NsrBatch) batch = nsr_batch_new (&row->settings, &rig_error);
  g_autofree gpointer copy = g_malloc (frames * frame_size (row));
  NsrSpan found = {0}, expected = {0};

  CALL (download, copy, audio + row->misalignment + start * frame_size (row),
        frames * frame_size (row), rig.stream);
  CALL (download, &found, spans + clip, sizeof found, rig.stream);
  CALL (stream_sync, rig.stream);
  require (
      batch &&
      nsr_batch_run (batch,
                     &(NsrClips){.data = copy, .count = 1, .stride = frames, .layout = row->planar},
                     &expected, NSR_MEMORY_HOST, NULL, &rig_error));
  require_agreement (clip, found.begin == expected.begin && found.length == expected.length);
}

static void
measure (const Row *row)
{
  static guint64 lengths[MOST_CLIPS];
  const NsrBatchSettings *settings = &row->settings;
  const guint64 frames = row->clips * row->frames;
  const guint planes = row->planar ? settings->channels : 1;
  g_autofree gchar *name =
      g_strdup_printf ("%" G_GSIZE_FORMAT " x %" G_GUINT64_FORMAT
                       " %s %uch %s %s window %" G_GUINT64_FORMAT "%s%s%s",
                       row->clips, row->frames, format_names[settings->format], settings->channels,
                       sound_names[row->sound], settings->reference_power > 0 ? "fixed" : "peak",
                       settings->window, row->misalignment ? " unaligned" : "",
                       row->ragged ? " ragged" : "", row->planar ? " planar" : "");
  Call call = {NULL,
               {.data = audio + row->misalignment,
                .memory = NSR_MEMORY_GPU,
                .count = row->clips,
                .stride = row->frames,
                .layout = row->planar}};

  if (!strstr (name, filter))
    return;
  for (gsize i = 0; i < row->clips; i++)
    lengths[i] = row->frames + (row->ragged ? i / 2 % 64 * (i % 2 ? -1 : 1) : 0);
  if (row->ragged) {
    call.clips.lengths = lengths;
    call.clips.stride = 0;
  }
  rig_generate (audio + row->misalignment, settings->format, settings->channels / planes,
                row->sound, frames * planes, row->frames);
  call.batch = nsr_batch_new (settings, &rig_error);
  require (call.batch != NULL);
  print_row (name, rig_time (queue_call, &call), frames * frame_size (row),
             frames * settings->channels);
  nsr_batch_free (call.batch);
  check_against_cpu (row, 0, 0, lengths[0]);
  if (row->clips > 1)
    check_against_cpu (row, row->clips - 1, frames - lengths[row->clips - 1],
                       lengths[row->clips - 1]);
}

static Row
default_row (void)
{
  Row row = {.sound = SOUND_RECORDED, .clips = CORNER_SAMPLES / CLIP_FRAMES, .frames = CLIP_FRAMES};

  nsr_batch_settings_init (&row.settings);
  return row;
}

static void
measure_shapes (NsrFormat format, Sound sound, gdouble reference_power)
{
  static const guint64 shapes[][2] = {{1, 256000},       {128, 256000}, {192, 600064},
                                      {4096, 256000},    {1, 57600000}, {16384, 16000},
                                      {MOST_CLIPS, 4000}};
  Row row = default_row ();

  row.settings.format = format;
  row.settings.reference_power = reference_power;
  row.sound = sound;
  for (gsize i = 0; i < G_N_ELEMENTS (shapes); i++) {
    row.clips = shapes[i][0];
    row.frames = shapes[i][1];
    measure (&row);
  }
}

static void
measure_layouts (void)
{
  static const guint channels[] = {1, 2, 6, 16, 17};
  Row row = default_row ();

  for (NsrFormat format = 0; format < G_N_ELEMENTS (format_names); format++) {
    for (gsize i = 0; i < G_N_ELEMENTS (channels); i++) {
      row.settings.format = format;
      row.settings.channels = channels[i];
      row.clips = CORNER_SAMPLES / CLIP_FRAMES / channels[i];
      measure (&row);
    }
  }
}

static void
measure_windows (Sound sound)
{
  static const guint windows[] = {1, 15, 16, 80, 240, 960, 8192, 48000, 480000, NSR_MAX_WINDOW};
  Row row = default_row ();

  row.sound = sound;
  row.frames *= row.clips / 16;
  row.clips = 16;
  for (gsize i = 0; i < G_N_ELEMENTS (windows); i++) {
    row.settings.window = windows[i];
    measure (&row);
  }
}

static void
measure_oddities (NsrFormat format)
{
  Row plain = default_row (), row;

  plain.settings.format = format;
  for (row = plain, row.sound = SOUND_SILENCE; row.sound <= SOUND_DENORMALS; row.sound++)
    measure (&row);
  row.sound = SOUND_SILENCE;
  row.settings.reference_power = 1;
  measure (&row);

  row = plain;
  row.misalignment = 1;
  measure (&row);

  row = plain;
  row.ragged = TRUE;
  measure (&row);

  row = plain;
  row.settings.channels = 2;
  row.clips /= 2;
  for (row.planar = FALSE; row.planar <= TRUE; row.planar++)
    measure (&row);

  row = plain;
  row.clips = 16384;
  row.frames = 16000;
  row.ragged = TRUE;
  measure (&row);

  row.ragged = FALSE;
  row.settings.channels = 2;
  row.frames /= 2;
  measure (&row);
}

typedef struct {
  NsrRegionBatch *batch;
  NsrClips clips;
} RegionCall;

static void
find_regions (gconstpointer data)
{
  const RegionCall *call = data;

  require (nsr_region_batch_run (call->batch, &call->clips, rig.stream, &rig_error));
}

/* At the defaults for 16 kHz, but for the threshold. All clips are checked against the CPU. */
static void
measure_regions (gsize clips, guint64 frames, gdouble threshold_db, guint threads,
                 const gchar *threshold)
{
  const gsize size = clips * frames * sizeof (gfloat);
  g_autofree gchar *name = g_strdup_printf (
      "%zu x %" G_GUINT64_FORMAT " F32 1ch recorded regions %s", clips, frames, threshold);
  g_autoptr (NsrRegionBatch) gpu = NULL, cpu = NULL;
  g_autofree gpointer copy = NULL;
  NsrSettings settings;
  RegionCall call;
  gdouble time;

  if (!strstr (name, filter))
    return;
  nsr_settings_init (&settings, NSR_FORMAT_F32, 1, 16000);
  settings.threshold_db = threshold_db;
  settings.threads = threads;
  require ((gpu = nsr_region_batch_new (&settings, &rig_error)) &&
           (cpu = nsr_region_batch_new (&settings, &rig_error)));
  rig_generate (audio, NSR_FORMAT_F32, 1, SOUND_RECORDED, clips * frames, frames);
  call = (RegionCall){gpu,
                      {.data = audio, .memory = NSR_MEMORY_GPU, .count = clips, .stride = frames}};
  time = rig_time_on_host (find_regions, &call);
  print_row (name, time, size, clips * frames);

  copy = g_malloc (size);
  CALL (download, copy, audio, size, rig.stream);
  CALL (stream_sync, rig.stream);
  find_regions (&(RegionCall){cpu, {.data = copy, .count = clips, .stride = frames}});
  for (gsize clip = 0; clip < clips; clip++) {
    gsize n_found, n_expected;
    const NsrRegion *found = nsr_region_batch_get (gpu, clip, &n_found);
    const NsrRegion *expected = nsr_region_batch_get (cpu, clip, &n_expected);

    require_agreement (clip,
                       n_found == n_expected &&
                           (!found || memcmp (found, expected, n_found * sizeof *found) == 0));
  }
}

int
main (int argc, char **argv)
{
  filter = argc > 1 ? argv[1] : "";
  rig_open ();
  CALL (device_alloc, (gpointer *) &audio, MOST_BYTES);
  CALL (device_alloc, (gpointer *) &spans, MOST_CLIPS * sizeof *spans);
  g_print ("%-58s %9s %9s %6s %7s %7s\n", "clips x frames", "call us", "read us", "ratio", "GB/s",
           "ps/samp");
  for (Sound sound = 0; sound <= SOUND_NOISE; sound++)
    measure_shapes (NSR_FORMAT_F32, sound, 0);
  for (Sound sound = 0; sound <= SOUND_RECORDED; sound++) {
    measure_shapes (NSR_FORMAT_S16, sound, 0);
    measure_shapes (NSR_FORMAT_F32, sound, 1);
  }
  measure_regions (128, CLIP_FRAMES, -60, 1, "-60 dB");
  measure_regions (128, CLIP_FRAMES, -40, 1, "-40 dB");
  measure_regions (128, CLIP_FRAMES, NSR_THRESHOLD_AUTO, 1, "automatic");
  measure_regions (128, CLIP_FRAMES, NSR_THRESHOLD_AUTO, 0, "automatic, threads");
  measure_regions (16384, 16000, -40, 1, "-40 dB");
  measure_layouts ();
  measure_windows (SOUND_RECORDED);
  measure_windows (SOUND_BEEP);
  measure_oddities (NSR_FORMAT_F32);
  measure_oddities (NSR_FORMAT_S16);
  return EXIT_SUCCESS;
}
