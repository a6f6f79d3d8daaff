/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "rig.h"

/* Takes `entry`. */
static void
log_entry (Rig *rig, gpointer entry)
{
  if (rig->discards)
    gst_mini_object_unref (entry);
  else
    g_ptr_array_add (rig->log, entry);
}

static GstPadProbeReturn
log_output (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Rig *rig = data;
  GstMiniObject *object = GST_PAD_PROBE_INFO_DATA (probe);

  if (GST_IS_EVENT (object) && GST_EVENT_TYPE (object) != GST_EVENT_GAP) {
    log_entry (rig, gst_mini_object_ref (object));
    return GST_PAD_PROBE_OK;
  }
  /* The harness would keep these for good. */
  GST_PAD_PROBE_INFO_FLOW_RETURN (probe) = GST_IS_BUFFER (object) ? rig->flow : GST_FLOW_OK;
  log_entry (rig, object);
  return GST_PAD_PROBE_HANDLED;
}

static GstBusSyncReply
log_message (GstBus *bus, GstMessage *message, gpointer data)
{
  Rig *rig = data;

  if (GST_MESSAGE_TYPE (message) & (GST_MESSAGE_STATE_CHANGED | GST_MESSAGE_STRUCTURE_CHANGE))
    gst_message_unref (message);
  else
    log_entry (rig, message);
  return GST_BUS_DROP;
}

Rig *
rig_new_bare (const gchar *properties, gboolean live)
{
  g_autofree gchar *description = g_strconcat ("nsrdetect ", properties, NULL);
  g_autoptr (GstBus) bus = gst_bus_new ();
  g_autoptr (GError) error = NULL;
  Rig *rig = g_new0 (Rig, 1);

  rig->log = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_mini_object_unref);
  rig->element = gst_object_ref_sink (gst_parse_launch (description, &error));
  g_assert_no_error (error);
  gst_bus_set_sync_handler (bus, log_message, rig, NULL);
  gst_element_set_bus (rig->element, bus);
  rig->harness = gst_harness_new_with_element (rig->element, "sink", "src");
  gst_harness_set_live (rig->harness, live);
  gst_pad_add_probe (rig->harness->sinkpad, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, log_output, rig,
                     NULL);
  return rig;
}

static Rig *
rig_new_begun (const gchar *properties, gboolean live)
{
  g_autofree gchar *all = g_strconcat ("window-time=0 auto-threshold=false ", properties, NULL);
  Rig *rig = rig_new_bare (all, live);

  rig_caps (rig, GST_AUDIO_FORMAT_S16, 1000, 1);
  rig_segment (rig, 0, GST_CLOCK_TIME_NONE, 0);
  rig_output (rig);
  return rig;
}

Rig *
rig_new (const gchar *properties)
{
  return rig_new_begun (properties, FALSE);
}

Rig *
rig_new_live (const gchar *properties)
{
  return rig_new_begun (properties, TRUE);
}

static GstPadProbeReturn
act_as_file (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY (probe);

  switch (GST_QUERY_TYPE (query)) {
  case GST_QUERY_DURATION:
    gst_query_set_duration (query, GST_FORMAT_TIME, 9 * GST_SECOND);
    return GST_PAD_PROBE_HANDLED;
  case GST_QUERY_SEEKING:
    gst_query_set_seeking (query, GST_FORMAT_TIME, TRUE, 0, 9 * GST_SECOND);
    return GST_PAD_PROBE_HANDLED;
  case GST_QUERY_SEGMENT:
    gst_query_set_segment (query, 1, GST_FORMAT_TIME, 0, 9 * GST_SECOND);
    return GST_PAD_PROBE_HANDLED;
  case GST_QUERY_SCHEDULING:
    gst_query_add_scheduling_mode (query, GST_PAD_MODE_PULL);
    return GST_PAD_PROBE_HANDLED;
  default:
    return GST_PAD_PROBE_OK;
  }
}

Rig *
rig_new_on_file (const gchar *properties)
{
  Rig *rig = rig_new (properties);

  gst_pad_add_probe (rig->harness->srcpad, GST_PAD_PROBE_TYPE_QUERY_UPSTREAM, act_as_file, NULL,
                     NULL);
  return rig;
}

void
rig_free (Rig *rig)
{
  g_ptr_array_set_size (rig->log, 0);
  gst_object_unref (rig->element);
  gst_harness_teardown (rig->harness);
  g_ptr_array_unref (rig->log);
  g_free (rig->text);
  g_free (rig);
}

