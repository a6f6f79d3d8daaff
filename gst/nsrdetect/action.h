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
} GstNsrAction;

typedef struct {
  gboolean mutes;        /* audio outside regions becomes digital silence */
  gboolean removes;      /* audio outside regions is not sent */
  gboolean closes_up;    /* what is sent gets new timestamps that leave no holes */
  gboolean keeps_pauses; /* `min-silence` is ignored and every pause is joined */
  gboolean splits;       /* only a region's first buffer is a key unit */
} GstNsrPolicy;

GType gst_nsr_action_get_type (void);
const GstNsrPolicy *gst_nsr_action_get_policy (GstNsrAction action);
