/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/nsr/harness.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "nsr/cpu/kernels.h"

#define EXIT_SKIPPED 77

static guint64
number_from_environment (const gchar *name, guint64 otherwise)
{
  return g_getenv (name) ? g_ascii_strtoull (g_getenv (name), NULL, 10) : otherwise;
}

NsrBackend
harness_backend (void)
{
  return g_strcmp0 (g_getenv ("NSR_TEST_BACKEND"), "hip") == 0 ? NSR_BACKEND_HIP : NSR_BACKEND_CPU;
}

gsize
harness_max_frames (void)
{
  return number_from_environment ("NSR_TEST_MAX_FRAMES", 100000);
}

static void
skip_program (const gchar *reason)
{
  g_print ("1..0 # SKIP %s\n", reason);
  exit (EXIT_SKIPPED);
}

void
harness_init (int *argc, char ***argv)
{
  const gchar *kernels = g_getenv ("NSR_CPU_KERNELS");
  g_autoptr (GError) error = NULL;

  /* Never freed: it keeps the GPU open, which takes longer than a round. */
  if (harness_backend () == NSR_BACKEND_HIP)
    nsr_pinned_alloc (0, 1, &error);
  if (error && error->code == NSR_ERROR_NO_GPU)
    skip_program (error->message);
  if (kernels && !g_str_equal (kernels, nsr_kernels_get ()->name))
    skip_program ("This processor lacks the instruction set");
  g_test_init (argc, argv, NULL);
}

typedef struct {
  void (*round) (GRand *random);
  guint rounds;
} RandomTest;

static gchar seed_advice[80];

static void
print_seed_advice (int signal_number)
{
  G_GNUC_UNUSED const gssize written = write (STDERR_FILENO, seed_advice, strlen (seed_advice));
}

static void
run_rounds (gconstpointer data)
{
  const RandomTest *test = data;
  const guint64 rounds = test->rounds * number_from_environment ("NSR_TEST_ROUNDS", 100) / 100;
  guint32 seed = number_from_environment ("NSR_TEST_SEED", 1);

  (void) signal (SIGABRT, print_seed_advice);
  for (guint64 i = 0; i < MAX (rounds, 1); i++, seed++) {
    g_autoptr (GRand) random = g_rand_new_with_seed (seed);

    g_snprintf (seed_advice, sizeof seed_advice,
                "The round that failed runs first with NSR_TEST_SEED=%u\n", seed);
    test->round (random);
  }
  (void) signal (SIGABRT, SIG_DFL);
}

void
harness_add_random (const gchar *path, void (*round) (GRand *random), guint rounds)
{
  RandomTest test = {round, rounds};

  g_test_add_data_func_full (path, g_memdup2 (&test, sizeof test), run_rounds, g_free);
}

NsrSettings
harness_settings (NsrFormat format)
{
  NsrSettings settings;

  nsr_settings_init (&settings, format, 1, TEST_RATE);
  settings.threshold_db = NSR_DEFAULT_THRESHOLD_DB;
  settings.backend = harness_backend ();
  return settings;
}

static guint64
random_setting (GRand *random, gsize scale)
{
  const gint kind = g_rand_int_range (random, 0, 24);

  if (kind == 0)
    return NSR_UNBOUNDED;
  return kind < 9 ? 0 : random_length (random, 3 * scale);
}

