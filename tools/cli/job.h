/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The work on one input. */
#pragma once

#include "media/media.h"
#include "options.h"
#include "output-set.h"

struct Job {
  const Options *options;
  guint index;         /* among the jobs */
  gchar *input;        /* "-" is standard input */
  gint64 size;         /* in bytes; -1 for a pipe, or a file that is not there */
  gint walk_errno;     /* not 0 if the input is a folder that could not be read */
  gchar *output;       /* ends in an extension; NULL for list */
  const gchar *format; /* one of the command's */
  Existing existing;
  guint threads; /* its share of the processors */
};

/* Whether its input can be read only once, and brings new audio each time. */
gboolean job_reads_pipe (const Job *job);

/* The path of output `index`. Only split has any beyond 0. */
gchar *job_output_path (const Job *job, guint index);

/* The job's input, with its notes and progress going to the console. `state` is what `region`
 * gets, and has the job as its first member. */
MediaInput job_input (const Job **state, void (*region) (gpointer, const GstStructure *));

static inline gdouble
to_seconds (GstClockTime time)
{
  return (gdouble) time / GST_SECOND;
}
