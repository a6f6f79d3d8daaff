/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What jobs print. Their lines appear in the order of the inputs, however many run at once, and
 * those of the earliest unfinished job appear at once. Any thread may call these. */
#pragma once

#include "job.h"

/* `jobs` are in the order of their indices. */
void console_open (const GPtrArray *jobs);
/* FALSE if standard output could not be written. */
gboolean console_close (GError **error);

/* One line on standard output. */
void console_print (const Job *job, const gchar *format, ...) G_GNUC_PRINTF (2, 3);
/* One line on standard error that names the job's input. */
void console_note (const Job *job, const gchar *format, ...) G_GNUC_PRINTF (2, 3);
/* Shown if standard error is a terminal. `done` is the job's share, or negative if unknown. */
void console_progress (const Job *job, GstClockTime position, gdouble done);
void console_finish (const Job *job);

/* `text`, such as a file name, as one line of UTF-8 without control characters. */
gchar *printable (const gchar *text);
