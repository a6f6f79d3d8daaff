/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The covers of whole clips on the CPU, under one limit for each clip. A single pass gives both the
 * peak and the hits, where a stream needs two, and planes are read where they lie. */
#include "nsr/clips.h"
#include "nsr/cpu/cpu.h"
#include "nsr/cpu/hits.h"
#include "nsr/decibels.h"
#include "nsr/error.h"
#include "nsr/filter.h"
#include "nsr/limit.h"
#include "nsr/settings.h"

typedef struct {
  NsrClipSource parent;
  NsrShape shape;
  gboolean by_peak, gives_cells;
  gdouble ratio; /* the threshold over the reference */

  NsrScan scan;
  gdouble *cells;
  guint64 longest; /* the clip that these two are set up for */
  GArray *covers;

  NsrClips clips;
  gsize clip; /* the latest that was asked for, and the frames before it */
  guint64 offset;
} Source;

static gboolean
source_run (NsrClipSource *source, const NsrClips *clips, gpointer stream, GError **error)
{
  Source *self = (Source *) source;
  const NsrShape *shape = &self->shape;
  const guint64 longest = nsr_clips_total (clips).longest;

  self->clips = *clips;
  self->clip = self->offset = 0;
  if (longest <= self->longest)
    return TRUE;
  self->longest = 0;
  nsr_scan_clear (&self->scan);
  g_clear_pointer (&self->cells, g_free);
  if (self->gives_cells)
    self->cells = nsr_try_alloc ((longest / shape->cell + 1) * sizeof (gdouble), "cells", error);
  if ((self->gives_cells && !self->cells) ||
      !nsr_scan_init (&self->scan, shape->format, shape->channels, shape->window,
                      self->gives_cells ? shape->cell : NSR_MAX_BLOCK, longest, error))
    return FALSE;
  self->longest = longest;
  return TRUE;
}

static void
add_cover (gpointer data, guint64 first, guint64 last)
{
  const Source *self = data;
  const NsrRegion cover = {NSR_COVER_START (first, self->shape.window), last + 1};

  g_array_append_val (self->covers, cover);
}

static void
measure_clip (Source *self, gsize clip)
{
  const NsrClips *clips = &self->clips;

  if (clip < self->clip)
    self->clip = self->offset = 0;
  while (self->clip < clip)
    self->offset += nsr_clips_step (clips, self->clip++);
  nsr_samples_set_clip (&self->scan.samples, clips, clip, self->offset);
  nsr_scan_restart (&self->scan, 0);
  nsr_scan_measure (&self->scan, nsr_clips_length (clips, clip));
}

/* A clip is analysed only when it is asked for, so memory does not grow with the batch. */
static NsrClipFindings
source_get (NsrClipSource *source, gsize clip)
{
  Source *self = (Source *) source;
  const guint64 frames = nsr_clips_length (&self->clips, clip);
  const gsize cells = self->gives_cells ? frames / self->shape.cell : 0;
  const NsrListener listener = {.on_hits = add_cover, .data = self};
  NsrHitRuns runs = {&self->scan, &listener, source->look_back + source->bridge, NSR_NO_HIT};
  gdouble threshold;

  if (frames == 0)
    return (NsrClipFindings){0};
  measure_clip (self, clip);
  threshold = self->ratio * (self->by_peak ? nsr_scan_peak (&self->scan, 0) : self->shape.window);
  g_array_set_size (self->covers, 0);
  nsr_hit_runs_report (&runs, 0, frames, NSR_LIMIT (threshold, self->shape.window));
  if (cells > 0)
    nsr_scan_cells (&self->scan, 0, self->shape.cell, cells, self->cells);
  return (NsrClipFindings){(gpointer) self->covers->data, self->covers->len, self->cells, cells};
}

static void
source_free (NsrClipSource *source)
{
  Source *self = (Source *) source;

  nsr_scan_clear (&self->scan);
  g_free (self->cells);
  g_array_unref (self->covers);
  g_free (self);
}

NsrClipSource *
nsr_cpu_clip_source_new (const NsrSettings *settings, GError **error)
{
  Source *self;

  /* These alter the audio on its way, which a stream does in parts that stay in the cache. */
  if (nsr_settings_is_automatic (settings) || nsr_filter_alters (settings))
    return NULL;
  self = g_new0 (Source, 1);
  self->parent = (NsrClipSource){
      .run = source_run, .get = source_get, .free = source_free, .look_back = settings->window - 1};
  self->shape = nsr_settings_get_shape (settings);
  self->by_peak = settings->reference == NSR_REFERENCE_PEAK;
  self->gives_cells = settings->max_region > 0;
  self->ratio = nsr_power_from_db (nsr_settings_get_fixed_threshold (settings));
  self->covers = g_array_new (FALSE, FALSE, sizeof (NsrRegion));
  return &self->parent;
}
