/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each GPU call fails in turn, and GPUs cannot be opened for each reason. Needs the stand-in. */
#include <gst/audio/audio.h>
#include <gst/check/gstharness.h>

#include "hip/images.h"
#include "hip/table.h"
#include "tests/hip/support.h"

/* Not the first, which is the current one unless something makes another so. */
#define DEVICE 1

static StandIn *stand_in;

/* Uses the GPU, checks the outcome, and frees everything. */
typedef void (*Job) (void);

/* Before anything is freed, a job must have failed exactly if a GPU call did. */
static void
check_outcome (gboolean ok, const GError *error)
{
  g_assert_cmpint (ok, ==, stand_in->failed == NULL);
  if (ok)
    return;
  g_assert_true (error && error->domain == NSR_ERROR);
  g_assert_nonnull (strstr (error->message, "GPU call "));
  if (g_str_has_suffix (stand_in->failed, "alloc"))
    g_assert_cmpint (error->code, ==, NSR_ERROR_NO_MEMORY);
}

static void
fail_each_call (gconstpointer job)
{
  for (gint lost = FALSE; lost <= TRUE; lost++) {
    stand_in->fail_after = lost;
    stand_in->failing_call = 0;
    do {
      stand_in->calls = 0;
      stand_in->failed = NULL;
      stand_in->failing_call++;
      ((Job) job) ();
      g_assert_cmpint (stand_in->held, ==, 0);
    } while (stand_in->failed);
    g_assert_cmpuint (stand_in->failing_call, >, 10);
  }
  stand_in->failing_call = 0;
}

/* Gathered, direct and silent feeds, with a reset while the GPU is at work. */
static void
run_detector (NsrReference reference, gboolean auto_threshold)
{
  g_autoptr (Signal) signal = signal_new (NSR_FORMAT_F64, 1, 17000, 0);
  g_autoptr (NsrDetector) detector = NULL;
  g_autoptr (GError) error = NULL;
  NsrSettings settings;
  gboolean ok;

  nsr_settings_init (&settings, signal->format, 1, 48000);
  settings.backend = NSR_BACKEND_HIP;
  settings.device = DEVICE;
  settings.batch = 500;
  settings.reference = reference;
  settings.auto_threshold = auto_threshold;
  signal_fill (signal, 100, 200, 0.5);
  detector = nsr_detector_new (&settings, &error);
  ok = detector && nsr_detector_feed (detector, signal->data, 600, &error);
  if (ok)
    nsr_detector_reset (detector);
  ok = ok && nsr_detector_feed (detector, signal->data, 100, &error) &&
       nsr_detector_feed (detector, signal->data, signal->frames, &error) &&
       nsr_detector_feed_silence (detector, 100, &error) && nsr_detector_drain (detector, &error);
  check_outcome (ok, error);
}

static void
job_fixed_threshold (void)
{
  run_detector (NSR_REFERENCE_FULL_SCALE, FALSE);
}

static void
job_auto_threshold (void)
{
  run_detector (NSR_REFERENCE_FULL_SCALE, TRUE);
}

static void
job_peak_reference (void)
{
  run_detector (NSR_REFERENCE_PEAK, FALSE);
}

/* The second call needs more scratch. After a passing fault, the batch must work again. */
static void
job_batch (void)
{
  static const gfloat data[9000] = {[3000] = 1};
  static const guint64 lengths[] = {6000, 3000};
  NsrClips clips = {
      .data = data, .memory = NSR_MEMORY_HOST, .count = 1, .lengths = lengths, .stride = 0};
  g_autoptr (NsrBatch) batch = NULL;
  g_autoptr (GError) error = NULL;
  NsrBatchSettings settings;
  NsrSpan spans[2];
  gboolean ok;

  nsr_batch_settings_init (&settings);
  settings.backend = NSR_BACKEND_HIP;
  settings.device = DEVICE;
  batch = nsr_batch_new (&settings, &error);
  ok = batch && nsr_batch_run (batch, &clips, spans, NSR_MEMORY_HOST, NULL, &error);
  clips.count = 2;
  ok = ok && nsr_batch_run (batch, &clips, spans, NSR_MEMORY_HOST, NULL, &error);
  check_outcome (ok, error);
  if (!batch || (!ok && stand_in->fail_after))
    return;
  g_assert_true (ok || nsr_batch_run (batch, &clips, spans, NSR_MEMORY_HOST, NULL, NULL));
  g_assert_cmpuint (spans[0].begin, ==, 3000 - 2047);
  g_assert_cmpuint (spans[0].length, ==, 4095);
  g_assert_cmpuint (spans[1].length, ==, 0);
}

