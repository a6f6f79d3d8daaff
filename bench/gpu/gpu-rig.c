/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "bench/gpu/gpu-rig.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "hip/images.h"
#include "hip/launch.h"

#define EXIT_SKIPPED 77
#define WARM_UPS 3
#define RUNS 31

extern const NsrImage bench_images[];

Rig rig;
GError *rig_error;

void
require (gboolean ok)
{
  if (ok)
    return;
  g_printerr ("%s\n", rig_error->message);
  exit (g_error_matches (rig_error, NSR_ERROR, NSR_ERROR_NO_GPU) ? EXIT_SKIPPED : EXIT_FAILURE);
}

static void
upload_recording (void)
{
  const gchar *folder = g_getenv ("NSR_BENCH_AUDIO");
  g_autofree gchar *path = g_build_filename (folder ? folder : ".", "speech.f32", NULL);
  g_autofree gchar *samples = NULL;
  gsize size = 0;

  require (g_file_get_contents (path, &samples, &size, &rig_error));
  rig.recording = nsr_gpu_memory_new (0, samples, size, &rig_error);
  rig.recording_frames = size / sizeof (gfloat);
  require (rig.recording != NULL);
}

void
rig_open (void)
{
  const NsrImage *image;
  gpointer module;
  NsrVisit visit;

  rig.gpu = nsr_gpu_open (0, &rig_error);
  require (rig.gpu && nsr_gpu_enter (rig.gpu, &visit, &rig_error));
  rig.runtime = rig.gpu->runtime;
  rig.elapsed =
      dlsym (rig.runtime->library,
             rig.runtime->vendor == NSR_VENDOR_AMD ? "hipEventElapsedTime" : "cuEventElapsedTime");
  image = nsr_images_find (bench_images, rig.runtime, 0, &rig_error);
  require (image != NULL);
  CALL (module_load, &module, image->code);
  CALL (module_function, &rig.read, module, "bench_read");
  CALL (module_function, &rig.generate, module, "bench_generate");
  CALL (stream_new, &rig.stream, NSR_STREAM_NON_BLOCKING);
  CALL (event_new, &rig.start, 0);
  CALL (event_new, &rig.stop, 0);
  upload_recording ();
}

static void
launch (gpointer kernel, guint64 threads, gconstpointer argument)
{
  CALL (launch, kernel, (threads + NSR_THREADS - 1) / NSR_THREADS, 1, 1, NSR_THREADS, 1, 1, 0,
        rig.stream, (gpointer *) &argument, NULL);
}

void
rig_generate (gpointer data, NsrFormat format, guint channels, Sound sound, guint64 frames,
              guint64 clip_frames)
{
  const NsrEncoding encoding = nsr_encoding_of (format);

  launch (rig.generate, frames * channels,
          &(Generation){data, frames, clip_frames, channels, encoding, sound, rig.recording,
                        rig.recording_frames});
  CALL (stream_sync, rig.stream);
}

static gint
compare_doubles (gconstpointer a, gconstpointer b)
{
  const gdouble first = *(const gdouble *) a, second = *(const gdouble *) b;

  return (first > second) - (first < second);
}

gdouble
median (gdouble *values, gsize count)
{
  qsort (values, count, sizeof *values, compare_doubles);
  return values[count / 2];
}

gdouble
rig_time (void (*work) (gconstpointer data), gconstpointer data)
{
  gdouble times[WARM_UPS + RUNS];

  for (gsize i = 0; i < G_N_ELEMENTS (times); i++) {
    gfloat milliseconds;

    CALL (event_record, rig.start, rig.stream);
    work (data);
    CALL (event_record, rig.stop, rig.stream);
    CALL (event_sync, rig.stop);
    require (nsr_runtime_check (rig.runtime, rig.elapsed (&milliseconds, rig.start, rig.stop),
                                "EventElapsedTime", &rig_error));
    times[i] = 1000 * milliseconds;
  }
  return median (times + WARM_UPS, RUNS);
}

gdouble
rig_time_on_host (void (*work) (gconstpointer data), gconstpointer data)
{
  gdouble times[WARM_UPS + RUNS];

  for (gsize i = 0; i < G_N_ELEMENTS (times); i++) {
    const gint64 start = g_get_monotonic_time ();

    work (data);
    times[i] = (gdouble) (g_get_monotonic_time () - start);
  }
  return median (times + WARM_UPS, RUNS);
}

static void
queue_read (gconstpointer reading)
{
  launch (rig.read, ((const PlainRead *) reading)->size / (16 * READ_VECTORS) + 1, reading);
}

gdouble
rig_time_read (gconstpointer data, gsize size)
{
  return rig_time (queue_read, &(PlainRead){data, size});
}
