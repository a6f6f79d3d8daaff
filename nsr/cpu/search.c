/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The questions asked of a pass: hits and the peak. */
#include "nsr/cpu/scan.h"

static guint64
block_start (const NsrScan *scan, guint64 block)
{
  return block << scan->block_shift;
}

static guint64
block_end (const NsrScan *scan, guint64 block)
{
  return MIN (block_start (scan, block + 1), scan->end);
}

static NsrBounds *
block_bounds (const NsrScan *scan, guint64 block)
{
  return &scan->bounds[block - scan->first_block];
}

static gdouble
slide_channel (NsrScan *scan, guint64 block, guint channel, gdouble core)
{
  const gint64 start = (gint64) block_start (scan, block);
  const gsize frames = block_end (scan, block) - start;
  const gsize n_leaving = scan->window - 1 - scan->core_blocks * scan->block;
  const gboolean is_short = scan->window < scan->block;
  _Alignas(64) gdouble leaving[3 * NSR_MAX_BLOCK + NSR_SLIDE_PAD];
  gdouble *entering = leaving + (is_short ? n_leaving : 2 * NSR_MAX_BLOCK + NSR_SLIDE_PAD);

  nsr_samples_square (&scan->samples, channel, start - (scan->window - 1), n_leaving, leaving);
  nsr_samples_square (&scan->samples, channel, start, frames, entering);
  if (frames < scan->block)
    memset (entering + frames, 0, (scan->block - frames) * sizeof *entering);
  if (is_short)
    return scan->kernels->slide_short (leaving, scan->window, scan->exact);
  return scan->kernels->slide_long (leaving, n_leaving, core, entering, scan->block, scan->exact);
}

/* The second level of bounds: lowers the upper ones of `count` blocks to just above their highest
 * window, and returns an energy just below that. Where it cannot, it returns 0. */
static gdouble
narrow (NsrScan *scan, guint64 block, guint count)
{
  const guint channels = scan->samples.channels;
  const guint64 start = block_start (scan, block);
  const gsize row = (block - scan->first_block) * channels,
              uneven = scan->window & (scan->block - 1);
  NsrBounds *bounds = block_bounds (scan, block);
  NsrGlide glides[NSR_MAX_CHANNELS];
  gdouble passing = 0, highest = 0, last = 0, error;

  if (start < scan->first_glide || !nsr_samples_can_glide (&scan->samples))
    return 0;

  /* The window before the block's first is the core, a whole block, and a part of another. */
  const gdouble *energies = scan->energies + row;
  const gdouble *beyond_core = energies - ((gsize) scan->core_blocks + 1) * channels;

  for (guint c = 0; c < channels; c++)
    glides[c] = (NsrGlide){beyond_core[c], 0};
  if (uneven > 0)
    nsr_samples_add_energies (&scan->samples, start - scan->window, uneven, glides);
  for (guint c = 0; c < channels; c++) {
    passing += glides[c].energy;
    glides[c].energy += scan->cores[row + c];
  }
  for (gsize i = 0; i < (gsize) count * channels; i++)
    passing += energies[i] + (i >= channels ? beyond_core[i] : 0);
  nsr_samples_glide (&scan->samples, start, block_end (scan, block + count - 1) - start,
                     scan->window, glides);
  for (guint c = 0; c < channels; c++) {
    highest = MAX (highest, glides[c].highest);
    last += glides[c].energy;
  }
  if (!isfinite (last))
    return 0;
  error = passing * NSR_GLIDE_ERROR + highest * 1e-12 + NSR_GLIDE_FLOOR;
  for (guint i = 0; i < count; i++)
    bounds[i].all_at_most = MIN (bounds[i].all_at_most, highest + error);
  return highest - error;
}

static gboolean
straddles (const NsrScan *scan, guint64 block, gdouble limit)
{
  return block_bounds (scan, block)->all_at_most >= limit &&
         block_bounds (scan, block)->last_at_least < limit;
}

/* How many blocks in a row, up to those of one glide, straddle `limit` from `block` on. */
static guint
count_straddling (const NsrScan *scan, guint64 block, gint direction, gdouble limit)
{
  guint count = 1;

  for (block += direction; count < NSR_GLIDE_BLOCKS; block += direction, count++)
    if (block - scan->first_block > ((scan->end - 1) >> scan->block_shift) - scan->first_block ||
        !straddles (scan, block, limit))
      break;
  return count;
}

/* Whether the bounds, narrowed if need be, let a window of `block` reach `limit`. The blocks that
 * the search comes to next are narrowed with it, which costs little more. */
