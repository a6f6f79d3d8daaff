/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/level/automatic.h"

#include "nsr/error.h"

void
nsr_automatic_init (NsrAutomatic *automatic, const NsrShape *shape)
{
  const NsrFormatKernels *kernels = &nsr_kernels_get ()->formats[shape->format];

  *automatic = (NsrAutomatic){
      .shape = *shape, .block_energies = kernels->block_energies[MIN (shape->channels, 3) - 1]};
  nsr_prober_init (&automatic->prober, shape);
  nsr_subtractor_init (&automatic->subtractor, shape);
}

void
nsr_automatic_clear (NsrAutomatic *automatic)
{
  nsr_prober_clear (&automatic->prober);
  nsr_subtractor_clear (&automatic->subtractor);
  g_clear_pointer (&automatic->held, g_free);
}

static void
use_offsets (NsrAutomatic *automatic)
{
  if (automatic->prober.has_offsets)
    nsr_subtractor_set (&automatic->subtractor, automatic->prober.offsets);
}

void
nsr_automatic_start (NsrAutomatic *automatic, const NsrSettings *settings, guint64 frame)
{
  const NsrShape *shape = &automatic->shape;

  nsr_tracker_start (&automatic->tracker, settings->rate, shape->cell, shape->window,
                     settings->live);
  nsr_prober_start (&automatic->prober, frame);
  use_offsets (automatic);
  automatic->held_frames = 0;
}

gsize
nsr_automatic_get_opening (const NsrAutomatic *automatic)
{
  return (gsize) automatic->tracker.opening_cells * automatic->shape.cell;
}

gboolean
nsr_automatic_hold (NsrAutomatic *automatic, const NsrAudio *audio, GError **error)
{
  const gsize frame_size = nsr_audio_frame_size (audio);
  guint8 *end;

  if (!automatic->held)
    automatic->held = nsr_try_alloc (nsr_automatic_get_opening (automatic) * frame_size,
                                     "the opening of the stream", error);
  if (!automatic->held)
    return FALSE;
  end = automatic->held + automatic->held_frames * frame_size;
  if (audio->data)
    memcpy (end, audio->data, audio->frames * frame_size);
  else
    memset (end, nsr_silent_byte (audio->format), audio->frames * frame_size);
  automatic->held_frames += audio->frames;
  return TRUE;
}

/* Returns the frames taken, as nsr_prober_add() does. */
NSR_INLINE guint64
probe (NsrAutomatic *automatic, const guint8 *data, guint64 frames)
{
  if (G_UNLIKELY (nsr_prober_add (&automatic->prober, data, &frames)))
    use_offsets (automatic);
  return frames;
}

/* Takes as many of `frames` as it can at once, and returns them without their offsets. */
NSR_INLINE const guint8 *
correct (NsrAutomatic *automatic, const guint8 *data, guint64 *frames)
{
  NsrSubtractor *subtractor = &automatic->subtractor;
  const guint8 *corrected = data;

  /* Subtracting comes first, since it fetches the audio in order. */
  if (G_UNLIKELY (automatic->prober.has_offsets)) {
    *frames =
        MIN (*frames, MIN (subtractor->most_frames, nsr_prober_get_rest (&automatic->prober)));
    corrected = nsr_subtractor_run (subtractor, data, *frames);
  }
  *frames = probe (automatic, data, *frames);
  return corrected;
}

gboolean
nsr_automatic_feed (NsrAutomatic *automatic, NsrEngine *engine, const guint8 *data, gsize frames,
                    GError **error)
{
  /* Where it can, the engine goes first: it fetches the audio faster than scattered probes do. */
  if (!automatic->prober.has_offsets && frames <= nsr_prober_get_rest (&automatic->prober)) {
    const gboolean fed = frames == 0 || engine->feed (engine, data, frames, error);

    probe (automatic, data, frames);
    return fed;
  }
  while (frames > 0) {
    guint64 part = frames;
    const guint8 *corrected = correct (automatic, data, &part);

    if (!engine->feed (engine, corrected, part, error))
      return FALSE;
    data += part * automatic->prober.frame_size;
    frames -= part;
  }
  return TRUE;
}

void
nsr_automatic_add_hole (NsrAutomatic *automatic, guint64 frames)
{
  probe (automatic, NULL, frames);
}

/* The energies of cells as an engine reports them. So few are not worth a GPU's while. */
static void
measure_cells (const NsrAutomatic *automatic, const guint8 *data, gsize count, gdouble *energies)
{
  const NsrShape *shape = &automatic->shape;
  const guint channels = shape->channels, block = MIN (shape->cell, NSR_MAX_BLOCK);
  const gsize block_size = nsr_sample_size (shape->format) * channels * block;

  if (channels == 1 && block == shape->cell) {
    automatic->block_energies (data, count, block, 1, energies);
    return;
  }
  for (gsize i = 0; i < count; i++) {
    gdouble sums[NSR_MAX_CHANNELS], more[NSR_MAX_CHANNELS];

    memset (sums, 0, channels * sizeof *sums);
    for (guint done = 0; done < shape->cell; done += block, data += block_size) {
      automatic->block_energies (data, 1, block, channels, more);
      for (guint c = 0; c < channels; c++)
        sums[c] += more[c];
    }
    energies[i] = 0;
    for (guint c = 0; c < channels; c++)
      energies[i] = MAX (energies[i], sums[c]);
  }
}

static void
rewind_offsets (NsrAutomatic *automatic, const guint8 *data, gsize frames)
{
  nsr_prober_open (&automatic->prober, data, frames);
  use_offsets (automatic);
}

void
nsr_automatic_open (NsrAutomatic *automatic, const guint8 *data, gsize frames)
{
  const gsize cell = automatic->shape.cell, cells = frames / cell;
  gdouble energies[NSR_MAX_OPENING_CELLS];

  rewind_offsets (automatic, data, frames);
  for (gsize done = 0; done < cells;) {
    guint64 part = (cells - done) * cell;
    const guint8 *corrected =
        correct (automatic, data + done * cell * automatic->prober.frame_size, &part);

    measure_cells (automatic, corrected, part / cell, energies + done);
    done += part / cell;
  }
  nsr_tracker_open (&automatic->tracker, energies, cells);
  rewind_offsets (automatic, data, frames);
}