void
rig_restart (Rig *rig)
{
  GstHarness *harness = rig->harness;
  GstEvent *event;

  g_assert_cmpint (gst_element_set_state (rig->element, GST_STATE_PLAYING), ==,
                   GST_STATE_CHANGE_SUCCESS);
  /* The harness would keep the old stream's events, and send the sticky ones again. */
  while ((event = gst_harness_try_pull_event (harness)))
    gst_event_unref (event);
  gst_pad_set_active (harness->srcpad, FALSE);
  gst_pad_set_active (harness->srcpad, TRUE);
  rig_event (rig, gst_event_new_stream_start ("again"));
}

void
rig_stop_logging (Rig *rig)
{
  rig->discards = TRUE;
}

void
rig_event (Rig *rig, GstEvent *event)
{
  g_assert_true (gst_harness_push_event (rig->harness, event));
}

void
rig_caps (Rig *rig, GstAudioFormat format, guint rate, guint channels)
{
  gst_audio_info_set_format (&rig->info, format, (gint) rate, (gint) channels, NULL);

  g_autoptr (GstCaps) caps = gst_audio_info_to_caps (&rig->info);

  rig_event (rig, gst_event_new_caps (caps));
}

void
rig_segment (Rig *rig, GstClockTime start, GstClockTime stop, GstClockTime time)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = segment.position = start;
  segment.stop = stop;
  segment.time = time;
  rig->frame = gst_util_uint64_scale (start, rig->info.rate, GST_SECOND);
  rig_event (rig, gst_event_new_segment (&segment));
}

void
rig_flush (Rig *rig)
{
  rig_event (rig, gst_event_new_flush_start ());
  rig_event (rig, gst_event_new_flush_stop (TRUE));
}

void
rig_eos (Rig *rig)
{
  rig_event (rig, gst_event_new_eos ());
}

/* Moves on by `frames`, and returns the time before. */
static GstClockTime
advance (Rig *rig, guint64 frames, GstClockTime *duration)
{
  const GstClockTime pts = gst_util_uint64_scale (rig->frame, GST_SECOND, rig->info.rate);

  rig->frame += frames;
  *duration = gst_util_uint64_scale (rig->frame, GST_SECOND, rig->info.rate) - pts;
  return pts;
}

void
rig_gap (Rig *rig, guint64 frames)
{
  GstClockTime duration;
  const GstClockTime pts = advance (rig, frames, &duration);

  rig_event (rig, gst_event_new_gap (pts, duration));
}

void
rig_wait (Rig *rig, GstClockTime time)
{
  g_autoptr (GstTestClock) clock = gst_harness_get_testclock (rig->harness);

  gst_test_clock_advance_time (clock, (GstClockTimeDiff) time);
  for (GstClockID due; (due = gst_test_clock_process_next_clock_id (clock));)
    gst_clock_id_unref (due);
}

static GstPadProbeReturn
note_seeking_query (GstPad *pad, GstPadProbeInfo *probe, gpointer asked)
{
  if (GST_QUERY_TYPE (GST_PAD_PROBE_INFO_QUERY (probe)) == GST_QUERY_SEEKING)
    g_atomic_int_set ((gint *) asked, TRUE);
  return GST_PAD_PROBE_OK;
}

void
rig_stall (Rig *rig, GstClockTime time)
{
  g_autoptr (GstPad) sinkpad = gst_element_get_static_pad (rig->element, "sink");
  gint asked = FALSE;
  const gulong probe = gst_pad_add_probe (
      rig->harness->srcpad, GST_PAD_PROBE_TYPE_QUERY_UPSTREAM | GST_PAD_PROBE_TYPE_PUSH,
      note_seeking_query, &asked, NULL);

  /* The element's own thread takes the stream lock, and first asks whether its input is a file. */
  for (rig_wait (rig, time); !g_atomic_int_get (&asked); rig_wait (rig, 0))
    g_usleep (100);
  GST_PAD_STREAM_LOCK (sinkpad);
  GST_PAD_STREAM_UNLOCK (sinkpad);
  gst_pad_remove_probe (rig->harness->srcpad, probe);
}

void
rig_await_event (Rig *rig, GstEventType type)
{
  g_autoptr (GstPad) sinkpad = gst_element_get_static_pad (rig->element, "sink");

  for (gboolean found = FALSE; !found; g_usleep (1000)) {
    GST_PAD_STREAM_LOCK (sinkpad);
    for (guint i = 0; i < rig->log->len; i++)
      found |= GST_IS_EVENT (rig->log->pdata[i]) && GST_EVENT_TYPE (rig->log->pdata[i]) == type;
    GST_PAD_STREAM_UNLOCK (sinkpad);
  }
}

