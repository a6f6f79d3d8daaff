/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Batches of clips, against the naive detector and against streams. */
#include "hip/speech/clip-source.h"
#include "nsr/speech/speech.h"
#include "tests/hip/support.h"
#include "tests/speech/cases.h"

typedef struct {
  NsrSettings settings;
  GPtrArray *signals;
  NsrClips clips;
  guint64 lengths[40];
} Case;

static void
case_clear (Case *c)
{
  if (c->clips.memory == NSR_MEMORY_GPU)
    nsr_gpu_memory_free (0, (gpointer) c->clips.data);
  else
    g_free ((gpointer) c->clips.data);
  g_ptr_array_unref (c->signals);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Case, case_clear)

/* Lays the signals out as a batch, with other bytes between them. */
static void
lay_out (Case *c, guint64 stride, NsrLayout layout, NsrMemory memory)
{
  const gsize sample_size = nsr_format_size (c->settings.format);
  const guint channels = c->settings.channels;
  g_autoptr (GByteArray) bytes = g_byte_array_new ();

  for (guint i = 0; i < c->signals->len; i++) {
    const Signal *signal = c->signals->pdata[i];
    const gsize start = bytes->len, step = stride ? stride : signal->frames;

    c->lengths[i] = signal->frames;
    g_byte_array_set_size (bytes, start + step * signal->frame_size);
    for (gsize at = start; at < bytes->len; at++)
      bytes->data[at] = at % 61;
    for (gsize from = 0; from < signal->frames * channels; from++) {
      const gsize to =
          layout == NSR_LAYOUT_PLANAR ? from % channels * step + from / channels : from;

      memcpy (bytes->data + start + to * sample_size, signal->data + from * sample_size,
              sample_size);
    }
  }
  c->clips = (NsrClips){.memory = memory,
                        .count = c->signals->len,
                        .lengths = c->lengths,
                        .stride = stride,
                        .layout = layout};
  c->clips.data = memory == NSR_MEMORY_GPU ? nsr_gpu_memory_new (0, bytes->data, bytes->len, NULL)
                                           : g_memdup2 (bytes->data, bytes->len);
}

static void
make_case (Case *c, guint rate, const gchar *model, GRand *random)
{
  const gboolean usual = g_rand_boolean (random), many = g_rand_int_range (random, 0, 5) == 0;
  const NsrFormat format = !usual                    ? g_rand_int_range (random, 0, NSR_N_FORMATS)
                           : g_rand_boolean (random) ? NSR_FORMAT_F32
                                                     : NSR_FORMAT_S16;
  const guint channels = g_rand_int_range (random, 1, 4);
  const guint count = g_rand_int_range (random, 1, many ? G_N_ELEMENTS (c->lengths) : 4);
  const gint longest = (many ? 3 : 40) * CHUNK;
  const gboolean on_gpu = harness_backend () == NSR_BACKEND_HIP && g_rand_boolean (random);

  c->settings = bare_speech_settings (format, channels, rate, model);
  if (g_rand_int_range (random, 0, 4) == 0)
    c->settings.channel = g_rand_int_range (random, 0, channels);
  c->signals = g_ptr_array_new_with_free_func ((GDestroyNotify) signal_free);
  for (guint i = 0; i < count; i++) {
    const gboolean empty = i > 0 && g_rand_int_range (random, 0, 6) == 0;
    Signal *signal =
        signal_new (format, channels, empty ? 0 : g_rand_int_range (random, 1, longest), 0);

    fill_varied (signal, 5 * CHUNK, random);
    g_ptr_array_add (c->signals, signal);
  }
  lay_out (c, g_rand_boolean (random) ? longest + 1 : 0, g_rand_int_range (random, 0, 2),
           on_gpu ? NSR_MEMORY_GPU : NSR_MEMORY_HOST);
}

static void
round_regions (GRand *random)
{
  const guint rate = g_rand_int_range (random, 0, 4) ? TEST_RATE : 22050;
  g_autofree Tensors *tensors = tensors_new_random (random);
  g_autoptr (ModelFile) path = model_file_new_for (tensors);
  g_autoptr (NsrRegionBatch) batch = NULL;
  g_auto (Case) c;

  make_case (&c, rate, path, random);
  c.settings.speech_threshold = g_rand_double_range (random, 0.3, 0.7);
  batch = nsr_region_batch_new (&c.settings, NULL);
  g_assert_true (nsr_region_batch_run (batch, &c.clips, NULL, NULL));
  for (guint i = 0; i < c.signals->len; i++) {
    gsize count;
    const NsrRegion *regions = nsr_region_batch_get (batch, i, &count);
    g_autoptr (GArray) expected = NULL, events = NULL;

    if (rate == TEST_RATE) {
      expected = naive_probabilities (tensors, c.signals->pdata[i], c.settings.channel);
      assert_covers ((const Range *) regions, count, expected, c.settings.speech_threshold);
      g_assert_true (count == 0 || regions[count - 1].end <= c.lengths[i]);
    } else {
      events = detect (c.signals->pdata[i], &c.settings);
      expected = ranges_of (events, NSR_EVENT_REGION);
      g_assert_cmpmem (regions, count * sizeof *regions, expected->data,
                       expected->len * sizeof (Range));
    }
  }
}

