/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The batch call on clips in GPU memory, and on batches larger than the other tests have. */
#include "tests/hip/support.h"

static NsrGpu *gpu;

/* Clips on their way to the GPU on a stream of their own, with room there for their spans. */
typedef struct {
  const Signal *signal;
  gpointer stream;
  guint8 *allocation;
  NsrClips clips;
  NsrSpan *spans;
} Upload;

/* The clips end where their allocation does, and start as far from a multiple of 16 as the
 * signal. */
static Upload
upload_clips (const Signal *signal, gsize count, const guint64 *lengths, guint64 stride)
{
  const gsize size = signal->frames * signal->frame_size;
  const gsize skew = GPOINTER_TO_SIZE (signal->data) % 16;
  Upload upload = {.signal = signal, .clips = {NULL, NSR_MEMORY_GPU, count, lengths, stride}};

  GPU_CALL (gpu, stream_new, &upload.stream, NSR_STREAM_NON_BLOCKING);
  GPU_CALL (gpu, device_alloc, (gpointer *) &upload.allocation, skew + MAX (size, 1));
  GPU_CALL (gpu, device_alloc, (gpointer *) &upload.spans, count * sizeof (NsrSpan));
  upload.clips.data = upload.allocation + skew;
  GPU_CALL (gpu, upload, upload.allocation + skew, signal->data, size, upload.stream);
  GPU_CALL (gpu, fill, upload.spans, 0xee, count * sizeof (NsrSpan), upload.stream);
  return upload;
}

static void
queue_run (NsrBatch *batch, const Upload *upload)
{
  GError *error = NULL;

  nsr_batch_run (batch, &upload->clips, upload->spans, NSR_MEMORY_GPU, upload->stream, &error);
  g_assert_no_error (error);
}

/* Frees the upload. */
static NsrSpan *
download_spans (const Upload *upload)
{
  NsrSpan *spans = g_new (NsrSpan, upload->clips.count);

  GPU_CALL (gpu, download, spans, upload->spans, upload->clips.count * sizeof *spans,
            upload->stream);
  GPU_CALL (gpu, stream_sync, upload->stream);
  GPU_CALL (gpu, device_free, upload->spans);
  GPU_CALL (gpu, device_free, upload->allocation);
  GPU_CALL (gpu, stream_free, upload->stream);
  return spans;
}

static void
assert_span (NsrSpan span, guint64 begin, guint64 end)
{
  g_assert_cmpuint (span.begin, ==, begin);
  g_assert_cmpuint (span.begin + span.length, ==, end);
}

/* For packed clips. Frees the upload. */
static void
assert_agrees_with_reference (const Upload *upload, const NsrBatchSettings *settings,
                              const guint64 *lengths)
{
  g_autofree NsrSpan *spans = download_spans (upload);
  Signal clip = *upload->signal;

  for (gsize i = 0; i < upload->clips.count; i++) {
    NsrSpan expected;

    clip.frames = lengths[i];
    expected = reference_span (&clip, settings);
    assert_span (spans[i], expected.begin, expected.begin + expected.length);
    clip.data += clip.frames * clip.frame_size;
  }
}

static NsrBatchSettings
default_settings (void)
{
  NsrBatchSettings settings;

  nsr_batch_settings_init (&settings);
  return settings;
}

/* From one long clip to more clips than one launch takes offsets for. */
static void
round_agrees_with_reference (GRand *random)
{
  const gsize count = 1 + random_length (random, 1100);
  g_autofree guint64 *lengths = g_new (guint64, count);
  NsrBatchSettings settings = default_settings ();
  g_autoptr (NsrBatch) batch = NULL;
  g_autoptr (Signal) signal = NULL;
  gsize most, frames = 0;
  Upload upload;

  settings.format = g_rand_int_range (random, 0, NSR_FORMAT_F64 + 1);
  settings.channels = random_channels (random);
  most = MAX (8 * harness_max_frames () / settings.channels / count, 4);
  settings.window = 1 + random_length (random, most / 3);
  settings.window += random_length (random, most / 3);
  settings.threshold_db = g_rand_double_range (random, -70, -5);
  settings.reference_power = g_rand_boolean (random);
  for (gsize i = 0; i < count; i++)
    frames += lengths[i] = most - random_length (random, most);
  signal =
      signal_new (settings.format, settings.channels, frames, g_rand_int_range (random, 0, 16));
  signal_fill_random (signal, settings.threshold_db, MAX (settings.window, most / 20), random);

  batch = nsr_batch_new (&settings, NULL);
  upload = upload_clips (signal, count, lengths, 0);
  queue_run (batch, &upload);
  assert_agrees_with_reference (&upload, &settings, lengths);
}

