/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The element: its pads, properties and queries. docs/element.md describes it. */
#include <gst/base/gstbasetransform.h>

#include "debug.h"
#include "meta.h"
#include "pinned.h"
#include "stream.h"
#include "times.h"
#include "watchdog.h"

#define CAPS                                                                                       \
  "audio/x-raw, format = (string) " GST_NSR_FORMATS ", layout = (string) interleaved, "            \
  "rate = (int) [ 1, max ], channels = (int) [ 1, " G_STRINGIFY (NSR_MAX_CHANNELS) " ]"

/* Upstream is taken to be blocked when it has sent nothing for this long. */
#define DEADLOCK_TIME (200 * GST_MSECOND)

GST_DEBUG_CATEGORY (gst_nsr_debug);

G_DECLARE_FINAL_TYPE (GstNsrDetect, gst_nsr_detect, GST, NSR_DETECT, GstBaseTransform)

struct _GstNsrDetect {
  GstBaseTransform parent;
  GstNsrControls *controls;
  GstNsrStream *stream;
  GstNsrWatchdog *stall_watchdog;    /* by the pipeline's clock */
  GstNsrWatchdog *deadlock_watchdog; /* by the system's, since it has to work during preroll */
  const GstNsrSnapshot *snapshot;    /* the one in force, for the streaming thread */
};

G_DEFINE_TYPE (GstNsrDetect, gst_nsr_detect, GST_TYPE_BASE_TRANSFORM)
#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (gst_nsr_detect_parent_class)

static GstStaticPadTemplate sink_template =
    GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (CAPS));
static GstStaticPadTemplate src_template =
    GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (CAPS));

static void
gst_nsr_detect_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  GstNsrDetect *self = GST_NSR_DETECT (object);
  g_autoptr (GError) error = NULL;

  if (id >= PROP_FIRST_READ_ONLY)
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, spec);
  else if (!gst_nsr_controls_set (self->controls, id, spec, value, &error))
    GST_ELEMENT_WARNING (self, RESOURCE, SETTINGS,
                         ("The change to %s is refused. %s", spec->name, error->message), (NULL));
  else if (id == PROP_ALARM_TIME) /* there may be no further input to put it in force */
    gst_nsr_watchdog_arm (self->stall_watchdog, g_value_get_uint64 (value));
}

/* The detection, with its readings up to date unless another thread is streaming just now. */
static const GstNsrDetection *
get_readings (GstNsrDetect *self)
{
  GstNsrDetection *detection = gst_nsr_stream_get_detection (self->stream);
  GstPad *sinkpad = GST_BASE_TRANSFORM_SINK_PAD (self);

  if (GST_PAD_STREAM_TRYLOCK (sinkpad)) {
    gst_nsr_detection_update_readings (detection);
    GST_PAD_STREAM_UNLOCK (sinkpad);
  }
  return detection;
}

static void
gst_nsr_detect_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  GstNsrDetect *self = GST_NSR_DETECT (object);

  switch (id) {
  case PROP_EFFECTIVE_THRESHOLD:
    g_value_set_double (value, gst_nsr_detection_get_threshold (get_readings (self)));
    break;
  case PROP_LEVEL:
    g_value_set_double (value, gst_nsr_detection_get_level (get_readings (self)));
    break;
  case PROP_TIME_SAVED:
    g_value_set_uint64 (value,
                        gst_nsr_retimer_get_time_saved (gst_nsr_stream_get_retimer (self->stream)));
    break;
  default:
    gst_nsr_controls_get (self->controls, id, value);
    break;
  }
}

static void
watch_for_stall (GstNsrDetect *self)
{
  if (self->snapshot->alarm_time > 0)
    gst_nsr_watchdog_arm (self->stall_watchdog, gst_nsr_stream_get_stall_time (self->stream));
}

static void
watch_for_deadlock (GstNsrDetect *self)
{
  if (G_LIKELY (!gst_nsr_stream_may_block_others (self->stream)))
    return;

  g_autoptr (GstClock) clock = gst_system_clock_obtain ();

  gst_nsr_watchdog_set_clock (self->deadlock_watchdog, clock);
  gst_nsr_watchdog_arm (self->deadlock_watchdog, DEADLOCK_TIME);
}

