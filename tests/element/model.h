/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A record of a stream that was pushed into a rig, and the check of what came out against the
 * element's reference page. It shares no code with the element. A failed check aborts. */
#pragma once

#include "rig.h"
#include "tests/support/reference.h"

/* The longest buffer that may be pushed, in frames. */
#define MODEL_MAX_BUFFER 1024

typedef struct {
  const gchar *action;
  gboolean attach_meta;
  gboolean live;
  GstClockTime jitter; /* the most that timestamps differ from the frame count */
} ModelOptions;

/* A stretch of the stream that is counted as one. */
typedef struct {
  GstAudioInfo info;
  GstSegment segment;
  NsrSettings settings;
  GstClockTime anchor;  /* the timestamp of its first frame */
  gboolean jumps_back;  /* from the run before it, in the same segment */
  GstClockTime latency; /* GST_CLOCK_TIME_NONE if unbounded */
} RunStart;

typedef struct Model Model;

/* For the stream up to the next flush, EOS or stop. Regions are numbered from `first_index`. */
Model *model_new (Rig *rig, const ModelOptions *options, guint64 first_index);

void model_begin_run (Model *model, const RunStart *start);
/* Call this after model_collect() has seen the run's last messages. */
void model_end_run (Model *model);
/* The detector's settings have changed, so the run's regions are taken on trust. */
void model_note_adjustment (Model *model);
/* These record what is about to be pushed. A marker is a custom event with its number as `id`. */
void model_add_buffer (Model *model, const Signal *audio, gboolean flagged_gap);
void model_add_hole (Model *model, guint64 frames);
GstEvent *model_add_marker (Model *model);
/* Takes all entries out of the rig's log. Call it after every push. */
void model_collect (Model *model);

/* Checks everything, adds to the totals that the summary must have, and frees the model. A run that
 * has not ended was flushed, so its output may stop anywhere. */
typedef struct {
  guint64 next_index, regions, frames, sound_frames;
} ModelTotals;
void model_finish (Model *model, ModelTotals *totals);
