/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The commands. Each does one job, on any thread, and on failure leaves no file behind. */
#pragma once

#include "job.h"

gboolean run_list (Job *job, GError **error);
/* trim and squash */
gboolean run_shorten (Job *job, GError **error);
gboolean run_split (Job *job, GError **error);
gboolean run_plot (Job *job, GError **error);