/* Segments and tiles are powers of two long. Each clip has one click next to such a length, and
 * ends next to twice that. */
static void
test_clicks_at_tile_edges (gconstpointer window_pointer)
{
  enum {
    SHIFTS = 16,
    CLIPS = 3 * SHIFTS
  };
  const guint64 window = GPOINTER_TO_UINT (window_pointer);
  guint64 lengths[CLIPS], clicks[CLIPS], frames = 0;
  NsrBatchSettings settings = default_settings ();
  g_autoptr (Signal) signal = NULL;

  for (guint i = 0; i < CLIPS; i++) {
    const guint64 edge = 4U << MIN (i / 3, g_bit_storage (window) + 8);

    clicks[i] = edge - 1 + i % 3;
    frames += lengths[i] = 2 * edge + 1 - i % 3;
  }
  signal = signal_new (NSR_FORMAT_S16, 1, frames, 0);
  for (guint64 i = 0, start = 0; i < CLIPS; start += lengths[i++])
    signal_set (signal, start + clicks[i], 0, -1);
  settings.format = signal->format;
  settings.window = window;

  for (guint fixed = 0; fixed < 2; fixed++, settings.reference_power = 1) {
    g_autoptr (NsrBatch) batch = nsr_batch_new (&settings, NULL);
    const Upload upload = upload_clips (signal, CLIPS, lengths, 0);
    g_autofree NsrSpan *spans = NULL;

    queue_run (batch, &upload);
    spans = download_spans (&upload);
    for (guint i = 0; i < CLIPS; i++)
      assert_span (spans[i], MAX (clicks[i] + 1, window) - window,
                   MIN (clicks[i] + window, lengths[i]));
  }
}

