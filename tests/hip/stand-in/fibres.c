/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/hip/stand-in/fibres.h"

#include <glib.h>
#include <ucontext.h>

#define MAX_THREADS 1024
#define STACK_SIZE (64 << 10)

typedef enum {
  EXCHANGING = 1 << 0,
  AT_BARRIER = 1 << 1,
  DONE = 1 << 2,
} State;

typedef struct {
  void *place[5];
  State state;
  guint exchanges;
} Fibre;

FibreIndex fibre_thread, fibre_block;
unsigned fibre_wave_size;

static Fibre scheduler, fibres[MAX_THREADS];
static const Kernel *running_kernel;
static const void *running_argument;
/* A lane may give its next value before the others have read this one. */
static uint64_t exchanged[2][MAX_THREADS];

/* swapcontext() makes a system call, and sanitizers take longjmp() for the end of a stack. */
static void
jump_to (Fibre *to)
{
  __builtin_longjmp (to->place, 1);
}

/* Hidden from the optimiser, which would conclude that a jump changes no register or memory. */
static void (*volatile jump) (Fibre *to) = jump_to;

static __attribute__ ((noinline)) void
change_fibre (Fibre *from, Fibre *to)
{
  if (__builtin_setjmp (from->place) == 0)
    jump (to);
}

static void
yield (State state)
{
  fibres[fibre_thread.x].state = state;
  change_fibre (&fibres[fibre_thread.x], &scheduler);
}

static void
fibre_main (void)
{
  for (;;) {
    yield (DONE);
    running_kernel->run (running_argument);
  }
}

static __attribute__ ((noinline)) void
start_fibre (guint thread)
{
  static char stacks[MAX_THREADS][STACK_SIZE + 256]; /* the excess spreads them over the cache */
  static ucontext_t context;

  getcontext (&context);
  context.uc_stack = (stack_t){.ss_sp = stacks[thread], .ss_size = STACK_SIZE};
  makecontext (&context, fibre_main, 0);
  fibre_thread.x = thread;
  if (__builtin_setjmp (scheduler.place) == 0)
    setcontext (&context);
}

void
fibre_barrier (void)
{
  yield (AT_BARRIER);
}

const uint64_t *
fibre_exchange (uint64_t value)
{
  const guint thread = fibre_thread.x;
  uint64_t *values = exchanged[fibres[thread].exchanges++ % 2];

  values[thread] = value;
  yield (EXCHANGING);
  return values + (thread & -fibre_wave_size);
}

static guint
nth (guint turn, guint count, gboolean backwards)
{
  return backwards ? count - 1 - turn : turn;
}

/* Returns the states in which its lanes stopped. */
static State
run_wave (guint wave, gboolean backwards)
{
  State states;

  do {
    states = 0;
    for (guint turn = 0; turn < fibre_wave_size; turn++) {
      fibre_thread.x = wave * fibre_wave_size + nth (turn, fibre_wave_size, backwards);
      change_fibre (&scheduler, &fibres[fibre_thread.x]);
      states |= fibres[fibre_thread.x].state;
    }
  } while (states == EXCHANGING);
  return states;
}

static void
run_block (gboolean backwards)
{
  const guint waves = running_kernel->threads / fibre_wave_size;
  State states;

  do {
    states = 0;
    for (guint turn = 0; turn < waves; turn++)
      states |= run_wave (nth (turn, waves, backwards), backwards);
  } while (states == AT_BARRIER);
  if (states != DONE)
    g_error ("The threads of %s part ways at a barrier or shuffle", running_kernel->name);
}

void
fibres_run_grid (const Kernel *kernel, const void *argument, FibreIndex grid)
{
  static GRand *random;
  static guint started;
  gboolean backwards;

  if (!random)
    random = g_rand_new_with_seed (1);
  g_assert_true (kernel->threads <= MAX_THREADS && kernel->threads % fibre_wave_size == 0);
  while (started < kernel->threads)
    start_fibre (started++);
  running_kernel = kernel;
  running_argument = argument;
  backwards = g_rand_boolean (random);
  for (guint turn = 0; turn < grid.x * grid.y; turn++) {
    const guint block = nth (turn, grid.x * grid.y, backwards);

    fibre_block = (FibreIndex){block % grid.x, block / grid.x};
    run_block (g_rand_boolean (random));
  }
}
