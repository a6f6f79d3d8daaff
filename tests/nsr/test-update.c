/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Settings that change within a stream. */
#include "tests/nsr/harness.h"

static void
update (NsrDetector *detector, const NsrSettings *settings)
{
  GError *error = NULL;

  nsr_detector_update (detector, settings, &error);
  g_assert_no_error (error);
}

static void
change_timing (NsrSettings *settings, gsize frames, GRand *random)
{
  guint64 *const lengths[] = {&settings->min_silence, &settings->pad_before, &settings->pad_after,
                              &settings->max_region, &settings->min_region};

  *lengths[g_rand_int_range (random, 0, G_N_ELEMENTS (lengths))] =
      g_rand_boolean (random) ? random_length (random, frames / 4) : 0;
  settings->keep_apart = g_rand_boolean (random);
}

/* Feeds in random pieces with an update after each, and checks that no event takes back what was
 * decided. */
static GArray *
detect_with_updates (const Signal *signal, NsrSettings settings, gboolean changing, GRand *random)
{
  g_autoptr (NsrDetector) detector = new_detector (&settings);
  GArray *events = g_array_new (FALSE, FALSE, sizeof (NsrEvent));
  guint64 decided = 0;

  for (gsize fed = 0, frames = 1; frames > 0; fed += frames) {
    const guint first = events->len;

    frames = 1 + random_length (random, signal->frames / 4);
    frames = MIN (frames, signal->frames - fed);
    feed (detector, signal, fed, fed + frames);
    if (changing)
      change_timing (&settings, signal->frames, random);
    update (detector, &settings);
    g_assert_true (frames > 0 || nsr_detector_drain (detector, NULL));
    take_events (detector, events);
    for (guint i = first; i < events->len; i++)
      g_assert_true (EVENT (events, i).type == NSR_EVENT_ALARM || EVENT (events, i).end >= decided);
    g_assert_cmpuint (nsr_detector_get_decided (detector), >=, decided);
    decided = nsr_detector_get_decided (detector);
  }
  return events;
}

static void
round_same_values_change_nothing (GRand *random)
{
  NsrSettings settings;
  g_autoptr (Signal) signal = random_case (&settings, random);
  g_autoptr (GArray) expected = NULL;
  g_autoptr (GArray) found = NULL;

  change_timing (&settings, signal->frames, random);
  if (g_rand_boolean (random)) {
    settings.threshold_db = NSR_THRESHOLD_AUTO;
    settings.rate = 1 + signal->frames / g_rand_int_range (random, 1, 20);
  }
  expected = detect (signal, &settings);
  found = detect_with_updates (signal, settings, FALSE, random);
  assert_same_events (found, expected);
}

static void
round_changes_lose_no_sound (GRand *random)
{
  NsrSettings settings;
  g_autoptr (Signal) signal = random_case (&settings, random);
  g_autoptr (GArray) events = NULL;
  g_autoptr (GArray) regions = NULL;
  g_autoptr (GArray) covers = NULL;
  guint next = 0;

  settings.min_sound = 0;
  events = detect_with_updates (signal, settings, TRUE, random);
  regions = ranges_of (events, NSR_EVENT_REGION);
  for (guint i = 0; i < regions->len; i++) {
    g_assert_cmpuint (RANGE (regions, i).start, >=, i > 0 ? RANGE (regions, i - 1).end : 0);
    g_assert_cmpuint (RANGE (regions, i).start, <, RANGE (regions, i).end);
    g_assert_cmpuint (RANGE (regions, i).end, <=, signal->frames);
  }

  settings.min_silence = settings.pad_before = settings.pad_after = 0;
  covers = reference_regions (signal, &settings);
  for (guint i = 0; i < covers->len; i++) {
    for (guint64 at = RANGE (covers, i).start; at < RANGE (covers, i).end;
         at = RANGE (regions, next).end) {
      while (next < regions->len && RANGE (regions, next).end <= at)
        next++;
      g_assert_cmpuint (next, <, regions->len);
      g_assert_cmpuint (RANGE (regions, next).start, <=, at);
    }
  }
}

static void
test_changes_hold_from_the_next_pause (void)
{
  NsrSettings settings = harness_settings (NSR_FORMAT_S16);
  g_autoptr (Signal) signal = signal_new (settings.format, 1, 3000, 0);
  g_autoptr (NsrDetector) detector = NULL;
  g_autoptr (GArray) events = NULL;
  GError *error = NULL;

  settings.window = 1;
  settings.min_silence = 500;
  settings.pad_before = settings.pad_after = 10;
  for (gsize start = 100; start < 1500; start += 400)
    signal_fill (signal, start, start + 100, 0.5);
  detector = new_detector (&settings);
  g_assert_cmpuint (nsr_detector_get_delay (detector), ==, 491);
  feed (detector, signal, 0, 550);
  settings.min_silence = 100;
  settings.pad_after = 50;
  update (detector, &settings);
  g_assert_cmpuint (nsr_detector_get_delay (detector), ==, 51);
  settings.window = 2;
  assert_refusal (nsr_detector_update (detector, &settings, &error), &error, "window");
  feed (detector, signal, 550, signal->frames);
  g_assert_cmpuint (nsr_detector_get_silence_start (detector), ==, 1400);
  events = drain (detector);
  assert_regions (events, "90-650 890-1050 1290-1450");
}

static void
test_longer_min_silence_revives_no_region (void)
{
  NsrSettings settings = harness_settings (NSR_FORMAT_S16);
  g_autoptr (Signal) signal = signal_new (settings.format, 1, 1000, 0);
  g_autoptr (NsrDetector) detector = NULL;
  g_autoptr (GArray) events = NULL;

  settings.window = 1;
  settings.min_silence = settings.pad_before = settings.pad_after = 0;
  signal_fill (signal, 100, 200, 0.5);
  signal_fill (signal, 700, 800, 0.5);
  detector = new_detector (&settings);
  feed (detector, signal, 0, 400);
  settings.min_silence = NSR_UNBOUNDED;
  update (detector, &settings);
  feed (detector, signal, 400, signal->frames);
  events = drain (detector);
  assert_regions (events, "100-200 700-800");
}

static void
test_no_change_cuts_a_long_hole_into_too_many (void)
{
  NsrSettings settings = harness_settings (NSR_FORMAT_S16);
  g_autoptr (NsrDetector) detector = NULL;
  const gint16 loud = 30000;
  GError *error = NULL;

  settings.min_silence = NSR_UNBOUNDED;
  detector = new_detector (&settings);
  g_assert_true (nsr_detector_feed (detector, &loud, 1, NULL));
  g_assert_true (nsr_detector_feed_silence (detector, G_GUINT64_CONSTANT (1) << 50, NULL));
  settings.max_region = 1000;
  assert_refusal (nsr_detector_update (detector, &settings, &error), &error, "max-region");
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  harness_add_random ("/update/same-values", round_same_values_change_nothing, 300);
  harness_add_random ("/update/lose-no-sound", round_changes_lose_no_sound, 500);
  g_test_add_func ("/update/next-pause", test_changes_hold_from_the_next_pause);
  g_test_add_func ("/update/longer-min-silence", test_longer_min_silence_revives_no_region);
  g_test_add_func ("/update/too-many-pieces", test_no_change_cuts_a_long_hole_into_too_many);
  return g_test_run ();
}