static void
check_probabilities (const Case *c, const Tensors *tensors)
{
  NsrClipSource *source = nsr_hip_speech_clip_source_new (&c->settings, NULL);

  /* The second run finds the first one's state in the scratch memory. */
  for (guint run = 0; run < 2; run++)
    g_assert_true (source->run (source, &c->clips, NULL, NULL));
  for (guint i = 0; i < c->signals->len; i++) {
    g_autoptr (GArray) expected =
        naive_probabilities (tensors, c->signals->pdata[i], c->settings.channel);

    for (guint k = 0; k < expected->len; k++)
      g_assert_cmpfloat_with_epsilon (nsr_hip_speech_get_probabilities (source, i)[k],
                                      g_array_index (expected, gdouble, k), TOLERANCE / 2);
  }
  source->free (source);
}

static void
round_probabilities (GRand *random)
{
  g_autofree Tensors *tensors = tensors_new_random (random);
  g_autoptr (ModelFile) path = model_file_new_for (tensors);
  g_auto (Case) c;

  make_case (&c, TEST_RATE, path, random);
  check_probabilities (&c, tensors);
}

/* With one processor these take two groups, and the first group two rounds of 528 chunks. One clip
 * has sound across that border, and one only after it. */
static void
round_long_clips (GRand *random)
{
  static const guint chunks[][2] = {{1030, 515}, {560, 535}, {25, 0}};
  g_autofree Tensors *tensors = tensors_new_random (random);
  g_autoptr (ModelFile) path = model_file_new_for (tensors);
  g_auto (Case) c = {.settings = bare_speech_settings (NSR_FORMAT_S16, 2, TEST_RATE, path),
                     .signals = g_ptr_array_new_with_free_func ((GDestroyNotify) signal_free)};

  for (guint i = 0; i < G_N_ELEMENTS (chunks); i++) {
    Signal *signal = signal_new (NSR_FORMAT_S16, 2, chunks[i][0] * CHUNK, 0), part = *signal;

    part.data += chunks[i][1] * CHUNK * part.frame_size;
    part.frames = 25 * CHUNK;
    fill_varied (&part, 5 * CHUNK, random);
    g_ptr_array_add (c.signals, signal);
  }
  lay_out (&c, 0, NSR_LAYOUT_INTERLEAVED, NSR_MEMORY_HOST);
  check_probabilities (&c, tensors);
}

/* A stream, then a batch that makes its memory grow. */
static gboolean
use_gpu (const NsrSettings *settings, const Signal *signal, GError **error)
{
  g_autoptr (NsrDetector) detector = nsr_detector_new (settings, error);
  g_autoptr (NsrRegionBatch) batch = NULL;
  gboolean ok = detector && nsr_detector_feed (detector, signal->data, signal->frames, error) &&
                nsr_detector_drain (detector, error) &&
                (batch = nsr_region_batch_new (settings, error));

  for (gsize count = 1; ok && count <= 2; count++)
    ok = nsr_region_batch_run (
        batch, &(NsrClips){.data = signal->data, .count = count, .stride = signal->frames / 2},
        NULL, error);
  g_assert_cmpint (ok, ==, get_stand_in ()->failed == NULL);
  return ok;
}

static void
round_failing_calls (GRand *random)
{
  g_autofree Tensors *tensors = tensors_new_for_tone ();
  g_autoptr (ModelFile) path = model_file_new_for (tensors);
  g_autoptr (Signal) signal = signal_new (NSR_FORMAT_S16, 1, 100, 0);
  NsrSettings settings = bare_speech_settings (signal->format, 1, TEST_RATE, path);
  StandIn *stand_in = get_stand_in ();
  const gint held = stand_in->held;
  gboolean ok;

  signal_fill_noise (signal, 0, signal->frames, -20, random);
  do {
    g_autoptr (GError) error = NULL;

    stand_in->calls = 0;
    stand_in->failed = NULL;
    stand_in->failing_call++;
    ok = use_gpu (&settings, signal, &error);
    g_assert_true (ok || strstr (error->message, "GPU call "));
    g_assert_cmpint (stand_in->held, ==, held);
  } while (!ok);
  g_assert_cmpuint (stand_in->failing_call, >, 20);
  stand_in->failing_call = 0;
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  harness_add_random ("/speech/clips/regions", round_regions, 20);
  if (harness_backend () == NSR_BACKEND_HIP) {
    harness_add_random ("/speech/clips/probabilities", round_probabilities, 40);
    harness_add_random ("/speech/clips/long", round_long_clips, 1);
    if (get_stand_in ())
      harness_add_random ("/speech/clips/failing-calls", round_failing_calls, 1);
  }
  return g_test_run ();
}
