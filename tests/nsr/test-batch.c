/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The batch call on clips in host memory. */
#include <math.h>
#include <sys/mman.h>

#include "tests/nsr/harness.h"

#define MOST_CLIPS 12

static NsrBatchSettings
default_settings (void)
{
  NsrBatchSettings settings;

  nsr_batch_settings_init (&settings);
  settings.backend = harness_backend ();
  return settings;
}

static NsrBatch *
new_batch (const NsrBatchSettings *settings)
{
  GError *error = NULL;
  NsrBatch *batch = nsr_batch_new (settings, &error);

  g_assert_no_error (error);
  return batch;
}

static void
assert_agrees_with_reference (NsrBatch *batch, const NsrBatchSettings *settings,
                              const Signal *signal, const NsrClips *clips)
{
  g_autofree NsrSpan *spans = g_new (NsrSpan, clips->count + 1);
  GError *error = NULL;
  gsize from = 0;

  memset (spans, 0xee, (clips->count + 1) * sizeof *spans);
  nsr_batch_run (batch, clips, spans, NSR_MEMORY_HOST, NULL, &error);
  g_assert_no_error (error);
  for (gsize i = 0; i < clips->count; i++) {
    const Signal clip =
        signal_part (signal, from, clips->lengths ? clips->lengths[i] : clips->stride);
    const NsrSpan expected = reference_span (&clip, settings);

    g_assert_cmpuint (spans[i].begin, ==, expected.begin);
    g_assert_cmpuint (spans[i].length, ==, expected.length);
    from += clips->stride ? clips->stride : clip.frames;
  }
  g_assert_cmpuint (spans[clips->count].begin, ==, 0xeeeeeeeeeeeeeeee);
}

/* Sound in the middle only, often, so that the ends have to be searched. */
static void
fill_clip (Signal *clip, const NsrBatchSettings *settings, GRand *random)
{
  const gsize before = random_length (random, clip->frames);
  const gsize after = random_length (random, clip->frames - before);
  Signal middle = signal_part (clip, before, clip->frames - before - after);

  signal_fill_noise (clip, 0, clip->frames,
                     settings->threshold_db - g_rand_double_range (random, 0, 30), random);
  signal_fill_random (&middle, settings->threshold_db, MAX (settings->window, clip->frames / 20),
                      random);
}

static void
run_random_clips (NsrBatch *batch, const NsrBatchSettings *settings, gsize most, GRand *random)
{
  const gint layout = g_rand_int_range (random, 0, 3);
  guint64 lengths[MOST_CLIPS], starts[MOST_CLIPS], end = 0;
  NsrClips clips = {.count = random_length (random, MOST_CLIPS)};
  g_autoptr (Signal) signal = NULL;
  g_autofree guint8 *planar = NULL;

  most = MAX (most / MAX (clips.count / 2, 1), 1);
  clips.stride = layout == 0 ? 0 : most - random_length (random, most - 1);
  clips.lengths = layout == 1 ? NULL : lengths;
  most = clips.stride ? clips.stride : most;
  for (gsize i = 0; i < clips.count; i++) {
    lengths[i] = g_rand_boolean (random) ? random_length (random, most)
                                         : most - random_length (random, most);
    lengths[i] = clips.lengths ? lengths[i] : clips.stride;
    starts[i] = clips.stride ? i * clips.stride : end;
    end = starts[i] + lengths[i];
  }
  signal = signal_new (settings->format, settings->channels, end, g_rand_int_range (random, 0, 17));
  signal_fill (signal, 0, end, 1);
  for (gsize i = 0; i < clips.count; i++) {
    Signal clip = signal_part (signal, starts[i], lengths[i]);

    fill_clip (&clip, settings, random);
  }
  clips.data = signal->data;
  if (g_rand_int_range (random, 0, 3) == 0) {
    const gsize size = MAX (end, clips.count * clips.stride) * signal->frame_size;

    clips.layout = NSR_LAYOUT_PLANAR;
    clips.data = planar = memset (g_malloc (size + 1), 0x3f, size);
    for (gsize i = 0; i < clips.count; i++) {
      const Signal clip = signal_part (signal, starts[i], lengths[i]);

      signal_write_planes (&clip, planar + starts[i] * signal->frame_size,
                           clips.stride ? clips.stride : lengths[i]);
    }
  }
  assert_agrees_with_reference (batch, settings, signal, &clips);
}

static void
round_agrees_with_reference (GRand *random)
{
  NsrBatchSettings settings = default_settings ();
  g_autoptr (NsrBatch) batch = NULL;
  gsize most;

  settings.format = g_rand_int_range (random, 0, NSR_FORMAT_F64 + 1);
  settings.channels = random_channels (random);
  most = MAX (harness_max_frames () / 2 / settings.channels, 600);
  settings.threshold_db = g_rand_double_range (random, -70, -5);
  settings.window = 1 + random_length (random, MIN (2 * most, NSR_MAX_WINDOW - 1));
  settings.reference_power = g_rand_boolean (random) ? 0 : g_rand_double_range (random, 0.1, 2);
  batch = new_batch (&settings);
  run_random_clips (batch, &settings, 1 + random_length (random, most), random);
  run_random_clips (batch, &settings, most, random);
}

