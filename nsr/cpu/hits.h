/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reports the hits of a scan's pass in runs, as nsr/engine.h describes them. */
#pragma once

#include "nsr/cpu/scan.h"
#include "nsr/engine.h"

typedef struct {
  NsrScan *scan;
  const NsrListener *listener; /* only on_hits() is called */
  guint64 reach;
  guint64 last_hit; /* of those reported; NSR_NO_HIT at the start */
} NsrHitRuns;

/* Follows hits from `first`, which is one, for as long as they are within reach of each other. It
 * jumps to the farthest each time, so most blocks in between are never looked at. All frames after
 * `first` and before `from` are known not to be hits. Returns where the search has got to. */
static inline guint64
nsr_hit_runs_follow (NsrHitRuns *runs, guint64 first, guint64 from, guint64 to, gdouble limit)
{
  guint64 last = first;

  while (from < to && from <= last + runs->reach) {
    guint64 horizon = MIN (to, last + runs->reach + 1);
    /* Bounds can vouch for the last frame of a block only. */
    guint64 block_edge = horizon & ~(guint64) (runs->scan->block - 1);
    guint64 hit;

    if (horizon < to && block_edge > from)
      horizon = block_edge;
    hit = nsr_scan_last_hit (runs->scan, from, horizon, limit);
    if (hit != NSR_NO_HIT)
      last = hit;
    from = horizon;
  }
  if (last != runs->last_hit)
    runs->listener->on_hits (runs->listener->data, first, last);
  runs->last_hit = last;
  return from;
}

/* Reports the hits from `from`, where the last call ended, up to `to`. */
static inline void
nsr_hit_runs_report (NsrHitRuns *runs, guint64 from, guint64 to, gdouble limit)
{
  if (runs->last_hit != NSR_NO_HIT)
    from = nsr_hit_runs_follow (runs, runs->last_hit, from, to, limit);
  while (from < to) {
    guint64 first = nsr_scan_first_hit (runs->scan, from, to, limit);

    if (first == NSR_NO_HIT)
      break;
    from = nsr_hit_runs_follow (runs, first, first + 1, to, limit);
  }
}
