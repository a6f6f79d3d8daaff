/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/error.h"

GQuark
nsr_error_quark (void)
{
  return g_quark_from_static_string ("nsr-error");
}

gpointer
nsr_try_alloc (gsize size, const gchar *purpose, GError **error)
{
  gpointer memory = g_try_malloc (size);

  if (!memory)
    g_set_error (error, NSR_ERROR, NSR_ERROR_NO_MEMORY,
                 "Out of memory: cannot allocate %" G_GSIZE_FORMAT " bytes for %s", size, purpose);
  return memory;
}
