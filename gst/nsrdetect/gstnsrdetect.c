/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The element: its pads, properties and queries. docs/element.md describes it. */
#include <gst/base/gstbasetransform.h>

#include "meta.h"
#include "pinned.h"
#include "stream.h"

#define CAPS                                                                                       \
  "audio/x-raw, format = (string) " GST_NSR_FORMATS ", layout = (string) interleaved, "            \
  "rate = (int) [ 1, max ], channels = (int) [ 1, " G_STRINGIFY (NSR_MAX_CHANNELS) " ]"

/* The ids before this one belong to the properties that can be set. */
#define PROP_EFFECTIVE_THRESHOLD (sizeof (GstNsrProperties) + 1)

G_DECLARE_FINAL_TYPE (GstNsrDetect, gst_nsr_detect, GST, NSR_DETECT, GstBaseTransform)

struct _GstNsrDetect {
  GstBaseTransform parent;
  GstNsrProperties properties; /* under the object lock */
  gint properties_changed;     /* atomic, so that a buffer need not take the lock */
  GstNsrStream stream;
};

G_DEFINE_TYPE (GstNsrDetect, gst_nsr_detect, GST_TYPE_BASE_TRANSFORM)
#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (gst_nsr_detect_parent_class)

static GstNsrProperties default_properties;

static GstStaticPadTemplate sink_template =
    GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (CAPS));
static GstStaticPadTemplate src_template =
    GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (CAPS));

static void
gst_nsr_detect_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  GstNsrDetect *self = GST_NSR_DETECT (object);

  GST_OBJECT_LOCK (self);
  gst_nsr_properties_set (&self->properties, id, value);
  g_atomic_int_set (&self->properties_changed, TRUE);
  GST_OBJECT_UNLOCK (self);
}

static void
gst_nsr_detect_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  GstNsrDetect *self = GST_NSR_DETECT (object);

  if (id == PROP_EFFECTIVE_THRESHOLD) {
    g_value_set_double (value, self->stream.analysis.threshold_db);
    return;
  }
  GST_OBJECT_LOCK (self);
  gst_nsr_properties_get (&self->properties, id, value);
  GST_OBJECT_UNLOCK (self);
}

static gboolean
apply_properties (GstNsrDetect *self)
{
  GST_OBJECT_LOCK (self);
  const GstNsrProperties properties = self->properties;
  g_atomic_int_set (&self->properties_changed, FALSE);
  GST_OBJECT_UNLOCK (self);
  return gst_nsr_stream_set_properties (&self->stream, &properties);
}

static inline void
apply_changed_properties (GstNsrDetect *self)
{
  if (G_UNLIKELY (g_atomic_int_get (&self->properties_changed)))
    apply_properties (self);
}

static gboolean
closes_up (GstNsrDetect *self)
{
  GST_OBJECT_LOCK (self);
  const GstNsrAction action = self->properties.action;
  GST_OBJECT_UNLOCK (self);
  return gst_nsr_action_get_policy (action)->closes_up;
}

static gboolean
gst_nsr_detect_stop (GstBaseTransform *base)
{
  gst_nsr_stream_stop (&GST_NSR_DETECT (base)->stream);
  return TRUE;
}

static gboolean
gst_nsr_detect_start (GstBaseTransform *base)
{
  if (apply_properties (GST_NSR_DETECT (base)))
    return TRUE;
  gst_nsr_detect_stop (base);
  return FALSE;
}

static gboolean
gst_nsr_detect_set_caps (GstBaseTransform *base, GstCaps *caps, GstCaps *output_caps)
{
  GstAudioInfo info;

  if (!gst_audio_info_from_caps (&info, caps))
    return FALSE;
  /* Refused caps would come again with every buffer, so a failure stops the stream instead. */
  gst_nsr_stream_set_format (&GST_NSR_DETECT (base)->stream, &info);
  return TRUE;
}

/* This stands in for the base class's chain function, which takes two locks for every buffer and
 * would put DISCONT on the wrong one. */
