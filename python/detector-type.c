/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* nsr.Detector, which takes a stream in pieces, and its nsr.Event. */
#include "python/array-audio.h"
#include "python/calls.h"
#include "python/exceptions.h"

typedef struct {
  PyObject base;
  NsrDetector *detector;
  PyObject *keywords; /* the arguments in force, the rate among them */
  PyObject *events;
  gboolean busy; /* a call is under way, perhaps without the GIL */

  /* The stream's first piece fixes these. Until then the detector only checks the settings. */
  gboolean begun;
  NsrFormat format;
  guint channels;
  PyObject *channels_first; /* Py_True, Py_False, or NULL as long as the pieces have one axis */
} Detector;

static PyTypeObject *event_type;
static PyObject *no_arguments;

/* Holds a detector for the length of a scope. */
typedef Detector *Claim;

static void
release (Claim claim)
{
  claim->busy = FALSE;
}

G_DEFINE_AUTO_CLEANUP_FREE_FUNC (Claim, release, NULL)

static Claim
claim (PyObject *object)
{
  Detector *self = (Detector *) object;

  if (self->busy) {
    PyErr_SetString (PyExc_RuntimeError, "A Detector is for one thread at a time");
    return NULL;
  }
  self->busy = TRUE;
  return self;
}

static gboolean
read_settings (PyObject *keywords, NsrFormat format, guint channels, NsrSettings *settings)
{
  NsrPyArguments arguments;

  return nsr_py_bind (&arguments, NSR_PY_DETECTOR, no_arguments, keywords) &&
         nsr_py_read_settings (&arguments, format, channels, settings);
}

/* Starts a stream of such audio. A failure changes nothing. */
static gboolean
configure (Detector *self, NsrFormat format, guint channels)
{
  NsrSettings settings;
  GError *error = NULL;
  PyThreadState *thread;

  if (!read_settings (self->keywords, format, channels, &settings))
    return FALSE;
  /* Before the first piece, there are as many channels as `channel` needs. */
  if (channels == 0)
    settings.channels = CLAMP (settings.channel, 0, NSR_MAX_CHANNELS - 1) + 1;
  thread = PyEval_SaveThread ();
  if (self->detector)
    nsr_detector_configure (self->detector, &settings, &error);
  else
    self->detector = nsr_detector_new (&settings, &error);
  PyEval_RestoreThread (thread);
  if (!nsr_py_check (error))
    return FALSE;
  self->format = format;
  self->channels = settings.channels;
  return TRUE;
}

static PyObject *
detector_new (PyTypeObject *type, PyObject *positional, PyObject *keywords)
{
  g_autoptr (PyObject) object = PyType_GenericAlloc (type, 0);
  Detector *self = (Detector *) object;
  NsrPyArguments arguments;

  if (!object || !nsr_py_bind (&arguments, NSR_PY_DETECTOR, positional, keywords) ||
      !(self->keywords = keywords ? PyDict_Copy (keywords) : PyDict_New ()) ||
      PyDict_SetItemString (self->keywords, "rate", arguments.rate.value) < 0 ||
      !(self->events = PyTuple_New (0)) || !configure (self, NSR_FORMAT_F32, 0))
    return NULL;
  return g_steal_pointer (&object);
}

static void
detector_dealloc (PyObject *object)
{
  Detector *self = (Detector *) object;
  PyTypeObject *type = Py_TYPE (object);

  g_clear_pointer (&self->detector, nsr_detector_free);
  Py_XDECREF (self->keywords);
  Py_XDECREF (self->events);
  PyObject_Free (object);
  Py_DECREF (type);
}

static PyObject *
new_event (const NsrEvent *event)
{
  static const gchar *const kinds[] = {
      [NSR_EVENT_START] = "start", [NSR_EVENT_REGION] = "region", [NSR_EVENT_ALARM] = "alarm"};
  g_autoptr (PyObject) end = event->type == NSR_EVENT_REGION
                                 ? PyLong_FromUnsignedLongLong (event->end)
                                 : Py_NewRef (Py_None);

  return PyObject_CallFunction ((PyObject *) event_type, "((sKOd))", kinds[event->type],
                                (unsigned long long) event->start, end, event->level_db);
}

static gboolean
set_events (Detector *self, PyObject *events)
{
  if (!events)
    return FALSE;
  Py_DECREF (self->events);
  self->events = events;
  return TRUE;
}

