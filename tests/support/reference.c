/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/support/reference.h"

#include <math.h>

/* Adds to each of `sums` the one of `terms` that lies `distance` before it. */
static void
add_earlier (gdouble *sums, const gdouble *terms, gsize frames, guint64 distance)
{
  for (gsize frame = frames; frame-- > distance;)
    sums[frame] += terms[frame - distance];
}

/* A window is put together from sums of 1, 2, 4... squares, which keeps long windows quick. */
gdouble *
reference_levels (const Signal *signal, guint64 window)
{
  gdouble *levels = g_new0 (gdouble, signal->frames + 1);

  for (guint c = 0; c < signal->channels; c++) {
    g_autofree gdouble *parts = g_new (gdouble, signal->frames);
    g_autofree gdouble *sums = g_new0 (gdouble, signal->frames);

    for (gsize frame = 0; frame < signal->frames; frame++)
      parts[frame] = pow (signal_get (signal, frame, c), 2);
    for (guint64 width = 1; width <= window; width *= 2) {
      if (window & width)
        add_earlier (sums, parts, signal->frames, window & (width - 1));
      add_earlier (parts, parts, signal->frames, width);
    }
    for (gsize frame = 0; frame < signal->frames; frame++)
      levels[frame] =
          isnan (sums[frame]) ? INFINITY : MAX (levels[frame], sums[frame] / (gdouble) window);
  }
  return levels;
}

gdouble
reference_peak (const gdouble *levels, gsize frames)
{
  gdouble peak = 0;

  for (gsize frame = 0; frame < frames; frame++)
    if (isfinite (levels[frame]))
      peak = MAX (peak, levels[frame]);
  return peak;
}

/* Appends a range, or joins it to the last one if they touch or are less than `gap` apart. */
static void
add_range (GArray *ranges, guint64 start, guint64 end, guint64 gap)
{
  Range range = {start, end}, *last = ranges->len ? &RANGE (ranges, ranges->len - 1) : NULL;

  if (last && (start <= last->end || start - last->end < gap))
    last->end = end;
  else
    g_array_append_val (ranges, range);
}

static GArray *
new_ranges (void)
{
  return g_array_new (FALSE, FALSE, sizeof (Range));
}

/* Steps 1 and 2. A `power` of 0 stands for the peak. */
static GArray *
find_covers (const Signal *signal, guint64 window, gdouble power, gdouble threshold_db)
{
  /* Rounding must not turn a tie into a miss. */
  const gdouble tie = 1 - 1e-12;
  g_autofree gdouble *levels = reference_levels (signal, window);
  const gdouble reference = power > 0 ? power : reference_peak (levels, signal->frames);
  const gdouble threshold = fmax (reference * pow (10, threshold_db / 10), 1e-30) * tie;
  GArray *covers = new_ranges ();

  for (gsize frame = 0; frame < signal->frames; frame++)
    if (levels[frame] >= threshold)
      add_range (covers, frame + 1 - MIN (window, frame + 1), frame + 1, 0);
  return covers;
}

static GArray *
find_stream_covers (const Signal *signal, const NsrSettings *settings)
{
  g_autoptr (Signal) chosen = NULL;

  if (settings->channel != NSR_LOUDEST_CHANNEL) {
    chosen = signal_new (NSR_FORMAT_F64, 1, signal->frames, 0);
    for (gsize frame = 0; frame < signal->frames; frame++)
      signal_set (chosen, frame, 0, signal_get (signal, frame, settings->channel));
  }
  return find_covers (chosen ? chosen : signal, settings->window,
                      settings->reference == NSR_REFERENCE_PEAK ? 0 : 1,
                      settings->threshold_db == NSR_THRESHOLD_AUTO ? -60 : settings->threshold_db);
}

static GArray *
join (const GArray *covers, guint64 min_silence)
{
  GArray *runs = new_ranges ();

  for (guint i = 0; i < covers->len; i++)
    add_range (runs, RANGE (covers, i).start, RANGE (covers, i).end, min_silence);
  return runs;
}

GArray *
reference_gather (const GArray *pieces, const NsrSettings *settings)
{
  const guint64 most = settings->max_region > 0 ? settings->max_region : G_MAXUINT64;
  GArray *regions = new_ranges ();

  for (guint i = 0; i < pieces->len;) {
    Range group = RANGE (pieces, i++),
          *last = regions->len ? &RANGE (regions, regions->len - 1) : NULL;

    while (i < pieces->len && group.end - group.start < settings->min_region &&
           RANGE (pieces, i).end - group.start <= most)
      group.end = RANGE (pieces, i++).end;
    if (last && group.end - group.start < settings->min_region && group.end - last->start <= most)
      last->end = group.end;
    else
      g_array_append_val (regions, group);
  }
  return regions;
}

GArray *
reference_regions (const Signal *signal, const NsrSettings *settings)
{
  g_autoptr (GArray) covers = find_stream_covers (signal, settings);
  g_autoptr (GArray) runs = join (covers, settings->min_silence);
  g_autoptr (GArray) regions = new_ranges ();
  guint64 sound_end = 0;

  for (guint i = 0; i < runs->len; i++) {
    const Range run = RANGE (runs, i);
    Range padded = {run.start - MIN (settings->pad_before, run.start),
                    run.end + MIN (settings->pad_after, signal->frames - run.end)};
    Range *last = regions->len ? &RANGE (regions, regions->len - 1) : NULL;

    if (run.end - run.start < settings->min_sound)
      continue;
    if (settings->keep_apart && last && padded.start <= last->end) {
      last->end = padded.start = CLAMP ((sound_end + run.start) / 2, padded.start, last->end);
      g_array_append_val (regions, padded);
    } else {
      add_range (regions, padded.start, padded.end, 0);
    }
    sound_end = run.end;
  }
  return settings->max_region > 0 ? g_steal_pointer (&regions)
                                  : reference_gather (regions, settings);
}

/* A cover ends a silence if its joined run is long enough by then, or gets so before the next pause
 * of the alarm's length. */
GArray *
reference_alarms (const Signal *signal, const NsrSettings *settings)
{
  g_autoptr (GArray) covers = find_stream_covers (signal, settings);
  g_autoptr (GArray) runs = join (covers, settings->min_silence);
  g_autoptr (GArray) bursts = join (covers, MIN (settings->min_silence, settings->alarm));
  GArray *alarms = new_ranges ();
  Range silence = {0, 0};

  for (guint i = 0, run = 0; settings->alarm > 0 && i <= bursts->len; i++) {
    const Range burst =
        i < bursts->len ? RANGE (bursts, i) : (Range){signal->frames, signal->frames};

    if (i < bursts->len) {
      run += RANGE (runs, run).end < burst.end;
      if (burst.end - RANGE (runs, run).start < settings->min_sound)
        continue;
    }
    silence.end = burst.start;
    if (silence.end - silence.start >= settings->alarm)
      g_array_append_val (alarms, silence);
    silence.start = burst.end;
  }
  return alarms;
}

NsrSpan
reference_span (const Signal *signal, const NsrBatchSettings *settings)
{
  g_autoptr (GArray) covers =
      find_covers (signal, settings->window, settings->reference_power, settings->threshold_db);

  if (covers->len == 0)
    return (NsrSpan){0, 0};
  return (NsrSpan){RANGE (covers, 0).start,
                   RANGE (covers, covers->len - 1).end - RANGE (covers, 0).start};
}
