/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Both batch calls give what the CPU gives, for batches of every shape and layout. */
#include <string.h>

#include "nsr/clips.h"
#include "tests/hip/support.h"

/* Each route through the kernels starts at a size that grows with this. */
static gsize processors;

/* The same clips twice. Each copy ends with the last clip's last sample. */
typedef struct {
  NsrClips on_host, on_gpu;
  guint64 *lengths;
  guint8 *host_memory, *gpu_memory;
} Batch;

static void
batch_clear (Batch *batch)
{
  nsr_gpu_memory_free (0, batch->gpu_memory);
  g_free (batch->host_memory);
  g_free (batch->lengths);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Batch, batch_clear)

static void
add_offset (Signal *clip, gsize from, gdouble offset)
{
  for (gsize i = from; i < clip->frames; i++)
    for (guint c = 0; c < clip->channels; c++)
      signal_set (clip, i, c, signal_get (clip, i, c) + offset / (c + 1));
}

/* Steady sounds matter, since their peak is left inexact where that cannot change the span. */
static void
fill_clip (Signal *clip, gdouble threshold_db, gsize window, GRand *random)
{
  const gsize frames = clip->frames, burst = random_length (random, frames);

  if (g_rand_int_range (random, 0, 3) > 0) {
    signal_fill_random (clip, threshold_db, MAX (window, frames / 20), random);
    if (g_rand_int_range (random, 0, 4) == 0)
      add_offset (clip, burst, g_rand_double_range (random, -0.1, 0.1));
    return;
  }
  signal_fill_noise (clip, 0, frames,
                     MIN (threshold_db - 9 + g_rand_double_range (random, -6, 9), 0), random);
  signal_fill_noise (clip, burst, MIN (burst + 2 * window, frames), -9, random);
}

static void
place_clip (const Signal *clip, NsrLayout layout, gsize step, guint8 *place)
{
  const gsize size = nsr_format_size (clip->format);

  if (layout == NSR_LAYOUT_INTERLEAVED)
    memcpy (place, clip->data, clip->frames * clip->frame_size);
  for (gsize c = 0; layout == NSR_LAYOUT_PLANAR && c < clip->channels; c++)
    for (gsize i = 0; i < clip->frames; i++)
      memcpy (place + (c * step + i) * size, clip->data + i * clip->frame_size + c * size, size);
}

/* `count` clips of up to `longest` frames: all alike, packed, or padded with loud bytes. */
static Batch
random_batch (NsrFormat format, guint channels, gsize count, gsize longest, gdouble threshold_db,
              gsize window, GRand *random)
{
  const gsize sample_size = nsr_format_size (format), frame_size = sample_size * channels;
  const gsize skew = g_rand_boolean (random) ? 0
                                             : g_rand_int_range (random, 0, 16) &
                                                   -(1 << g_rand_int_range (random, 0, 3));
  const gint kind = g_rand_int_range (random, 0, 3);
  Batch batch = {.lengths = g_new (guint64, count)};
  NsrClips *clips = &batch.on_host;
  gsize size = 0, place = skew;

  *clips = (NsrClips){.count = count,
                      .lengths = kind > 0 ? batch.lengths : NULL,
                      .stride = kind == 1 ? 0 : longest,
                      .layout = g_rand_boolean (random)};
  for (gsize i = 0; i < count; i++) {
    batch.lengths[i] = longest - (kind > 0 ? random_length (random, longest) : 0);
    size += i + 1 < count ? nsr_clips_step (clips, i) * frame_size
                          : nsr_clips_extent (clips, i, channels) * sample_size;
  }
  size = MAX (size, 1) + skew;
  batch.host_memory = memset (g_malloc (size), 0x3f, size);
  for (gsize i = 0; i < count; place += nsr_clips_step (clips, i++) * frame_size) {
    g_autoptr (Signal) clip = signal_new (format, channels, batch.lengths[i], 0);

    if (clip->frames == 0)
      continue;
    fill_clip (clip, threshold_db, window, random);
    place_clip (clip, clips->layout, nsr_clips_step (clips, i), batch.host_memory + place);
  }
  batch.gpu_memory = nsr_gpu_memory_new (0, batch.host_memory, size, NULL);
  clips->data = batch.host_memory + skew;
  batch.on_gpu = *clips;
  if (g_rand_int_range (random, 0, 4) > 0) {
    batch.on_gpu.data = batch.gpu_memory + skew;
    batch.on_gpu.memory = NSR_MEMORY_GPU;
  }
  return batch;
}

