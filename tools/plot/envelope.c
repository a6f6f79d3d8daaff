/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "envelope.h"

/* The level is read a few times in each column, and often enough to see a syllable. */
#define STEPS_A_COLUMN 2
#define LONGEST_STEP_SECONDS 0.02

static void
merge (Column *into, const Column *later)
{
  if (!into->filled) {
    *into = *later;
  } else if (later->filled) {
    into->low = MIN (into->low, later->low);
    into->high = MAX (into->high, later->high);
    into->quietest_db = MIN (into->quietest_db, later->quietest_db);
    into->loudest_db = MAX (into->loudest_db, later->loudest_db);
    into->threshold_db = later->threshold_db;
  }
}

static Column *
column_at (Envelope *self, gdouble seconds)
{
  while (seconds / self->column_seconds >= ENVELOPE_COLUMNS) {
    for (guint i = 1; i < ENVELOPE_COLUMNS; i++) {
      merge (&self->columns[i / 2], &self->columns[i]);
      self->columns[i].filled = FALSE;
    }
    self->column_seconds *= 2;
  }
  return &self->columns[(guint) (seconds / self->column_seconds)];
}

static void
find_extremes (const Block *block, Column *column)
{
  g_autofree gdouble *samples = block_unpack (block);
  gdouble low = 0, high = 0;
  for (gint64 i = 0; i < block->frames * block->format->layout.nb_channels; i++) {
    low = MIN (samples[i], low);
    high = MAX (samples[i], high);
  }
  column->low = low;
  column->high = high;
}

gint64
envelope_get_step (const Envelope *self, gint rate)
{
  return MAX (MIN (self->column_seconds / STEPS_A_COLUMN, LONGEST_STEP_SECONDS) * rate, 1);
}

void
envelope_add (Envelope *self, const Block *block, gdouble level_db, gdouble threshold_db)
{
  if (self->column_seconds == 0)
    self->column_seconds = 1.0 / block->format->rate;
  Column column = {.filled = TRUE,
                   .quietest_db = level_db,
                   .loudest_db = level_db,
                   .threshold_db = threshold_db};
  find_extremes (block, &column);
  self->end_seconds = (gdouble) block_get_end (block) / GST_SECOND;
  const gdouble middle = ((gdouble) block->time / GST_SECOND + self->end_seconds) / 2;
  merge (column_at (self, MAX (middle - self->start_seconds, 0)), &column);
}

void
envelope_set_threshold (Envelope *self, gdouble threshold_db)
{
  for (guint i = 0; i < ENVELOPE_COLUMNS; i++)
    self->columns[i].threshold_db = threshold_db;
}
