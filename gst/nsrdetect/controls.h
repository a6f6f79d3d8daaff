/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where the application meets the streaming thread: the properties as they were set, and the
 * snapshot in force. The streaming thread drafts a snapshot when properties have changed, and then
 * commits it. Functions are for any thread unless they say otherwise. */
#pragma once

#include "snapshot.h"

typedef struct GstNsrControls GstNsrControls;

GstNsrControls *gst_nsr_controls_new (void);
void gst_nsr_controls_free (GstNsrControls *self);

/* Once audio flows, it refuses a value that could not take effect, and keeps the old one. */
gboolean gst_nsr_controls_set (GstNsrControls *self, GstNsrPropertyId id, GParamSpec *spec,
                               const GValue *value, GError **error);
void gst_nsr_controls_get (GstNsrControls *self, GstNsrPropertyId id, GValue *value);
/* Audio flows from its first buffer until READY. */
void gst_nsr_controls_set_flowing (GstNsrControls *self, gboolean flowing);

/* Whether a property has been set since the last draft. It takes no lock. */
gboolean gst_nsr_controls_have_changed (GstNsrControls *self);
/* As gst_nsr_snapshot_init(). */
gboolean gst_nsr_controls_draft (GstNsrControls *self, const GstAudioInfo *info, gboolean live,
                                 GstNsrSnapshot *draft, GError **error);
void gst_nsr_controls_commit (GstNsrControls *self, const GstNsrSnapshot *snapshot);

/* The snapshot in force, whose address never changes. Only the thread that commits may read it. */
const GstNsrSnapshot *gst_nsr_controls_peek (const GstNsrControls *self);
/* A copy of it, for the others. */
GstNsrSnapshot gst_nsr_controls_copy (GstNsrControls *self);
/* Its latency, or what that will be once the input is known to be live. */
GstClockTime gst_nsr_controls_get_latency (GstNsrControls *self, gboolean live);
