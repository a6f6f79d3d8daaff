/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "python/array-audio.h"

/* Those of 7.1 sound. More rows than this are as likely to be the clips of a batch. */
#define USUAL_CHANNELS 8

static gboolean
find_format (NsrPyAudio *audio, PyObject *object)
{
  static const struct {
    guint code;
    NsrFormat format;
  } formats[] = {
      {NSR_DL_FLOAT, NSR_FORMAT_F32}, {NSR_DL_FLOAT, NSR_FORMAT_F64},
      {NSR_DL_FLOAT, NSR_FORMAT_F16}, {NSR_DL_INT, NSR_FORMAT_S16},
      {NSR_DL_INT, NSR_FORMAT_S32},   {NSR_DL_INT, NSR_FORMAT_S8},
      {NSR_DL_UINT, NSR_FORMAT_U8},
  };
  g_autoptr (PyObject) answer = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    audio->format = formats[i].format;
    if (formats[i].code != audio->array.code ||
        nsr_format_size (audio->format) != audio->array.size)
      continue;
    /* Bytes present themselves as unsigned samples, whatever they hold. */
    if (audio->format == NSR_FORMAT_U8 && audio->array.buffer.obj &&
        !PyObject_HasAttrString (object, "dtype") && !PyObject_HasAttrString (object, "typecode"))
      return NSR_PY_RAISE (PyExc_TypeError,
                           "Bytes do not say what their samples are. Give them a type, as in "
                           "numpy.frombuffer(data, numpy.int16)");
    return TRUE;
  }
  answer = nsr_py_ask_library ("element_type", object, NULL);
  return answer && NSR_PY_RAISE (PyExc_TypeError,
                                 "The samples must be float16, float32, float64, int8, uint8, "
                                 "int16 or int32 in native byte order, not %S",
                                 answer);
}

static gboolean
could_be_channels (gint64 size)
{
  return size >= 1 && size <= NSR_MAX_CHANNELS;
}

/* Of a clip that is `rows` by `columns`. */
static gboolean
find_channels_first (long long rows, long long columns, NsrPyExtent extent, NsrPyArgument given,
                     gboolean *first)
{
  const gboolean can_be_last = could_be_channels (columns);

  *first = could_be_channels (rows);
  if (given.value)
    return nsr_py_read_flag (given, first);
  if (*first && can_be_last && rows * columns > 1)
    return NSR_PY_RAISE (PyExc_ValueError,
                         "A clip of %lld x %lld samples could have its channels first or last. "
                         "Pass channels_first=True or False",
                         rows, columns);
  if (*first && rows > USUAL_CHANNELS && extent == NSR_PY_PRESUMED_CLIP)
    return NSR_PY_RAISE (PyExc_ValueError,
                         "%lld x %lld samples could be a batch or one clip of many channels. Pass "
                         "batch=True or channels_first=True",
                         rows, columns);
  if (!*first && !can_be_last)
    return NSR_PY_RAISE (PyExc_ValueError,
                         "A clip has 1 to %d channels, so it cannot be %lld x %lld samples%s",
                         NSR_MAX_CHANNELS, rows, columns,
                         extent == NSR_PY_PRESUMED_CLIP ? ". For a batch, pass batch=True" : "");
  return TRUE;
}

static gboolean
find_axes (NsrPyAudio *audio, NsrPyExtent extent, NsrPyArgument channels_first)
{
  const gint axes = audio->array.axes;
  const gint64 *shape = audio->array.shape;
  const gint start = extent == NSR_PY_BATCH && axes > 1;
  gboolean first;

  if (axes < 1 || axes > start + 2)
    return NSR_PY_RAISE (
        PyExc_ValueError, "%s, not %d%s",
        extent == NSR_PY_BATCH ? "A batch has 1 to 3 axes" : "A clip has 1 or 2 axes", axes,
        extent == NSR_PY_PRESUMED_CLIP && axes == 3 ? ". For a batch, pass batch=True" : "");
  if (start && axes == 2 && channels_first.value)
    return NSR_PY_RAISE (PyExc_ValueError,
                         "A batch of 2 axes is mono, so channels_first does not apply. For a "
                         "batch of one clip with channels, pass x[None]");
  audio->clips.count = start ? shape[0] : 1;
  audio->channels = 1;
  audio->channel_axis = -1;
  audio->time_axis = start;
  if (axes == start + 2) {
    if (!find_channels_first (shape[start], shape[start + 1], extent, channels_first, &first))
      return FALSE;
    audio->channel_axis = start + !first;
    audio->time_axis = start + first;
    if (!could_be_channels (shape[audio->channel_axis]))
      return NSR_PY_RAISE (
          PyExc_ValueError, "A clip has 1 to %d channels, and channels_first=%s gives it %lld",
          NSR_MAX_CHANNELS, first ? "True" : "False", (long long) shape[audio->channel_axis]);
    audio->channels = shape[audio->channel_axis];
  }
  audio->frames = shape[audio->time_axis];
  return TRUE;
}