Signal *
random_case (NsrSettings *settings, GRand *random)
{
  static const guint rates[] = {1, 8000, 16000, 44100, 48000, 192000, 768000};
  const guint channels = random_channels (random);
  const gsize most = MAX (harness_max_frames () / channels, 600);
  const gsize frames = g_rand_boolean (random) ? random_length (random, most)
                                               : most / 8 + random_length (random, most / 8 * 7);
  const gsize window =
      1 + random_length (random, g_rand_boolean (random) ? frames / 10 : 2 * frames);
  const gsize scale = window + frames / g_rand_int_range (random, 8, 200);
  Signal *signal = signal_new (g_rand_int_range (random, 0, NSR_N_FORMATS), channels, frames,
                               g_rand_int_range (random, 0, 17));

  nsr_settings_init (settings, signal->format, channels,
                     rates[g_rand_int_range (random, 0, G_N_ELEMENTS (rates))]);
  settings->backend = harness_backend ();
  settings->threshold_db = g_rand_double_range (random, -70, -10);
  settings->window = MIN (window, NSR_MAX_WINDOW);
  settings->min_silence = random_setting (random, scale);
  settings->min_sound = random_setting (random, scale);
  settings->pad_before = random_setting (random, scale);
  settings->pad_after = random_setting (random, scale);
  settings->keep_apart = g_rand_int_range (random, 0, 3) == 0;
  settings->batch = g_rand_boolean (random) ? 0 : random_length (random, most);
  if (g_rand_int_range (random, 0, 4) == 0)
    settings->reference = NSR_REFERENCE_PEAK;
  else
    settings->alarm = random_setting (random, scale);
  signal_fill_random (signal, settings->threshold_db, scale, random);
  return signal;
}

NsrDetector *
new_detector (const NsrSettings *settings)
{
  GError *error = NULL;
  NsrDetector *detector = nsr_detector_new (settings, &error);

  g_assert_no_error (error);
  g_assert_cmpint (nsr_detector_get_backend (detector), ==, harness_backend ());
  return detector;
}

void
feed (NsrDetector *detector, const Signal *signal, gsize from, gsize to)
{
  GError *error = NULL;

  nsr_detector_feed (detector, signal->data + from * signal->frame_size, to - from, &error);
  g_assert_no_error (error);
}

void
take_events (NsrDetector *detector, GArray *events)
{
  NsrEvent event;

  while (nsr_detector_next_event (detector, &event))
    g_array_append_val (events, event);
}

GArray *
drain (NsrDetector *detector)
{
  GArray *events = g_array_new (FALSE, FALSE, sizeof (NsrEvent));
  GError *error = NULL;

  nsr_detector_drain (detector, &error);
  g_assert_no_error (error);
  take_events (detector, events);
  return events;
}

GArray *
detect (const Signal *signal, const NsrSettings *settings)
{
  g_autoptr (NsrDetector) detector = new_detector (settings);

  feed (detector, signal, 0, signal->frames);
  return drain (detector);
}

static gsize
count_silent_frames (const Signal *signal, gsize from)
{
  const gsize start = from * signal->frame_size;
  gsize at = start;

  while (at < signal->frames * signal->frame_size &&
         signal->data[at] == nsr_silent_byte (signal->format))
    at++;
  return (at - start) / signal->frame_size;
}

/* Feeds the frames from `from` in one of the four ways, and returns how many. Each piece has its
 * own allocation, which is spoiled afterwards: the detector must have kept what it needs. */
static gsize
feed_piece (NsrDetector *detector, const Signal *signal, gsize from, gsize most, GRand *random)
{
  const gsize frames = 1 + random_length (random, MIN (most, signal->frames - from - 1));
  const gsize size = frames * signal->frame_size;
  const gint way = g_rand_int_range (random, 0, 8);
  const gsize silent = way == 0 ? count_silent_frames (signal, from) : 0;
  guint8 *copy = g_memdup2 (signal->data + from * signal->frame_size, size);
  g_autoptr (GBytes) bytes = g_bytes_new_take (copy, size);
  GError *error = NULL;

  if (silent > 0) {
    nsr_detector_feed_silence (detector, silent, &error);
  } else if (way == 1) {
    nsr_detector_feed_bytes (detector, bytes, &error);
  } else if (way == 2) {
    const Signal piece = signal_part (signal, from, frames);
    gconstpointer planes[NSR_MAX_CHANNELS];

    signal_write_planes (&piece, copy, frames);
    for (guint c = 0; c < signal->channels; c++)
      planes[c] = copy + c * (size / signal->channels);
    nsr_detector_feed_planes (detector, planes, frames, &error);
    memset (copy, 0x3f, size);
  } else {
    nsr_detector_feed (detector, copy, frames, &error);
    memset (copy, 0x3f, size);
  }
  g_assert_no_error (error);
  return silent > 0 ? silent : frames;
}

