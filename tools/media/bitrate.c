/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "bitrate.h"

/* Long enough to even out single packets. */
#define WINDOW_SECONDS 0.5
/* The start of a long file stands for the rest. */
#define MOST_WINDOWS 1200
#define MOST_BYTES (64 << 20)

static guint
read_windows (Container *container, gdouble bitrates[MOST_WINDOWS])
{
  guint count = 0;
  for (gdouble bits = 0, seconds = 0;
       count < MOST_WINDOWS && avio_tell (container->io) < MOST_BYTES;) {
    g_autoptr (AVPacket) packet = container_read (container);
    if (!packet)
      break;
    if (packet->duration <= 0 || junk_get_size (packet) > 0)
      continue;
    bits += 8.0 * packet->size;
    seconds += packet->duration * av_q2d (container->audio->time_base);
    if (seconds >= WINDOW_SECONDS) {
      bitrates[count++] = bits / seconds;
      bits = seconds = 0;
    }
  }
  return count;
}

/* Of those from `lowest` up, each weighted by itself. */
static gdouble
find_mean (const gdouble *bitrates, guint count, gdouble lowest)
{
  gdouble weighted = 0, weight = 0;
  for (guint i = 0; i < count; i++) {
    if (bitrates[i] >= lowest) {
      weighted += bitrates[i] * bitrates[i];
      weight += bitrates[i];
    }
  }
  return weight > 0 ? weighted / weight : 0;
}

/* Windows well under the mean are taken for silence. */
static gint64
measure (Container *container)
{
  gdouble bitrates[MOST_WINDOWS];
  const guint count = read_windows (container, bitrates);
  return find_mean (bitrates, count, 0.8 * find_mean (bitrates, count, 0));
}

gint64
bitrate_of_sound (const Container *container, const gchar *path)
{
  const gint64 stated = MAX (container->audio->codecpar->bit_rate, 0);
  if (!input_bytes_is_file (container->bytes))
    return stated;
  g_autoptr (InputBytes) bytes = input_bytes_open (path, NULL, NULL, NULL);
  g_autoptr (Container) again = bytes ? container_open (bytes, path, container->track, NULL) : NULL;
  const gint64 measured = again ? measure (again) : 0;
  return MAX (stated, measured);
}