void
rig_tag (Rig *rig)
{
  rig_event (rig, gst_event_new_tag (gst_tag_list_new (GST_TAG_TITLE, "A title", NULL)));
}

GstBuffer *
rig_buffer (Rig *rig, gsize frames, gboolean loud)
{
  const GstAudioFormatInfo *format = rig->info.finfo;
  const gsize size = frames * rig->info.bpf, sample_size = format->width / 8;
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, size, NULL);
  const gint32 integer = 1 << 29;
  const gdouble real = 0.25;
  guint8 sample[sizeof real];
  GstMapInfo map;

  if (!loud)
    gst_audio_format_info_fill_silence (format, sample, sample_size);
  else if (GST_AUDIO_FORMAT_INFO_IS_FLOAT (format))
    format->pack_func (format, GST_AUDIO_PACK_FLAG_NONE, &real, sample, 1);
  else
    format->pack_func (format, GST_AUDIO_PACK_FLAG_NONE, &integer, sample, 1);
  g_assert_true (gst_buffer_map (buffer, &map, GST_MAP_WRITE));
  for (gsize i = 0; i < size; i += sample_size)
    memcpy (map.data + i, sample, sample_size);
  gst_buffer_unmap (buffer, &map);
  GST_BUFFER_PTS (buffer) = advance (rig, frames, &GST_BUFFER_DURATION (buffer));
  return buffer;
}

void
rig_push (Rig *rig, GstBuffer *buffer)
{
  g_assert_cmpstr (gst_flow_get_name (gst_harness_push (rig->harness, buffer)), ==, "ok");
}

void
rig_play_array (Rig *rig, const gsize *lengths, gsize count)
{
  const gsize step = MAX (rig->info.rate / 100, 1);

  for (gsize i = 0; i < count; i++)
    for (gsize done = 0; done < lengths[i]; done += step)
      rig_push (rig, rig_buffer (rig, MIN (step, lengths[i] - done), i % 2 == 1));
}

static void
begin_word (GString *text)
{
  if (text->len > 0)
    g_string_append_c (text, ' ');
}

static void
append_time (GString *text, gchar separator, GstClockTime time)
{
  g_string_append_printf (text, "%c%" G_GUINT64_FORMAT, separator, time / GST_MSECOND);
}

static const gchar *
keep_text (Rig *rig, GString *text)
{
  g_free (rig->text);
  rig->text = g_string_free (text, FALSE);
  return rig->text;
}

const gchar *
rig_output (Rig *rig)
{
  GString *text = g_string_new (NULL);
  const gchar *open_kind = NULL;
  GstClockTime end = 0;

  for (; rig->output_read < rig->log->len; rig->output_read++) {
    gpointer entry = rig->log->pdata[rig->output_read];
    const gboolean discont = GST_IS_BUFFER (entry) && GST_BUFFER_IS_DISCONT (entry);
    const gchar *kind = "gap";
    GstClockTime pts, duration;

    if (GST_IS_MESSAGE (entry))
      continue;
    if (GST_IS_BUFFER (entry)) {
      kind = GST_BUFFER_FLAG_IS_SET (entry, GST_BUFFER_FLAG_GAP) ? "zeros" : "audio";
      pts = GST_BUFFER_PTS (entry);
      duration = GST_BUFFER_DURATION (entry);
    } else if (GST_EVENT_TYPE (entry) == GST_EVENT_GAP) {
      gst_event_parse_gap (entry, &pts, &duration);
    } else {
      begin_word (text);
      g_string_append (text, GST_EVENT_TYPE_NAME (entry));
      open_kind = NULL;
      continue;
    }

    if (g_strcmp0 (kind, open_kind) == 0 && pts == end && !discont) {
      g_string_truncate (text, strrchr (text->str, '-') - text->str);
    } else {
      begin_word (text);
      g_string_append_printf (text, "%s%s", discont ? "!" : "", kind);
      append_time (text, ':', pts);
    }
    open_kind = kind;
    end = pts + duration;
    append_time (text, '-', end);
  }
  return keep_text (rig, text);
}

static gboolean
is_message (gpointer entry, GstMessageType type)
{
  return GST_IS_MESSAGE (entry) && GST_MESSAGE_TYPE (entry) == type;
}