static GstFlowReturn
gst_nsr_detect_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstNsrDetect *self = (GstNsrDetect *) parent;
  GstPad *srcpad = GST_BASE_TRANSFORM_SRC_PAD (self);

  if (G_UNLIKELY (g_atomic_int_get (&GST_OBJECT_FLAGS (srcpad)) & GST_PAD_FLAG_NEED_RECONFIGURE) &&
      !gst_base_transform_reconfigure (&self->parent)) {
    gst_buffer_unref (buffer);
    return GST_PAD_IS_FLUSHING (srcpad) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
  }
  apply_changed_properties (self);
  return gst_nsr_stream_chain (&self->stream, buffer);
}

static gboolean
gst_nsr_detect_sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstNsrDetect *self = GST_NSR_DETECT (base);

  if (!GST_EVENT_IS_SERIALIZED (event))
    return PARENT_CLASS->sink_event (base, event);
  if (GST_EVENT_TYPE (event) != GST_EVENT_FLUSH_STOP)
    apply_changed_properties (self);
  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS)
    return PARENT_CLASS->sink_event (base, event);
  return gst_nsr_stream_event (&self->stream, event);
}

static gboolean
gst_nsr_detect_src_event (GstBaseTransform *base, GstEvent *event)
{
  /* Nobody knows which input time a closed-up time stands for until the audio has been analysed. */
  if (GST_EVENT_TYPE (event) == GST_EVENT_SEEK && closes_up (GST_NSR_DETECT (base))) {
    gst_event_unref (event);
    return FALSE;
  }
  return PARENT_CLASS->src_event (base, event);
}

static gboolean
query_latency (GstNsrDetect *self, GstQuery *query)
{
  GstClockTime min, max;
  gboolean live;

  if (!gst_pad_peer_query (GST_BASE_TRANSFORM_SINK_PAD (self), query))
    return FALSE;
  gst_query_parse_latency (query, &live, &min, &max);

  GST_OBJECT_LOCK (self);
  const GstClockTime latency = self->stream.analysis.latency;
  GST_OBJECT_UNLOCK (self);

  /* An unbounded hold is refused on live input, and other input has no use for a latency. */
  if (GST_CLOCK_TIME_IS_VALID (latency))
    gst_query_set_latency (query, live, gst_nsr_time_add (min, latency),
                           GST_CLOCK_TIME_IS_VALID (max) ? gst_nsr_time_add (max, latency) : max);
  return TRUE;
}

static gboolean
query_position (GstNsrDetect *self, GstQuery *query)
{
  GstClockTime position;
  GstSegment segment;
  GstFormat format;

  gst_query_parse_position (query, &format, NULL);
  if (format == GST_FORMAT_TIME &&
      gst_nsr_output_get_position (&self->stream.output, &segment, &position)) {
    gst_query_set_position (query, format, (gint64) position);
    return TRUE;
  }
  return !closes_up (self) && gst_pad_peer_query (GST_BASE_TRANSFORM_SINK_PAD (self), query);
}

/* Upstream's answers to these are about a timeline that downstream never sees. */
static gboolean
query_closed_up (GstNsrDetect *self, GstQuery *query)
{
  GstClockTime position;
  GstSegment segment;
  GstFormat format;

  switch (GST_QUERY_TYPE (query)) {
  case GST_QUERY_DURATION:
    gst_query_parse_duration (query, &format, NULL);
    gst_query_set_duration (query, format, -1);
    return TRUE;
  case GST_QUERY_SEEKING:
    gst_query_parse_seeking (query, &format, NULL, NULL, NULL);
    gst_query_set_seeking (query, format, FALSE, -1, -1);
    return TRUE;
  default:
    if (!gst_nsr_output_get_position (&self->stream.output, &segment, &position))
      return FALSE;
    gst_query_set_segment (query, segment.rate, GST_FORMAT_TIME, (gint64) segment.time, -1);
    return TRUE;
  }
}

static gboolean
gst_nsr_detect_query (GstBaseTransform *base, GstPadDirection direction, GstQuery *query)
{
  GstNsrDetect *self = GST_NSR_DETECT (base);

  if (direction == GST_PAD_SINK)
    return PARENT_CLASS->query (base, direction, query);

  switch (GST_QUERY_TYPE (query)) {
  case GST_QUERY_LATENCY:
    return query_latency (self, query);
  case GST_QUERY_POSITION:
    return query_position (self, query);
  case GST_QUERY_SCHEDULING:
    /* In pull mode no EOS event would come to send the held audio. */
    gst_query_add_scheduling_mode (query, GST_PAD_MODE_PUSH);
    return TRUE;
  case GST_QUERY_DURATION:
  case GST_QUERY_SEEKING:
  case GST_QUERY_SEGMENT:
    if (closes_up (self))
      return query_closed_up (self, query);
    break;
  default:
    break;
  }
  return PARENT_CLASS->query (base, direction, query);
}

