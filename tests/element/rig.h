/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A GstHarness around nsrdetect that logs buffers, events and messages in the order they leave. */
#pragma once

#include <gst/audio/audio.h>
#include <gst/check/check.h>

typedef struct {
  GstHarness *harness;
  GstElement *element;
  GPtrArray *log;     /* of GstBuffer, GstEvent and GstMessage */
  GstFlowReturn flow; /* what downstream answers to buffers */
  GstAudioInfo info;
  guint64 frame; /* the timestamp of the next buffer, in frames */
  gboolean discards;
  guint output_read, messages_read;
  gchar *text;
} Rig;

/* A playing element that has had no caps yet. `properties` are as on a gst-launch line. */
Rig *rig_new_bare (const gchar *properties, gboolean live);
/* These have begun a segment of S16 mono at 1000 Hz, with a window of one frame unless `properties`
 * say otherwise. So a frame is a millisecond, and a sound is covered exactly. */
Rig *rig_new (const gchar *properties);
Rig *rig_new_live (const gchar *properties);
/* Upstream answers as a file of 9 s that can be read in any way. */
Rig *rig_new_on_file (const gchar *properties);
void rig_free (Rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Rig, rig_free)

/* Plays again after READY or NULL, with a new stream that has had no caps yet. */
void rig_restart (Rig *rig);
/* Discards all output and messages from now on, in whichever thread they come. */
void rig_stop_logging (Rig *rig);

/* These check that the event is accepted. */
void rig_event (Rig *rig, GstEvent *event);
void rig_caps (Rig *rig, GstAudioFormat format, guint rate, guint channels);
void rig_segment (Rig *rig, GstClockTime start, GstClockTime stop, GstClockTime time);
void rig_flush (Rig *rig);
void rig_eos (Rig *rig);
/* A GAP event over the next `frames` frames. */
void rig_gap (Rig *rig, guint64 frames);
/* Moves the pipeline's clock on. */
void rig_wait (Rig *rig, GstClockTime time);
/* The same for a time that makes a stall, and returns when the element has dealt with that. */
void rig_stall (Rig *rig, GstClockTime time);
/* Waits until the element's own thread has sent an event of this type. */
void rig_await_event (Rig *rig, GstEventType type);
/* A tag, to see where an event comes out. */
void rig_tag (Rig *rig);

/* The next `frames` frames, stamped: at -12 dB if `loud`, otherwise digital silence. */
GstBuffer *rig_buffer (Rig *rig, gsize frames, gboolean loud);
/* Checks that the flow is OK. */
void rig_push (Rig *rig, GstBuffer *buffer);
/* Pushes stretches that are silent and loud in turn, silent first, in buffers of up to 10 ms. */
#define rig_play(rig, ...)                                                                         \
  rig_play_array (rig, (gsize[]){__VA_ARGS__}, G_N_ELEMENTS (((gsize[]){__VA_ARGS__})))
void rig_play_array (Rig *rig, const gsize *lengths, gsize count);

/* What has left the source pad since the last call, as "gap:0-800 !audio:800-1350 eos". Times are
 * in ms, "!" is DISCONT, "zeros" is audio flagged GAP, and stretches that continue one another are
 * merged. The text lasts until the next call of this or of rig_messages(). */
const gchar *rig_output (Rig *rig);
/* The same for element messages, as "alarm:0 start:800 region:800-1350 summary", in ms. */
const gchar *rig_messages (Rig *rig);
#define assert_output(rig, expected) assert_equals_string (rig_output (rig), expected)
#define assert_messages(rig, expected) assert_equals_string (rig_messages (rig), expected)

/* All buffers so far, which the log keeps alive. */
GPtrArray *rig_get_buffers (Rig *rig);
/* The latest segment that has come out. */
const GstSegment *rig_get_segment (Rig *rig);
/* The latest element message of this name, which must exist. */
const GstStructure *rig_get_message (Rig *rig, const gchar *name);
guint rig_count_messages (Rig *rig, GstMessageType type);
/* Checks that there has been exactly one error, and that its text contains `cause`. */
void rig_assert_error (Rig *rig, const gchar *cause);
/* The same for a warning. */
void rig_assert_warning (Rig *rig, const gchar *cause);
/* Sets a property as on a gst-launch line. */
void rig_set (Rig *rig, const gchar *name, const gchar *value);
/* The minimum latency that the element reports. */
GstClockTime rig_get_latency (Rig *rig);

/* Where the bytes of a buffer with one memory are. */
gpointer get_data (GstBuffer *buffer);
void assert_same_audio (GstBuffer *buffer, GstBuffer *expected);
/* The fields of the buffer's GstNsrRegionMeta, or NULL. */
const GstStructure *get_region_meta (GstBuffer *buffer);
/* These check that the field exists and has that type. */
guint64 get_count (const GstStructure *fields, const gchar *name);
gboolean get_flag (const GstStructure *fields, const gchar *name);
gdouble get_double (const GstStructure *fields, const gchar *name);
