/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Cut lists: an input's regions on its video frames, in the formats that video editors read. */
#pragma once

#include "cli/job.h"

/* What one region keeps, or several that share a video frame. The ends are exclusive. */
typedef struct {
  gint64 first, end;                   /* video frames; negative before the picture starts */
  GstClockTime sound_start, sound_end; /* the regions themselves */
} Clip;

typedef struct {
  const Job *job;
  MediaReport report; /* without a picture, its video has the rate of the clips, and no more */
  gboolean has_picture;
  GArray *clips; /* at least one */
} CutList;

/* Fails if the jobs' format is a cut list, but they are not what it can describe. */
gboolean cut_list_check (const GPtrArray *jobs, GError **error);
/* Prints the cut list of a job whose format is one. */
gboolean cut_list_run (const Job *job, GError **error);

gboolean filter_script_print (const CutList *list, GError **error);
gboolean mlt_print (const CutList *list, GError **error);
gboolean edl_print (const CutList *list, GError **error);