const gchar *
rig_messages (Rig *rig)
{
  GString *text = g_string_new (NULL);

  for (; rig->messages_read < rig->log->len; rig->messages_read++) {
    gpointer entry = rig->log->pdata[rig->messages_read];

    if (!is_message (entry, GST_MESSAGE_ELEMENT))
      continue;

    const GstStructure *fields = gst_message_get_structure (entry);

    begin_word (text);
    g_string_append (text, gst_structure_get_name (fields) + strlen ("nsr-"));
    if (gst_structure_has_field (fields, "start"))
      append_time (text, ':', get_count (fields, "start"));
    if (gst_structure_has_field (fields, "end"))
      append_time (text, '-', get_count (fields, "end"));
  }
  return keep_text (rig, text);
}

GPtrArray *
rig_get_buffers (Rig *rig)
{
  GPtrArray *sent = g_ptr_array_new ();

  for (guint i = 0; i < rig->log->len; i++)
    if (GST_IS_BUFFER (rig->log->pdata[i]))
      g_ptr_array_add (sent, rig->log->pdata[i]);
  return sent;
}

const GstSegment *
rig_get_segment (Rig *rig)
{
  g_autoptr (GstEvent) event =
      gst_pad_get_sticky_event (rig->harness->sinkpad, GST_EVENT_SEGMENT, 0);
  const GstSegment *segment;

  gst_event_parse_segment (event, &segment);
  return segment;
}

const GstStructure *
rig_get_message (Rig *rig, const gchar *name)
{
  for (guint i = rig->log->len; i > 0; i--) {
    gpointer entry = rig->log->pdata[i - 1];

    if (is_message (entry, GST_MESSAGE_ELEMENT) && gst_message_has_name (entry, name))
      return gst_message_get_structure (entry);
  }
  g_error ("There is no %s message", name);
}

guint
rig_count_messages (Rig *rig, GstMessageType type)
{
  guint count = 0;

  for (guint i = 0; i < rig->log->len; i++)
    count += is_message (rig->log->pdata[i], type);
  return count;
}

static void
assert_complaint (Rig *rig, GstMessageType type, const gchar *cause)
{
  g_autoptr (GError) error = NULL;

  g_assert_cmpuint (rig_count_messages (rig, type), ==, 1);
  for (guint i = 0; !error; i++)
    if (is_message (rig->log->pdata[i], type))
      (type == GST_MESSAGE_ERROR ? gst_message_parse_error
                                 : gst_message_parse_warning) (rig->log->pdata[i], &error, NULL);
  if (!strstr (error->message, cause))
    g_error ("\"%s\" does not name %s", error->message, cause);
}

void
rig_assert_error (Rig *rig, const gchar *cause)
{
  assert_complaint (rig, GST_MESSAGE_ERROR, cause);
}

void
rig_assert_warning (Rig *rig, const gchar *cause)
{
  assert_complaint (rig, GST_MESSAGE_WARNING, cause);
}

void
rig_set (Rig *rig, const gchar *name, const gchar *value)
{
  gst_util_set_object_arg (G_OBJECT (rig->element), name, value);
}

GstClockTime
rig_get_latency (Rig *rig)
{
  return gst_harness_query_latency (rig->harness);
}

gpointer
get_data (GstBuffer *buffer)
{
  GstMapInfo map;

  g_assert_true (gst_buffer_map (buffer, &map, GST_MAP_READ));

  gpointer data = map.data;

  gst_buffer_unmap (buffer, &map);
  return data;
}

void
assert_same_audio (GstBuffer *buffer, GstBuffer *expected)
{
  GstMapInfo map;

  g_assert_true (gst_buffer_map (expected, &map, GST_MAP_READ));
  gst_check_buffer_data (buffer, map.data, map.size);
  gst_buffer_unmap (expected, &map);
}

const GstStructure *
get_region_meta (GstBuffer *buffer)
{
  GstCustomMeta *meta = gst_buffer_get_custom_meta (buffer, "GstNsrRegionMeta");

  return meta ? gst_custom_meta_get_structure (meta) : NULL;
}

guint64
get_count (const GstStructure *fields, const gchar *name)
{
  guint64 value;

  g_assert_true (gst_structure_get_uint64 (fields, name, &value));
  return value;
}

gboolean
get_flag (const GstStructure *fields, const gchar *name)
{
  gboolean value;

  g_assert_true (gst_structure_get_boolean (fields, name, &value));
  return value;
}

gdouble
get_double (const GstStructure *fields, const gchar *name)
{
  gdouble value;

  g_assert_true (gst_structure_get_double (fields, name, &value));
  return value;
}
