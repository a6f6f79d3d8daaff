/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a job's input through the element. */
#pragma once

#include <gst/audio/audio.h>

#include "summary.h"

/* What comes out of the element. */
typedef struct {
  GstElement *detector;
  GstAudioInfo info;
  GstSegment segment;
  GstTagList *tags;
  gboolean lossy; /* the input was compressed with loss */
} Stream;

/* Either function may be NULL. Both are called on the streaming thread. */
typedef struct {
  /* A buffer, never an empty one. Failure ends the analysis. */
  gboolean (*audio) (gpointer data, const Stream *stream, GstBuffer *buffer, GError **error);
  /* The structure of an nsr-region message. */
  void (*region) (gpointer data, const GstStructure *region);
  gpointer data;
} Consumer;

/* Returns when the input has ended. An input without a single frame fails. */
gboolean analyse (const Job *job, const Consumer *consumer, Summary *summary, GError **error);

/* A guint64 field of one of the element's messages. */
guint64 message_field (const GstStructure *message, const gchar *name);
/* A time among them, in seconds. */
gdouble message_seconds (const GstStructure *message, const gchar *name);
