/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "advice.h"

#include <math.h>
#include <nsr/nsr.h>

/* Names those of the lengths that the user gave. */
static void
suggest_shorter (GString *text, const GstStructure *settings, const gchar *const *lengths)
{
  for (const gchar *lead = "; try a shorter"; *lengths; lengths++) {
    if (gst_structure_has_field (settings, *lengths)) {
      g_string_append_printf (text, "%s --%s", lead, *lengths);
      lead = " or";
    }
  }
}

static void
suggest (GString *text, const Findings *findings, const GstStructure *settings)
{
  static const gchar *const hiding_sound[] = {"min-sound", NULL};
  static const gchar *const hiding_pauses[] = {"min-silence", "pad-before", "pad-after", NULL};
  const gdouble threshold = round (findings->suggested_threshold_db - findings->reference_db);
  if (g_str_equal (findings->threshold_fit, "good") ||
      (!findings->found_sound && findings->peak_db > findings->threshold_db &&
       gst_structure_has_field (settings, "min-sound")))
    suggest_shorter (text, settings, findings->found_sound ? hiding_pauses : hiding_sound);
  else if (g_str_equal (findings->threshold_fit, findings->found_sound ? "too-low" : "too-high") &&
           threshold >= NSR_MIN_DB && threshold <= NSR_MAX_DB)
    g_string_append_printf (text, "; try --threshold=%d", (gint) threshold);
}

gchar *
advice_for (const Findings *findings, const GstStructure *settings)
{
  if (findings->found_sound && findings->found_pause)
    return NULL;
  if (!findings->has_threshold)
    return g_strdup (findings->found_sound ? "no pause found" : "no speech found");
  if (!findings->found_sound && findings->peak_db <= NSR_MIN_DB)
    return g_strdup ("no sound found: it is digital silence");

  GString *text = g_string_new (NULL);
  g_string_printf (text, "no %s found (peak %ld dB, floor %ld dB, threshold %ld dB)",
                   findings->found_sound ? "pause" : "sound", lround (findings->peak_db),
                   lround (findings->floor_db), lround (findings->threshold_db));
  suggest (text, findings, settings);
  return g_string_free (text, FALSE);
}
