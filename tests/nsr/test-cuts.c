/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Steps 6 and 7: max_region and min_region. */
#include <math.h>

#include "tests/nsr/harness.h"

#define CELL 128 /* at TEST_RATE */

static gdouble
cell_level (const gdouble *levels, guint64 start)
{
  return fmax (levels[start + CELL - 1], 1e-30);
}

/* Levels within a grade of each other, 0.14 dB, count as a tie. */
static void
assert_quietest_cut (const gdouble *levels, Range piece, guint64 longest)
{
  const guint64 from = (piece.start + longest / 2 + CELL - 1) / CELL * CELL,
                to = piece.start + longest;
  const guint64 chosen = piece.end - CELL / 2;

  if (from + CELL > to) {
    g_assert_cmpuint (piece.end, ==, to);
    return;
  }
  g_assert_cmpuint (chosen % CELL, ==, 0);
  g_assert_cmpuint (chosen, >=, from);
  g_assert_cmpuint (chosen + CELL, <=, to);
  for (guint64 other = from; other + CELL <= to; other += CELL) {
    g_assert_cmpfloat (cell_level (levels, other) * 1.033, >=, cell_level (levels, chosen));
    if (other > chosen)
      g_assert_cmpfloat (cell_level (levels, other), >, cell_level (levels, chosen));
  }
}

static void
round_pieces_tile_the_regions (GRand *random)
{
  NsrSettings settings;
  g_autoptr (Signal) signal = random_case (&settings, random);
  g_autoptr (GArray) regions = reference_regions (signal, &settings);
  g_autofree gdouble *levels = reference_levels (signal, CELL);
  g_autoptr (NsrDetector) detector = NULL;
  g_autoptr (GArray) events = NULL;
  g_autoptr (GArray) pieces = NULL;
  guint next = 0;

  settings.rate = TEST_RATE;
  settings.max_region = 1 + random_length (random, signal->frames);
  detector = new_detector (&settings);
  events = detect_in_pieces (detector, signal, random);
  pieces = ranges_of (events, NSR_EVENT_REGION);
  for (guint i = 0; i < regions->len; i++) {
    for (Range rest = RANGE (regions, i); rest.start < rest.end; next++) {
      g_assert_cmpuint (next, <, pieces->len);
      g_assert_cmpuint (RANGE (pieces, next).start, ==, rest.start);
      if (rest.end - rest.start > settings.max_region)
        assert_quietest_cut (levels, RANGE (pieces, next), settings.max_region);
      else
        g_assert_cmpuint (RANGE (pieces, next).end, ==, rest.end);
      rest.start = RANGE (pieces, next).end;
    }
  }
  g_assert_cmpuint (next, ==, pieces->len);
}

static void
round_pieces_are_gathered (GRand *random)
{
  NsrSettings settings;
  g_autoptr (Signal) signal = random_case (&settings, random);
  g_autoptr (NsrDetector) detector = NULL;
  g_autoptr (GArray) ungathered = NULL;
  g_autoptr (GArray) pieces = NULL;
  g_autoptr (GArray) expected = NULL;
  g_autoptr (GArray) events = NULL;
  g_autoptr (GArray) found = NULL;

  settings.max_region = 1 + random_length (random, signal->frames);
  ungathered = detect (signal, &settings);
  pieces = ranges_of (ungathered, NSR_EVENT_REGION);
  settings.min_region = settings.max_region * g_rand_int_range (random, 1, 12) / 10;
  expected = reference_gather (pieces, &settings);
  detector = new_detector (&settings);
  events = detect_in_pieces (detector, signal, random);
  found = ranges_of (events, NSR_EVENT_REGION);
  assert_same_ranges (found, expected);
}

static void
test_short_regions_join_a_neighbour (void)
{
  static const struct {
    guint64 least, most;
    const gchar *regions;
  } cases[] = {{150, 0, "100-400 500-650 700-1000"},
               {301, 0, "100-1000"},
               {200, 400, "100-400 500-800 900-1000"},
               {150, 250, "100-200 300-400 500-650 700-800 900-1000"},
               {NSR_UNBOUNDED, 0, "100-1000"}};
  g_autoptr (Signal) signal = signal_new (NSR_FORMAT_S16, 1, 1100, 0);
  NsrSettings settings = harness_settings (NSR_FORMAT_S16);

  settings.window = 1;
  settings.min_silence = settings.pad_before = settings.pad_after = 0;
  for (gsize start = 100; start < 1000; start += 200)
    signal_fill (signal, start, start + (start == 500 ? 150 : 100), 0.5);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GArray) events = NULL;

    settings.min_region = cases[i].least;
    settings.max_region = cases[i].most;
    events = detect (signal, &settings);
    assert_regions (events, cases[i].regions);
  }
}

static void
test_cuts_fall_between_words (void)
{
  NsrSettings settings = harness_settings (NSR_FORMAT_S16);
  g_autoptr (Signal) signal = signal_new (settings.format, 1, 30000, 0);
  g_autoptr (GArray) events = NULL;

  settings.max_region = 12800;
  signal_fill (signal, 0, 30000, 0.5);
  signal_fill (signal, 1280, 2560, 0);
  signal_fill (signal, 7680, 8960, 0.01);
  signal_fill (signal, 10240, 11520, 0.1);
  events = detect (signal, &settings);
  assert_regions (events, "0-8896 8896-21568 21568-30000");
}

static void
test_hole_of_too_many_pieces (void)
{
  NsrSettings settings = harness_settings (NSR_FORMAT_S16);
  g_autoptr (NsrDetector) detector = NULL;
  GError *error = NULL;

  settings.max_region = 1000;
  settings.min_silence = NSR_UNBOUNDED;
  detector = new_detector (&settings);
  g_assert_true (nsr_detector_feed_silence (detector, 1000 << 20, NULL));
  assert_refusal (nsr_detector_feed_silence (detector, 1001 << 20, &error), &error, "max-region");
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  harness_add_random ("/cuts/pieces-tile-the-regions", round_pieces_tile_the_regions, 500);
  harness_add_random ("/cuts/pieces-are-gathered", round_pieces_are_gathered, 500);
  g_test_add_func ("/cuts/short-regions", test_short_regions_join_a_neighbour);
  g_test_add_func ("/cuts/between-words", test_cuts_fall_between_words);
  g_test_add_func ("/cuts/too-many-pieces", test_hole_of_too_many_pieces);
  return g_test_run ();
}
