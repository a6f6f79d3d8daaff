/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What libnsr assumes of a runtime, and which kernels and backend it chooses. Needs the stand-in.
 */
#include <dlfcn.h>

#include "hip/images.h"
#include "tests/hip/support.h"

/* The harness keeps the first one open. */
#define CLOSED_DEVICE 1

static StandIn *stand_in;

static gboolean
skip_unless_amd (void)
{
  if (g_str_equal (g_getenv ("NSR_STAND_IN"), "amd"))
    return FALSE;
  g_test_skip ("It is about ROCm");
  return TRUE;
}

static NsrBatch *
new_batch (guint device)
{
  NsrBatchSettings settings;

  nsr_batch_settings_init (&settings);
  settings.device = device;
  return nsr_batch_new (&settings, NULL);
}

static gboolean
run_on (NsrBatch *batch, gconstpointer data, GError **error)
{
  const NsrClips clips = {.data = data, .memory = NSR_MEMORY_GPU, .count = 1, .stride = 16};
  NsrSpan span;

  return nsr_batch_run (batch, &clips, &span, NSR_MEMORY_HOST, NULL, error);
}

static void
test_memory_of_another_gpu (void)
{
  static const gfloat clip[16] = {1};
  g_autoptr (NsrBatch) batch = new_batch (0);
  g_autoptr (NsrRegionBatch) regions = NULL;
  gpointer foreign = nsr_gpu_memory_new (1, clip, sizeof clip, NULL), managed;
  gpointer pinned = nsr_pinned_alloc (1, sizeof clip, NULL);
  const NsrClips clips = {.data = foreign, .memory = NSR_MEMORY_GPU, .count = 1, .stride = 16};
  NsrSettings settings = harness_settings (NSR_FORMAT_F32);
  GError *error = NULL;

  stand_in->managed = TRUE;
  managed = nsr_gpu_memory_new (1, clip, sizeof clip, NULL);
  stand_in->managed = FALSE;
  assert_refusal (run_on (batch, foreign, &error), &error, "memory of GPU 1, but the device is 0");
  g_assert_true (run_on (batch, pinned, NULL));
  g_assert_true (run_on (batch, managed, NULL));
  /* With a filter the clips are downloaded, which is another way to the same refusal. */
  for (guint filtered = 0; filtered < 2; filtered++, settings.highpass = 100) {
    regions = nsr_region_batch_new (&settings, NULL);
    assert_refusal (nsr_region_batch_run (regions, &clips, NULL, &error), &error, "of GPU 1");
    g_clear_pointer (&regions, nsr_region_batch_free);
  }
  nsr_gpu_memory_free (1, foreign);
  nsr_gpu_memory_free (1, managed);
  nsr_pinned_free (1, pinned);
}

/* Every call fails in turn, also those whose failure is not reported. */
static void
test_last_error_is_left_clear (void)
{
  gint (*get_last_error) (void) = dlsym (dlopen ("libamdhip64.so.7", RTLD_NOW), "hipGetLastError");
  static const gfloat ordinary[16];

  if (skip_unless_amd ())
    return;
  do {
    NsrBatch *batch = new_batch (CLOSED_DEVICE);

    stand_in->calls = 0;
    stand_in->failed = NULL;
    stand_in->failing_call++;
    g_assert_false (run_on (batch, ordinary, NULL));
    nsr_batch_free (batch);
    g_assert_cmpint (get_last_error (), ==, 0);
  } while (stand_in->failed);
  g_assert_cmpuint (stand_in->failing_call, >, 10);
  stand_in->failing_call = 0;
}

/* The stand-in compares the code as it unloads the module. */
static void
test_kernels_from_a_file_are_kept (void)
{
  const gint held = stand_in->held;
  NsrGpu *gpu = nsr_gpu_open (CLOSED_DEVICE, NULL);
  g_autofree gchar *expected = NULL;
  gsize size;

  g_assert_true (g_file_get_contents (g_getenv ("NSR_GPU_KERNELS"), &expected, &size, NULL));
  g_assert_cmpmem (gpu->code, size, expected, size);
  nsr_gpu_close (gpu);
  g_assert_cmpint (stand_in->held, ==, held);
}

typedef struct {
  NsrBatch *batch;
  NsrClips clips;
  NsrSpan *spans;
  gboolean waits;
} Turn;

static gpointer
take_turn (gpointer data)
{
  const Turn *turn = data;
  gpointer stream = GSIZE_TO_POINTER (NSR_STREAM_PER_THREAD);
  NsrVisit visit;
  NsrGpu *gpu = begin_visit (0, &visit);

  g_assert_true (
      nsr_batch_run (turn->batch, &turn->clips, turn->spans, NSR_MEMORY_GPU, stream, NULL));
  if (turn->waits)
    GPU_CALL (gpu, stream_sync, stream);
  end_visit (gpu, &visit);
  return NULL;
}

/* The stand-in does a stream's work only when something waits for it. */
static void
test_per_thread_streams_take_turns (void)
{
  static const gfloat clip[16] = {1};
  gpointer memory = nsr_gpu_memory_new (0, clip, sizeof clip, NULL);
  Turn turn = {new_batch (0),
               {.data = memory, .memory = NSR_MEMORY_GPU, .count = 1, .stride = 16},
               nsr_gpu_memory_new (0, clip, sizeof (NsrSpan), NULL),
               FALSE};

  g_thread_join (g_thread_new (NULL, take_turn, &turn));
  g_assert_cmpuint (stand_in->launches_done, <, stand_in->launches);
  turn.waits = TRUE;
  g_thread_join (g_thread_new (NULL, take_turn, &turn));
  g_assert_cmpuint (stand_in->launches_done, ==, stand_in->launches);
  nsr_batch_free (turn.batch);
  nsr_gpu_memory_free (0, turn.spans);
  nsr_gpu_memory_free (0, memory);
}

