/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A stand-in for the GPU runtime, built as both libamdhip64.so.7 and libcuda.so.1. It runs the real
 * kernels on the CPU, and aborts where its caller breaks a rule. The environment sets it up:
 *
 *   NSR_STAND_IN             amd or nvidia: which of the two libraries has devices
 *   NSR_STAND_IN_WAVE        32 or 64
 *   NSR_STAND_IN_PROCESSORS  multiprocessors; with few, short clips have large tiles
 *   NSR_STAND_IN_DEAF        if set, uploads deliver zeros
 *
 * It takes any bytes for a module, except an AMD code object for another target than its own
 * or too new for its version. As in ROCm, they must stay as they are until it is unloaded, and a
 * failed call stays in hipGetLastError(). */
#pragma once

#include <glib.h>

#define STAND_IN_DEVICES 2

/* The library exports one, as `stand_in_state`. Tests use it while no other thread uses the GPU. */
typedef struct {
  gint devices;
  const gchar *target;
  guint version;    /* of ROCm or CUDA, as an NSR_RUNTIME_VERSION */
  gboolean managed; /* the next allocations of GPU memory are managed memory */

  guint calls;
  guint failing_call;  /* the value of `calls` at which a call fails; 0 for none */
  gboolean fail_after; /* all later calls fail too, as when a GPU is lost */
  const gchar *failed; /* the name in NsrRuntime of the first call that did */

  guint waits, allocations, module_loads, launches, launches_done; /* so far */
  gint held; /* contexts, modules, streams, events and allocations, now */
  gsize device_bytes, pinned_bytes;
} StandIn;

extern __attribute__ ((visibility ("protected"))) StandIn stand_in_state;
