/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An array read as clips of audio: which axis is which, and how they lie in memory. */
#pragma once

#include "python/arguments.h"
#include "python/array.h"

typedef enum {
  NSR_PY_ONE_CLIP,
  NSR_PY_PRESUMED_CLIP, /* the call takes batches too, and the caller has not said which this is */
  NSR_PY_BATCH,
} NsrPyExtent;

typedef struct {
  NsrPyArray array;
  NsrFormat format;
  guint channels;
  guint64 frames;    /* along the axis of time */
  gint channel_axis; /* -1 if there is none */
  gint time_axis;
  NsrClips clips;
  guint64 *lengths; /* private */
} NsrPyAudio;

/* Reads `object` by the arguments `channels_first` and `lengths`. It is copied only if NsrClips
 * cannot describe it. `audio` starts as zeros. Clear it afterwards, also after a failure. */
gboolean nsr_py_audio_open (NsrPyAudio *audio, PyObject *object, NsrPyExtent extent,
                            const NsrPyArguments *arguments);
void nsr_py_audio_clear (NsrPyAudio *audio);

/* Sets `device` to the audio's GPU, if it is on one. Fails if `device_id` names another. */
gboolean nsr_py_audio_choose_device (const NsrPyAudio *audio, const NsrPyArguments *arguments,
                                     guint *device);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (NsrPyAudio, nsr_py_audio_clear)
