/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The output's timeline: its segment, its position, and the timestamps of audio that is closed up.
 * It sends nothing itself; a function that returns a segment event, or NULL, leaves that to the
 * caller. */
#pragma once

#include "items.h"
#include "snapshot.h"

typedef struct GstNsrRetimer GstNsrRetimer;

/* What downstream has had before a join. */
typedef enum {
  GST_NSR_JOIN_AT_ONCE,       /* audio, just now */
  GST_NSR_JOIN_AFTER_PAUSE,   /* nothing since the pause began */
  GST_NSR_JOIN_AFTER_PREROLL, /* only a GAP event, which has started the clock */
} GstNsrJoin;

/* `element`, `snapshot` and `format`, which is that of the output, outlive it. */
GstNsrRetimer *gst_nsr_retimer_new (GstElement *element, const GstNsrSnapshot *snapshot,
                                    const GstAudioInfo *format);
void gst_nsr_retimer_free (GstNsrRetimer *self);
/* Starts afresh, as after a flush. */
void gst_nsr_retimer_reset (GstNsrRetimer *self);
/* Goes back to the state of a new one. */
void gst_nsr_retimer_restart (GstNsrRetimer *self);

/* The action's, but that reverse playback keeps its times. */
GstNsrTiming gst_nsr_retimer_get_timing (const GstNsrRetimer *self);
/* Takes the input's segment event, and returns the output's. */
GstEvent *gst_nsr_retimer_map_segment (GstNsrRetimer *self, GstEvent *event);
/* Takes up the snapshot's action, at the place where the input has the timestamp `pts`. */
GstEvent *gst_nsr_retimer_change_action (GstNsrRetimer *self, GstClockTime pts);
/* Audio is being skipped from now on. */
void gst_nsr_retimer_begin_pause (GstNsrRetimer *self);
/* Goes on at the input's timestamp `pts`, and at the running time that the output has reached. If a
 * sink may have run dry meanwhile, it goes on later, and sets `*resyncs`. */
GstEvent *gst_nsr_retimer_skip_to (GstNsrRetimer *self, GstClockTime pts, GstNsrJoin join,
                                   gboolean *resyncs);

/* Stamps `buffer`, which is writable, to follow the position. */
void gst_nsr_retimer_stamp (GstNsrRetimer *self, GstBuffer *buffer, guint64 frames);
/* The next audio may have another rate. */
void gst_nsr_retimer_end_stretch (GstNsrRetimer *self);
/* This many frames have been closed up. */
void gst_nsr_retimer_count_saved (GstNsrRetimer *self, guint64 frames);

/* The position is the timestamp at which the last buffer or GAP ended. */
void gst_nsr_retimer_set_position (GstNsrRetimer *self, GstClockTime position);
GstClockTime gst_nsr_retimer_get_position (const GstNsrRetimer *self);

/* These are for any thread. The first gives the output's segment and the position in stream time,
 * and is FALSE if there is no segment. */
gboolean gst_nsr_retimer_locate (GstNsrRetimer *self, GstSegment *segment, GstClockTime *time);
GstClockTime gst_nsr_retimer_get_time_saved (const GstNsrRetimer *self);
