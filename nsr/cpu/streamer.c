/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A stream on the CPU. */
#include "nsr/cpu/cpu.h"

#include "nsr/cpu/hits.h"
#include "nsr/error.h"

/* A pass is short enough that the blocks it takes a second look at are still in the cache. */
#define PASS_BYTES (64 * 1024)
#define MAX_PASS_CELLS 128

typedef struct {
  NsrEngine parent;
  NsrFormat format;
  guint cell_shift;
  gsize pass;
  NsrHitRuns runs;
  NsrScan scan;
} CpuEngine;

/* The first of `limits` from `at` on that differs from `limit`, or `count`. Changes are rare, and
 * limits are positive, so their bits are compared, four at a time. */
static gsize
next_change (const gdouble *limits, gsize at, gsize count, gdouble limit)
{
  const guint64 bits = NSR_LOAD (guint64, &limit);

  for (; at + 4 <= count; at += 4) {
    guint64 differences = 0;

    for (gsize i = 0; i < 4; i++)
      differences |= NSR_LOAD (guint64, limits + at + i) ^ bits;
    if (differences)
      break;
  }
  while (at < count && limits[at] == limit)
    at++;
  return at;
}

static void
report_pass (CpuEngine *self, guint64 from, guint64 to)
{
  NsrEngine *engine = &self->parent;
  const guint64 first_cell = from >> self->cell_shift;
  const gsize cells = (to >> self->cell_shift) - first_cell;
  gdouble energies[MAX_PASS_CELLS], limits[MAX_PASS_CELLS];
  const gboolean adaptive = engine->seek == NSR_SEEK_ADAPTIVE_HITS;

  if (cells > 0) {
    nsr_scan_cells (&self->scan, first_cell << self->cell_shift, 1U << self->cell_shift, cells,
                    energies);
    engine->listener.on_cells (engine->listener.data, energies, cells, adaptive ? limits : NULL);
  }
  for (gsize i = 0; adaptive && (i = next_change (limits, i, cells, engine->limit)) < cells; i++) {
    const guint64 change = (first_cell + i + 1) << self->cell_shift;

    nsr_hit_runs_report (&self->runs, from, change, engine->limit);
    engine->limit = limits[i];
    from = change;
  }
  nsr_hit_runs_report (&self->runs, from, to, engine->limit);
}

static void
analyse (CpuEngine *self, const guint8 *data, gsize frames)
{
  NsrEngine *engine = &self->parent;
  const guint64 end = engine->analysed + frames;

  self->scan.samples.data = data;
  self->runs.reach = engine->reach;
  while (engine->analysed < end) {
    const gsize pass = MIN (end - engine->analysed, self->pass);

    nsr_scan_measure (&self->scan, pass);
    if (engine->seek == NSR_SEEK_PEAK)
      engine->peak = nsr_scan_peak (&self->scan, engine->peak);
    else
      report_pass (self, engine->analysed, engine->analysed + pass);
    engine->analysed += pass;
  }
  nsr_samples_retire (&self->scan.samples, frames);
}

static void
analyse_silence (CpuEngine *self, gsize frames)
{
  guint8 silence[4 * NSR_MAX_CHANNELS * sizeof (gdouble)];
  const gsize part = sizeof silence / self->scan.samples.frame_size;

  memset (silence, nsr_silent_byte (self->format), sizeof silence);
  for (gsize done = 0; done < frames; done += part)
    analyse (self, silence, MIN (part, frames - done));
}

static gboolean
cpu_feed (NsrEngine *engine, const guint8 *data, gsize frames, GError **error)
{
  if (data)
    analyse ((CpuEngine *) engine, data, frames);
  else
    analyse_silence ((CpuEngine *) engine, frames);
  return TRUE;
}

static gboolean
cpu_flush (NsrEngine *engine, GError **error)
{
  /* The owner may lengthen the reach next, which must not join up with an earlier hit. */
  ((CpuEngine *) engine)->runs.last_hit = NSR_NO_HIT;
  return TRUE;
}

static void
cpu_reset (NsrEngine *engine)
{
  CpuEngine *self = (CpuEngine *) engine;

  engine->analysed = 0;
  engine->peak = 0;
  self->runs.last_hit = NSR_NO_HIT;
  self->scan.samples.data_start = 0;
  nsr_scan_restart (&self->scan, 0);
}

static void
cpu_free (NsrEngine *engine)
{
  CpuEngine *self = (CpuEngine *) engine;

  g_free (self->scan.samples.ring);
  nsr_scan_clear (&self->scan);
  g_free (self);
}

NsrEngine *
nsr_cpu_engine_new (const NsrShape *shape, guint device, guint64 batch, GError **error)
{
  CpuEngine *self = g_new0 (CpuEngine, 1);
  NsrSamples *samples = &self->scan.samples;
  const gsize cell_size = nsr_sample_size (shape->format) * shape->channels * shape->cell;

  self->parent =
      (NsrEngine){.feed = cpu_feed, .flush = cpu_flush, .reset = cpu_reset, .free = cpu_free};
  self->format = shape->format;
  self->cell_shift = __builtin_ctz (shape->cell);
  self->pass = CLAMP (PASS_BYTES / cell_size, 1, MAX_PASS_CELLS) * shape->cell;
  self->runs = (NsrHitRuns){&self->scan, &self->parent.listener, 0, NSR_NO_HIT};
  if (nsr_scan_init (&self->scan, shape->format, shape->channels, shape->window, shape->cell,
                     self->pass, error)) {
    samples->ring_frames = (gsize) shape->window + self->scan.block;
    samples->ring = nsr_try_alloc (samples->ring_frames * samples->frame_size, "the window", error);
  }
  if (!samples->ring) {
    cpu_free (&self->parent);
    return NULL;
  }
  return &self->parent;
}