/* Moves the waiting events to `events`, and gives the regions among them. */
static PyObject *
take_regions (Detector *self)
{
  g_autoptr (GArray) regions = g_array_new (FALSE, FALSE, sizeof (NsrRegion));
  g_autoptr (PyObject) events = PyList_New (0);
  NsrRegion *data;
  PyObject *pairs;
  NsrEvent event;

  while (events && nsr_detector_next_event (self->detector, &event)) {
    g_autoptr (PyObject) item = new_event (&event);
    const NsrRegion region = {event.start, event.end};

    if (!item || PyList_Append (events, item) < 0)
      return NULL;
    if (event.type == NSR_EVENT_REGION)
      g_array_append_val (regions, region);
  }
  if (!events || !set_events (self, PyList_AsTuple (events)))
    return NULL;
  pairs = nsr_py_new_pairs (regions->len, (gpointer *) &data);
  for (guint i = 0; pairs && i < regions->len; i++)
    data[i] = g_array_index (regions, NsrRegion, i);
  return pairs;
}

static gboolean
open_piece (const Detector *self, PyObject *piece, NsrPyAudio *audio)
{
  g_autoptr (PyObject) on_host = NULL;
  NsrPyArguments arguments = {.channels_first = {"channels_first", self->channels_first}};

  if (!self->channels_first &&
      !nsr_py_bind (&arguments, NSR_PY_DETECTOR, no_arguments, self->keywords))
    return FALSE;
  if (!nsr_py_audio_open (audio, piece, NSR_PY_ONE_CLIP, &arguments))
    return FALSE;
  if (audio->clips.memory == NSR_MEMORY_HOST)
    return TRUE;
  nsr_py_audio_clear (audio);
  on_host = nsr_py_ask_library ("to_host", piece, NULL);
  return on_host && nsr_py_audio_open (audio, on_host, NSR_PY_ONE_CLIP, &arguments);
}

static gboolean
accept_piece (Detector *self, const NsrPyAudio *audio)
{
  if (!self->begun && !configure (self, audio->format, audio->channels))
    return FALSE;
  self->begun = TRUE;
  if (audio->format != self->format)
    return NSR_PY_RAISE (PyExc_TypeError, "Every piece must have the dtype of the stream's first");
  if (audio->channels != self->channels)
    return NSR_PY_RAISE (PyExc_ValueError, "The stream has %u channels, and this piece %u",
                         self->channels, audio->channels);
  if (audio->channel_axis >= 0)
    self->channels_first = audio->channel_axis == 0 ? Py_True : Py_False;
  return TRUE;
}

static void
feed_audio (NsrDetector *detector, const NsrPyAudio *audio, GError **error)
{
  gconstpointer planes[NSR_MAX_CHANNELS];

  if (audio->clips.layout == NSR_LAYOUT_INTERLEAVED) {
    nsr_detector_feed (detector, audio->clips.data, audio->frames, error);
    return;
  }
  for (guint i = 0; i < audio->channels; i++)
    planes[i] = (const guint8 *) audio->clips.data + i * audio->clips.stride * audio->array.size;
  nsr_detector_feed_planes (detector, planes, audio->frames, error);
}

static PyObject *
detector_feed (PyObject *object, PyObject *piece)
{
  g_auto (Claim) self = claim (object);
  g_auto (NsrPyAudio) audio = {0};
  GError *error = NULL;
  PyThreadState *thread;

  if (!self || !open_piece (self, piece, &audio) || !accept_piece (self, &audio))
    return NULL;
  thread = PyEval_SaveThread ();
  feed_audio (self->detector, &audio, &error);
  PyEval_RestoreThread (thread);
  return nsr_py_check (error) ? take_regions (self) : NULL;
}

static PyObject *
detector_drain (PyObject *object, PyObject *unused)
{
  g_auto (Claim) self = claim (object);
  GError *error = NULL;
  PyThreadState *thread;

  if (!self)
    return NULL;
  thread = PyEval_SaveThread ();
  nsr_detector_drain (self->detector, &error);
  PyEval_RestoreThread (thread);
  return nsr_py_check (error) ? take_regions (self) : NULL;
}

static PyObject *
detector_reset (PyObject *object, PyObject *unused)
{
  g_auto (Claim) self = claim (object);

  if (!self || !set_events (self, PyTuple_New (0)))
    return NULL;
  nsr_detector_reset (self->detector);
  self->begun = FALSE;
  self->channels_first = NULL;
  return Py_NewRef (Py_None);
}

