/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* GPU 0, set up for measuring. Any failure ends the program with a message. */
#pragma once

#include "bench/gpu/signal.h"
#include "hip/device.h"

typedef struct {
  NsrGpu *gpu;
  const NsrRuntime *runtime;
  gpointer stream, start, stop, read, generate;
  gpointer recording; /* in GPU memory */
  gsize recording_frames;
  gint (*elapsed) (gfloat *milliseconds, gpointer start, gpointer stop);
} Rig;

extern Rig rig;
extern GError *rig_error;

/* Ends the program unless a call that was given `&rig_error` succeeded. */
void require (gboolean ok);
#define CALL(...) require (NSR_CALL (rig.runtime, &rig_error, __VA_ARGS__))

/* Exits with 77 if there is no GPU. The recording is $NSR_BENCH_AUDIO/speech.f32, which
 * scripts/bench makes. */
void rig_open (void);
/* Fills GPU memory, and waits. */
void rig_generate (gpointer data, NsrFormat format, guint channels, Sound sound, guint64 frames,
                   guint64 clip_frames);

/* The median microseconds between events on the rig's stream, around what `work` queues there. */
gdouble rig_time (void (*work) (gconstpointer data), gconstpointer data);
/* The median microseconds that `work` takes, where it waits for the GPU itself. */
gdouble rig_time_on_host (void (*work) (gconstpointer data), gconstpointer data);
/* rig_time() for one plain read of GPU memory. */
gdouble rig_time_read (gconstpointer data, gsize size);

gdouble median (gdouble *values, gsize count);