/* FALSE if NsrClips cannot describe the array. The stride of an axis of length 1 means nothing. */
static gboolean
find_layout (NsrPyAudio *audio)
{
  const gint64 *strides = audio->array.strides;
  const gint64 size = audio->array.size, frame_size = size * audio->channels;
  const gint64 channel_stride = audio->channels > 1 ? strides[audio->channel_axis] : size;
  const gboolean planar = channel_stride != size;
  const gboolean several = audio->clips.count > 1;
  gint64 stride = audio->frames;

  audio->clips.data = audio->array.data;
  if (audio->clips.count == 0 || audio->frames == 0)
    return TRUE;
  if (planar)
    stride = channel_stride / size;
  else if (several)
    stride = strides[0] / frame_size;
  audio->clips.layout = planar ? NSR_LAYOUT_PLANAR : NSR_LAYOUT_INTERLEAVED;
  audio->clips.stride = stride;
  return stride >= (gint64) audio->frames && channel_stride % size == 0 &&
         (audio->frames == 1 || strides[audio->time_axis] == (planar ? size : frame_size)) &&
         (!several || strides[0] == stride * frame_size);
}

static gboolean
allocate_lengths (NsrPyAudio *audio)
{
  audio->clips.lengths = audio->lengths = g_try_new (guint64, audio->clips.count + 1);
  return audio->lengths || NSR_PY_RAISE (PyExc_MemoryError, "There are too many clips");
}

static gboolean
holds_lengths (const NsrPyArray *array)
{
  return array->memory == NSR_MEMORY_HOST && array->axes == 1 && array->code == NSR_DL_INT &&
         array->size == sizeof (gint64);
}

/* An array of int64 in host memory is read as it is, and anything else is turned into one. */
static gboolean
borrow_lengths (NsrPyArray *array, PyObject *object)
{
  g_autoptr (PyObject) converted = NULL;

  if (!PyList_Check (object) && nsr_py_array_borrow (array, object) && holds_lengths (array))
    return TRUE;
  PyErr_Clear ();
  nsr_py_array_clear (array);
  converted = nsr_py_ask_library ("to_lengths", object, NULL);
  return converted && nsr_py_array_borrow (array, converted);
}

/* In an array of one axis the clips are packed, and the lengths say how many there are. */
static gboolean
read_lengths (NsrPyAudio *audio, PyObject *object)
{
  const gboolean packed = audio->array.axes == 1;
  g_auto (NsrPyArray) array = {0};
  guint64 room = audio->frames;

  if (!borrow_lengths (&array, object))
    return FALSE;
  if (packed) {
    audio->clips.count = array.shape[0];
    audio->clips.stride = 0;
  } else if ((gsize) array.shape[0] != audio->clips.count) {
    return NSR_PY_RAISE (PyExc_ValueError, "There are %zu clips and %zu lengths",
                         audio->clips.count, (gsize) array.shape[0]);
  }
  if (!allocate_lengths (audio))
    return FALSE;
  for (gsize i = 0; i < audio->clips.count; i++) {
    guint64 *length = &audio->lengths[i];

    memcpy (length, (guint8 *) array.data + (gint64) i * array.strides[0], sizeof *length);
    if (*length > room)
      return NSR_PY_RAISE (PyExc_ValueError, "lengths[%zu] must be 0 to %llu frames, not %lld", i,
                           (unsigned long long) room, (long long) *length);
    room -= packed ? *length : 0;
  }
  return TRUE;
}

/* Clips without a length of their own fill the axis of time, which can be less than the stride. */
static gboolean
fill_lengths (NsrPyAudio *audio)
{
  if (audio->frames > 0 && audio->frames == audio->clips.stride)
    return TRUE;
  if (!allocate_lengths (audio))
    return FALSE;
  for (gsize i = 0; i < audio->clips.count; i++)
    audio->lengths[i] = audio->frames;
  return TRUE;
}

static gboolean
borrow_audio (NsrPyAudio *audio, PyObject *object, NsrPyExtent extent, NsrPyArgument channels_first)
{
  return nsr_py_array_borrow (&audio->array, object) && find_format (audio, object) &&
         find_axes (audio, extent, channels_first);
}

gboolean
nsr_py_audio_open (NsrPyAudio *audio, PyObject *object, NsrPyExtent extent,
                   const NsrPyArguments *arguments)
{
  if (!borrow_audio (audio, object, extent, arguments->channels_first))
    return FALSE;
  if (!find_layout (audio)) {
    g_autoptr (PyObject) copy = nsr_py_ask_library ("contiguous", object, NULL);

    nsr_py_array_clear (&audio->array);
    if (!copy || !borrow_audio (audio, copy, extent, arguments->channels_first))
      return FALSE;
    if (!find_layout (audio))
      return NSR_PY_RAISE (PyExc_ValueError, "The array must be contiguous");
  }
  audio->clips.memory = audio->array.memory;
  return arguments->lengths.value ? read_lengths (audio, arguments->lengths.value)
                                  : fill_lengths (audio);
}

void
nsr_py_audio_clear (NsrPyAudio *audio)
{
  nsr_py_array_clear (&audio->array);
  g_free (audio->lengths);
  *audio = (NsrPyAudio){0};
}

gboolean
nsr_py_audio_choose_device (const NsrPyAudio *audio, const NsrPyArguments *arguments, guint *device)
{
  if (audio->array.memory == NSR_MEMORY_HOST)
    return TRUE;
  if (arguments->device_id.value && *device != audio->array.device)
    return NSR_PY_RAISE (PyExc_ValueError, "device_id is %u, but the array is on GPU %u", *device,
                         audio->array.device);
  *device = audio->array.device;
  return TRUE;
}
