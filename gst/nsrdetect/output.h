/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Everything that leaves the source pad in stream order: applies the action to decided audio, and
 * keeps the output's timestamps, flags, GAP events and position right. Frames are those of the
 * input's run. Functions take the buffers and events that they are given. */
#pragma once

#include <gst/audio/audio.h>
#include <stdatomic.h>

#include "action.h"
#include "timeline.h"

typedef struct {
  guint64 index;
  GstClockTime start; /* in input stream time */
  gboolean has_audio; /* a buffer of it has been sent */
} GstNsrRegion;

typedef struct {
  GstPad *pad;
  const GstAudioInfo *info;
  const GstNsrTimeline *input;
  GstNsrPolicy policy;
  gboolean attach_meta;

  /* Other threads read these; the first two under the pad's object lock. */
  gboolean has_segment;
  GstNsrTimeline timeline;       /* anchored only if the policy closes up */
  _Atomic GstClockTime position; /* the timestamp at which the last buffer or GAP ended */

  GstFlowReturn flow;      /* downstream's answer; buffers are discarded after a failure */
  GstClockTime latest_pts; /* of the last buffer or GAP; jitter must not put the next before it */
  guint64 sent_end;        /* the frame after the last one sent */
  guint64 closed_frames;   /* sent in this run, if the policy closes up */
  guint64 gap_start, gap_end; /* removed frames that no GAP event has told of yet */
  gboolean has_prerolled;     /* a buffer or GAP has gone out since the last flush */
  gboolean has_resumed;       /* a buffer has gone out since the last flush */
  gboolean has_sent;          /* a buffer has gone out at all */
  GstMemory *silence;         /* shared by all muted buffers */
} GstNsrOutput;

/* `pad`, `info` and `input` outlive `output`. */
void gst_nsr_output_init (GstNsrOutput *output, GstPad *pad, const GstAudioInfo *info,
                          const GstNsrTimeline *input);
/* Goes back to the state after a flush. */
void gst_nsr_output_reset (GstNsrOutput *output);

/* The input's timeline has been anchored; if `jumps_back`, well before the last run's end. */
void gst_nsr_output_begin_run (GstNsrOutput *output, gboolean jumps_back);
/* All of the run has been given to the output. */
void gst_nsr_output_end_run (GstNsrOutput *output);

/* Applies the action to frames `start` to `end`, which lie inside `region`, or outside all regions
 * if that is NULL. `buffer` has a timestamp and a duration. */
void gst_nsr_output_audio (GstNsrOutput *output, GstBuffer *buffer, guint64 start, guint64 end,
                           GstNsrRegion *region, gboolean last);
/* Tells downstream of removed audio: at once if `live`, otherwise when enough has gathered. */
void gst_nsr_output_mark_time (GstNsrOutput *output, gboolean live);
/* Sends `buffer` as it is. */
void gst_nsr_output_pass (GstNsrOutput *output, GstBuffer *buffer);

/* Sends a serialized event other than a segment, adapted to the output's timeline. */
gboolean gst_nsr_output_event (GstNsrOutput *output, GstEvent *event);
/* Sends the input's `segment`, which is in time, adapted to the output's timeline. */
gboolean gst_nsr_output_segment (GstNsrOutput *output, const GstSegment *segment, guint32 seqnum);
/* Notes that `segment` goes out unchanged by other means. */
void gst_nsr_output_note_segment (GstNsrOutput *output, const GstSegment *segment);
/* If no buffer has gone out, sends the least that lets a muxer finish its file. */
void gst_nsr_output_ensure_buffer (GstNsrOutput *output);

/* The output stream time of a region that starts at `frame`, when all before it has been sent. */
GstClockTime gst_nsr_output_get_region_start (const GstNsrOutput *output, guint64 frame);
/* For any thread: the output's segment and stream time. FALSE if there is no segment. */
gboolean gst_nsr_output_get_position (GstNsrOutput *output, GstSegment *segment,
                                      GstClockTime *position);
