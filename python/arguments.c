/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "python/arguments.h"

#include <math.h>

#define DESCRIBE_PARAMETER(name, calls) {#name, G_STRUCT_OFFSET (NsrPyArguments, name), calls},
static const struct {
  const gchar *name;
  glong offset;
  NsrPyCall calls;
} parameters[] = {NSR_PY_PARAMETERS (DESCRIBE_PARAMETER)};

/* The parameters that can be given by position, of which the first ones are required. */
static const struct {
  const gchar *function;
  gint required, most;
  const gchar *names[2];
} signatures[] = {
    [NSR_PY_REGIONS] = {"regions", 2, 2, {"x", "rate"}},
    [NSR_PY_TRIM] = {"trim", 2, 2, {"x", "rate"}},
    [NSR_PY_SPANS] = {"spans", 1, 2, {"batch", "lengths"}},
    [NSR_PY_DETECTOR] = {"Detector", 1, 1, {"rate"}},
};

static NsrPyArgument *
find_argument (NsrPyArguments *arguments, NsrPyCall call, const gchar *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (parameters); i++) {
    if (parameters[i].calls & call && name[0] == parameters[i].name[0] &&
        g_str_equal (name, parameters[i].name)) {
      NsrPyArgument *argument = G_STRUCT_MEMBER_P (arguments, parameters[i].offset);

      argument->name = parameters[i].name;
      return argument;
    }
  }
  return NULL;
}

static gboolean
bind_one (NsrPyArguments *arguments, NsrPyCall call, const gchar *name, PyObject *value)
{
  NsrPyArgument *argument = find_argument (arguments, call, name);

  if (!argument)
    return NSR_PY_RAISE (PyExc_TypeError, "%s() got an unexpected keyword argument '%s'",
                         signatures[call].function, name);
  if (argument->value)
    return NSR_PY_RAISE (PyExc_TypeError, "%s() got multiple values for argument '%s'",
                         signatures[call].function, name);
  argument->value = value == Py_None ? NULL : value;
  return TRUE;
}

gboolean
nsr_py_bind (NsrPyArguments *arguments, NsrPyCall call, PyObject *positional, PyObject *keywords)
{
  const Py_ssize_t count = PyTuple_Size (positional);
  const gchar *const *names = signatures[call].names;
  PyObject *key, *value;

  *arguments = (NsrPyArguments){0};
  if (count > signatures[call].most)
    return NSR_PY_RAISE (PyExc_TypeError,
                         "%s() got %zd positional arguments and takes at most %d; name the others",
                         signatures[call].function, count, signatures[call].most);
  for (Py_ssize_t i = 0; i < count; i++)
    if (!bind_one (arguments, call, names[i], PyTuple_GetItem (positional, i)))
      return FALSE;
  for (Py_ssize_t next = 0; keywords && PyDict_Next (keywords, &next, &key, &value);) {
    const gchar *name = PyUnicode_AsUTF8AndSize (key, NULL);

    if (!name || !bind_one (arguments, call, name, value))
      return FALSE;
  }
  for (gint i = 0; i < signatures[call].required; i++)
    if (!find_argument (arguments, call, names[i])->value)
      return NSR_PY_RAISE (PyExc_TypeError, "%s() needs a value for '%s'",
                           signatures[call].function, names[i]);
  return TRUE;
}

static gboolean
refuse (PyObject *type, NsrPyArgument argument, const gchar *wanted)
{
  PyErr_Clear ();
  return NSR_PY_RAISE (type, "%s must be %s, not %.80R", argument.name, wanted, argument.value);
}

gboolean
nsr_py_read_flag (NsrPyArgument argument, gboolean *flag)
{
  gdouble number;

  if (!argument.value)
    return TRUE;
  number = PyFloat_AsDouble (argument.value);
  if (number != 0 && number != 1)
    return refuse (PyExc_TypeError, argument, "True or False");
  *flag = number == 1;
  return TRUE;
}

static gboolean
read_number (NsrPyArgument argument, gdouble *number)
{
  if (!argument.value)
    return TRUE;
  *number = PyFloat_AsDouble (argument.value);
  if (PyErr_Occurred () || PyBool_Check (argument.value))
    return refuse (PyExc_TypeError, argument, "a number");
  return !isnan (*number) || refuse (PyExc_ValueError, argument, "a number");
}

/* A float such as 16000.0 is taken too, since rates often are one. */
static gboolean
read_integer (NsrPyArgument argument, gint least, gint *integer)
{
  gdouble number = *integer;

  if (!read_number (argument, &number))
    return FALSE;
  if (argument.value && (number != floor (number) || number < least || number > G_MAXINT))
    return NSR_PY_RAISE (PyExc_ValueError, "%s must be a whole number from %d to %d, not %.80R",
                         argument.name, least, G_MAXINT, argument.value);
  *integer = (gint) number;
  return TRUE;
}

static gboolean
read_count (NsrPyArgument argument, gint least, guint *count)
{
  return read_integer (argument, least, (gint *) count);
}

/* As in the element, a time is whole nanoseconds and is then rounded to the nearest frame. One that
 * is not 0 stays so where 0 has a meaning of its own: `least` is then 1. */
