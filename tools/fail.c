/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "fail.h"

gboolean
fail (GError **error, const gchar *format, ...)
{
  va_list args;
  va_start (args, format);
  g_propagate_error (error,
                     g_error_new_valist (g_quark_from_static_string ("gst-nsr"), 0, format, args));
  va_end (args);
  return FALSE;
}
