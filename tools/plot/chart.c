/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "chart.h"

#include <math.h>
#include <nsr/nsr.h>

#define LEFT 64
#define RIGHT (CHART_WIDTH - 36)
#define WAVE_TOP 84
#define WAVE_BOTTOM 244
#define LEVEL_TOP 262
#define LEVEL_BOTTOM (CHART_HEIGHT - 36)
#define DB_TICK 20

typedef enum {
  PAPER = 0xffffff,
  INK = 0x1f2933,
  FAINT_INK = 0x66727f,
  GRID = 0xd5dae0,
  SILENCE_GROUND = 0xf4f5f7,
  SILENCE = 0x8c97a3,
  SOUND_GROUND = 0xdcebfb,
  SOUND = 0x1f68b8,
  THRESHOLD = 0xd9480f,
} Colour;

typedef struct {
  cairo_t *cr;
  const Chart *chart;
  gdouble amplitude; /* at the waveform's edge */
  gdouble top_db, bottom_db;
} Canvas;

/* A height in the picture for each column. */
typedef gdouble (*Curve) (const Canvas *canvas, const Column *column);

static void
set_colour (cairo_t *cr, Colour colour)
{
  cairo_set_source_rgb (cr, (colour >> 16) / 255.0, (colour >> 8 & 0xff) / 255.0,
                        (colour & 0xff) / 255.0);
}

/* `anchor` is 0 if `x` is the text's left end, and 1 if it is its right. Returns its width. */
static gdouble G_GNUC_PRINTF (5, 6)
    draw_text (cairo_t *cr, gdouble x, gdouble y, gdouble anchor, const gchar *format, ...)
{
  va_list args;
  va_start (args, format);
  g_autofree gchar *text = g_strdup_vprintf (format, args);
  va_end (args);
  cairo_text_extents_t extents;
  cairo_text_extents (cr, text, &extents);
  cairo_move_to (cr, x - anchor * extents.x_advance, y);
  cairo_show_text (cr, text);
  cairo_new_path (cr);
  return extents.x_advance;
}

static void
draw_grid_line (cairo_t *cr, gdouble x, gdouble y, gdouble width, gdouble height)
{
  set_colour (cr, GRID);
  cairo_rectangle (cr, floor (x), floor (y), width, height);
  cairo_fill (cr);
}

static gdouble
x_of (const Canvas *self, gdouble seconds)
{
  const Envelope *envelope = &self->chart->envelope;
  const gdouble fraction =
      (seconds - envelope->start_seconds) / (envelope->end_seconds - envelope->start_seconds);
  return LEFT + (RIGHT - LEFT) * CLAMP (fraction, 0, 1);
}

static gdouble
y_of_sample (const Canvas *self, gdouble sample)
{
  const gdouble fraction = CLAMP (sample / self->amplitude, -1, 1);
  return (WAVE_TOP + WAVE_BOTTOM - fraction * (WAVE_BOTTOM - WAVE_TOP - 8)) / 2;
}

static gdouble
y_of_db (const Canvas *self, gdouble db)
{
  const gdouble fraction = (self->top_db - db) / (self->top_db - self->bottom_db);
  return LEVEL_TOP + (LEVEL_BOTTOM - LEVEL_TOP) * CLAMP (fraction, 0, 1);
}

static gdouble
highest_sample (const Canvas *self, const Column *column)
{
  return y_of_sample (self, column->high);
}

static gdouble
lowest_sample (const Canvas *self, const Column *column)
{
  return y_of_sample (self, column->low);
}

static gdouble
highest_level (const Canvas *self, const Column *column)
{
  return y_of_db (self, column->loudest_db);
}

static gdouble
lowest_level (const Canvas *self, const Column *column)
{
  return y_of_db (self, column->quietest_db);
}

static gdouble
threshold (const Canvas *self, const Column *column)
{
  return y_of_db (self, column->threshold_db);
}

