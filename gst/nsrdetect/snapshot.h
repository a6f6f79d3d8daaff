/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* All that the properties mean for one kind of input. The element has one snapshot in force, and
 * all its parts read that one. It is plain data. Errors are in NSR_ERROR and name the properties at
 * fault. */
#pragma once

#include <gst/audio/audio.h>

#include "policy.h"
#include "properties.h"

#define GST_NSR_FLOATS GST_AUDIO_NE (F32) ", " GST_AUDIO_NE (F64)
#define GST_NSR_WIDE_INTEGERS GST_AUDIO_NE (S32) ", " GST_AUDIO_NE (S24_32) ", " GST_AUDIO_NE (S24)
#define GST_NSR_NARROW_INTEGERS GST_AUDIO_NE (S16) ", S8, U8"
#define GST_NSR_FORMATS                                                                            \
  "{ " GST_NSR_FLOATS ", " GST_NSR_WIDE_INTEGERS ", " GST_NSR_NARROW_INTEGERS " }"

typedef struct {
  GstNsrAction action;
  GstNsrPolicy policy;
  gboolean holds; /* otherwise buffers pass untouched and at once */
  gboolean attach_meta;
  gboolean post_messages;
  guint stop_after;
  GstClockTime fade_time; /* 0 if the action cuts nothing */
  GstClockTime alarm_time;
  guint64 max_hold_bytes;

  guint64 delay;        /* the detector's, in frames */
  GstClockTime latency; /* the element's; GST_CLOCK_TIME_NONE if unbounded */

  NsrSettings detector;
  GstAudioInfo info;
} GstNsrSnapshot;

/* Fills in all but the delay and the latency. `info` has one of GST_NSR_FORMATS. */
gboolean gst_nsr_snapshot_init (GstNsrSnapshot *self, const GstNsrProperties *properties,
                                const GstAudioInfo *info, gboolean live, GError **error);
/* Fills in those two from a detector with the snapshot's settings. It refuses to hold live input
 * without bound. */
gboolean gst_nsr_snapshot_complete (GstNsrSnapshot *self, const NsrDetector *detector,
                                    GError **error);
