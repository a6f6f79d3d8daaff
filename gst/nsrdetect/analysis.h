/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs the detector over a run, and turns its decisions into released audio and bus messages.
 * After a function has failed, the run can only be reset. */
#pragma once

#include "hold.h"
#include "messages.h"
#include "properties.h"

typedef struct {
  GstElement *element;
  const GstNsrTimeline *timeline;
  GstNsrProperties properties; /* those in effect */
  NsrSettings settings;
  NsrDetector *detector;
  gboolean live;
  gboolean holds;       /* otherwise buffers go round the hold, untouched */
  guint64 delay;        /* the detector's */
  GstClockTime latency; /* GST_CLOCK_TIME_NONE if unbounded; under the element's object lock */

  _Atomic gdouble threshold_db; /* the one in force, relative to full scale; for any thread */

  guint64 frames;         /* of this run so far */
  guint64 detector_bytes; /* kept by a detector that waits for the peak */
  GstNsrHold hold;
  GstNsrRegion region;       /* the latest */
  GstClockTime output_start; /* of `region` */
  guint64 next_index;
  GstNsrTotals totals; /* `frames` leaves out this run */
} GstNsrAnalysis;

/* `element`, `timeline` and `output` outlive `analysis`. */
void gst_nsr_analysis_init (GstNsrAnalysis *analysis, GstElement *element,
                            const GstNsrTimeline *timeline, GstNsrOutput *output);
/* Frees the detector and forgets the totals. */
void gst_nsr_analysis_clear (GstNsrAnalysis *analysis);
/* Discards the run with all that is held. */
void gst_nsr_analysis_reset (GstNsrAnalysis *analysis);

/* Applies `properties`, between runs. */
gboolean gst_nsr_analysis_configure (GstNsrAnalysis *analysis, const GstAudioInfo *info,
                                     gboolean live, GError **error);
/* Applies those of `properties` that may change during a run. */
gboolean gst_nsr_analysis_adjust (GstNsrAnalysis *analysis, GError **error);

/* Takes the run's next `frames` frames, which are all of `buffer`. It needs a timestamp and a
 * duration if the analysis holds audio. */
gboolean gst_nsr_analysis_add_buffer (GstNsrAnalysis *analysis, GstBuffer *buffer, gsize frames,
                                      gsize size, GError **error);
gboolean gst_nsr_analysis_add_hole (GstNsrAnalysis *analysis, guint64 frames, GError **error);
/* Takes `event`, to be sent after the audio so far. */
gboolean gst_nsr_analysis_add_event (GstNsrAnalysis *analysis, GstEvent *event, GError **error);
/* Decides and sends the rest of the run, and resets. */
gboolean gst_nsr_analysis_finish (GstNsrAnalysis *analysis, GError **error);

void gst_nsr_analysis_post_summary (GstNsrAnalysis *analysis);
