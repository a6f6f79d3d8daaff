/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns the command line into jobs: which inputs there are, and where each one's output goes. */
#pragma once

#include "cli/job.h"

/* A Job for each input of this shard, without its index and threads. The inputs of every shard are
 * protected from being overwritten. Fails if two would have one output. */
GPtrArray *plan_jobs (const Options *options, GError **error);