static void
compare_spans (NsrBatchSettings settings, gsize count, gsize longest, GRand *random)
{
  g_auto (Batch) batch = {0};
  g_autofree NsrSpan *expected = g_new (NsrSpan, count), *found = g_new (NsrSpan, count);
  g_autoptr (NsrBatch) cpu = NULL, gpu = NULL;
  GError *error = NULL;

  settings.window = g_rand_boolean (random) ? 8 : 1 + random_length (random, 3000);
  settings.window += 8 * random_length (random, 400);
  settings.threshold_db = g_rand_double_range (random, -70, 1);
  settings.reference_power = g_rand_int_range (random, 0, 3) == 0;
  batch = random_batch (settings.format, settings.channels, count, longest, settings.threshold_db,
                        settings.window, random);
  cpu = nsr_batch_new (&settings, NULL);
  settings.backend = NSR_BACKEND_HIP;
  gpu = nsr_batch_new (&settings, NULL);
  g_assert_true (nsr_batch_run (cpu, &batch.on_host, expected, NSR_MEMORY_HOST, NULL, NULL));
  /* The second call counts on what the first leaves in the scratch. */
  for (gint calls = g_rand_int_range (random, 1, 3); calls > 0; calls--) {
    nsr_batch_run (gpu, &batch.on_gpu, found, NSR_MEMORY_HOST, NULL, &error);
    g_assert_no_error (error);
    for (gsize i = 0; i < count; i++) {
      g_assert_cmpuint (found[i].begin, ==, expected[i].begin);
      g_assert_cmpuint (found[i].length, ==, expected[i].length);
    }
  }
}

static void
round_mono_spans (GRand *random)
{
  static const gsize longest[] = {600, 4000, 16000, 70000};
  const gsize most = longest[g_rand_int_range (random, 0, G_N_ELEMENTS (longest))];
  const gsize frames = processors * g_rand_int_range (random, 1000, MAX (most * 3 / 2, 12000));
  NsrBatchSettings settings;

  nsr_batch_settings_init (&settings);
  settings.format = g_rand_boolean (random) ? NSR_FORMAT_S16 : NSR_FORMAT_F32;
  compare_spans (settings, frames / most + 1, most + random_length (random, 300), random);
}

static void
round_any_spans (GRand *random)
{
  const gsize count = 1 + random_length (random, 12 * processors);
  NsrBatchSettings settings;

  nsr_batch_settings_init (&settings);
  settings.format = g_rand_int_range (random, 0, NSR_FORMAT_F64 + 1);
  settings.channels = random_channels (random);
  compare_spans (settings, count, 1 + 4 * harness_max_frames () / settings.channels / count,
                 random);
}

static void
round_regions (GRand *random)
{
  const gsize count = 1 + random_length (random, 12);
  g_autoptr (NsrRegionBatch) cpu = NULL, gpu = NULL;
  g_auto (Batch) batch = {0};
  GError *error = NULL;
  NsrSettings settings;
  gsize longest;

  signal_free (random_case (&settings, random));
  if (g_rand_boolean (random)) {
    settings.format = g_rand_boolean (random) ? NSR_FORMAT_S16 : NSR_FORMAT_F32;
    settings.channels = 1;
    settings.window = 256 + (random_length (random, 1000) << 3 * g_rand_boolean (random));
  }
  longest = 1 + 8 * harness_max_frames () / settings.channels / count;
  batch = random_batch (settings.format, settings.channels, count, longest, settings.threshold_db,
                        settings.window, random);
  settings.alarm = settings.threads = 0;
  if (g_rand_int_range (random, 0, 3) == 0)
    settings.max_region = MAX (2 * (settings.window + TEST_RATE / 10), longest / 5);
  if (g_rand_int_range (random, 0, 4) == 0)
    settings.channel = g_rand_int_range (random, 0, settings.channels);
  if (g_rand_boolean (random)) {
    settings.live = g_rand_boolean (random);
    settings.reference = NSR_REFERENCE_FULL_SCALE;
    settings.auto_threshold = g_rand_boolean (random);
    settings.threshold_db = settings.auto_threshold ? settings.threshold_db : NSR_THRESHOLD_AUTO;
  }
  gpu = nsr_region_batch_new (&settings, &error);
  g_assert_no_error (error);
  settings.backend = NSR_BACKEND_CPU;
  cpu = nsr_region_batch_new (&settings, NULL);
  g_assert_true (nsr_region_batch_run (cpu, &batch.on_host, NULL, NULL));

  for (gint calls = g_rand_int_range (random, 1, 3); calls > 0; calls--) {
    nsr_region_batch_run (gpu, &batch.on_gpu, NULL, &error);
    g_assert_no_error (error);
    for (gsize i = 0; i < count; i++) {
      gsize n_found, n_expected;
      const NsrRegion *found = nsr_region_batch_get (gpu, i, &n_found);
      const NsrRegion *expected = nsr_region_batch_get (cpu, i, &n_expected);

      g_assert_cmpmem (found, n_found * sizeof *found, expected, n_expected * sizeof *expected);
    }
  }
}

int
main (int argc, char **argv)
{
  NsrGpu *gpu;
  gint status;

  harness_init (&argc, &argv);
  harness_add_random ("/gpu-clips/mono-spans", round_mono_spans, 100);
  harness_add_random ("/gpu-clips/any-spans", round_any_spans, 50);
  harness_add_random ("/gpu-clips/regions", round_regions, 50);
  gpu = nsr_gpu_open (0, NULL);
  processors = gpu->processors;
  status = g_test_run ();
  nsr_gpu_close (gpu);
  return status;
}