static inline gboolean
may_reach (NsrScan *scan, guint64 block, gint direction, gdouble limit)
{
  if (straddles (scan, block, limit) && block != scan->exact_block) {
    const guint count = count_straddling (scan, block, direction, limit);

    if (narrow (scan, direction > 0 ? block : block + 1 - count, count) >= limit && count > 1)
      narrow (scan, block, 1);
  }
  return block_bounds (scan, block)->all_at_most >= limit;
}

/* Works out `exact` for `block`, and tells whether any of its windows reaches `limit`. */
static gboolean
examine (NsrScan *scan, guint64 block, gdouble limit)
{
  const guint channels = scan->samples.channels;
  const gsize row = (block - scan->first_block) * channels;

  if (scan->exact_block == block && scan->exact_limit <= limit)
    return scan->exact_highest >= limit;
  scan->exact_block = block;
  scan->exact_limit = limit;
  scan->exact_highest = 0;
  memset (scan->exact, 0, scan->block * sizeof *scan->exact);
  for (guint c = 0; c < channels; c++) {
    const gdouble core = scan->cores[row + c], *energy = scan->energies + row + c;

    if (core + *energy + nsr_scan_leaving_energy (scan, energy, channels) >= limit)
      scan->exact_highest = slide_channel (scan, block, c, core);
  }
  return scan->exact_highest >= limit;
}

guint64
nsr_scan_first_hit (NsrScan *scan, guint64 from, guint64 to, gdouble limit)
{
  for (guint64 block = from >> scan->block_shift; block_start (scan, block) < to; block++) {
    const guint64 start = block_start (scan, block), end = MIN (to, start + scan->block);

    if (!may_reach (scan, block, 1, limit) || !examine (scan, block, limit))
      continue;
    for (guint64 frame = MAX (from, start); frame < end; frame++)
      if (scan->exact[frame - start] >= limit)
        return frame;
  }
  return NSR_NO_HIT;
}

guint64
nsr_scan_last_hit (NsrScan *scan, guint64 from, guint64 to, gdouble limit)
{
  for (guint64 end = to, start; end > from; end = start) {
    const guint64 block = (end - 1) >> scan->block_shift;
    const NsrBounds *bounds = block_bounds (scan, block);

    start = block_start (scan, block);
    if (!may_reach (scan, block, -1, limit))
      continue;
    if (bounds->last_at_least >= limit && end == block_end (scan, block))
      return end - 1;
    if (!examine (scan, block, limit))
      continue;
    for (guint64 frame = end; frame-- > MAX (from, start);)
      if (scan->exact[frame - start] >= limit)
        return frame;
  }
  return NSR_NO_HIT;
}

void
nsr_scan_bound_peak (const NsrScan *scan, gdouble *at_least, gdouble *at_most)
{
  gdouble lower = 0, upper = 0;

  for (guint64 block = scan->first_block; block_start (scan, block) < scan->end; block++) {
    const NsrBounds *bounds = block_bounds (scan, block);

    upper = MAX (upper, bounds->all_at_most);
    if (bounds->last_at_least > lower && bounds->all_at_most < INFINITY)
      lower = bounds->last_at_least;
  }
  *at_least = lower;
  *at_most = upper;
}

void
nsr_scan_narrow_peak (NsrScan *scan, gdouble *at_least, gdouble *at_most)
{
  gdouble lower = *at_least, upper = lower;

  for (guint64 block = scan->first_block; block_start (scan, block) < scan->end;) {
    guint count = 1;

    if (block_bounds (scan, block)->all_at_most > lower) {
      count = count_straddling (scan, block, 1, lower);
      const gdouble highest = narrow (scan, block, count);

      lower = MAX (lower, highest);
      for (guint i = 0; i < count; i++)
        upper = MAX (upper, block_bounds (scan, block + i)->all_at_most);
    }
    block += count;
  }
  *at_least = lower;
  *at_most = upper;
}

gdouble
nsr_scan_peak (NsrScan *scan, gdouble at_least)
{
  gdouble peak, at_most;

  nsr_scan_bound_peak (scan, &peak, &at_most);
  peak = MAX (peak, at_least);
  if (at_most <= peak)
    return peak;
  nsr_scan_narrow_peak (scan, &peak, &at_most);
  for (guint64 block = scan->first_block; block_start (scan, block) < scan->end; block++) {
    const gsize frames = block_end (scan, block) - block_start (scan, block);

    if (block_bounds (scan, block)->all_at_most <= peak || !examine (scan, block, peak))
      continue;
    if (scan->exact_highest < INFINITY) {
      peak = scan->exact_highest;
      continue;
    }
    for (gsize i = 0; i < frames; i++)
      if (scan->exact[i] > peak && scan->exact[i] < INFINITY)
        peak = scan->exact[i];
  }
  return peak;
}