/* Gives the target of the chosen image, or the reason why there is none. */
static gchar *
choose_image (const gchar *target, guint version)
{
  static const NsrImage images[] = {{"gfx90a", ""},          {"gfx1100", ""},
                                    {"gfx10-3-generic", ""}, {"gfx11-generic", ""},
                                    {"gfx12-generic", ""},   {NULL, NULL}};
  const NsrRuntime *runtime = nsr_runtime_load (NSR_VENDOR_AMD, NULL);
  const StandIn before = *stand_in;
  g_autoptr (GError) error = NULL;
  const NsrImage *image;

  stand_in->target = target;
  stand_in->version = version;
  g_assert_cmpuint (nsr_runtime_start (runtime, NULL), >, 0);
  image = nsr_images_find (images, runtime, 0, &error);
  *stand_in = before;
  return g_strdup (image ? image->target : error->message);
}

static void
test_generic_kernels (void)
{
  static const struct {
    const gchar *target;
    guint version;
    const gchar *expected;
  } cases[] = {
      {"gfx90a", NSR_RUNTIME_VERSION (5, 2), "gfx90a"},
      {"gfx1100", NSR_RUNTIME_VERSION (7, 0), "gfx1100"},
      {"gfx1031", NSR_RUNTIME_VERSION (6, 3), "gfx10-3-generic"},
      {"gfx1032", NSR_RUNTIME_VERSION (7, 10), "gfx10-3-generic"},
      {"gfx1103", NSR_RUNTIME_VERSION (6, 4), "gfx11-generic"},
      {"gfx1152", NSR_RUNTIME_VERSION (7, 0), "gfx11-generic"},
      {"gfx1153", NSR_RUNTIME_VERSION (7, 0), "gfx11-generic"},
      {"gfx1201", NSR_RUNTIME_VERSION (7, 0), "gfx12-generic"},
      {"gfx1031", NSR_RUNTIME_VERSION (6, 2), "*ROCm 6.3 or later*-Damd_targets=gfx1031)"},
      {"gfx1010", NSR_RUNTIME_VERSION (7, 0), "*no kernels for gfx1010*"},
      {"gfx1250", NSR_RUNTIME_VERSION (7, 0), "*no kernels for gfx1250*"},
  };

  if (skip_unless_amd ())
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *chosen = choose_image (cases[i].target, cases[i].version);

    if (!g_pattern_match_simple (cases[i].expected, chosen))
      g_error ("%s gets \"%s\"", cases[i].target, chosen);
  }
}

static NsrBackend
choose_backend (gconstpointer data, gsize size)
{
  NsrSettings settings = harness_settings (NSR_FORMAT_F32);
  g_autoptr (NsrDetector) detector = NULL;

  settings.backend = NSR_BACKEND_AUTO;
  settings.threshold_db = NSR_THRESHOLD_AUTO;
  settings.device = CLOSED_DEVICE;
  settings.batch = 1 << 20;
  detector = new_detector (&settings);
  g_assert_true (nsr_detector_feed (detector, data, size / sizeof (gfloat), NULL));
  return nsr_detector_get_backend (detector);
}

/* ROCm 6 renumbered the kinds of memory. */
static void
test_auto_goes_by_the_memory (void)
{
  const guint versions[] = {stand_in->version, NSR_RUNTIME_VERSION (5, 7)};
  const gsize size = 512 << 10;
  g_autofree gpointer ordinary = g_malloc0 (size);

  for (guint i = 0; i < (g_str_equal (g_getenv ("NSR_STAND_IN"), "amd") ? 2U : 1U); i++) {
    gfloat *pinned;

    stand_in->version = versions[i];
    pinned = memset (nsr_pinned_alloc (CLOSED_DEVICE, size, NULL), 0, size);
    g_assert_cmpint (choose_backend (pinned, size), ==, NSR_BACKEND_HIP);
    g_assert_cmpint (choose_backend (pinned, size / 32), ==, NSR_BACKEND_CPU);
    g_assert_cmpint (choose_backend (ordinary, size), ==, NSR_BACKEND_CPU);
    /* The CPU takes a DC offset off, into ordinary memory. */
    for (gsize frame = 0; frame < size / sizeof *pinned; frame++)
      pinned[frame] = 0.05F + 0.001F * (gfloat) (frame % 3);
    g_assert_cmpint (choose_backend (pinned, size), ==, NSR_BACKEND_CPU);
    nsr_pinned_free (CLOSED_DEVICE, pinned);
  }
  stand_in->version = versions[0];
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  stand_in = get_stand_in ();
  g_test_add_func ("/runtime/memory-of-another-gpu", test_memory_of_another_gpu);
  g_test_add_func ("/runtime/last-error", test_last_error_is_left_clear);
  g_test_add_func ("/runtime/kernels-from-a-file", test_kernels_from_a_file_are_kept);
  g_test_add_func ("/runtime/per-thread-streams", test_per_thread_streams_take_turns);
  g_test_add_func ("/runtime/generic-kernels", test_generic_kernels);
  g_test_add_func ("/runtime/auto", test_auto_goes_by_the_memory);
  return g_test_run ();
}