/* The offset takes it through every kernel. After a passing fault, the batch must work again. */
static void
run_region_batch (NsrReference reference)
{
  g_autoptr (Signal) signal = signal_new (NSR_FORMAT_S16, 1, 1500, 0);
  static const guint64 lengths[] = {1400, 100};
  const NsrClips clips = {.data = signal->data, .count = 2, .lengths = lengths};
  g_autoptr (NsrRegionBatch) batch = NULL;
  g_autoptr (GError) error = NULL;
  NsrSettings settings;
  gsize count;
  gboolean ok;

  nsr_settings_init (&settings, signal->format, 1, 1000);
  settings.backend = NSR_BACKEND_HIP;
  settings.device = DEVICE;
  settings.reference = reference;
  signal_fill (signal, 0, 1400, 0.01);
  signal_fill (signal, 1100, 1120, 0.5);
  batch = nsr_region_batch_new (&settings, &error);
  ok = batch && nsr_region_batch_run (batch, &clips, NULL, &error);
  check_outcome (ok, error);
  if (!batch || (!ok && stand_in->fail_after))
    return;
  g_assert_true (ok || nsr_region_batch_run (batch, &clips, NULL, NULL));
  g_assert_cmpuint (nsr_region_batch_get (batch, 0, &count)->start, ==,
                    reference == NSR_REFERENCE_PEAK ? 0 : 1100 - 19 - 200);
  g_assert_cmpuint (count, ==, 1);
}

static void
job_automatic_regions (void)
{
  run_region_batch (NSR_REFERENCE_FULL_SCALE);
}

static void
job_regions_by_peak (void)
{
  run_region_batch (NSR_REFERENCE_PEAK);
}

static void
job_gpu_memory (void)
{
  g_autoptr (GError) error = NULL;
  gpointer memory = nsr_gpu_memory_new (DEVICE, "audio", 5, &error);

  check_outcome (memory != NULL, error);
  nsr_gpu_memory_free (DEVICE, memory);
}

static void
job_pinned_memory (void)
{
  g_autoptr (GError) error = NULL;
  gpointer memory = nsr_pinned_alloc (DEVICE, 100, &error);

  check_outcome (memory != NULL, error);
  nsr_pinned_free (DEVICE, memory);
}

/* What an element posted. */
typedef struct {
  guint errors;
  gchar text[512]; /* the last error, or else "region on " and the summary's backend */
} Outcome;

static void
send_audio (GstElement *element)
{
  GstHarness *harness = gst_harness_new_with_element (element, "sink", "src");
  GstFlowReturn flow = GST_FLOW_OK;

  gst_harness_set_live (harness, FALSE);
  gst_harness_set_src_caps_str (harness,
                                "audio/x-raw,format=S8,layout=interleaved,rate=1000,channels=1");
  for (guint second = 0; second < 3 && flow == GST_FLOW_OK; second++) {
    GstBuffer *buffer = gst_harness_create_buffer (harness, 1000);

    gst_buffer_memset (buffer, 0, second == 1 ? 50 : 0, 1000);
    GST_BUFFER_PTS (buffer) = second * GST_SECOND;
    flow = gst_harness_push (harness, buffer);
  }
  gst_harness_push_event (harness, gst_event_new_eos ());
  gst_harness_teardown (harness);
}

