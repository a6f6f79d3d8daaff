/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The commands. Each does one job, on any thread. */
#pragma once

#include "job.h"

gboolean run_list (const Job *job, GError **error);
/* trim, squash and split */
gboolean run_cut (const Job *job, GError **error);
gboolean run_plot (const Job *job, GError **error);
