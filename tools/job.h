/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The work on one input, and the name of its output. */
#pragma once

#include "options.h"

struct Job {
  const Options *options;
  guint index;         /* among the inputs */
  const gchar *input;  /* "-" is standard input */
  gchar *output;       /* ends in an extension; NULL if the command writes no file */
  const gchar *format; /* one of the command's */
};

/* A Job for each input. Creates the output folder, if there is to be one. */
GArray *jobs_plan (const Options *options, GError **error);

/* The name of numbered piece `index` of the job's output. */
gchar *job_piece_name (const Job *job, guint index);
