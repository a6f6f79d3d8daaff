/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/front.h"

#include "nsr/settings.h"
#include "nsr/speech/speech.h"

static void
ignore_cover (gpointer owner, guint64 start, guint64 end)
{
}

gboolean
nsr_front_open (NsrFront *front, const NsrSettings *settings, const NsrFrontListener *listener,
                gpointer owner, GError **error)
{
  NsrSettings filtered = nsr_filter_get_output (settings);

  front->filter = nsr_filter_new (settings);
  if (settings->detector == NSR_DETECTOR_SPEECH) {
    front->source = nsr_speech_source_new (&filtered, error);
    if (!front->source)
      return FALSE;
    filtered = nsr_settings_for_grid (&filtered);
    filtered.backend = NSR_BACKEND_CPU;
  }
  front->level = nsr_level_source_new (&filtered, &listener->grid, error);
  if (!front->level)
    return FALSE;
  if (!front->source)
    front->source = front->level;
  front->level->on_cover = ignore_cover;
  front->level->bridge = NSR_MAX_FRAMES;
  front->source->on_cover = listener->on_cover;
  front->level->owner = front->source->owner = owner;
  return TRUE;
}

void
nsr_front_clear (NsrFront *front)
{
  if (front->source && front->source != front->level)
    front->source->free (front->source);
  if (front->level)
    front->level->free (front->level);
  nsr_filter_free (front->filter);
}

void
nsr_front_reset (const NsrFront *front, guint64 bridge)
{
  nsr_filter_reset (front->filter);
  front->source->bridge = bridge;
  front->source->reset (front->source);
  if (front->level != front->source)
    front->level->reset (front->level);
}

gboolean
nsr_front_finish (const NsrFront *front, GError **error)
{
  return front->level->finish (front->level, error) &&
         (front->source == front->level || front->source->finish (front->source, error));
}
