/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "python/spares.h"

#include <pthread.h>

#define MOST_SPARES 16

typedef struct {
  union {
    NsrSettings regions;
    NsrBatchSettings spans;
  } settings;
  gsize size;
  gpointer object;
  GDestroyNotify destroy;
} Spare;

G_STATIC_ASSERT (sizeof (NsrSettings) != sizeof (NsrBatchSettings));

/* The oldest first. The GIL guards them. */
static Spare spares[MOST_SPARES];
static gsize count;

/* A child process cannot use or even free what its parent has on a GPU. */
static void
forget_spares (void)
{
  count = 0;
}

gboolean
nsr_py_spares_init (void)
{
  return pthread_atfork (NULL, NULL, forget_spares) == 0 ||
         NSR_PY_RAISE (PyExc_MemoryError, "There is no room for a fork handler");
}

static gpointer
remove_spare (gsize index)
{
  gpointer object = spares[index].object;

  count--;
  memmove (&spares[index], &spares[index + 1], (count - index) * sizeof (Spare));
  return object;
}

gpointer
nsr_py_take_spare (gconstpointer settings, gsize size)
{
  for (gsize i = count; i-- > 0;)
    if (spares[i].size == size && memcmp (&spares[i].settings, settings, size) == 0)
      return remove_spare (i);
  return NULL;
}

void
nsr_py_keep_spare (gconstpointer settings, gsize size, gpointer object, GDestroyNotify destroy)
{
  if (count == MOST_SPARES) {
    const GDestroyNotify destroy_oldest = spares[0].destroy;

    destroy_oldest (remove_spare (0));
  }
  spares[count] = (Spare){.size = size, .object = object, .destroy = destroy};
  memcpy (&spares[count++].settings, settings, size);
}
