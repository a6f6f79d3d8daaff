/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The commands. Each does one job, on any thread. */
#pragma once

#include "job.h"
#include "media/media.h"

gboolean run_list (const Job *job, GError **error);
/* trim, squash and split */
gboolean run_cut (const Job *job, GError **error);
gboolean run_plot (const Job *job, GError **error);

/* The job's input, with its notes and progress going to the console. `state` is what `region`
 * gets, and has the job as its first member. */
MediaInput job_input (const Job **state, void (*region) (gpointer, const GstStructure *));

/* A guint64 field of an nsr-region message. */
guint64 region_field (const GstStructure *region, const gchar *name);

static inline gdouble
to_seconds (GstClockTime time)
{
  return (gdouble) time / GST_SECOND;
}