static GstClockTime
on_stall (gpointer stream, GstClockTime waited)
{
  return gst_nsr_stream_stall (stream, waited);
}

static GstClockTime
on_deadlock (gpointer stream, GstClockTime waited)
{
  gst_nsr_stream_unblock_others (stream);
  return 0;
}

static gboolean
gst_nsr_detect_set_clock (GstElement *element, GstClock *clock)
{
  GST_OBJECT_LOCK (element);
  const gboolean playing = GST_STATE (element) == GST_STATE_PLAYING;
  GST_OBJECT_UNLOCK (element);
  if (playing)
    gst_nsr_watchdog_set_clock (GST_NSR_DETECT (element)->stall_watchdog, clock);
  return GST_ELEMENT_CLASS (gst_nsr_detect_parent_class)->set_clock (element, clock);
}

static GstStateChangeReturn
gst_nsr_detect_change_state (GstElement *element, GstStateChange transition)
{
  const gboolean plays = GST_STATE_TRANSITION_NEXT (transition) == GST_STATE_PLAYING;
  g_autoptr (GstClock) clock = plays ? gst_element_get_clock (element) : NULL;

  gst_nsr_watchdog_set_clock (GST_NSR_DETECT (element)->stall_watchdog, clock);
  return GST_ELEMENT_CLASS (gst_nsr_detect_parent_class)->change_state (element, transition);
}

static gboolean
gst_nsr_detect_stop (GstBaseTransform *base)
{
  GstNsrDetect *self = GST_NSR_DETECT (base);

  gst_nsr_watchdog_stop (self->stall_watchdog);
  gst_nsr_watchdog_stop (self->deadlock_watchdog);
  GST_PAD_STREAM_LOCK (GST_BASE_TRANSFORM_SINK_PAD (base));
  gst_nsr_stream_stop (self->stream);
  GST_PAD_STREAM_UNLOCK (GST_BASE_TRANSFORM_SINK_PAD (base));
  return TRUE;
}

static gboolean
gst_nsr_detect_start (GstBaseTransform *base)
{
  GstNsrDetect *self = GST_NSR_DETECT (base);

  GST_PAD_STREAM_LOCK (GST_BASE_TRANSFORM_SINK_PAD (base));
  const gboolean started = gst_nsr_stream_start (self->stream);
  watch_for_stall (self);
  GST_PAD_STREAM_UNLOCK (GST_BASE_TRANSFORM_SINK_PAD (base));
  if (!started)
    gst_nsr_detect_stop (base);
  return started;
}

/* This does not chain up. The base class would take two locks for every buffer, and with `qos` it
 * would discard audio that the detector has to see. */
static GstFlowReturn
gst_nsr_detect_submit_input_buffer (GstBaseTransform *base, gboolean is_discont, GstBuffer *buffer)
{
  GstNsrDetect *self = (GstNsrDetect *) base;
  GstPad *srcpad = GST_BASE_TRANSFORM_SRC_PAD (base);

  /* Renegotiating sends the input's caps, which must not overtake audio of another format. */
  if (G_UNLIKELY (g_atomic_int_get (&GST_OBJECT_FLAGS (srcpad)) & GST_PAD_FLAG_NEED_RECONFIGURE) &&
      !gst_nsr_stream_spans_stretches (self->stream) && !gst_base_transform_reconfigure (base)) {
    gst_buffer_unref (buffer);
    return GST_PAD_IS_FLUSHING (srcpad) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
  }
  return gst_nsr_stream_submit (self->stream, buffer);
}

/* The sender pushes buffers and events in their order, so none is left for the base class. */
static GstFlowReturn
gst_nsr_detect_generate_output (GstBaseTransform *base, GstBuffer **buffer)
{
  GstNsrDetect *self = (GstNsrDetect *) base;
  const GstFlowReturn flow = gst_nsr_stream_send (self->stream);

  *buffer = NULL;
  watch_for_stall (self);
  watch_for_deadlock (self);
  return flow;
}