/* No event from `first` on may change a frame before `decided`, nor complete a region that ended
 * more than `delay` frames before `fed`. */
static void
assert_in_time (const GArray *events, guint first, guint64 decided, guint64 fed, guint64 delay)
{
  for (guint i = first; i < events->len; i++) {
    const NsrEvent event = EVENT (events, i);

    if (event.type != NSR_EVENT_ALARM)
      g_assert_cmpuint (event.end, >=, decided);
    if (event.type == NSR_EVENT_REGION && event.end <= fed)
      g_assert_cmpuint (fed - event.end, <=, delay);
  }
}

GArray *
detect_in_pieces (NsrDetector *detector, const Signal *signal, GRand *random)
{
  const guint64 delay = nsr_detector_get_delay (detector);
  /* A GPU takes a round trip for each piece. */
  const gsize least = harness_backend () == NSR_BACKEND_HIP ? signal->frames / 16 : 0;
  const gsize most = least + random_length (random, 2 * signal->frames);
  GArray *events = g_array_new (FALSE, FALSE, sizeof (NsrEvent));
  g_autoptr (GArray) last_events = NULL;
  guint64 decided = 0;

  for (gsize fed = 0; fed < signal->frames;) {
    const gsize frames = feed_piece (detector, signal, fed, most, random);
    const guint first = events->len;

    take_events (detector, events);
    assert_in_time (events, first, decided, fed, delay);
    fed += frames;
    g_assert_cmpuint (nsr_detector_get_decided (detector), >=, decided);
    decided = nsr_detector_get_decided (detector);
    g_assert_cmpuint (decided, <=, fed);
    g_assert_cmpuint (fed - decided, <=, delay);
  }
  last_events = drain (detector);
  assert_in_time (last_events, 0, decided, signal->frames, delay);
  g_assert_cmpuint (nsr_detector_get_decided (detector), ==, signal->frames);
  return g_array_append_vals (events, last_events->data, last_events->len);
}

GArray *
ranges_of (const GArray *events, NsrEventType type)
{
  GArray *ranges = g_array_new (FALSE, FALSE, sizeof (Range));

  for (guint i = 0; i < events->len; i++) {
    const Range range = {EVENT (events, i).start, EVENT (events, i).end};

    if (EVENT (events, i).type == type)
      g_array_append_val (ranges, range);
  }
  return ranges;
}

static gchar *
print_ranges (const GArray *ranges)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < ranges->len; i++)
    g_string_append_printf (text, "%s%" G_GUINT64_FORMAT "-%" G_GUINT64_FORMAT, i ? " " : "",
                            RANGE (ranges, i).start, RANGE (ranges, i).end);
  return g_string_free (text, FALSE);
}

void
assert_same_ranges (const GArray *found, const GArray *expected)
{
  g_autofree gchar *found_text = print_ranges (found);
  g_autofree gchar *expected_text = print_ranges (expected);

  g_assert_cmpstr (found_text, ==, expected_text);
}

void
assert_same_events (const GArray *found, const GArray *expected)
{
  for (guint i = 0; i < MIN (found->len, expected->len); i++) {
    g_assert_cmpint (EVENT (found, i).type, ==, EVENT (expected, i).type);
    g_assert_cmpuint (EVENT (found, i).start, ==, EVENT (expected, i).start);
    g_assert_cmpuint (EVENT (found, i).end, ==, EVENT (expected, i).end);
  }
  g_assert_cmpuint (found->len, ==, expected->len);
}

void
assert_regions (const GArray *events, const gchar *expected)
{
  g_autoptr (GArray) regions = ranges_of (events, NSR_EVENT_REGION);
  g_autofree gchar *found = print_ranges (regions);

  g_assert_cmpstr (found, ==, expected);
}

void
assert_refusal (gboolean result, GError **error, const gchar *cause)
{
  g_assert_false (result);
  g_assert_error (*error, NSR_ERROR, NSR_ERROR_INVALID);
  g_assert_nonnull (strstr ((*error)->message, cause));
  g_clear_error (error);
}
