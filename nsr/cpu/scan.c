/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The pass: block energies and their bounds. search.c has the questions asked of it. */
#include "nsr/cpu/scan.h"

#include "nsr/error.h"
#include "nsr/threads.h"

/* Sizes of a scan's arrays, in blocks. */
typedef struct {
  guint block, core, leaving, history;
  gsize pass, table;
} Plan;

static Plan
plan_scan (guint window, guint cell, guint64 pass)
{
  Plan plan = {.block = MIN (cell, NSR_MAX_BLOCK)};

  /* The bounds are up to two blocks apart, so a window should hold at least two. */
  while (plan.block > NSR_MIN_BLOCK && plan.block > window / 2)
    plan.block /= 2;
  plan.core = MAX (window / plan.block, 1) - 1;
  plan.leaving = window - 1 > (plan.core + 1) * plan.block ? 2 : 1;
  plan.history = MAX (plan.core + plan.leaving, cell / plan.block);
  plan.pass = pass / plan.block + 2;
  /* Room for twice the history makes moving it back cost a constant for each block. */
  plan.table = 2 * (gsize) plan.history + plan.pass + 32;
  return plan;
}

gsize
nsr_scan_size (guint channels, guint window, guint cell, guint64 pass)
{
  Plan plan = plan_scan (window, cell, pass);

  return (plan.table + plan.pass + plan.core + 2) * channels * sizeof (gdouble) +
         plan.pass * sizeof (NsrBounds);
}

gboolean
nsr_scan_init (NsrScan *scan, NsrFormat format, guint channels, guint window, guint cell,
               guint64 pass, GError **error)
{
  Plan plan = plan_scan (window, cell, pass);
  gsize size = nsr_scan_size (channels, window, cell, pass);

  *scan = (NsrScan){
      .kernels = nsr_kernels_get (),
      .threads = 1,
      .window = window,
      .block = plan.block,
      .block_shift = __builtin_ctz (plan.block),
      .core_blocks = plan.core,
      .leaving_blocks = plan.leaving,
      .history_blocks = plan.history,
      .table = nsr_try_alloc (size, "block energies", error),
  };
  if (!scan->table)
    return FALSE;
  nsr_samples_init (&scan->samples, format, channels);
  scan->table_end = scan->table + plan.table * channels;
  scan->round_so_far = scan->table_end;
  scan->round_left = scan->round_so_far + channels;
  scan->cores = scan->round_left + ((gsize) plan.core + 1) * channels;
  scan->bounds = (NsrBounds *) (scan->cores + plan.pass * channels);
  nsr_scan_restart (scan, 0);
  return TRUE;
}

void
nsr_scan_clear (NsrScan *scan)
{
  g_clear_pointer (&scan->table, g_free);
}

void
nsr_scan_restart (NsrScan *scan, guint64 frame)
{
  scan->end = frame;
  scan->first_glide = scan->window < scan->block ? G_MAXUINT64 : frame + scan->window;
  scan->first_block = frame >> scan->block_shift;
  scan->energies = scan->table + (gsize) scan->history_blocks * scan->samples.channels;
  scan->phase = 0;
  memset (scan->table, 0, (scan->energies - scan->table) * sizeof (gdouble));
  memset (scan->round_so_far, 0, (scan->cores - scan->round_so_far) * sizeof (gdouble));
}

/* Points `energies` at the block of the next frame, with room for `blocks` from there. */
NSR_INLINE void
move_table (NsrScan *scan, guint channels, gsize blocks)
{
  const guint64 first_block = scan->end >> scan->block_shift;
  const gsize history = (gsize) scan->history_blocks * channels;

  scan->energies += (first_block - scan->first_block) * channels;
  scan->first_block = first_block;
  if (G_UNLIKELY ((gsize) (scan->table_end - scan->energies) <= blocks * channels)) {
    memmove (scan->table, scan->energies - history, (history + channels) * sizeof (gdouble));
    scan->energies = scan->table + history;
  }
}

typedef struct {
  const NsrScan *scan;
  const guint8 *data;
  gsize blocks;
  gdouble *energies;
} Share;

static gpointer
sum_share (gpointer data)
{
  const Share *share = data;
  const NsrSamples *samples = &share->scan->samples;

  nsr_samples_sum (samples, samples->channels, share->data, share->blocks, share->scan->block,
                   share->energies);
  return NULL;
}

static void
sum_on_threads (const Share *all)
{
  const NsrSamples *samples = &all->scan->samples;
  const gsize block = all->scan->block;
  const guint count = nsr_threads_count (
      all->scan->threads, all->blocks * block * samples->channels * samples->sample_size);
  g_autofree Share *shares = g_new (Share, count);

  for (guint i = 0; i < count; i++) {
    const gsize first = all->blocks * i / count;

    shares[i] =
        (Share){all->scan, all->data + first * block * samples->frame_size,
                all->blocks * (i + 1) / count - first, all->energies + first * samples->channels};
  }
  nsr_threads_run (sum_share, shares, sizeof *shares, count);
}

NSR_INLINE void
sum_blocks (NsrScan *scan, guint channels, gsize frames)
{
  const gsize begun = scan->end & (scan->block - 1);
  const guint8 *data = nsr_samples_at (&scan->samples, scan->end);
  gdouble *energies = scan->energies;
  gsize whole, rest;

  if (begun > 0) {
    const gsize head = MIN (frames, scan->block - begun);
    gdouble added[NSR_MAX_CHANNELS];

    nsr_samples_sum (&scan->samples, channels, data, 1, head, added);
    for (guint c = 0; c < channels; c++)
      *energies++ += added[c];
    data += head * scan->samples.frame_size;
    frames -= head;
  }
  whole = frames >> scan->block_shift;
  rest = frames & (scan->block - 1);
  if (G_UNLIKELY (scan->threads > 1))
    sum_on_threads (&(Share){scan, data, whole, energies});
  else if (whole > 0)
    nsr_samples_sum (&scan->samples, channels, data, whole, scan->block, energies);
  if (rest > 0)
    nsr_samples_sum (&scan->samples, channels, data + (frames - rest) * scan->samples.frame_size, 1,
                     rest, energies + whole * channels);
}

