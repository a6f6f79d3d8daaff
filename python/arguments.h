/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The arguments of a call, and libnsr's settings from them. None stands for the default. */
#pragma once

#include "python/stable-abi.h"

typedef enum {
  NSR_PY_REGIONS = 1 << 0,
  NSR_PY_TRIM = 1 << 1,
  NSR_PY_SPANS = 1 << 2,
  NSR_PY_DETECTOR = 1 << 3,
  NSR_PY_BY_RULE = NSR_PY_REGIONS | NSR_PY_TRIM | NSR_PY_DETECTOR,
  NSR_PY_ANY = NSR_PY_BY_RULE | NSR_PY_SPANS,
} NsrPyCall;

/* X (name, the calls that take it) */
#define NSR_PY_PARAMETERS(X)                                                                       \
  X (x, NSR_PY_REGIONS | NSR_PY_TRIM)                                                              \
  X (rate, NSR_PY_BY_RULE)                                                                         \
  X (batch, NSR_PY_REGIONS | NSR_PY_SPANS)                                                         \
  X (lengths, NSR_PY_REGIONS | NSR_PY_SPANS)                                                       \
  X (channels_first, NSR_PY_ANY)                                                                   \
  X (threshold, NSR_PY_ANY)                                                                        \
  X (reference, NSR_PY_BY_RULE)                                                                    \
  X (reference_power, NSR_PY_SPANS)                                                                \
  X (auto_threshold, NSR_PY_BY_RULE)                                                               \
  X (window_time, NSR_PY_BY_RULE)                                                                  \
  X (window_length, NSR_PY_ANY)                                                                    \
  X (min_silence, NSR_PY_BY_RULE)                                                                  \
  X (min_sound, NSR_PY_BY_RULE)                                                                    \
  X (pad_before, NSR_PY_BY_RULE)                                                                   \
  X (pad_after, NSR_PY_BY_RULE)                                                                    \
  X (max_region, NSR_PY_BY_RULE)                                                                   \
  X (min_region, NSR_PY_BY_RULE)                                                                   \
  X (keep_apart, NSR_PY_BY_RULE)                                                                   \
  X (channel, NSR_PY_BY_RULE)                                                                      \
  X (highpass, NSR_PY_BY_RULE)                                                                     \
  X (detector, NSR_PY_BY_RULE)                                                                     \
  X (model, NSR_PY_BY_RULE)                                                                        \
  X (speech_threshold, NSR_PY_BY_RULE)                                                             \
  X (backend, NSR_PY_ANY)                                                                          \
  X (device_id, NSR_PY_ANY)                                                                        \
  X (threads, NSR_PY_REGIONS | NSR_PY_SPANS)                                                       \
  X (alarm_time, NSR_PY_DETECTOR)                                                                  \
  X (batch_time, NSR_PY_DETECTOR)                                                                  \
  X (live, NSR_PY_DETECTOR)

typedef struct {
  const gchar *name;
  PyObject *value; /* borrowed from the caller; NULL if it was left out or None */
} NsrPyArgument;

#define NSR_PY_DECLARE_ARGUMENT(name, calls) NsrPyArgument name;
typedef struct {
  NSR_PY_PARAMETERS (NSR_PY_DECLARE_ARGUMENT)
} NsrPyArguments;

/* `keywords` may be NULL. */
gboolean nsr_py_bind (NsrPyArguments *arguments, NsrPyCall call, PyObject *positional,
                      PyObject *keywords);

/* Leaves `flag` as it is if the argument was not given. */
gboolean nsr_py_read_flag (NsrPyArgument argument, gboolean *flag);

gboolean nsr_py_read_settings (const NsrPyArguments *arguments, NsrFormat format, guint channels,
                               NsrSettings *settings);
gboolean nsr_py_read_span_settings (const NsrPyArguments *arguments, NsrFormat format,
                                    guint channels, NsrBatchSettings *settings);
