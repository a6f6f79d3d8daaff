/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "envelope.h"

#include <math.h>

#include "samples.h"

/* A WAV file's samples lie wherever its header ends. */
typedef gfloat Sample __attribute__ ((aligned (1)));

static void
merge (Column *into, const Column *later)
{
  if (!into->filled) {
    *into = *later;
  } else if (later->filled) {
    into->low = MIN (into->low, later->low);
    into->high = MAX (into->high, later->high);
    into->quietest = MIN (into->quietest, later->quietest);
    into->loudest = MAX (into->loudest, later->loudest);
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
measure (Envelope *self, const Sample *samples, gsize frames, gint channels, Column *column)
{
  gfloat low = 0, high = 0;
  for (gint channel = 0; channel < channels; channel++) {
    gdouble energy = 0;
    for (gsize i = 0; i < frames; i++) {
      const gfloat sample = samples[i * channels + channel];
      low = MIN (sample, low);
      high = MAX (sample, high);
      energy += (gdouble) sample * sample;
    }
    self->energies[self->step][channel] += energy;
  }
  column->low = low;
  column->high = high;
  self->frames_in_step += frames;
}

static void
finish_step (Envelope *self, guint steps, gint channels)
{
  gdouble loudest = 0;
  for (gint channel = 0; channel < channels; channel++) {
    gdouble energy = 0;
    for (guint step = 0; step < steps; step++)
      energy += self->energies[step][channel];
    loudest = MAX (loudest, isnan (energy) ? INFINITY : energy);
  }
  self->level = loudest / (steps * self->frames_in_step);
  self->step = (self->step + 1) % steps;
  self->frames_in_step = 0;
  memset (self->energies[self->step], 0, channels * sizeof (gdouble));
}

void
envelope_add (Envelope *self, const Stream *stream, GstBuffer *buffer)
{
  const gint rate = stream->info.rate, channels = stream->info.channels;
  guint window;
  guint64 window_time;
  Column column = {.filled = TRUE};
  g_object_get (stream->detector, "window-length", &window, "window-time", &window_time,
                "effective-threshold", &column.threshold_db, NULL);
  if (window == 0)
    window = MAX (GST_CLOCK_TIME_TO_FRAMES (window_time, rate), 1);
  const guint64 step_frames = MAX (window / 8, 1);
  if (self->column_seconds == 0)
    self->column_seconds = 1.0 / rate;

  const GstClockTime time =
      gst_segment_to_stream_time (&stream->segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer));
  const gdouble start =
      GST_CLOCK_TIME_IS_VALID (time) ? (gdouble) time / GST_SECOND : self->end_seconds;

  g_autoptr (GstBuffer) floats =
      samples_convert (buffer, GST_AUDIO_INFO_FORMAT (&stream->info), GST_AUDIO_FORMAT_F32);
  GstMapInfo map;
  gst_buffer_map (floats, &map, GST_MAP_READ);
  const gsize frames = map.size / sizeof (gfloat) / channels;
  for (gsize done = 0, count; done < frames; done += count) {
    Column *into = column_at (self, start + (gdouble) done / rate);
    count = MIN (frames - done, (gsize) (self->column_seconds * rate / 4) + 1);
    count = MIN (count, step_frames - MIN (self->frames_in_step, step_frames - 1));
    measure (self, (const Sample *) map.data + done * channels, count, channels, &column);
    if (self->frames_in_step >= step_frames)
      finish_step (self, window / step_frames, channels);
    column.quietest = column.loudest = self->level;
    merge (into, &column);
  }
  gst_buffer_unmap (floats, &map);
  self->end_seconds = MAX (self->end_seconds, start + (gdouble) frames / rate);
}