static void
test_rpp_defaults (void)
{
  const NsrBatchSettings settings = default_settings ();
  g_autoptr (NsrBatch) batch = new_batch (&settings);
  g_autoptr (Signal) signal = signal_new (NSR_FORMAT_F32, 1, 20000, 0);
  const NsrClips clips = {.data = signal->data, .count = 2, .stride = 10000};
  NsrSpan spans[2];

  signal_fill (signal, 3000, 5000, 1e-6);
  g_assert_true (nsr_batch_run (batch, &clips, spans, NSR_MEMORY_HOST, NULL, NULL));
  g_assert_cmpuint (spans[0].begin, ==, 3000 - 2047);
  g_assert_cmpuint (spans[0].length, ==, 2000 + 2 * 2047);
  g_assert_cmpuint (spans[1].begin, ==, 0);
  g_assert_cmpuint (spans[1].length, ==, 0);
}

static void
test_threads_share_the_clips (void)
{
  static const guint64 lengths[] = {300000, 0, 7, 20000, 100000, 50000, 50000, 60000, 0};
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (Signal) signal = signal_new (NSR_FORMAT_F64, 1, 580007, 0);
  const NsrClips clips = {
      .data = signal->data, .count = G_N_ELEMENTS (lengths), .lengths = lengths};
  NsrBatchSettings settings = default_settings ();
  gsize scratch[2];

  settings.backend = NSR_BACKEND_CPU;
  settings.format = signal->format;
  signal_fill_random (signal, -60, 10000, random);
  for (guint i = 0; i < 2; i++, settings.threads = 4) {
    g_autoptr (NsrBatch) batch = new_batch (&settings);

    assert_agrees_with_reference (batch, &settings, signal, &clips);
    g_assert_true (nsr_batch_get_scratch_size (batch, &clips, &scratch[i], NULL));
  }
  g_autoptr (NsrBatch) for_one = new_batch (&settings);

  assert_agrees_with_reference (
      for_one, &settings, signal,
      &(NsrClips){.data = signal->data, .count = 1, .stride = signal->frames});
  g_assert_cmpuint (scratch[0], >, 0);
  g_assert_cmpuint (scratch[1], ==, 4 * scratch[0]);
}

/* Pages that are only read cost no memory. */
static void
test_clip_longer_than_32_bits (void)
{
  const guint64 frames = (G_GUINT64_CONSTANT (1) << 32) + 10000;
  NsrBatchSettings settings = default_settings ();
  gint8 *data = mmap (NULL, frames, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  g_autoptr (NsrBatch) batch = NULL;
  NsrSpan span;

  settings.backend = NSR_BACKEND_CPU;
  settings.format = NSR_FORMAT_S8;
  settings.reference_power = 1;
  batch = new_batch (&settings);
  g_assert_true (data != MAP_FAILED);
  data[5000] = data[frames - 5000] = 100;
  g_assert_true (nsr_batch_run (batch, &(NsrClips){.data = data, .count = 1, .stride = frames},
                                &span, NSR_MEMORY_HOST, NULL, NULL));
  g_assert_cmpuint (span.begin, ==, 5000 - 2047);
  g_assert_cmpuint (span.begin + span.length, ==, frames - 5000 + 2048);
  munmap (data, frames);
}

static void
test_bad_arguments (void)
{
  static const guint64 lengths[] = {4, G_MAXUINT64 - 2};
  static const gfloat data[8];
  const struct {
    NsrClips clips;
    const gchar *cause;
  } cases[] = {
      {{.data = data, .count = 1}, "lengths"},
      {{.count = 1, .stride = 4}, "no data"},
      {{.data = data, .count = 1, .lengths = lengths, .stride = 3}, "stride of 3"},
      {{.data = data, .count = 2, .lengths = lengths}, "must fit"},
      {{.data = data, .count = 2, .stride = G_MAXUINT64 / 2 + 1}, "must fit"},
      {{.data = data, .count = 1, .stride = 4, .memory = 7}, "memory"},
      {{.data = data, .count = 1, .stride = 4, .layout = 7}, "layout"},
  };
  NsrBatchSettings settings = default_settings ();
  g_autoptr (NsrBatch) batch = new_batch (&settings);
  GError *error = NULL;
  NsrSpan spans[2];

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_refusal (nsr_batch_run (batch, &cases[i].clips, spans, NSR_MEMORY_HOST, NULL, &error),
                    &error, cases[i].cause);
  assert_refusal (nsr_batch_run (batch, &(NsrClips){.data = data, .count = 1, .stride = 4}, NULL,
                                 NSR_MEMORY_HOST, NULL, &error),
                  &error, "spans");
  settings.reference_power = NAN;
  assert_refusal (nsr_batch_new (&settings, &error) != NULL, &error, "reference power");
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  harness_add_random ("/batch/agrees-with-reference", round_agrees_with_reference, 400);
  g_test_add_func ("/batch/rpp-defaults", test_rpp_defaults);
  g_test_add_func ("/batch/bad-arguments", test_bad_arguments);
  if (harness_backend () == NSR_BACKEND_CPU) {
    g_test_add_func ("/batch/threads", test_threads_share_the_clips);
    g_test_add_func ("/batch/longer-than-32-bits", test_clip_longer_than_32_bits);
  }
  return g_test_run ();
}