static void
trace (const Canvas *self, Curve curve, gboolean backwards)
{
  const Envelope *envelope = &self->chart->envelope;
  for (guint i = 0; i < ENVELOPE_COLUMNS; i++) {
    const guint index = backwards ? ENVELOPE_COLUMNS - 1 - i : i;
    if (envelope->columns[index].filled)
      cairo_line_to (
          self->cr, x_of (self, envelope->start_seconds + (index + 0.5) * envelope->column_seconds),
          curve (self, &envelope->columns[index]));
  }
}

static void
draw_band (const Canvas *self, Curve upper, Curve lower)
{
  trace (self, upper, FALSE);
  trace (self, lower, TRUE);
  cairo_fill_preserve (self->cr);
  cairo_stroke (self->cr);
}

static void
draw_time_axis (const Canvas *self)
{
  static const gdouble ticks[] = {0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1,   2,
                                  5,     10,    15,    30,   60,   120,  300, 600, 900, 1800};
  const gdouble start = self->chart->envelope.start_seconds,
                end = self->chart->envelope.end_seconds;
  const gdouble shortest = (end - start) / 14;
  gdouble tick = 3600 * ceil (shortest / 3600);
  for (gint i = G_N_ELEMENTS (ticks) - 1; i >= 0 && ticks[i] >= shortest; i--)
    tick = ticks[i];

  for (guint64 i = ceil (start / tick); i * tick <= end; i++) {
    const gdouble x = x_of (self, i * tick), y = LEVEL_BOTTOM + 20;
    const guint64 whole = i * tick;
    draw_grid_line (self->cr, x, LEVEL_TOP, 1, LEVEL_BOTTOM - LEVEL_TOP + 5);
    set_colour (self->cr, FAINT_INK);
    if (end < 120 || tick < 1)
      draw_text (self->cr, x, y, 0.5, "%.9g s", i * tick);
    else
      draw_text (self->cr, x, y, 0.5, "%u:%02u:%02u", (guint) (whole / 3600),
                 (guint) (whole / 60 % 60), (guint) (whole % 60));
  }
}

static void
draw_value_axes (const Canvas *self)
{
  for (gint db = self->top_db; db >= self->bottom_db; db -= DB_TICK) {
    draw_grid_line (self->cr, LEFT, y_of_db (self, db), RIGHT - LEFT, 1);
    set_colour (self->cr, FAINT_INK);
    draw_text (self->cr, LEFT - 8, y_of_db (self, db) + 4, 1, "%d dB", db);
  }
  for (gint sign = -1; sign <= 1; sign++)
    draw_text (self->cr, LEFT - 8, y_of_sample (self, sign * self->amplitude) + 4, 1, "%.2g",
               sign * self->amplitude);
}

/* Both panels, in the colours of sound or of silence. */
static void
draw_panels (const Canvas *self, Colour ground, Colour ink)
{
  cairo_t *cr = self->cr;
  set_colour (cr, ground);
  cairo_rectangle (cr, LEFT, WAVE_TOP, RIGHT - LEFT, WAVE_BOTTOM - WAVE_TOP);
  cairo_rectangle (cr, LEFT, LEVEL_TOP, RIGHT - LEFT, LEVEL_BOTTOM - LEVEL_TOP);
  cairo_fill (cr);
  draw_time_axis (self);
  draw_value_axes (self);
  set_colour (cr, ink);
  cairo_set_line_width (cr, 0.7);
  draw_band (self, highest_sample, lowest_sample);
  cairo_set_line_width (cr, 1.2);
  draw_band (self, highest_level, lowest_level);
}

