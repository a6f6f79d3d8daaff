/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "summary.h"

#include <nsr/nsr.h>

#include "console.h"

/* Background noise wanders by about this much around the floor. */
#define FLOOR_MARGIN_DB 6
/* The automatic threshold does not follow louder noise. */
#define HIGHEST_FOLLOWED_FLOOR_DB (-35)

gchar *
summary_advice (const Summary *summary)
{
  const gboolean silent = summary->regions == 0;
  if (!silent && summary->sound_seconds < summary->seconds)
    return NULL;
  if (silent && summary->peak_db <= NSR_MIN_DB)
    return g_strdup ("no sound found: every sample is zero");

  const gboolean auto_would_help =
      !silent && !summary->auto_threshold && summary->floor_db <= HIGHEST_FOLLOWED_FLOOR_DB;
  /* Where the threshold is not at fault, the lengths are. */
  g_autofree gchar *remedy =
      silent && summary->peak_db > summary->threshold_db ? g_strdup ("a shorter --min-sound")
      : !silent && summary->floor_db < summary->threshold_db - FLOOR_MARGIN_DB
          ? g_strdup ("a shorter --min-silence, --pad-before and --pad-after")
          : g_strdup_printf ("--threshold=%.0f%s", summary->suggested_threshold_db,
                             auto_would_help ? " or --auto-threshold" : "");
  return g_strdup_printf ("no %s found (peak %.0f dB, floor %.0f dB, threshold %.0f dB); try %s",
                          silent ? "sound" : "pause", summary->peak_db, summary->floor_db,
                          summary->threshold_db, remedy);
}

void
summary_advise (const Summary *summary, const Job *job)
{
  g_autofree gchar *advice = summary_advice (summary);
  if (advice)
    console_note (job, "%s", advice);
}