static gboolean
gst_nsr_detect_propose_allocation (GstBaseTransform *base, GstQuery *decided, GstQuery *query)
{
  const GstNsrAnalysis *analysis = &GST_NSR_DETECT (base)->stream.analysis;
  const gboolean answered = PARENT_CLASS->propose_allocation (base, decided, query);
  const gboolean holds_clips = analysis->settings.reference == NSR_REFERENCE_PEAK ||
                               !GST_CLOCK_TIME_IS_VALID (analysis->latency);

  /* Pinning pays only for blocks that soon come back to be used again. */
  if (nsr_detector_get_backend (analysis->detector) != NSR_BACKEND_HIP || holds_clips)
    return answered;

  g_autoptr (GstAllocator) pinned = gst_nsr_pinned_allocator_new (analysis->settings.device);
  g_autoptr (GstAllocator) downstream = NULL;
  GstAllocationParams params;

  if (gst_query_get_n_allocation_params (query) == 0) {
    gst_query_add_allocation_param (query, pinned, NULL);
  } else {
    gst_query_parse_nth_allocation_param (query, 0, &downstream, &params);
    gst_query_set_nth_allocation_param (query, 0, pinned, &params);
    gst_query_add_allocation_param (query, downstream, &params);
  }
  return TRUE;
}

static void
gst_nsr_detect_class_init (GstNsrDetectClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *base_class = GST_BASE_TRANSFORM_CLASS (klass);

  object_class->set_property = gst_nsr_detect_set_property;
  object_class->get_property = gst_nsr_detect_get_property;
  gst_nsr_properties_install (object_class, &default_properties);
  g_object_class_install_property (
      object_class, PROP_EFFECTIVE_THRESHOLD,
      g_param_spec_double ("effective-threshold", "Effective threshold",
                           "The threshold in force, in dB relative to full scale", NSR_MIN_DB,
                           G_MAXDOUBLE, NSR_DEFAULT_THRESHOLD_DB,
                           G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));

  gst_element_class_set_static_metadata (
      element_class, "Non-silent region detector", "Filter/Analyzer/Audio",
      "Finds the non-silent regions of audio, and marks them or removes the silence",
      "The nsrdetect project");
  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);

  base_class->start = gst_nsr_detect_start;
  base_class->stop = gst_nsr_detect_stop;
  base_class->set_caps = gst_nsr_detect_set_caps;
  base_class->sink_event = gst_nsr_detect_sink_event;
  base_class->src_event = gst_nsr_detect_src_event;
  base_class->query = gst_nsr_detect_query;
  base_class->propose_allocation = gst_nsr_detect_propose_allocation;
}

static void
gst_nsr_detect_init (GstNsrDetect *self)
{
  GstPad *sinkpad = GST_BASE_TRANSFORM_SINK_PAD (self), *srcpad = GST_BASE_TRANSFORM_SRC_PAD (self);

  self->properties = default_properties;
  gst_pad_set_chain_function (sinkpad, gst_nsr_detect_chain);
  gst_pad_set_getrange_function_full (srcpad, NULL, NULL, NULL);
  gst_nsr_stream_init (&self->stream, GST_ELEMENT (self), sinkpad, srcpad);
}

static gboolean
plugin_init (GstPlugin *plugin)
{
  GST_DEBUG_CATEGORY_INIT (gst_nsr_debug, "nsrdetect", 0, "Non-silent region detection");
  gst_nsr_meta_register ();
  return gst_element_register (plugin, "nsrdetect", GST_RANK_NONE, gst_nsr_detect_get_type ());
}

#define PACKAGE "nsrdetect"
GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, nsrdetect,
                   "Non-silent region detection on the CPU or a GPU", plugin_init, NSR_VERSION,
                   "LGPL", PACKAGE, "Unknown package origin")