static gboolean
read_seconds (NsrPyArgument argument, guint rate, guint64 least, guint64 *frames)
{
  gdouble seconds = 0, whole;

  if (!argument.value)
    return TRUE;
  if (!read_number (argument, &seconds))
    return FALSE;
  if (seconds < 0)
    return refuse (PyExc_ValueError, argument, "seconds from 0 to math.inf");
  if (seconds * rate >= (gdouble) NSR_MAX_FRAMES) {
    *frames = NSR_UNBOUNDED;
    return TRUE;
  }
  *frames = (llround (modf (seconds, &whole) * 1e9) * rate + 500000000) / 1000000000;
  *frames = MAX (*frames + (guint64) whole * rate, seconds > 0 ? least : 0);
  return TRUE;
}

/* `names` are in the order of the enum, and end with NULL. */
static gboolean
read_choice (NsrPyArgument argument, const gchar *const *names, guint *choice)
{
  g_autofree gchar *list = NULL;

  if (!argument.value)
    return TRUE;
  for (*choice = 0; PyUnicode_Check (argument.value) && names[*choice]; ++*choice)
    if (PyUnicode_CompareWithASCIIString (argument.value, names[*choice]) == 0)
      return TRUE;
  list = g_strjoinv ("' or '", (gchar **) names);
  return NSR_PY_RAISE (PyExc_ValueError, "%s must be '%s', not %.80R", argument.name, list,
                       argument.value);
}

/* The path is made absolute and interned, so that equal settings mean the same file. */
static gboolean
read_path (NsrPyArgument argument, const gchar **path)
{
  g_autoptr (PyObject) bytes = NULL;
  g_autofree gchar *folder = NULL, *absolute = NULL;
  const gchar *given;

  if (!argument.value)
    return TRUE;
  if (!PyUnicode_FSConverter (argument.value, &bytes))
    return refuse (PyExc_TypeError, argument, "a path");
  given = PyBytes_AsString (bytes);
  folder = g_path_is_absolute (given) ? g_strdup ("") : g_get_current_dir ();
  absolute = g_build_filename (folder, given, NULL);
  *path = g_intern_string (absolute);
  return TRUE;
}

static gboolean
read_threshold (NsrPyArgument argument, gdouble *threshold_db)
{
  return read_number (argument, threshold_db) &&
         (!argument.value || *threshold_db != NSR_THRESHOLD_AUTO ||
          refuse (PyExc_ValueError, argument, "a level in dB, or None"));
}

/* It overrides `window`, which in any case is at least one frame. */
static gboolean
read_window_length (NsrPyArgument argument, guint64 *window)
{
  guint length = 0;

  if (!read_count (argument, 1, &length))
    return FALSE;
  *window = length > 0 ? length : MAX (*window, 1);
  return TRUE;
}

static const gchar *const backends[] = {"auto", "cpu", "hip", NULL};

gboolean
nsr_py_read_settings (const NsrPyArguments *arguments, NsrFormat format, guint channels,
                      NsrSettings *settings)
{
  static const gchar *const references[] = {"full-scale", "peak", NULL};
  static const gchar *const detectors[] = {"level", "speech", NULL};
  guint rate = 0;

  if (!read_count (arguments->rate, 1, &rate))
    return FALSE;
  nsr_settings_init (settings, format, channels, rate);
  return read_threshold (arguments->threshold, &settings->threshold_db) &&
         read_choice (arguments->reference, references, &settings->reference) &&
         nsr_py_read_flag (arguments->auto_threshold, &settings->auto_threshold) &&
         read_seconds (arguments->window_time, rate, 0, &settings->window) &&
         read_window_length (arguments->window_length, &settings->window) &&
         read_seconds (arguments->min_silence, rate, 0, &settings->min_silence) &&
         read_seconds (arguments->min_sound, rate, 0, &settings->min_sound) &&
         read_seconds (arguments->pad_before, rate, 0, &settings->pad_before) &&
         read_seconds (arguments->pad_after, rate, 0, &settings->pad_after) &&
         read_seconds (arguments->max_region, rate, 1, &settings->max_region) &&
         read_seconds (arguments->min_region, rate, 0, &settings->min_region) &&
         nsr_py_read_flag (arguments->keep_apart, &settings->keep_apart) &&
         read_integer (arguments->channel, NSR_LOUDEST_CHANNEL, &settings->channel) &&
         read_number (arguments->highpass, &settings->highpass) &&
         read_choice (arguments->detector, detectors, &settings->detector) &&
         read_path (arguments->model, &settings->model) &&
         read_number (arguments->speech_threshold, &settings->speech_threshold) &&
         read_choice (arguments->backend, backends, &settings->backend) &&
         read_count (arguments->device_id, 0, &settings->device) &&
         read_count (arguments->threads, 0, &settings->threads) &&
         read_seconds (arguments->alarm_time, rate, 1, &settings->alarm) &&
         read_seconds (arguments->batch_time, rate, 1, &settings->batch) &&
         nsr_py_read_flag (arguments->live, &settings->live);
}

gboolean
nsr_py_read_span_settings (const NsrPyArguments *arguments, NsrFormat format, guint channels,
                           NsrBatchSettings *settings)
{
  nsr_batch_settings_init (settings);
  settings->format = format;
  settings->channels = channels;
  return read_threshold (arguments->threshold, &settings->threshold_db) &&
         read_window_length (arguments->window_length, &settings->window) &&
         read_number (arguments->reference_power, &settings->reference_power) &&
         read_choice (arguments->backend, backends, &settings->backend) &&
         read_count (arguments->device_id, 0, &settings->device) &&
         read_count (arguments->threads, 0, &settings->threads);
}
