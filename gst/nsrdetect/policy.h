/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What each value of the `action` property does to the stream. */
#pragma once

#include <glib-object.h>

typedef enum {
  GST_NSR_ACTION_PASS,
  GST_NSR_ACTION_MUTE,
  GST_NSR_ACTION_DROP,
  GST_NSR_ACTION_SQUASH,
  GST_NSR_ACTION_TRIM,
  GST_NSR_ACTION_SPLIT,
  GST_NSR_ACTION_SKIP,
} GstNsrAction;

/* What becomes of a piece of audio. */
typedef enum {
  GST_NSR_FATE_KEEP,
  GST_NSR_FATE_MUTE,
  GST_NSR_FATE_REMOVE,
} GstNsrFate;

/* What becomes of the time of audio that is removed. */
typedef enum {
  GST_NSR_TIMING_KEEP,   /* GAP events stand for it */
  GST_NSR_TIMING_SQUASH, /* new timestamps close it up */
  GST_NSR_TIMING_SKIP,   /* new segments close it up, in running time only */
} GstNsrTiming;

typedef struct {
  GstNsrFate fate; /* of audio outside regions */
  GstNsrTiming timing;
  gboolean keeps_pauses; /* audio between two regions is kept after all */
  gboolean splits;       /* only a region's first buffer is a key unit */
  guint min_fade_ms;
} GstNsrPolicy;

GType gst_nsr_action_get_type (void);
const GstNsrPolicy *gst_nsr_action_get_policy (GstNsrAction action);
