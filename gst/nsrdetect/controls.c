/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "controls.h"

struct GstNsrControls {
  gint changed; /* atomic */
  GstNsrSnapshot in_force;
  GMutex lock;
  gboolean flowing;
  GstNsrProperties properties;
};

#define LOCK(self)                                                                                 \
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&(self)->lock)

GstNsrControls *
gst_nsr_controls_new (void)
{
  GstNsrControls *self = g_new0 (GstNsrControls, 1);

  g_mutex_init (&self->lock);
  return self;
}

void
gst_nsr_controls_free (GstNsrControls *self)
{
  gst_nsr_properties_clear (&self->properties);
  g_mutex_clear (&self->lock);
  g_free (self);
}

/* The detector belongs to the streaming thread, so a spare one judges the properties. */
static gboolean
try_out (const GstNsrControls *self, gboolean live, GstNsrSnapshot *trial, GError **error)
{
  if (!gst_nsr_snapshot_init (trial, &self->properties, &self->in_force.info, live, error))
    return FALSE;
  trial->detector.backend = NSR_BACKEND_CPU;

  g_autoptr (NsrDetector) detector = nsr_detector_new (&trial->detector, error);

  return detector && gst_nsr_snapshot_complete (trial, detector, error);
}

static gboolean
change_while_flowing (GstNsrControls *self, GstNsrPropertyId id, GParamSpec *spec,
                      const GValue *value, GError **error)
{
  const GValue *current = gst_nsr_properties_get (&self->properties, id);
  g_auto (GValue) old = G_VALUE_INIT;
  GstNsrSnapshot trial;

  if (!(spec->flags & GST_PARAM_MUTABLE_PLAYING)) {
    if (g_param_values_cmp (spec, value, current) == 0)
      return TRUE;
    g_set_error (error, NSR_ERROR, NSR_ERROR_INVALID,
                 "Once audio has flowed, it can change only in the READY state");
    return FALSE;
  }
  if (gst_nsr_properties_is_given (&self->properties, id))
    g_value_copy (current, g_value_init (&old, G_VALUE_TYPE (current)));
  gst_nsr_properties_set (&self->properties, id, value);
  if (try_out (self, self->in_force.detector.live, &trial, error))
    return TRUE;
  gst_nsr_properties_set (&self->properties, id, &old);
  return FALSE;
}

gboolean
gst_nsr_controls_set (GstNsrControls *self, GstNsrPropertyId id, GParamSpec *spec,
                      const GValue *value, GError **error)
{
  LOCK (self);

  if (!self->flowing)
    gst_nsr_properties_set (&self->properties, id, value);
  else if (!change_while_flowing (self, id, spec, value, error))
    return FALSE;
  g_atomic_int_set (&self->changed, TRUE);
  return TRUE;
}

void
gst_nsr_controls_get (GstNsrControls *self, GstNsrPropertyId id, GValue *value)
{
  LOCK (self);

  g_value_copy (gst_nsr_properties_get (&self->properties, id), value);
}

void
gst_nsr_controls_set_flowing (GstNsrControls *self, gboolean flowing)
{
  LOCK (self);

  self->flowing = flowing;
}

gboolean
gst_nsr_controls_have_changed (GstNsrControls *self)
{
  return g_atomic_int_get (&self->changed);
}

gboolean
gst_nsr_controls_draft (GstNsrControls *self, const GstAudioInfo *info, gboolean live,
                        GstNsrSnapshot *draft, GError **error)
{
  LOCK (self);

  g_atomic_int_set (&self->changed, FALSE);
  return gst_nsr_snapshot_init (draft, &self->properties, info, live, error);
}

void
gst_nsr_controls_commit (GstNsrControls *self, const GstNsrSnapshot *snapshot)
{
  LOCK (self);

  self->in_force = *snapshot;
}

const GstNsrSnapshot *
gst_nsr_controls_peek (const GstNsrControls *self)
{
  return &self->in_force;
}

GstNsrSnapshot
gst_nsr_controls_copy (GstNsrControls *self)
{
  LOCK (self);

  return self->in_force;
}

GstClockTime
gst_nsr_controls_get_latency (GstNsrControls *self, gboolean live)
{
  const GstNsrSnapshot *in_force = &self->in_force;
  GstNsrSnapshot trial;
  LOCK (self);

  /* The streaming thread learns that its input is live only from the first caps. */
  if (live && !in_force->detector.live && in_force->detector.rate > 0 &&
      try_out (self, TRUE, &trial, NULL))
    return trial.latency;
  return in_force->latency;
}
