/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs libnsr's detector over a stretch. It puts the input into the backlog, and turns the
 * detector's events into edges for the backlog and into messages. After a function has failed, the
 * stretch can only be discarded. */
#pragma once

#include "backlog.h"
#include "timeline.h"

typedef struct GstNsrDetection GstNsrDetection;

/* All of these outlive it. Alarms and the summary go straight to `sender`. */
GstNsrDetection *gst_nsr_detection_new (GstElement *element, const GstNsrSnapshot *snapshot,
                                        const GstNsrTimeline *timeline, GstNsrBacklog *next,
                                        GstNsrSender *sender);
void gst_nsr_detection_free (GstNsrDetection *self);
/* Discards the stretch, and counts anew for `stop-after`. */
void gst_nsr_detection_reset (GstNsrDetection *self);
/* Also frees the detector and forgets the totals. */
void gst_nsr_detection_restart (GstNsrDetection *self);

/* Gives the detector the settings of `draft`, and completes that. Within a stretch, they may differ
 * from those in force only as nsr_detector_update() allows. */
gboolean gst_nsr_detection_configure (GstNsrDetection *self, GstNsrSnapshot *draft, GError **error);
/* The times of regions may go back from now on. */
void gst_nsr_detection_begin_segment (GstNsrDetection *self);
void gst_nsr_detection_begin_stretch (GstNsrDetection *self, guint64 first_frame);

/* Takes the stretch's next audio, hole or event. Audio needs times only if it is to be held. */
gboolean gst_nsr_detection_put (GstNsrDetection *self, const GstNsrItem *item, GError **error);
/* The frame before which all is decided. */
guint64 gst_nsr_detection_get_decided (const GstNsrDetection *self);
/* Hands on what the detector has found, and returns that frame. */
guint64 gst_nsr_detection_follow (GstNsrDetection *self);
/* Decides and hands on the rest of the stretch, and ends it. `reason` is for the log. */
gboolean gst_nsr_detection_end_stretch (GstNsrDetection *self, const gchar *reason, GError **error);

/* Whether the region that `stop-after` counts to has been handed on. Nothing follows it. If so,
 * `*cuts` tells whether the stretch went on after that region. */
gboolean gst_nsr_detection_has_had_enough (const GstNsrDetection *self, gboolean *cuts);
gboolean gst_nsr_detection_is_in_region (const GstNsrDetection *self);
/* The frames of silence that the alarm still waits for; 0 if this silence has had its alarm. */
guint64 gst_nsr_detection_get_frames_to_alarm (const GstNsrDetection *self);
/* What a detector that waits for the peak keeps. */
guint64 gst_nsr_detection_get_bytes (const GstNsrDetection *self);
NsrBackend gst_nsr_detection_get_backend (const GstNsrDetection *self);

/* Raises the alarm between stretches, for a silence that began at `pts`. */
void gst_nsr_detection_raise_alarm (GstNsrDetection *self, GstClockTime pts);
void gst_nsr_detection_post_summary (GstNsrDetection *self);

/* Readings are in dB relative to full scale. They cost time, so they are brought up to date only
 * ten times in a second of audio, and on request. Any thread may get them. */
void gst_nsr_detection_update_readings (GstNsrDetection *self);
gdouble gst_nsr_detection_get_threshold (const GstNsrDetection *self);
gdouble gst_nsr_detection_get_level (const GstNsrDetection *self);
