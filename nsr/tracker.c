/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/tracker.h"
void
nsr_tracker_start (NsrTracker *tracker, guint rate, guint cell)
{
  tracker->level = 0;
}
void
nsr_tracker_add_cells (NsrTracker *tracker, const gdouble *energies, gsize count, gdouble *levels)
{
  for (gsize i = 0; i < count; i++)
    levels[i] = 0;
}
void
nsr_tracker_add_silent_cells (NsrTracker *tracker, guint64 count)
{
}
