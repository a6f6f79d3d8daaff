/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "losses.h"

/* Losses closer than this are named as one place. */
#define SAME_PLACE GST_SECOND

void
losses_add (Losses *self, LossKind kind, GstClockTime place, GstClockTime length)
{
  LossTally *tally = &self->tallies[kind];
  if (tally->count == 0 || place > tally->latest + SAME_PLACE) {
    if (tally->count < LOSS_PLACES_NAMED)
      tally->places[tally->count] = place;
    tally->count++;
  }
  tally->latest = place;
  tally->time += length;
}

gchar *
losses_describe (const Losses *self, LossKind kind)
{
  const LossTally *tally = &self->tallies[kind];
  if (tally->count == 0)
    return NULL;
  const gdouble seconds = MAX ((gdouble) tally->time / GST_SECOND, 0.01);

  g_autoptr (GString) places = g_string_new (NULL);
  for (guint i = 0; i < MIN (tally->count, LOSS_PLACES_NAMED); i++)
    g_string_append_printf (places, "%s%.2f s", i ? ", " : "",
                            (gdouble) tally->places[i] / GST_SECOND);
  if (tally->count > LOSS_PLACES_NAMED)
    g_string_append_printf (places, " and %" G_GUINT64_FORMAT " more",
                            tally->count - LOSS_PLACES_NAMED);

  if (kind == LOSS_UNDECODED)
    return g_strdup_printf ("about %.2f s of damaged audio could not be decoded, at %s", seconds,
                            places->str);
  if (kind == LOSS_UNREAD)
    return g_strdup_printf (
        "what follows the audio at %s could not be read, and may be about %.2f s more", places->str,
        seconds);
  if (kind == LOSS_HOLE)
    return g_strdup_printf ("%.2f s of audio is missing, at %s", seconds, places->str);
  return g_strdup_printf ("its clock jumps ahead by %.0f s, at %s; the jump is left out", seconds,
                          places->str);
}
