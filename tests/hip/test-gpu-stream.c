/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The GPU's engine beside the CPU's, on streams longer than the GPU keeps. */
#include <math.h>

#include "hip/table.h"
#include "nsr/backend.h"
#include "tests/hip/support.h"

#define STREAM_SIZE (12U << 20)

/* All that an engine reports, with runs merged as far as the reach allows. */
typedef struct {
  NsrEngine *engine;
  GArray *cells, *runs;
  gdouble limit;
} Record;

static void
record_cells (gpointer data, const gdouble *energies, gsize count, gdouble *next_limits)
{
  Record *record = data;

  for (gsize i = 0; next_limits && i < count; i++)
    next_limits[i] = record->limit * (1 + (record->cells->len + i) % 3);
  g_array_append_vals (record->cells, energies, count);
}

static void
record_hits (gpointer data, guint64 first, guint64 last)
{
  Record *record = data;
  Range *previous = record->runs->len ? &RANGE (record->runs, record->runs->len - 1) : NULL;

  g_assert_cmpuint (first, <=, last);
  g_assert_true (!previous || previous->end <= first);
  if (previous && first - previous->end <= record->engine->reach)
    previous->end = last;
  else
    g_array_append_vals (record->runs, &(Range){first, last}, 1);
}

static void
start_record (Record *record, NsrEngine *engine, NsrSeek seek, gdouble limit, guint64 reach)
{
  g_assert_nonnull (engine);
  *record = (Record){engine, g_array_new (FALSE, FALSE, sizeof (gdouble)),
                     g_array_new (FALSE, FALSE, sizeof (Range)), limit};
  engine->listener = (NsrListener){record_cells, record_hits, record};
  engine->seek = seek;
  engine->limit = limit;
  engine->reach = reach;
}

static void
clear_record (Record *record)
{
  record->engine->free (record->engine);
  g_array_unref (record->cells);
  g_array_unref (record->runs);
}

static void
assert_same_energy (gdouble found, gdouble expected)
{
  if (isfinite (expected))
    g_assert_cmpfloat (fabs (found - expected), <=, 1e-12 * expected);
  else
    g_assert_false (isfinite (found));
}

/* Each piece is spoiled as soon as the engine has taken it. */
static void
feed_in_pieces (NsrEngine *engine, const Signal *signal, GRand *random)
{
  const gsize most = signal->frames >> g_rand_int_range (random, 0, 7);
  guint8 *piece = nsr_pinned_alloc (0, (most + 1) * signal->frame_size, NULL);

  for (gsize fed = 0; fed < signal->frames;) {
    const gsize wanted = g_rand_boolean (random) ? most : 1 + random_length (random, most);
    const gsize frames = MIN (wanted, signal->frames - fed);

    memcpy (piece, signal->data + fed * signal->frame_size, frames * signal->frame_size);
    g_assert_true (engine->feed (engine, piece, frames, NULL));
    memset (piece, 0x3f, frames * signal->frame_size);
    fed += frames;
    g_assert_cmpuint (fed - engine->analysed, <=, engine->lag);
  }
  g_assert_true (engine->flush (engine, NULL));
  nsr_pinned_free (0, piece);
}

static void
round_agrees_with_cpu (GRand *random)
{
  const NsrShape shape = {
      .format = g_rand_boolean (random) ? NSR_FORMAT_F64 : NSR_FORMAT_S24,
      .channels = g_rand_int_range (random, 1, 4),
      .window = 100 + random_length (random, 200000),
      .cell = 64U << g_rand_int_range (random, 0, 8),
  };
  const gsize frames = STREAM_SIZE / nsr_format_size (shape.format) / shape.channels;
  const guint64 batch = g_rand_boolean (random) ? 0 : frames >> g_rand_int_range (random, 2, 8);
  const NsrSeek seek = g_rand_int_range (random, NSR_SEEK_HITS, NSR_SEEK_PEAK + 1);
  const guint64 reach = shape.window + random_length (random, 20000);
  const gdouble limit = 1e-4 * shape.window;
  g_autoptr (Signal) signal = signal_new (shape.format, shape.channels, frames, 0);
  Record cpu, gpu;

  signal_fill_random (signal, -40, shape.window + 5000, random);
  start_record (&cpu, nsr_cpu_backend.new_engine (&shape, 0, 0, NULL), seek, limit, reach);
  start_record (&gpu, nsr_hip_engine_new (&shape, 0, batch, NULL), seek, limit, reach);
  g_assert_cmpuint (gpu.engine->lag, <=, 2 * batch);
  feed_in_pieces (cpu.engine, signal, random);
  feed_in_pieces (gpu.engine, signal, random);

  g_assert_cmpuint (gpu.engine->analysed, ==, frames);
  assert_same_energy (gpu.engine->peak, cpu.engine->peak);
  assert_same_ranges (gpu.runs, cpu.runs);
  g_assert_cmpuint (gpu.cells->len, ==, cpu.cells->len);
  for (guint i = 0; i < cpu.cells->len; i++)
    assert_same_energy (g_array_index (gpu.cells, gdouble, i),
                        g_array_index (cpu.cells, gdouble, i));
  clear_record (&cpu);
  clear_record (&gpu);
}

static void
test_memory_is_bounded (void)
{
  const NsrShape shape = {NSR_FORMAT_F32, 2, 960, 256};
  const StandIn *stand_in = get_stand_in ();
  static const gfloat frames[2 * 480];
  Record record;
  guint calls;

  start_record (&record, nsr_hip_engine_new (&shape, 0, NSR_UNBOUNDED, NULL), NSR_SEEK_HITS, 1,
                960);
  g_assert_cmpuint (stand_in->device_bytes, <, 25U << 20);
  g_assert_cmpuint (stand_in->pinned_bytes, <, 2U << 20);
  calls = stand_in->calls;
  for (guint i = 0; i < 100; i++)
    g_assert_true (record.engine->feed (record.engine, (const guint8 *) frames, 480, NULL));
  g_assert_cmpuint (stand_in->calls, ==, calls);
  clear_record (&record);
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  harness_add_random ("/gpu-stream/agrees-with-cpu", round_agrees_with_cpu, 40);
  if (get_stand_in ())
    g_test_add_func ("/gpu-stream/gathers-in-bounded-memory", test_memory_is_bounded);
  return g_test_run ();
}
