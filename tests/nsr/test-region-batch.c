/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The regions of clips in host memory are those that a detector on the CPU finds in each. */
#include "tests/nsr/harness.h"

#define MOST_CLIPS 6

static void
assert_as_a_detector (const NsrSettings *settings, const Signal *signal, const NsrClips *clips)
{
  GError *error = NULL;
  g_autoptr (NsrRegionBatch) batch = nsr_region_batch_new (settings, &error);
  NsrSettings on_cpu = *settings;
  gsize count, from = 0;

  g_assert_no_error (error);
  on_cpu.backend = NSR_BACKEND_CPU;
  for (guint run = 0; run < 2; run++) {
    nsr_region_batch_run (batch, clips, NULL, &error);
    g_assert_no_error (error);
  }
  for (gsize i = 0; i < clips->count;
       from += clips->stride ? clips->stride : clips->lengths[i], i++) {
    const NsrRegion *regions = nsr_region_batch_get (batch, i, &count);
    g_autoptr (NsrDetector) detector = nsr_detector_new (&on_cpu, NULL);
    g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (Range));
    g_autoptr (GArray) events = NULL;
    g_autoptr (GArray) expected = NULL;

    feed (detector, signal, from, from + clips->lengths[i]);
    events = drain (detector);
    expected = ranges_of (events, NSR_EVENT_REGION);
    assert_same_ranges (g_array_append_vals (found, regions, count), expected);
  }
  g_assert_null (nsr_region_batch_get (batch, clips->count, &count));
}

static void
vary_settings (NsrSettings *settings, gsize frames, GRand *random)
{
  if (g_rand_int_range (random, 0, 3) == 0) {
    settings->threshold_db = NSR_THRESHOLD_AUTO;
    settings->rate = 1 + frames / g_rand_int_range (random, 1, 40);
  }
  if (g_rand_int_range (random, 0, 3) == 0)
    settings->max_region = random_length (random, frames);
  if (g_rand_int_range (random, 0, 3) == 0)
    settings->min_region = random_length (random, frames);
  if (g_rand_int_range (random, 0, 4) == 0)
    settings->channel = g_rand_int_range (random, 0, (gint) settings->channels);
  if (g_rand_int_range (random, 0, 8) == 0 && settings->rate > 100)
    settings->highpass = 20;
}

static void
round_agrees_with_a_detector (GRand *random)
{
  NsrSettings settings;
  g_autoptr (Signal) signal = random_case (&settings, random);
  g_autofree guint8 *planar = g_malloc0 (signal->frames * signal->frame_size + 1);
  guint64 lengths[MOST_CLIPS];
  NsrClips clips = {.count = g_rand_int_range (random, 1, MOST_CLIPS + 1), .lengths = lengths};
  const gsize room = signal->frames / clips.count;

  vary_settings (&settings, room, random);
  clips.stride = g_rand_boolean (random) ? room : 0;
  clips.layout = g_rand_boolean (random) ? NSR_LAYOUT_PLANAR : NSR_LAYOUT_INTERLEAVED;
  clips.data = clips.layout == NSR_LAYOUT_PLANAR ? planar : signal->data;
  for (gsize i = 0, from = 0; i < clips.count; i++) {
    const Signal clip = signal_part (signal, from, room - random_length (random, room));
    const gsize step = clips.stride ? clips.stride : clip.frames;

    lengths[i] = clip.frames;
    signal_write_planes (&clip, planar + from * signal->frame_size, step);
    from += step;
  }
  assert_as_a_detector (&settings, signal, &clips);
}

static void
test_threads_share_the_clips (void)
{
  static const guint64 lengths[] = {300000, 0, 7, 20000, 100000, 50000, 50000, 60000, 0};
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (Signal) signal = signal_new (NSR_FORMAT_F64, 1, 580007, 0);
  NsrSettings settings = harness_settings (signal->format);

  settings.threads = 4;
  signal_fill_random (signal, -60, 10000, random);
  assert_as_a_detector (
      &settings, signal,
      &(NsrClips){.data = signal->data, .count = G_N_ELEMENTS (lengths), .lengths = lengths});
}

static void
test_bad_arguments (void)
{
  NsrSettings settings = harness_settings (NSR_FORMAT_S16);
  g_autoptr (NsrRegionBatch) batch = nsr_region_batch_new (&settings, NULL);
  GError *error = NULL;

  g_assert_true (nsr_region_batch_run (batch, &(NsrClips){0}, NULL, NULL));
  assert_refusal (nsr_region_batch_run (batch, &(NsrClips){.count = 1, .stride = 4}, NULL, &error),
                  &error, "no data");
  settings.window = 0;
  assert_refusal (nsr_region_batch_new (&settings, &error) != NULL, &error, "window");
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  harness_add_random ("/region-batch/agrees-with-a-detector", round_agrees_with_a_detector, 300);
  g_test_add_func ("/region-batch/threads", test_threads_share_the_clips);
  g_test_add_func ("/region-batch/bad-arguments", test_bad_arguments);
  return g_test_run ();
}
