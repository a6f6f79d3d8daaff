/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The element's properties: their ids and specifications, and a set of values for them. */
#pragma once

#include <gst/gst.h>

#include "nsr/nsr.h"

typedef enum {
  PROP_THRESHOLD = 1,
  PROP_REFERENCE,
  PROP_AUTO_THRESHOLD,
  PROP_HIGHPASS,
  PROP_CHANNEL,
  PROP_DETECTOR,
  PROP_MODEL,
  PROP_SPEECH_THRESHOLD,
  PROP_WINDOW_TIME,
  PROP_WINDOW_LENGTH,
  PROP_MIN_SILENCE,
  PROP_MIN_SOUND,
  PROP_PAD_BEFORE,
  PROP_PAD_AFTER,
  PROP_KEEP_APART,
  PROP_MIN_REGION,
  PROP_MAX_REGION,
  PROP_ALARM_TIME,
  PROP_ACTION,
  PROP_FADE_TIME,
  PROP_STOP_AFTER,
  PROP_ATTACH_META,
  PROP_POST_MESSAGES,
  PROP_PEAK_ONLY,
  PROP_BACKEND,
  PROP_DEVICE_ID,
  PROP_BATCH_TIME,
  PROP_MAX_HOLD_BYTES,

  PROP_FIRST_READ_ONLY,
  PROP_EFFECTIVE_THRESHOLD = PROP_FIRST_READ_ONLY,
  PROP_LEVEL,
  PROP_TIME_SAVED,
  N_PROPERTIES,
} GstNsrPropertyId;

/* The values that have been given, by id. A zeroed set has none. */
typedef struct {
  GValue given[PROP_FIRST_READ_ONLY];
} GstNsrProperties;

/* Call this once, before the others. */
void gst_nsr_properties_install (GObjectClass *klass);

void gst_nsr_properties_clear (GstNsrProperties *self);
/* A `value` that is NULL or has no type takes back what was given. */
void gst_nsr_properties_set (GstNsrProperties *self, GstNsrPropertyId id, const GValue *value);
gboolean gst_nsr_properties_is_given (const GstNsrProperties *self, GstNsrPropertyId id);
/* The value that was given, or else the default. */
const GValue *gst_nsr_properties_get (const GstNsrProperties *self, GstNsrPropertyId id);

/* The nickname of `backend`, as the property spells it. */
const gchar *gst_nsr_backend_get_name (NsrBackend backend);
