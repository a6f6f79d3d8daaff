/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* testspeaker: a GstAudioSink whose sound card is the test. It has the real ring buffer, clock and
 * resynchronisation, and its "playing" signal hands out all that would be heard, gaps included.
 *
 * The card plays on only while the streaming thread waits for it. So it is much faster than real
 * time, and a busy machine cannot starve it. With `impatient` it plays on regardless. */
#include <gst/audio/audio.h>

#define POLL_US 100

G_DECLARE_FINAL_TYPE (TestSpeaker, test_speaker, TEST, SPEAKER, GstAudioSink)

struct _TestSpeaker {
  GstAudioSink parent;
  gint impatient;
  guint delay;
};

G_DEFINE_TYPE (TestSpeaker, test_speaker, GST_TYPE_AUDIO_SINK)

enum {
  PROP_IMPATIENT = 1,
  PROP_DELAY,
};

static guint playing_signal;

static gboolean
test_speaker_prepare (GstAudioSink *sink, GstAudioRingBufferSpec *spec)
{
  return TRUE;
}

static gboolean
test_speaker_unprepare (GstAudioSink *sink)
{
  return TRUE;
}

static gint
test_speaker_write (GstAudioSink *sink, gpointer data, guint length)
{
  GstAudioRingBuffer *ring = GST_AUDIO_BASE_SINK (sink)->ringbuffer;
  while (!g_atomic_int_get (&ring->waiting) &&
         !g_atomic_int_get (&TEST_SPEAKER (sink)->impatient)) {
    if (g_atomic_int_get (&ring->state) != GST_AUDIO_RING_BUFFER_STATE_STARTED)
      return (gint) length;
    /* A wait for the clock, as at EOS, is timed by the system. */
    if (g_atomic_pointer_get (&GST_BASE_SINK (sink)->clock_id)) {
      g_usleep (ring->spec.latency_time);
      break;
    }
    g_usleep (POLL_US);
  }
  g_autoptr (GBytes) audio = g_bytes_new (data, length);
  g_signal_emit (sink, playing_signal, 0, audio);
  return (gint) length;
}

static guint
test_speaker_delay (GstAudioSink *sink)
{
  return TEST_SPEAKER (sink)->delay;
}

static void
test_speaker_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  if (id == PROP_IMPATIENT)
    g_atomic_int_set (&TEST_SPEAKER (object)->impatient, g_value_get_boolean (value));
  else
    TEST_SPEAKER (object)->delay = g_value_get_uint (value);
}

static void
test_speaker_class_init (TestSpeakerClass *klass)
{
  static GstStaticPadTemplate pad = GST_STATIC_PAD_TEMPLATE (
      "sink", GST_PAD_SINK, GST_PAD_ALWAYS,
      GST_STATIC_CAPS (GST_AUDIO_CAPS_MAKE (GST_AUDIO_NE (S16)) ", layout=interleaved"));
  gst_element_class_add_static_pad_template (GST_ELEMENT_CLASS (klass), &pad);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Test speaker", "Sink/Audio",
                                         "Plays to a test", "The nsrdetect project");

  G_OBJECT_CLASS (klass)->set_property = test_speaker_set_property;
  g_object_class_install_property (G_OBJECT_CLASS (klass), PROP_IMPATIENT,
                                   g_param_spec_boolean ("impatient", "Impatient",
                                                         "Play on when no audio comes", FALSE,
                                                         G_PARAM_WRITABLE));
  g_object_class_install_property (
      G_OBJECT_CLASS (klass), PROP_DELAY,
      g_param_spec_uint ("delay", "Delay", "Frames that the card takes before their time", 0,
                         G_MAXUINT, 0, G_PARAM_WRITABLE));
  playing_signal = g_signal_new ("playing", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 1, G_TYPE_BYTES);

  GST_AUDIO_SINK_CLASS (klass)->prepare = test_speaker_prepare;
  GST_AUDIO_SINK_CLASS (klass)->unprepare = test_speaker_unprepare;
  GST_AUDIO_SINK_CLASS (klass)->write = test_speaker_write;
  GST_AUDIO_SINK_CLASS (klass)->delay = test_speaker_delay;
}

static void
test_speaker_init (TestSpeaker *self)
{
}

static gboolean
plugin_init (GstPlugin *plugin)
{
  return gst_element_register (plugin, "testspeaker", GST_RANK_NONE, test_speaker_get_type ());
}

#define PACKAGE "nsrdetect"
GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, testspeaker, "A sound card for tests",
                   plugin_init, NSR_VERSION, "LGPL", PACKAGE, "Unknown package origin")