static PyObject *
detector_update (PyObject *object, PyObject *positional, PyObject *changes)
{
  g_auto (Claim) self = claim (object);
  g_autoptr (PyObject) keywords = self ? PyDict_Copy (self->keywords) : NULL;
  NsrSettings settings;
  GError *error = NULL;

  if (!keywords || !PyArg_ParseTuple (positional, ":update") ||
      (changes && PyDict_Update (keywords, changes) < 0) ||
      !read_settings (keywords, self->format, self->channels, &settings))
    return NULL;
  /* libnsr refuses changes to the other fixed settings, but does not see these. */
  if (changes &&
      (PyDict_GetItemString (changes, "model") || PyDict_GetItemString (changes, "channels_first")))
    return PyErr_Format (PyExc_ValueError, "model and channels_first cannot change");
  nsr_detector_update (self->detector, &settings, &error);
  if (!nsr_py_check (error))
    return NULL;
  Py_DECREF (self->keywords);
  self->keywords = g_steal_pointer (&keywords);
  return Py_NewRef (Py_None);
}

static PyObject *
get_events (PyObject *object, gpointer unused)
{
  return Py_NewRef (((Detector *) object)->events);
}

static PyObject *
get_decided (PyObject *object, gpointer unused)
{
  g_auto (Claim) self = claim (object);

  return self ? PyLong_FromUnsignedLongLong (nsr_detector_get_decided (self->detector)) : NULL;
}

static PyObject *
get_delay (PyObject *object, gpointer unused)
{
  g_auto (Claim) self = claim (object);
  guint64 delay;

  if (!self)
    return NULL;
  delay = nsr_detector_get_delay (self->detector);
  return delay == NSR_UNBOUNDED ? Py_NewRef (Py_None) : PyLong_FromUnsignedLongLong (delay);
}

static PyObject *
get_threshold (PyObject *object, gpointer unused)
{
  g_auto (Claim) self = claim (object);

  return self ? PyFloat_FromDouble (nsr_detector_get_threshold (self->detector)) : NULL;
}

static PyMethodDef methods[] = {
    {"feed", detector_feed, METH_O,
     "feed($self, piece, /)\n--\n\n"
     "Analyse the stream's next piece, and return the regions that are now complete."},
    {"drain", detector_drain, METH_NOARGS,
     "drain($self, /)\n--\n\nEnd the stream, and return its remaining regions."},
    {"reset", detector_reset, METH_NOARGS, "reset($self, /)\n--\n\nStart a new stream at frame 0."},
    {"update", NSR_PY_WITH_KEYWORDS (detector_update),
     "update($self, /, **settings)\n--\n\n"
     "Change thresholds and times for the frames that are not decided yet."},
    {0},
};

static PyGetSetDef attributes[] = {
    {"events", get_events, NULL, "What the last feed() or drain() found, as Events in order.",
     NULL},
    {"decided", get_decided, NULL, "The events so far settle every frame before this one.", NULL},
    {"delay", get_delay, NULL,
     "The most frames that wait for a decision, or None if there is no limit.", NULL},
    {"threshold", get_threshold, NULL, "The threshold in force, in dBFS.", NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_doc, "Detector(rate, **settings)\n--\n\n"
                "Finds the regions of a stream that arrives in pieces.\n\n"
                "It takes the settings of regions(), and alarm_time, batch_time and live."},
    {Py_tp_new, detector_new},
    {Py_tp_dealloc, detector_dealloc},
    {Py_tp_methods, methods},
    {Py_tp_getset, attributes},
    {0},
};

static PyStructSequence_Field event_fields[] = {
    {"kind", "'start', 'region' or 'alarm'"},
    {"start", "the first frame of the region, or of the alarm's silence"},
    {"end", "the frame after a complete region, or None"},
    {"level", "in dBFS: as the sound began, the region's highest, or when the alarm was due"},
    {0},
};

gboolean
nsr_py_add_detector (PyObject *module)
{
  static PyType_Spec detector = {"nsr.Detector", sizeof (Detector), 0,
                                 Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE, slots};
  static PyStructSequence_Desc event = {"nsr.Event", "Something that a Detector has found.",
                                        event_fields, G_N_ELEMENTS (event_fields) - 1};
  g_autoptr (PyObject) type = PyType_FromSpec (&detector);

  return PyModule_AddObjectRef (module, "Detector", type) == 0 &&
         (no_arguments = PyTuple_New (0)) && (event_type = PyStructSequence_NewType (&event)) &&
         PyModule_AddType (module, event_type) == 0;
}