/* Turns the round that ends before `next` into the previous one. */
NSR_INLINE void
end_round (NsrScan *scan, guint channels, const gdouble *next)
{
  const gsize count = (gsize) scan->core_blocks * channels;

  for (guint c = 0; c < channels; c++) {
    gdouble sum = 0;

    for (gsize i = count; i > 0; i -= channels) {
      sum += (next - count)[i - channels + c];
      scan->round_left[i - channels + c] = sum;
    }
  }
}

NSR_INLINE void
bound_blocks (NsrScan *scan, guint channels, gsize blocks, gsize complete)
{
  const guint core_blocks = scan->core_blocks;
  const gboolean block_fits_window = scan->block <= scan->window;
  gdouble so_far[NSR_MAX_CHANNELS];
  guint phase = scan->phase;

  for (guint c = 0; c < channels; c++)
    so_far[c] = scan->round_so_far[c];
  for (gsize block = 0; block < blocks; block++) {
    const gdouble *energies = scan->energies + block * channels;
    gdouble lower = 0, upper = 0;

    for (guint c = 0; c < channels; c++) {
      gdouble core = scan->round_left[phase * channels + c] + so_far[c];
      gdouble inner = core + energies[c];
      gdouble outer = inner + nsr_scan_leaving_energy (scan, energies + c, channels);

      scan->cores[block * channels + c] = core;
      lower = c == 0 ? inner : MAX (lower, inner);
      upper = c == 0 ? outer : MAX (upper, outer);
    }
    scan->bounds[block] = (NsrBounds){block_fits_window ? lower : 0, upper};

    if (block == complete || core_blocks == 0)
      continue;
    if (++phase == core_blocks) {
      end_round (scan, channels, energies + channels);
      phase = 0;
    }
    for (guint c = 0; c < channels; c++)
      so_far[c] = phase == 0 ? 0 : so_far[c] + energies[c];
  }
  for (guint c = 0; c < channels; c++)
    scan->round_so_far[c] = so_far[c];
  scan->phase = phase;
}

/* The default window has a core of one or two blocks. Adding those afresh for each block is less
 * work than the rounds, and is done in vectors. */
NSR_INLINE void
bound_by_short_core (NsrScan *scan, guint channels, gsize blocks, guint core_blocks)
{
  const gdouble *restrict energies = scan->energies;
  gdouble *restrict cores = scan->cores;
  NsrBounds *restrict bounds = scan->bounds;
  const gboolean two_leave = scan->leaving_blocks == 2;

  for (gsize block = 0; block < blocks; block++) {
    gdouble lower = 0, upper = 0;

    for (guint c = 0; c < channels; c++) {
      const gdouble *energy = energies + block * channels + c;
      const gdouble *nearer = energy - (core_blocks + 1) * channels;
      const gdouble core =
          *(energy - channels) + (core_blocks == 2 ? *(energy - 2 * channels) : -0.0);
      const gdouble inner = core + *energy;
      const gdouble outer = inner + (two_leave ? *nearer + *(nearer - channels) : *nearer);

      cores[block * channels + c] = core;
      lower = c == 0 ? inner : MAX (lower, inner);
      upper = c == 0 ? outer : MAX (upper, outer);
    }
    bounds[block] = (NsrBounds){lower, upper};
  }
}

NSR_INLINE void
measure (NsrScan *scan, guint channels, gsize frames)
{
  const gsize span = (scan->end & (scan->block - 1)) + frames;
  const gsize blocks = (span + scan->block - 1) >> scan->block_shift;

  move_table (scan, channels, blocks);
  sum_blocks (scan, channels, frames);
  if (scan->core_blocks == 1)
    bound_by_short_core (scan, channels, blocks, 1);
  else if (scan->core_blocks == 2)
    bound_by_short_core (scan, channels, blocks, 2);
  else
    bound_blocks (scan, channels, blocks, span >> scan->block_shift);
  scan->end += frames;
  scan->exact_block = G_MAXUINT64;
}

void
nsr_scan_measure (NsrScan *scan, gsize frames)
{
  if (scan->samples.channels == 1)
    measure (scan, 1, frames);
  else if (scan->samples.channels == 2)
    measure (scan, 2, frames);
  else
    measure (scan, scan->samples.channels, frames);
}

void
nsr_scan_cells (const NsrScan *scan, guint64 start, guint cell, gsize count, gdouble *energies)
{
  const gssize channels = scan->samples.channels;
  const gssize stride = (cell >> scan->block_shift) * channels;
  const gdouble *blocks =
      scan->energies + (gssize) ((start >> scan->block_shift) - scan->first_block) * channels;

  if (stride == 1) {
    memcpy (energies, blocks, count * sizeof *energies);
    return;
  }
  for (gsize i = 0; i < count; i++, blocks += stride) {
    gdouble loudest = 0;

    for (gssize c = 0; c < channels; c++) {
      gdouble sum = blocks[c];

      for (gssize at = c + channels; at < stride; at += channels)
        sum += blocks[at];
      loudest = MAX (loudest, sum);
    }
    energies[i] = loudest;
  }
}
