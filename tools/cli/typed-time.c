/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "typed-time.h"

#include <math.h>

static const struct {
  const gchar *suffix;
  GstClockTime length;
} units[] = {
    {"", GST_SECOND},         {"s", GST_SECOND},      {"ms", GST_MSECOND},      {"us", GST_USECOND},
    {"min", 60 * GST_SECOND}, {"m", 60 * GST_SECOND}, {"h", 3600 * GST_SECOND},
};

gboolean
parse_time (const gchar *text, GstClockTime *time)
{
  gchar *rest;
  gdouble number = g_ascii_strtod (text, &rest);
  if (rest == text || !(number >= 0))
    return FALSE;
  for (gint colons = 0; colons < 2 && *rest == ':' && g_ascii_isdigit (rest[1]); colons++) {
    const gdouble part = g_ascii_strtod (rest + 1, &rest);
    if (part >= 60 || (*rest && *rest != ':'))
      return FALSE;
    number = number * 60 + part;
  }

  rest += strspn (rest, " ");
  for (gsize i = 0; i < G_N_ELEMENTS (units); i++) {
    const gdouble nanoseconds = round (number * units[i].length);
    if (g_ascii_strcasecmp (rest, units[i].suffix) == 0 && nanoseconds < (gdouble) G_MAXINT64) {
      *time = nanoseconds;
      return TRUE;
    }
  }
  return FALSE;
}
