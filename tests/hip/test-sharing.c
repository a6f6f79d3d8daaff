/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Many elements at once, each in its own thread, share one GPU and leave nothing on it. */
#include <dlfcn.h>
#include <pthread.h>

#include "tests/element/rig.h"
#include "tests/hip/support.h"

#define ELEMENTS 64

static pthread_barrier_t all_are_open;

/* Each has its sound in another place. */
static gpointer
play (gpointer index)
{
  const gsize start = 1000 + GPOINTER_TO_SIZE (index);
  g_autofree gchar *expected =
      g_strdup_printf ("start:%zu region:%zu-%zu summary", start - 200, start - 200, start + 350);
  g_autoptr (Rig) rig = rig_new ("backend=hip action=drop batch-time=1000000000");

  pthread_barrier_wait (&all_are_open);
  rig_play (rig, start, 100, 1000);
  rig_eos (rig);
  g_assert_cmpstr (rig_messages (rig), ==, expected);
  return NULL;
}

static void
play_all (void)
{
  pthread_t threads[ELEMENTS];

  pthread_barrier_init (&all_are_open, NULL, ELEMENTS);
  for (gsize i = 0; i < ELEMENTS; i++)
    g_assert_cmpint (pthread_create (&threads[i], NULL, play, GSIZE_TO_POINTER (i)), ==, 0);
  for (gsize i = 0; i < ELEMENTS; i++)
    pthread_join (threads[i], NULL);
  pthread_barrier_destroy (&all_are_open);
}

static void
test_one_module_and_nothing_left (void)
{
  const StandIn *stand_in = get_stand_in ();
  const StandIn before = *stand_in;

  play_all ();
  g_assert_cmpuint (stand_in->module_loads, ==, before.module_loads + 1);
  g_assert_cmpint (stand_in->held, ==, before.held);
}

static gsize
free_gpu_memory (const NsrRuntime *runtime)
{
  gint (*get_info) (gsize *, gsize *) = dlsym (
      runtime->library, runtime->vendor == NSR_VENDOR_AMD ? "hipMemGetInfo" : "cuMemGetInfo_v2");
  gsize free, total;

  g_assert_cmpint (get_info (&free, &total), ==, 0);
  return free;
}

/* A runtime keeps a few MiB of its own after so many streams. An element has 6 MiB. */
static void
test_no_gpu_memory_left (void)
{
  NsrVisit visit;
  NsrGpu *gpu = begin_visit (0, &visit);
  gsize before;

  play_all ();
  before = free_gpu_memory (gpu->runtime);
  play_all ();
  g_assert_cmpuint (free_gpu_memory (gpu->runtime) + ELEMENTS * (512U << 10), >=, before);
  end_visit (gpu, &visit);
}

int
main (int argc, char **argv)
{
  gst_init (&argc, &argv);
  harness_init (&argc, &argv);
  /* Loads the plugin and makes its types before the threads do. */
  rig_free (rig_new (""));
  if (get_stand_in ())
    g_test_add_func ("/sharing/one-module", test_one_module_and_nothing_left);
  else
    g_test_add_func ("/sharing/no-memory-left", test_no_gpu_memory_left);
  return g_test_run ();
}
