/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the model has recorded, for the files that check it. */
#pragma once

#include "model.h"

#define OPEN_END G_MAXUINT64
/* Times are rounded to nanoseconds at several steps. */
#define ROUNDING 4

/* As the messages have it. Frames count from the start of the stretch. */
typedef struct {
  guint64 index, start, end;
  GstClockTime start_time, end_time, output_start;
  gdouble level_db, peak_db;
} Region;

typedef struct {
  GstClockTime start_time;
  gdouble level_db;
} Alarm;

typedef struct {
  guint64 frame;
  GstClockTime pts;
} Anchor;

typedef struct {
  guint64 frame;
  NsrSettings settings;
} Update;

typedef struct {
  GstAudioInfo info;
  GstSegment segment;
  guint64 origin;       /* its first frame, counted from stream time 0 */
  GArray *updates;      /* the first has the settings that it began with */
  GArray *anchors;      /* the first is at frame 0 */
  GByteArray *analysed; /* with zeros for holes and for buffers flagged GAP */
  GByteArray *pushed;   /* with zeros for holes only */
  GArray *silences;     /* of Range: the holes and the buffers flagged GAP */
  GArray *regions, *alarms;
  guint64 frames, frames_collected;
  gboolean ended;
} Stretch;

typedef enum {
  KEPT,
  MUTED,
  REMOVED,
} Fate;

/* A frame that was pushed in a buffer. */
typedef struct {
  const Stretch *stretch;
  const Treatment *treatment;
  guint64 position;
  guint markers_before;
  gboolean flagged_gap;

  /* These are worked out by the check of the output. */
  const Region *region;
  Fate fate;
  gdouble gain;
} Frame;

typedef struct {
  GstMiniObject *object;
  /* All these are as they were before the push that brought the object out. */
  const Stretch *stretch;
  const Treatment *treatment;
  guint64 frames, latency_from;
  GstClockTime latency;
} Sent;

struct Model {
  Rig *rig;
  guint stop_after, regions;
  guint64 next_index;
  GPtrArray *stretches, *treatments;
  Stretch *stretch;
  const Stretch *region_stretch; /* with `trim` and a fade, a region may be reported after it */
  const Treatment *treatment;
  GArray *frames, *sent;
  guint markers, steps_back;
  GstClockTime jitter, latency;
  guint64 latency_from; /* the frame from which `latency` holds */

  gboolean catches_up;
  GstStructure *summary;
};

GstClockTime stretch_get_duration (const Stretch *stretch, guint64 frames);
/* The timestamp that the stream's clock gives `frame`, or the end of the frame before `end`. */
GstClockTime stretch_get_pts (const Stretch *stretch, guint64 frame);
GstClockTime stretch_get_end_pts (const Stretch *stretch, guint64 end);
GstClockTime stretch_to_stream_time (const Stretch *stretch, GstClockTime pts);
const NsrSettings *stretch_get_settings (const Stretch *stretch);
/* A view of `frames` frames at `data`, in the stretch's format. */
Signal stretch_view (const Stretch *stretch, guint8 *data, gsize frames);
void assert_near (GstClockTime time, GstClockTime expected, GstClockTime tolerance);
/* Whether `stop-after` has ended the stream. */
gboolean model_has_stopped (const Model *model);

/* Whether these are the regions and alarms of the audio. If `complete`, none may be missing. */
void model_check_regions (const Stretch *stretch, gboolean complete);
void model_check_output (Model *model);
