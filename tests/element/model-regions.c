/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checks a stretch's regions and alarms. A detector of libnsr's, given the audio in large pieces
 * and the same changes of settings, has to agree on all; the naive reference, where it applies. */
#include "model-record.h"

/* Levels are rounded to 0.1 dB. */
#define LEVEL_TOLERANCE 0.11

static gboolean
has_fixed_threshold (const Stretch *stretch)
{
  const NsrSettings *settings = stretch_get_settings (stretch);

  return stretch->updates->len == 1 && settings->threshold_db != NSR_THRESHOLD_AUTO &&
         !settings->auto_threshold;
}

static void
check_alarm (const Stretch *stretch, guint index, guint64 start)
{
  assert_near (g_array_index (stretch->alarms, Alarm, index).start_time,
               stretch_to_stream_time (stretch, stretch_get_end_pts (stretch, start)), 0);
}

/* Feeds frames `from` to `to`, which do not cut a silence in two. */
static void
feed (NsrDetector *detector, const Stretch *stretch, guint64 from, guint64 to)
{
  for (guint i = 0; i <= stretch->silences->len; i++) {
    const Range silence =
        i < stretch->silences->len ? RANGE (stretch->silences, i) : (Range){to, to};

    if (silence.start < from || silence.end > to)
      continue;
    g_assert_true (nsr_detector_feed (detector, stretch->analysed->data + from * stretch->info.bpf,
                                      silence.start - from, NULL));
    g_assert_true (nsr_detector_feed_silence (detector, silence.end - silence.start, NULL));
    from = silence.end;
  }
}

static NsrDetector *
analyse (const Stretch *stretch)
{
  const Update *updates = &g_array_index (stretch->updates, Update, 0);
  const guint last = stretch->updates->len - 1;
  NsrDetector *detector = nsr_detector_new (&updates[0].settings, NULL);

  for (guint i = 1; i <= last; i++) {
    feed (detector, stretch, updates[i - 1].frame, updates[i].frame);
    g_assert_true (nsr_detector_update (detector, &updates[i].settings, NULL));
  }
  feed (detector, stretch, updates[last].frame, stretch->frames);
  g_assert_true (nsr_detector_drain (detector, NULL));
  return detector;
}

static void
compare_with_libnsr (const Stretch *stretch, gboolean complete)
{
  g_autoptr (NsrDetector) detector = analyse (stretch);
  guint regions = 0, alarms = 0;
  NsrEvent event;

  while (nsr_detector_next_event (detector, &event)) {
    if (event.type == NSR_EVENT_ALARM) {
      if (alarms < stretch->alarms->len) {
        check_alarm (stretch, alarms, event.start);
        g_assert_cmpfloat_with_epsilon (g_array_index (stretch->alarms, Alarm, alarms).level_db,
                                        event.level_db, LEVEL_TOLERANCE);
      }
      alarms++;
    } else if (regions < stretch->regions->len) {
      const Region *region = &g_array_index (stretch->regions, Region, regions);

      g_assert_cmpuint (region->start, ==, event.start);
      if (event.type == NSR_EVENT_START) {
        g_assert_cmpfloat_with_epsilon (region->level_db, event.level_db, LEVEL_TOLERANCE);
      } else if (region->end != OPEN_END) {
        g_assert_cmpuint (region->end, ==, event.end);
        g_assert_cmpfloat_with_epsilon (region->peak_db, event.level_db, LEVEL_TOLERANCE);
      }
    }
    regions += event.type == NSR_EVENT_REGION;
  }
  g_assert_true (complete ? regions == stretch->regions->len : regions >= stretch->regions->len);
  g_assert_true (complete ? alarms == stretch->alarms->len : alarms >= stretch->alarms->len);
}

/* The reference knows nothing of the pieces that max-region cuts. */
static void
compare_regions (const Stretch *stretch, const GArray *expected, gboolean complete)
{
  const guint64 longest = stretch_get_settings (stretch)->max_region;
  guint next = 0;
  guint64 start = expected->len > 0 ? RANGE (expected, 0).start : 0;

  for (guint i = 0; i < stretch->regions->len; i++) {
    const Region *region = &g_array_index (stretch->regions, Region, i);

    g_assert_cmpuint (next, <, expected->len);
    g_assert_cmpuint (region->start, ==, start);
    if (region->end == OPEN_END)
      return;
    g_assert_true (longest == 0 || region->end - region->start <= longest);
    start = region->end;
    if (region->end != RANGE (expected, next).end)
      g_assert_true (longest > 0 && RANGE (expected, next).end - region->start > longest);
    else if (++next < expected->len)
      start = RANGE (expected, next).start;
  }
  g_assert_true (!complete || next == expected->len);
}

static void
compare_with_reference (const Stretch *stretch, gboolean complete)
{
  const NsrSettings *settings = stretch_get_settings (stretch);
  const Signal signal = stretch_view (stretch, stretch->analysed->data, stretch->frames);

  if (settings->max_region == 0 || settings->min_region == 0) {
    g_autoptr (GArray) regions = reference_regions (&signal, settings);

    compare_regions (stretch, regions, complete);
  }
  if (complete && settings->alarm > 0) {
    g_autoptr (GArray) alarms = reference_alarms (&signal, settings);

    g_assert_cmpuint (stretch->alarms->len, ==, alarms->len);
    for (guint i = 0; i < alarms->len; i++)
      check_alarm (stretch, i, RANGE (alarms, i).start);
  }
}

void
model_check_regions (const Stretch *stretch, gboolean complete)
{
  compare_with_libnsr (stretch, complete);
  if (has_fixed_threshold (stretch) && stretch_get_settings (stretch)->highpass == 0)
    compare_with_reference (stretch, complete);
}