static gboolean
gst_nsr_detect_sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstNsrDetect *self = GST_NSR_DETECT (base);
  const GstEventType type = GST_EVENT_TYPE (event);

  if (!GST_EVENT_IS_SERIALIZED (event))
    return PARENT_CLASS->sink_event (base, event);

  const gboolean accepted = gst_nsr_stream_event (self->stream, event);

  /* Tags and the like may go on coming from a feed whose audio has stopped. */
  if (type == GST_EVENT_GAP || type == GST_EVENT_SEGMENT || type == GST_EVENT_FLUSH_STOP ||
      type == GST_EVENT_EOS)
    watch_for_stall (self);
  watch_for_deadlock (self);
  return accepted;
}

static gboolean
closes_up (GstNsrDetect *self)
{
  return gst_nsr_controls_copy (self->controls).policy.timing == GST_NSR_TIMING_SQUASH;
}

static gboolean
locate_output (GstNsrDetect *self, GstSegment *segment, GstClockTime *position)
{
  return gst_nsr_retimer_locate (gst_nsr_stream_get_retimer (self->stream), segment, position);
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

  const GstClockTime latency = gst_nsr_controls_get_latency (self->controls, live);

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
  if (format == GST_FORMAT_TIME && locate_output (self, &segment, &position)) {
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
    if (!locate_output (self, &segment, &position))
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
  GstNsrDetect *self = GST_NSR_DETECT (base);
  const NsrSettings *settings = &self->snapshot->detector;
  const gboolean answered = PARENT_CLASS->propose_allocation (base, decided, query);
  const gboolean holds_clips =
      (settings->reference == NSR_REFERENCE_PEAK && !settings->peak_only) ||
      !GST_CLOCK_TIME_IS_VALID (self->snapshot->latency);

  /* Pinning pays only for blocks that soon come back to be used again. */
  if (holds_clips || gst_nsr_detection_get_backend (gst_nsr_stream_get_detection (self->stream)) !=
                         NSR_BACKEND_HIP)
    return answered;

  g_autoptr (GstAllocator) pinned = gst_nsr_pinned_allocator_new (settings->device);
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
gst_nsr_detect_finalize (GObject *object)
{
  GstNsrDetect *self = GST_NSR_DETECT (object);

  gst_nsr_watchdog_free (self->stall_watchdog);
  gst_nsr_watchdog_free (self->deadlock_watchdog);
  gst_nsr_stream_free (self->stream);
  gst_nsr_controls_free (self->controls);
  G_OBJECT_CLASS (gst_nsr_detect_parent_class)->finalize (object);
}

static void
gst_nsr_detect_class_init (GstNsrDetectClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *base_class = GST_BASE_TRANSFORM_CLASS (klass);

  object_class->set_property = gst_nsr_detect_set_property;
  object_class->get_property = gst_nsr_detect_get_property;
  object_class->finalize = gst_nsr_detect_finalize;
  gst_nsr_properties_install (object_class);

  element_class->set_clock = gst_nsr_detect_set_clock;
  element_class->change_state = gst_nsr_detect_change_state;
  gst_element_class_set_static_metadata (
      element_class, "Non-silent region detector", "Filter/Analyzer/Audio",
      "Finds the non-silent regions of audio, and marks them or removes the silence",
      "The nsrdetect project");
  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);

  base_class->start = gst_nsr_detect_start;
  base_class->stop = gst_nsr_detect_stop;
  base_class->submit_input_buffer = gst_nsr_detect_submit_input_buffer;
  base_class->generate_output = gst_nsr_detect_generate_output;
  base_class->sink_event = gst_nsr_detect_sink_event;
  base_class->src_event = gst_nsr_detect_src_event;
  base_class->query = gst_nsr_detect_query;
  base_class->propose_allocation = gst_nsr_detect_propose_allocation;
}

static void
gst_nsr_detect_init (GstNsrDetect *self)
{
  GstPad *sinkpad = GST_BASE_TRANSFORM_SINK_PAD (self);

  /* Caps and allocation queries go straight through, whatever becomes of the audio. */
  gst_base_transform_set_passthrough (&self->parent, TRUE);
  self->controls = gst_nsr_controls_new ();
  self->snapshot = gst_nsr_controls_peek (self->controls);
  self->stream = gst_nsr_stream_new (&self->parent, self->controls);
  self->stall_watchdog = gst_nsr_watchdog_new (sinkpad, on_stall, self->stream);
  self->deadlock_watchdog = gst_nsr_watchdog_new (sinkpad, on_deadlock, self->stream);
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
