/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/level/prober.h"

#include "nsr/level/units.h"

/* After each run of this many probes, a group is asked whether it needs the rest. */
#define RUN_PROBES 4
/* In a long feed, a group's first probes are fetched this many groups early. */
#define GROUPS_AHEAD 4

void
nsr_prober_init (NsrProber *prober, const NsrShape *shape)
{
  const gsize frame_size = nsr_sample_size (shape->format) * shape->channels;

  *prober = (NsrProber){.shape = *shape,
                        .frame_size = frame_size,
                        .probes = g_malloc (NSR_PROBES * frame_size),
                        .offsets = g_new0 (NsrOffset, shape->channels)};
  for (guint i = 0; i < NSR_PROBES; i++)
    prober->places[i] = i * shape->cell + NSR_PROBE_PLACE (i, shape->cell);
}

void
nsr_prober_clear (NsrProber *prober)
{
  g_clear_pointer (&prober->probes, g_free);
  g_clear_pointer (&prober->offsets, g_free);
}

static guint64
group_frames (const NsrProber *prober)
{
  return (guint64) NSR_PROBES * prober->shape.cell;
}

/* Whether a run of probes rules out any change, which spares nearly all the work on ordinary audio.
 * Their signs are random, so nothing here branches on them. */
NSR_INLINE gboolean
is_plain (NsrFormat format, guint channels, const guint8 *run)
{
  const gsize size = nsr_sample_size (format);
  gboolean plain = TRUE;

  for (guint c = 0; c < channels; c++) {
    gboolean above = FALSE, below = FALSE;

    for (gsize i = 0; i < RUN_PROBES; i++) {
      const gdouble value = nsr_sample_units (format, run + (i * channels + c) * size);

      above |= value > 0;
      below |= value < 0;
    }
    plain &= above & below;
  }
  return plain;
}

NSR_INLINE void
copy_probes (NsrFormat format, guint channels, NsrProber *prober, const guint8 *data, guint64 end)
{
  const gsize frame_size = nsr_sample_size (format) * channels;
  const guint64 start = prober->position;
  guint8 *probes = prober->probes;
  guint count = prober->n_probes;

  while (count < NSR_PROBES && prober->places[count] < end) {
    if (data)
      memcpy (probes + count * frame_size, data + (prober->places[count] - start) * frame_size,
              frame_size);
    else
      memset (probes + count * frame_size, nsr_silent_byte (format), frame_size);
    if (++count % RUN_PROBES == 0 && !prober->has_offsets &&
        is_plain (format, channels, probes + (count - RUN_PROBES) * frame_size)) {
      prober->is_plain = TRUE;
      break;
    }
  }
  prober->n_probes = count;
}

/* The usual kinds of audio get code of their own. */
static void
read_probes (NsrProber *prober, const guint8 *data, guint64 end)
{
  const NsrFormat format = prober->shape.format;
  const guint channels = prober->shape.channels;

  if (format == NSR_FORMAT_S16 && channels == 1)
    copy_probes (NSR_FORMAT_S16, 1, prober, data, end);
  else if (format == NSR_FORMAT_S16 && channels == 2)
    copy_probes (NSR_FORMAT_S16, 2, prober, data, end);
  else if (format == NSR_FORMAT_F32 && channels == 1)
    copy_probes (NSR_FORMAT_F32, 1, prober, data, end);
  else if (format == NSR_FORMAT_F32 && channels == 2)
    copy_probes (NSR_FORMAT_F32, 2, prober, data, end);
  else
    copy_probes (format, channels, prober, data, end);
}

/* Takes frames within one group. */
NSR_INLINE void
gather (NsrProber *prober, const guint8 *data, guint64 frames)
{
  if (!prober->is_plain)
    read_probes (prober, data, prober->position + frames);
  prober->position += frames;
}

static void
start_group (NsrProber *prober)
{
  prober->position = prober->n_probes = 0;
  prober->is_plain = FALSE;
}

static gboolean
end_group (NsrProber *prober)
{
  const gboolean changed =
      !prober->is_plain && nsr_offsets_follow (prober->shape.format, prober->shape.channels,
                                               prober->probes, prober->offsets);

  if (changed) {
    prober->has_offsets = FALSE;
    for (guint c = 0; c < prober->shape.channels; c++)
      prober->has_offsets |= prober->offsets[c].value != 0;
  }
  start_group (prober);
  return changed;
}

/* A group that is all silence changes nothing. */
static gboolean
add_silence (NsrProber *prober, guint64 frames)
{
  const guint64 group = group_frames (prober), first = MIN (frames, group - prober->position);
  gboolean changed;

  gather (prober, NULL, first);
  changed = prober->position == group && end_group (prober);
  gather (prober, NULL, (frames - first) % group);
  return changed;
}

gboolean
nsr_prober_add (NsrProber *prober, const guint8 *data, guint64 *frames)
{
  const guint64 group = group_frames (prober);

  if (!data)
    return add_silence (prober, *frames);
  for (guint64 done = 0; done < *frames;) {
    const guint64 part = MIN (*frames - done, group - prober->position);

    gather (prober, data + done * prober->frame_size, part);
    done += part;
    if (*frames - done > (GROUPS_AHEAD + 1) * group)
      for (guint i = 0; i < RUN_PROBES; i++)
        __builtin_prefetch (data +
                            (done + GROUPS_AHEAD * group + prober->places[i]) * prober->frame_size);
    if (prober->position == group && end_group (prober)) {
      *frames = done;
      return TRUE;
    }
  }
  return FALSE;
}

void
nsr_prober_start (NsrProber *prober, guint64 frame)
{
  memset (prober->offsets, 0, prober->shape.channels * sizeof *prober->offsets);
  prober->has_offsets = FALSE;
  start_group (prober);
  gather (prober, NULL, frame % group_frames (prober));
}

void
nsr_prober_open (NsrProber *prober, const guint8 *data, gsize frames)
{
  nsr_prober_start (prober, 0);
  if (frames < group_frames (prober))
    return;
  gather (prober, data, group_frames (prober));
  end_group (prober);
}

gboolean
nsr_prober_finds_offset (const NsrShape *shape, const guint8 *data, gsize frames)
{
  NsrProber prober;
  gboolean found;

  nsr_prober_init (&prober, shape);
  nsr_prober_open (&prober, data, frames);
  found = prober.has_offsets;
  nsr_prober_clear (&prober);
  return found;
}
