/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/cpu/clip.h"

#include "nsr/decibels.h"
#include "nsr/limit.h"

/* With a fixed reference the search moves in from the ends by this many frames at a time. */
#define STEP 4096

/* A window longer than the clip holds nothing more than one of the clip's length. */
static guint
scan_window (const NsrBatchSettings *settings, guint64 longest)
{
  return CLAMP (longest, 1, settings->window);
}

static guint64
scan_pass (const NsrBatchSettings *settings, guint64 longest)
{
  return settings->reference_power > 0 ? STEP : longest;
}

gboolean
nsr_clip_scan_init (NsrScan *scan, const NsrBatchSettings *settings, guint64 longest,
                    GError **error)
{
  return nsr_scan_init (scan, settings->format, settings->channels, scan_window (settings, longest),
                        NSR_MAX_BLOCK, scan_pass (settings, longest), error);
}

gsize
nsr_clip_scan_size (const NsrBatchSettings *settings, guint64 longest)
{
  return nsr_scan_size (settings->channels, scan_window (settings, longest), NSR_MAX_BLOCK,
                        scan_pass (settings, longest));
}

static NsrSpan
span_between (guint64 first_hit, guint64 last_hit, guint64 window)
{
  guint64 begin;

  if (first_hit == NSR_NO_HIT)
    return (NsrSpan){0, 0};
  begin = NSR_COVER_START (first_hit, window);
  return (NsrSpan){begin, last_hit + 1 - begin};
}

/* Whether a frame is a hit at a limit that may be higher than the one it was found at. */
static gboolean
is_hit (NsrScan *scan, guint64 frame, gdouble limit)
{
  return nsr_scan_last_hit (scan, frame, frame + 1, limit) == frame;
}

/* Bounds on the peak often give the same ends as the peak itself, which costs more. So they are
 * narrowed only until they do. */
static NsrSpan
span_below_peak (NsrScan *scan, guint64 frames, gdouble ratio, guint64 window)
{
  guint64 first = 0, last = frames - 1;
  gdouble at_least, at_most;

  nsr_scan_measure (scan, frames);
  nsr_scan_bound_peak (scan, &at_least, &at_most);
  for (guint round = 0; round < 3; round++) {
    const gdouble low = NSR_LIMIT (at_least * ratio, window),
                  high = NSR_LIMIT (at_most * ratio, window);

    first = nsr_scan_first_hit (scan, first, last + 1, low);
    if (first == NSR_NO_HIT)
      break;
    const gboolean first_is_sure = is_hit (scan, first, high);

    last = nsr_scan_last_hit (scan, first, last + 1, low);
    if (first_is_sure && is_hit (scan, last, high))
      break;
    if (round == 0)
      nsr_scan_narrow_peak (scan, &at_least, &at_most);
    else
      at_least = at_most = nsr_scan_peak (scan, 0);
  }
  return span_between (first, last, window);
}

/* Makes the next pass on the way to `to`, and returns where it began. */
static guint64
step_towards (NsrScan *scan, guint64 to)
{
  const guint64 from = scan->end;

  nsr_scan_measure (scan, MIN (STEP, to - from));
  return from;
}

static guint64
last_hit_between (NsrScan *scan, guint64 from, guint64 to, gdouble limit)
{
  guint64 last = NSR_NO_HIT;

  nsr_scan_restart (scan, NSR_COVER_START (from, scan->window) / NSR_MAX_BLOCK * NSR_MAX_BLOCK);
  while (scan->end < to) {
    const guint64 start = step_towards (scan, to);
    const guint64 hit = nsr_scan_last_hit (scan, MAX (start, from), scan->end, limit);

    last = hit == NSR_NO_HIT ? last : hit;
  }
  return last;
}

static NsrSpan
span_from_ends (NsrScan *scan, guint64 frames, gdouble limit, guint64 window)
{
  guint64 first = NSR_NO_HIT, last = NSR_NO_HIT, stretch = MAX (scan->window, STEP);

  while (first == NSR_NO_HIT && scan->end < frames) {
    const guint64 start = step_towards (scan, frames);

    first = nsr_scan_first_hit (scan, start, scan->end, limit);
  }
  if (first == NSR_NO_HIT)
    return span_between (first, first, window);

  /* Each stretch reads a window before it again; longer and longer ones keep that share small. */
  for (guint64 to = frames; last == NSR_NO_HIT && to > first + 1; stretch += stretch / 2) {
    const guint64 from = to - MIN (stretch, to - (first + 1));

    last = last_hit_between (scan, from, to, limit);
    to = from;
  }
  return span_between (first, last == NSR_NO_HIT ? first : last, window);
}

NsrSpan
nsr_clip_span (NsrScan *scan, const NsrBatchSettings *settings, guint64 frames)
{
  const gdouble ratio = nsr_power_from_db (settings->threshold_db);
  const gdouble threshold = settings->reference_power * ratio * (gdouble) settings->window;

  if (frames == 0)
    return (NsrSpan){0, 0};
  nsr_scan_restart (scan, 0);
  if (settings->reference_power > 0)
    return span_from_ends (scan, frames, NSR_LIMIT (threshold, settings->window), settings->window);
  return span_below_peak (scan, frames, ratio, settings->window);
}