static void
draw_regions (const Canvas *self)
{
  cairo_t *cr = self->cr;
  const GArray *regions = self->chart->regions;
  set_colour (cr, SOUND);
  for (guint i = 0; i < regions->len; i++) {
    const Region *region = &g_array_index (regions, Region, i);
    const gdouble left = x_of (self, region->start), width = x_of (self, region->end) - left;
    if (width < 20)
      continue;
    /* The bars stop short, so that touching regions stay apart. */
    cairo_rectangle (cr, left + 1, WAVE_TOP - 4, width - 2, 3);
    cairo_fill (cr);
    draw_text (cr, left + width / 2, WAVE_TOP - 9, 0.5, "%u", i);
  }

  cairo_save (cr);
  for (guint i = 0; i < regions->len; i++) {
    const Region *region = &g_array_index (regions, Region, i);
    const gdouble left = x_of (self, region->start), width = x_of (self, region->end) - left;
    if (width > 0)
      cairo_rectangle (cr, left, WAVE_TOP, MAX (width, 1), LEVEL_BOTTOM - WAVE_TOP);
  }
  cairo_clip (cr);
  draw_panels (self, SOUND_GROUND, SOUND);
  cairo_restore (cr);
}

static void
draw_heading (const Canvas *self)
{
  cairo_t *cr = self->cr;
  const MediaReport *report = self->chart->report;
  const Findings *findings = self->chart->findings;
  gdouble x = LEFT;
  set_colour (cr, SOUND);
  x += 24 + draw_text (cr, x, 52, 0, "%" G_GUINT64_FORMAT " region%s: %.1f of %.1f s",
                       report->regions, report->regions == 1 ? "" : "s",
                       (gdouble) report->sound / GST_SECOND,
                       (gdouble) report->duration / GST_SECOND);
  set_colour (cr, THRESHOLD);
  if (findings->has_threshold)
    x += 24 + (findings->automatic
                   ? draw_text (cr, x, 52, 0, "threshold: automatic")
                   : draw_text (cr, x, 52, 0, "threshold %.0f dB", findings->threshold_db));
  set_colour (cr, FAINT_INK);
  if (findings->peak_db > NSR_MIN_DB)
    x += draw_text (cr, x, 52, 0, "peak %.0f dB, floor %.0f dB", findings->peak_db,
                    findings->floor_db);
  if (findings->has_threshold && !findings->automatic &&
      g_str_has_prefix (findings->threshold_fit, "too-"))
    draw_text (cr, x, 52, 0, ", suggested threshold %.0f dB", findings->suggested_threshold_db);

  set_colour (cr, INK);
  cairo_select_font_face (cr, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_BOLD);
  cairo_set_font_size (cr, 17);
  draw_text (cr, LEFT, 30, 0, "%s", self->chart->title);
}

/* The scales show the largest sample, the peak, the threshold and, within reason, the floor. */
static void
choose_scales (Canvas *self)
{
  const Findings *findings = self->chart->findings;
  gdouble highest = MAX (findings->peak_db, 0), lowest = MAX (findings->floor_db, -90);
  for (guint i = 0; i < ENVELOPE_COLUMNS; i++) {
    const Column *column = &self->chart->envelope.columns[i];
    const gdouble amplitude = MAX (column->high, -column->low);
    if (column->filled && isfinite (amplitude))
      self->amplitude = MAX (self->amplitude, amplitude);
    if (column->filled && findings->has_threshold) {
      highest = MAX (highest, column->threshold_db);
      lowest = MIN (lowest, column->threshold_db);
    }
  }
  if (self->amplitude == 0)
    self->amplitude = 1;

  self->top_db = DB_TICK * ceil (highest / DB_TICK);
  self->bottom_db = DB_TICK * floor ((lowest - 10) / DB_TICK);
}

void
chart_draw (const Chart *chart, cairo_t *cr)
{
  Canvas canvas = {.cr = cr, .chart = chart};
  choose_scales (&canvas);
  set_colour (cr, PAPER);
  cairo_paint (cr);
  cairo_set_line_join (cr, CAIRO_LINE_JOIN_BEVEL);
  cairo_set_font_size (cr, 13);
  draw_panels (&canvas, SILENCE_GROUND, SILENCE);
  draw_regions (&canvas);

  if (chart->findings->has_threshold) {
    set_colour (cr, THRESHOLD);
    cairo_set_line_width (cr, 2);
    trace (&canvas, threshold, FALSE);
    cairo_stroke (cr);
  }
  draw_heading (&canvas);
}
