/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/level/offset.h"

#include <stdlib.h>

#include "nsr/level/subtract.h"

static gint
compare_values (gconstpointer a, gconstpointer b)
{
  const gdouble left = *(const gdouble *) a, right = *(const gdouble *) b;

  return (left > right) - (left < right);
}

/* The offset that these probes call for, given that the present one is wrong. */
static gdouble
find_offset (gdouble *values, gboolean mean_dominates)
{
  if (!mean_dominates)
    return 0;
  /* Pulses that rise from zero are sound, and would vanish, since zeros stay zeros. */
  for (guint i = 1; i < NSR_PROBES; i++)
    if (values[i] == 0 && values[i - 1] != 0)
      return 0;
  qsort (values, NSR_PROBES, sizeof *values, compare_values);
  return values[NSR_PROBES / 2];
}

/* An offset is wrong if it leaves over twice the energy that the probes' own mean would. Sound
 * alone does that about once in 10^5 groups, and the next quiet group mends it. */
NSR_INLINE gboolean
follow_channel (NsrFormat format, const guint8 *probes, gsize frame_size, gdouble *offset)
{
  const gdouble present = *offset;
  gdouble values[NSR_PROBES], sums[4] = {0}, squares[4] = {0}, sum, energy, left, varying;

  for (guint i = 0; i < NSR_PROBES; i++)
    values[i] = nsr_sample_units (format, probes + i * frame_size);
  for (guint i = 0; i < NSR_PROBES; i += 4)
    for (guint lane = 0; lane < 4; lane++) {
      sums[lane] += values[i + lane];
      squares[lane] += values[i + lane] * values[i + lane];
    }
  sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
  left = energy = (squares[0] + squares[2]) + (squares[1] + squares[3]);
  varying = energy - sum * sum / NSR_PROBES;
  if (present != 0) {
    left = 0;
    for (guint i = 0; i < NSR_PROBES; i++)
      left += values[i] == 0 ? 0 : (values[i] - present) * (values[i] - present);
  }
  if (G_LIKELY (!(left > 2 * varying && left > 0)))
    return FALSE;
  *offset = find_offset (values, energy > 2 * varying);
  return *offset != present;
}

NSR_INLINE gboolean
follow (NsrFormat format, guint channels, const guint8 *probes, gdouble *offsets)
{
  const gsize size = nsr_sample_size (format);
  gboolean changed = FALSE;

  if (channels == 1)
    return follow_channel (format, probes, size, offsets);
  for (guint c = 0; c < channels; c++)
    changed |= follow_channel (format, probes + c * size, channels * size, offsets + c);
  return changed;
}

gboolean
nsr_offsets_follow (NsrFormat format, guint channels, const guint8 *probes, gdouble *offsets)
{
#define FOLLOW(name)                                                                               \
  case NSR_FORMAT_##name:                                                                          \
    return follow (NSR_FORMAT_##name, channels, probes, offsets);
  switch (format) {
    NSR_FOR_EACH_FORMAT (FOLLOW)
  }
  return FALSE;
}

void
nsr_offset_finder_init (NsrOffsetFinder *finder, const NsrShape *shape)
{
  const gsize frame_size = nsr_sample_size (shape->format) * shape->channels;

  *finder = (NsrOffsetFinder){.shape = *shape,
                              .frame_size = frame_size,
                              .probes = g_malloc (NSR_PROBES * frame_size),
                              .offsets = g_new0 (gdouble, shape->channels)};
  for (guint i = 0; i < NSR_PROBES; i++)
    finder->places[i] = i * shape->cell + NSR_PROBE_PLACE (i, shape->cell);
}

void
nsr_offset_finder_clear (NsrOffsetFinder *finder)
{
  g_clear_pointer (&finder->probes, g_free);
  g_clear_pointer (&finder->offsets, g_free);
}

static guint64
group_frames (const NsrOffsetFinder *finder)
{
  return (guint64) NSR_PROBES * finder->shape.cell;
}

NSR_INLINE void
copy_probes (NsrOffsetFinder *finder, const guint8 *data, guint64 end, gsize frame_size)
{
  const guint64 start = finder->position;
  guint8 *probes = finder->probes;
  guint count = finder->n_probes;

  for (; count < NSR_PROBES && finder->places[count] < end; count++)
    if (data)
      memcpy (probes + count * frame_size, data + (finder->places[count] - start) * frame_size,
              frame_size);
    else
      memset (probes + count * frame_size, nsr_silent_byte (finder->shape.format), frame_size);
  finder->n_probes = count;
  finder->position = end;
}

/* Takes frames within one group. The usual frame sizes are constants, which spares a call each. */
NSR_INLINE void
gather (NsrOffsetFinder *finder, const guint8 *data, guint64 frames)
{
  const guint64 end = finder->position + frames;

  if (data && finder->frame_size == 2)
    copy_probes (finder, data, end, 2);
  else if (data && finder->frame_size == 4)
    copy_probes (finder, data, end, 4);
  else if (data && finder->frame_size == 8)
    copy_probes (finder, data, end, 8);
  else
    copy_probes (finder, data, end, finder->frame_size);
}

static gboolean
end_group (NsrOffsetFinder *finder)
{
  finder->position = finder->n_probes = 0;
  return nsr_offsets_follow (finder->shape.format, finder->shape.channels, finder->probes,
                             finder->offsets);
}

/* A group that is all silence changes nothing. */
static gboolean
add_silence (NsrOffsetFinder *finder, guint64 frames)
{
  const guint64 group = group_frames (finder), first = MIN (frames, group - finder->position);
  gboolean changed;

  gather (finder, NULL, first);
  changed = finder->position == group && end_group (finder);
  gather (finder, NULL, (frames - first) % group);
  return changed;
}

gboolean
nsr_offset_finder_add (NsrOffsetFinder *finder, const guint8 *data, guint64 *frames)
{
  const guint64 group = group_frames (finder);

  if (!data)
    return add_silence (finder, *frames);
  for (guint64 done = 0; done < *frames;) {
    const guint64 part = MIN (*frames - done, group - finder->position);

    gather (finder, data + done * finder->frame_size, part);
    done += part;
    if (finder->position == group && end_group (finder)) {
      *frames = done;
      return TRUE;
    }
  }
  return FALSE;
}

void
nsr_offset_finder_start (NsrOffsetFinder *finder, guint64 frame)
{
  memset (finder->offsets, 0, finder->shape.channels * sizeof *finder->offsets);
  finder->position = finder->n_probes = 0;
  gather (finder, NULL, frame % group_frames (finder));
}

void
nsr_offset_finder_open (NsrOffsetFinder *finder, const guint8 *data, gsize frames)
{
  nsr_offset_finder_start (finder, 0);
  if (frames < group_frames (finder))
    return;
  gather (finder, data, group_frames (finder));
  end_group (finder);
}
