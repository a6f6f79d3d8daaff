/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The work on one input. */
#pragma once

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