static void
note_message (Outcome *outcome, GstMessage *message)
{
  const GstStructure *fields = gst_message_get_structure (message);
  g_autoptr (GError) error = NULL;
  guint64 start;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
    gst_message_parse_error (message, &error, NULL);
    g_strlcpy (outcome->text, error->message, sizeof outcome->text);
    outcome->errors++;
  } else if (gst_message_has_name (message, "nsr-summary")) {
    g_strlcat (outcome->text, gst_structure_get_string (fields, "backend"), sizeof outcome->text);
  } else if (gst_message_has_name (message, "nsr-region")) {
    g_assert_true (gst_structure_get_uint64 (fields, "start-frame", &start));
    g_assert_cmpuint (start, ==, 1000 - 19 - 200);
    g_strlcat (outcome->text, "region on ", sizeof outcome->text);
  }
}

/* Sends a sound between silences and EOS, as far as the element takes them, and frees it. */
static Outcome
play (const gchar *properties, guint device)
{
  g_autofree gchar *description =
      g_strdup_printf ("nsrdetect action=drop device-id=%u %s", device, properties);
  g_autoptr (GstElement) element = gst_object_ref_sink (gst_parse_launch (description, NULL));
  g_autoptr (GstBus) bus = gst_bus_new ();
  Outcome outcome = {0};
  GstMessage *message;

  gst_element_set_bus (element, bus);
  if (gst_element_set_state (element, GST_STATE_PLAYING) == GST_STATE_CHANGE_SUCCESS)
    send_audio (element);
  gst_element_set_state (element, GST_STATE_NULL);
  while ((message = gst_bus_pop (bus))) {
    note_message (&outcome, message);
    gst_message_unref (message);
  }
  return outcome;
}

static void
assert_one_error (Outcome outcome, const gchar *cause)
{
  g_assert_cmpuint (outcome.errors, ==, 1);
  if (!strstr (outcome.text, cause))
    g_error ("\"%s\" does not name %s", outcome.text, cause);
}

/* Only a fault in giving something back goes unreported, and it leaves the result whole. */
static void
job_element (void)
{
  const guint module_loads = stand_in->module_loads;
  const Outcome outcome = play ("backend=hip", DEVICE);

  if (outcome.errors > 0)
    assert_one_error (outcome, "GPU call ");
  else
    g_assert_cmpstr (outcome.text, ==, "region on hip");
  if (outcome.errors == 0 && stand_in->failed)
    g_assert_true (g_regex_match_simple ("free|unload|release|sync|push|pop|et_device",
                                         stand_in->failed, 0, 0));
  g_assert_cmpuint (stand_in->module_loads, <=, module_loads + 1);
}

#define AUTO_ON_GPU "backend=auto batch-time=10000000000000"

/* Until the GPU has been given work, a fault only sends the element to the CPU. */
static void
job_element_on_auto (void)
{
  const guint launches = stand_in->launches;
  const Outcome outcome = play (AUTO_ON_GPU, DEVICE);

  if (outcome.errors > 0)
    assert_one_error (outcome, "GPU call ");
  else
    g_assert_cmpstr (outcome.text, ==,
                     stand_in->launches > launches ? "region on hip" : "region on cpu");
  if (stand_in->failed &&
      (g_str_has_prefix (stand_in->failed, "module") || g_str_equal (stand_in->failed, "init")))
    g_assert_cmpuint (outcome.errors, ==, 0);
}

static void
assert_cannot_open (guint device, const gchar *cause)
{
  const Outcome fallen_back = play (AUTO_ON_GPU, device);
  g_autoptr (GError) error = NULL;

  g_assert_cmpstr (fallen_back.text, ==, "region on cpu");
  assert_one_error (play ("backend=hip", device), cause);
  g_assert_null (nsr_pinned_alloc (device, 1, &error));
  g_assert_error (error, NSR_ERROR, NSR_ERROR_NO_GPU);
  g_assert_cmpint (stand_in->held, ==, 0);
}

