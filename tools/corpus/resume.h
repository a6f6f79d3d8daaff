/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Takes account of what earlier runs left. */
#pragma once

#include "cli/job.h"

/* With --skip-existing, removes the jobs that are done, and tells the others what to do with the
 * files that they find. The manifest loses the lines of every job that stays. Without that option
 * or --force, fails if it has any. */
gboolean resume_jobs (GPtrArray *jobs, const Options *options, GError **error);
