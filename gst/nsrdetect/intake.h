/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The first stage: gives the frames of each buffer and GAP event their numbers on the timeline, and
 * hands them to the detection as items.
 *
 * A buffer whose timestamp is off the frame count is in doubt, and waits here with all that follows
 * it. If the timestamps come back, it was only stamped wrongly. If they do not, a step forward is a
 * hole, and drift or a step back adds an anchor. GstAudioStreamAlign judges in the same way, but
 * would place a hole where the wait ends rather than where the audio is missing.
 *
 * Functions take their buffer or event. After one has failed, the intake can only be reset. */
#pragma once

#include "detection.h"

typedef struct GstNsrIntake GstNsrIntake;

/* All of these outlive it. */
GstNsrIntake *gst_nsr_intake_new (GstElement *element, const GstNsrSnapshot *snapshot,
                                  GstNsrTimeline *timeline, GstNsrDetection *next);
void gst_nsr_intake_free (GstNsrIntake *self);
/* Discards the stretch. The next begins at the start of `segment`, unless its timestamps say
 * otherwise. */
void gst_nsr_intake_begin_segment (GstNsrIntake *self, const GstSegment *segment);

/* These two begin a stretch if there is none. */
gboolean gst_nsr_intake_put_buffer (GstNsrIntake *self, GstBuffer *buffer, GError **error);
gboolean gst_nsr_intake_put_gap (GstNsrIntake *self, GstEvent *gap, GError **error);
gboolean gst_nsr_intake_put_event (GstNsrIntake *self, GstEvent *event, GError **error);
/* Adds a hole that no timestamp has told of, within a stretch. The next buffer may correct it. */
gboolean gst_nsr_intake_presume_hole (GstNsrIntake *self, guint64 frames, GError **error);
/* Judges the buffers that are in doubt by what is known now. */
gboolean gst_nsr_intake_settle (GstNsrIntake *self, GError **error);
/* Settles, and ends the stretch here and in the detection. `reason` is for the log. */
gboolean gst_nsr_intake_end_stretch (GstNsrIntake *self, const gchar *reason, GError **error);

/* The same after a presumed hole. The input can go on from where it stopped, even within a frame.
 */
gboolean gst_nsr_intake_interrupt_stretch (GstNsrIntake *self, GError **error);

gboolean gst_nsr_intake_is_in_stretch (const GstNsrIntake *self);
/* The frame after the last that was handed on. */
guint64 gst_nsr_intake_get_end (const GstNsrIntake *self);
/* Between stretches, the timestamp at which the next is expected. */
GstClockTime gst_nsr_intake_get_next_pts (const GstNsrIntake *self);
/* The frames in the last buffer. */
guint64 gst_nsr_intake_get_buffer_frames (const GstNsrIntake *self);
guint64 gst_nsr_intake_get_bytes (const GstNsrIntake *self);