static void
test_no_such_device (void)
{
  assert_cannot_open (STAND_IN_DEVICES, "the last device is 1");
  stand_in->devices = 0;
  assert_cannot_open (0, "no device found");
  stand_in->devices = STAND_IN_DEVICES;
}

static void
test_short_batches_leave_the_gpu_alone (void)
{
  const guint calls = stand_in->calls;
  const Outcome outcome = play ("backend=auto batch-time=1000000000", 0);

  g_assert_cmpstr (outcome.text, ==, "region on cpu");
  g_assert_true (nsr_hip_engine_pays (&(NsrShape){NSR_FORMAT_F32, 2, 960, 256}, 65536));
  g_assert_false (nsr_hip_engine_pays (&(NsrShape){NSR_FORMAT_F32, 2, 960, 256}, 65535));
  g_assert_false (nsr_hip_engine_pays (&(NsrShape){NSR_FORMAT_F32, 2, 1, 256}, NSR_UNBOUNDED));
  g_assert_cmpuint (stand_in->calls, ==, calls);
}

/* The stand-in loads a real code object only if it is for the target that it reports. */
static void
test_built_in_kernels (void)
{
  const gboolean amd = g_str_equal (g_getenv ("NSR_STAND_IN"), "amd");
  const guint version = stand_in->version;
  g_autofree gchar *path = g_strdup (g_getenv ("NSR_GPU_KERNELS"));

  g_unsetenv ("NSR_GPU_KERNELS");
  for (const NsrImage *image = nsr_images; image->target; image++) {
    /* Named kernels are for every ROCm. */
    stand_in->target = image->target;
    if (amd && !g_str_has_suffix (image->target, "-generic"))
      stand_in->version = NSR_RUNTIME_VERSION (5, 2);
    if (amd != g_str_equal (image->target, NSR_NVIDIA_TARGET))
      job_pinned_memory ();
    stand_in->version = version;
  }
  stand_in->target = "gfx803";
  if (!nsr_images_serve (nsr_images, amd ? NSR_VENDOR_AMD : NSR_VENDOR_NVIDIA))
    assert_cannot_open (0, amd ? "no kernels (rebuild with clang and lld)" : "(rebuild with nvcc)");
  else if (amd)
    assert_cannot_open (0, "-Damd_targets=gfx803");
  g_setenv ("NSR_GPU_KERNELS", path, TRUE);
}

int
main (int argc, char **argv)
{
  gst_init (&argc, &argv);
  g_test_init (&argc, &argv, NULL);
  stand_in = get_stand_in ();
  g_test_add_data_func ("/faults/fixed-threshold", job_fixed_threshold, fail_each_call);
  g_test_add_data_func ("/faults/auto-threshold", job_auto_threshold, fail_each_call);
  g_test_add_data_func ("/faults/peak-reference", job_peak_reference, fail_each_call);
  g_test_add_data_func ("/faults/batch", job_batch, fail_each_call);
  g_test_add_data_func ("/faults/automatic-regions", job_automatic_regions, fail_each_call);
  g_test_add_data_func ("/faults/regions-by-peak", job_regions_by_peak, fail_each_call);
  g_test_add_data_func ("/faults/gpu-memory", job_gpu_memory, fail_each_call);
  g_test_add_data_func ("/faults/pinned-memory", job_pinned_memory, fail_each_call);
  g_test_add_data_func ("/faults/element", job_element, fail_each_call);
  g_test_add_data_func ("/faults/element-on-auto", job_element_on_auto, fail_each_call);
  g_test_add_func ("/open/no-such-device", test_no_such_device);
  g_test_add_func ("/open/short-batches", test_short_batches_leave_the_gpu_alone);
  g_test_add_func ("/open/built-in-kernels", test_built_in_kernels);
  return g_test_run ();
}
