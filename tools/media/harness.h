/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One nsrdetect element between two bare pads. All its work happens inside these calls, on the
 * caller's thread. */
#pragma once

#include "reader.h"

typedef struct Harness Harness;

/* What comes out of the element. Either function may be NULL, and a failure ends the run. */
typedef struct {
  gboolean (*audio) (gpointer data, const Block *block, GError **error);
  gboolean (*message) (gpointer data, const GstStructure *message, GError **error);
  gpointer data;
} Listener;

/* `settings` are the element's properties. */
Harness *harness_new (const GstStructure *settings, const gchar *action, const Listener *listener,
                      GError **error);
void harness_free (Harness *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Harness, harness_free)

/* A BlockFunc. FLOW_ENOUGH once the element has ended the stream. */
Flow harness_push (gpointer harness, const Block *block, GError **error);
/* Ends the stream. */
gboolean harness_finish (Harness *self, GError **error);

GstElement *harness_get_element (const Harness *self);
/* A property of the element that is a double. */
gdouble harness_read (const Harness *self, const gchar *property);
