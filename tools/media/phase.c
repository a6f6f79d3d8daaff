/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "phase.h"

/* A mix 10 dB under its channels. Unrelated channels lose only 3 dB. */
#define CANCELLED 0.1

gboolean
phase_guard_add (PhaseGuard *self, const Block *stereo)
{
  g_autofree gdouble *samples = block_unpack (stereo);
  gdouble apart = 0, mixed = 0;
  for (const gdouble *pair = samples; pair < samples + 2 * stereo->frames; pair += 2) {
    apart += pair[0] * pair[0] + pair[1] * pair[1];
    mixed += (pair[0] + pair[1]) * (pair[0] + pair[1]);
  }
  self->stereo_energy += apart / 2;
  self->mono_energy += mixed / 4;
  return self->mono_energy < CANCELLED * self->stereo_energy;
}

Block
phase_double_left (const Block *stereo)
{
  const gsize size = stereo->format->frame_size / 2;
  const Block copy = block_slice (stereo, 0, stereo->frames);
  GstMapInfo map;
  gst_buffer_map (copy.samples, &map, GST_MAP_READWRITE);
  for (guint8 *left = map.data; left < map.data + map.size; left += 2 * size)
    memcpy (left + size, left, size);
  gst_buffer_unmap (copy.samples, &map);
  return copy;
}
