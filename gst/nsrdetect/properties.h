/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The element's properties, and the detector settings that they stand for. */
#pragma once

#include <gst/audio/audio.h>

#include "action.h"
#include "nsr/nsr.h"

#define GST_NSR_FLOATS GST_AUDIO_NE (F32) ", " GST_AUDIO_NE (F64)
#define GST_NSR_WIDE_INTEGERS GST_AUDIO_NE (S32) ", " GST_AUDIO_NE (S24_32) ", " GST_AUDIO_NE (S24)
#define GST_NSR_NARROW_INTEGERS GST_AUDIO_NE (S16) ", S8, U8"
#define GST_NSR_FORMATS                                                                            \
  "{ " GST_NSR_FLOATS ", " GST_NSR_WIDE_INTEGERS ", " GST_NSR_NARROW_INTEGERS " }"

typedef struct {
  gdouble threshold;
  NsrReference reference;
  gboolean auto_threshold;
  GstClockTime window_time;
  guint window_length;
  GstClockTimeDiff min_silence;
  GstClockTime min_sound;
  GstClockTime pad_before;
  GstClockTime pad_after;
  GstClockTime max_region;
  GstClockTime alarm_time;
  GstNsrAction action;
  gboolean attach_meta;
  gboolean post_messages;
  NsrBackend backend;
  guint device_id;
  GstClockTime batch_time;
  guint64 max_hold_bytes;
} GstNsrProperties;

/* Installs the properties on the element's class, and fills in `defaults`. */
void gst_nsr_properties_install (GObjectClass *klass, GstNsrProperties *defaults);
void gst_nsr_properties_set (GstNsrProperties *properties, guint id, const GValue *value);
void gst_nsr_properties_get (const GstNsrProperties *properties, guint id, GValue *value);

/* Copies only the properties that may change while audio flows. */
void gst_nsr_properties_copy_mutable (GstNsrProperties *to, const GstNsrProperties *from);

/* `info` has one of GST_NSR_FORMATS. An error is in NSR_ERROR and names the properties at fault. */
gboolean gst_nsr_properties_to_settings (const GstNsrProperties *properties,
                                         const GstAudioInfo *info, gboolean live,
                                         NsrSettings *settings, GError **error);

/* The nickname of `backend`, as the property spells it. */
const gchar *gst_nsr_backend_get_name (NsrBackend backend);