/* The stand-in does the second stream's work first, unless that waits for the first's. */
static void
test_calls_only_queue_work (void)
{
  static const guint64 lengths[2][3] = {{10000, 0, 70001}, {70001, 9000, 1000}};
  const NsrBatchSettings settings = default_settings ();
  g_autoptr (NsrBatch) batch = nsr_batch_new (&settings, NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (Signal) signal = signal_new (NSR_FORMAT_F32, 1, 80001, 0);
  const StandIn *stand_in = get_stand_in ();
  StandIn before = {0};
  guint64 reused[3];
  Upload uploads[2];
  gsize scratch;

  signal_fill_random (signal, -60, 4000, random);
  for (guint i = 0; i < 2; i++)
    uploads[i] = upload_clips (signal, 3, reused, 0);
  memcpy (reused, lengths[0], sizeof reused);
  g_assert_true (nsr_batch_get_scratch_size (batch, &uploads[0].clips, &scratch, NULL));
  before = stand_in ? *stand_in : before;
  queue_run (batch, &uploads[0]);
  memcpy (reused, lengths[1], sizeof reused);
  queue_run (batch, &uploads[1]);
  memset (reused, 0, sizeof reused);

  if (stand_in) {
    g_assert_cmpuint (stand_in->waits, ==, before.waits);
    g_assert_cmpuint (stand_in->allocations, ==, before.allocations + 1);
    g_assert_cmpuint (stand_in->device_bytes, ==, before.device_bytes + scratch);
    g_assert_cmpuint (stand_in->launches_done, ==, before.launches_done);
    GPU_CALL (gpu, stream_sync, uploads[1].stream);
    g_assert_cmpuint (stand_in->launches_done, ==, stand_in->launches);
  }
  assert_agrees_with_reference (&uploads[1], &settings, lengths[1]);
  assert_agrees_with_reference (&uploads[0], &settings, lengths[0]);
}

static void
test_memory_of_the_wrong_kind (void)
{
  NsrBatchSettings settings = default_settings ();
  g_autoptr (NsrBatch) batch = nsr_batch_new (&settings, NULL);
  g_autoptr (NsrBatch) on_cpu = NULL;
  g_autoptr (Signal) signal = signal_new (NSR_FORMAT_F32, 1, 100, 0);
  const Upload upload = upload_clips (signal, 1, NULL, 100);
  const NsrClips on_host = {
      .data = signal->data, .memory = NSR_MEMORY_GPU, .count = 1, .lengths = NULL, .stride = 100};
  GError *error = NULL;
  NsrSpan span;

  assert_refusal (nsr_batch_run (batch, &on_host, &span, NSR_MEMORY_HOST, NULL, &error), &error,
                  "clips are not in GPU memory");
  assert_refusal (nsr_batch_run (batch, &upload.clips, &span, NSR_MEMORY_GPU, NULL, &error), &error,
                  "spans are not in GPU memory");
  assert_refusal (nsr_batch_run (batch, &upload.clips, (gpointer) (upload.allocation + 4),
                                 NSR_MEMORY_GPU, NULL, &error),
                  &error, "multiple of 8");
  settings.backend = NSR_BACKEND_CPU;
  on_cpu = nsr_batch_new (&settings, NULL);
  assert_refusal (nsr_batch_run (on_cpu, &upload.clips, &span, NSR_MEMORY_HOST, NULL, &error),
                  &error, "cannot read");
  queue_run (batch, &upload);
  assert_agrees_with_reference (&upload, &settings, &upload.clips.stride);
}

static void
test_host_clips_go_in_groups (void)
{
  static const guint64 lengths[] = {9000, 8000, 7000, 6000, 5000};
  const gsize count = G_N_ELEMENTS (lengths), stride = 140U << 18;
  g_autofree gfloat *data = g_new0 (gfloat, count * stride);
  const NsrClips clips = {.data = data,
                          .memory = NSR_MEMORY_HOST,
                          .count = count,
                          .lengths = lengths,
                          .stride = stride};
  NsrBatchSettings settings = default_settings ();
  g_autoptr (NsrBatch) batch = NULL;
  NsrSpan spans[G_N_ELEMENTS (lengths)];
  gsize scratch;

  settings.backend = NSR_BACKEND_HIP;
  batch = nsr_batch_new (&settings, NULL);
  for (gsize i = 0; i < count; i++)
    data[i * stride + 2047 + i] = 1;
  g_assert_true (nsr_batch_run (batch, &clips, spans, NSR_MEMORY_HOST, NULL, NULL));
  for (gsize i = 0; i < count; i++)
    assert_span (spans[i], i, 4095 + i);
  g_assert_true (nsr_batch_get_scratch_size (batch, &clips, &scratch, NULL));
  g_assert_cmpuint (scratch, <, 2 * stride * sizeof *data);
}

/* With a window of 2, the tiles take several launches. */
static void
test_more_than_32_bits_of_frames (void)
{
  const guint64 lengths[] = {(G_GUINT64_CONSTANT (1) << 32) + 100001, 50000};
  const guint64 clicks[] = {10000, lengths[0] - 10000, lengths[0] + 20000};
  NsrClips clips = {
      .data = NULL, .memory = NSR_MEMORY_GPU, .count = 2, .lengths = lengths, .stride = 0};
  NsrBatchSettings settings = default_settings ();
  guint8 *data;

  if (gpu->runtime->device_alloc ((gpointer *) &data, lengths[0] + lengths[1]) != 0) {
    g_test_skip ("This GPU has too little memory");
    return;
  }
  GPU_CALL (gpu, fill, data, 0, lengths[0] + lengths[1], NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (clicks); i++)
    GPU_CALL (gpu, fill, data + clicks[i], 100, 1, NULL);
  clips.data = data;
  settings.format = NSR_FORMAT_S8;
  for (guint variant = 0; variant < 4; variant++) {
    g_autoptr (NsrBatch) batch = NULL;
    NsrSpan spans[2];

    settings.reference_power = variant % 2;
    settings.window = variant < 2 ? 2048 : 2;
    batch = nsr_batch_new (&settings, NULL);
    g_assert_true (nsr_batch_run (batch, &clips, spans, NSR_MEMORY_HOST, NULL, NULL));
    assert_span (spans[0], clicks[0] + 1 - settings.window, clicks[1] + settings.window);
    assert_span (spans[1], 20001 - settings.window, 20000 + settings.window);
  }
  GPU_CALL (gpu, device_free, data);
}

int
main (int argc, char **argv)
{
  static const guint windows[] = {1, 15, 16, 100, 256, 769, 2048, 40000};
  NsrVisit visit;
  gint status;

  harness_init (&argc, &argv);
  harness_add_random ("/gpu-memory/agrees-with-reference", round_agrees_with_reference, 100);
  for (gsize i = 0; i < G_N_ELEMENTS (windows); i++) {
    g_autofree gchar *path = g_strdup_printf ("/gpu-memory/tile-edges/%u", windows[i]);

    g_test_add_data_func (path, GUINT_TO_POINTER (windows[i]), test_clicks_at_tile_edges);
  }
  g_test_add_func ("/gpu-memory/calls-only-queue-work", test_calls_only_queue_work);
  g_test_add_func ("/gpu-memory/wrong-kind", test_memory_of_the_wrong_kind);
  g_test_add_func ("/gpu-memory/host-clips-in-groups", test_host_clips_go_in_groups);
  g_test_add_func ("/gpu-memory/more-than-32-bits", test_more_than_32_bits_of_frames);

  gpu = begin_visit (0, &visit);
  status = g_test_run ();
  end_visit (gpu, &visit);
  return status;
}
