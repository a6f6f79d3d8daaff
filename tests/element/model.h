/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A record of a stream that was pushed into a rig, and the check of what came out against the
 * element's reference page. It shares no code with the element. A failed check aborts. */
#pragma once

#include "rig.h"
#include "tests/support/reference.h"

/* The longest buffer that may be pushed, in frames. */
#define MODEL_MAX_BUFFER 1024

/* What is to become of the audio. */
typedef struct {
  const gchar *action;
  GstClockTime fade_time;
  gboolean attach_meta;
} Treatment;

typedef struct {
  guint64 next_index, regions, frames, sound_frames;
} ModelTotals;

typedef struct Model Model;

/* For the stream up to the next flush, EOS or stop. Regions are numbered from `first_index`. */
Model *model_new (Rig *rig, guint64 first_index, guint stop_after);

/* A stretch is input that is counted as one. Its first frame has the timestamp `pts`. */
void model_begin_stretch (Model *model, const GstSegment *segment, GstClockTime pts,
                          const NsrSettings *settings);
/* Call this after model_collect() has seen the stretch's last messages. */
void model_end_stretch (Model *model);

/* These hold from the next frame on. */
void model_set_treatment (Model *model, const Treatment *treatment);
void model_update_settings (Model *model, const NsrSettings *settings);
void model_add_anchor (Model *model, GstClockTime pts);
/* How long frames may be held; GST_CLOCK_TIME_NONE for no limit. */
void model_set_latency (Model *model, GstClockTime latency);
/* Timestamps may be this far from the count, from now on. */
void model_allow_jitter (Model *model, GstClockTime jitter);
/* The pipeline's clock has moved, so `skip` may have to catch up with it. */
void model_allow_catching_up (Model *model);

/* These record what is about to be pushed. A marker is a custom event with its number as `id`. */
void model_add_buffer (Model *model, const Signal *audio, gboolean flagged_gap);
void model_add_hole (Model *model, guint64 frames);
GstEvent *model_add_marker (Model *model);
/* Takes all entries out of the rig's log. Call it after every push. */
void model_collect (Model *model);
/* Whether the element has posted its summary, at EOS or for `stop-after`. */
gboolean model_is_over (const Model *model);

/* Checks everything, adds to the totals that the summary must have, and frees the model. If it is
 * not over it was flushed, so the output of its last stretch may stop anywhere. */
void model_finish (Model *model, ModelTotals *totals);
