/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The span of each clip of a batch, by the route that suits its shape. */
#include "hip/scratch.h"
#include "hip/table.h"
#include "nsr/decibels.h"
#include "nsr/error.h"
#include "nsr/limit.h"

enum {
  TINY_SIZE = 32 << 10, /* bytes in the longest clip that a small block is best for */
  SHORT_FRAMES = 16384, /* in a clip that one block sums quicker than several could */
  SWEPT_FRAMES = 4096,  /* for each multiprocessor, in the largest batch that is swept */
  LONGEST_FRAMES = NSR_THREADS * NSR_SHARE * NSR_MAX_SLICE, /* that one block can search */
};

/* All but the last take one launch, and only what nsr_suits_mono_kernels() passes. */
typedef enum {
  ROUTE_TINY,   /* a small thread block for each clip */
  ROUTE_SHORT,  /* a thread block for each clip */
  ROUTE_LONG,   /* several, of which the last searches the clip */
  ROUTE_SWEEP,  /* every window is summed */
  ROUTE_STAGES, /* energies, then peaks if they are the reference, then ends */
} Route;

typedef struct {
  NsrSpanFinder parent;
  NsrScratch scratch;
  guint window;
  NsrSpanJob job; /* the part that settings decide */
} Finder;

typedef struct {
  NsrPortion portion;
  Route route;
  NsrSlicing slicing;
  gsize spans, energies; /* where they start in the scratch */
} Plan;

static gboolean
stores_energies (NsrSlicing slicing)
{
  return slicing.shift == nsr_slicing_as_stored (slicing).shift;
}

static Route
choose_route (const Finder *self, const NsrPortion *portion)
{
  const NsrScratch *scratch = &self->scratch;
  const NsrClips *clips = &portion->clips;
  const guint64 longest = portion->totals.longest, processors = scratch->gpu->processors;
  const gboolean by_peak = self->job.limit == 0;

  /* An upload is aligned. */
  if (!nsr_suits_mono_kernels (scratch->format, scratch->channels,
                               clips->memory == NSR_MEMORY_GPU ? clips->data : NULL, self->window))
    return ROUTE_STAGES;
  if (longest * nsr_format_size (scratch->format) <= TINY_SIZE && clips->count >= 4 * processors)
    return ROUTE_TINY;
  if (longest <= SHORT_FRAMES)
    return ROUTE_SHORT;
  if (portion->totals.frames <= processors * SWEPT_FRAMES &&
      self->window <= NSR_MAX_LEAD * NSR_MAX_SLICE)
    return ROUTE_SWEEP;
  /* With a limit, the stages leave most of a long clip unread. */
  if (longest > (by_peak ? LONGEST_FRAMES : 2 * SHORT_FRAMES))
    return ROUTE_STAGES;
  if (clips->count >= processors * (longest / SHORT_FRAMES))
    return ROUTE_SHORT;
  /* On AMD's GPUs a release in each tile costs more than another launch. */
  return scratch->gpu->runtime->vendor == NSR_VENDOR_NVIDIA ? ROUTE_LONG : ROUTE_STAGES;
}

/* Takes the next portion from the front of `rest`. */
static Plan
plan_portion (const Finder *self, NsrClips *rest)
{
  Plan plan = {.portion = nsr_scratch_take_portion (&self->scratch, rest, G_MAXSIZE)};
  NsrPortion *portion = &plan.portion;
  guint arrays = self->scratch.channels;

  plan.route = choose_route (self, portion);
  plan.slicing = nsr_slicing_new (self->window, NSR_MAX_SLICE);
  if (plan.route == ROUTE_TINY || plan.route == ROUTE_SHORT)
    arrays = 0;
  else if (plan.route == ROUTE_SWEEP)
    arrays = 1 + NSR_MAX_SLICE;
  /* It is even, since swept levels follow the energies and are stored in pairs. */
  if (stores_energies (plan.slicing))
    plan.slicing.pitch = (nsr_portion_count (portion, plan.slicing.shift) + 1) / 2 * 2;
  plan.spans = nsr_reserve (&portion->size, portion->clips.count * sizeof (NsrSpan));
  plan.energies = nsr_reserve (&portion->size, arrays * plan.slicing.pitch * sizeof (gdouble));
  return plan;
}

static gsize
get_scratch_size (const NsrSpanFinder *finder, const NsrClips *clips)
{
  const Finder *self = (const Finder *) finder;
  gsize size = self->scratch.memory.size;

  for (NsrClips rest = *clips; rest.count > 0;) {
    const Plan plan = plan_portion (self, &rest);

    size = MAX (size, plan.portion.size);
  }
  return size;
}

static gboolean
launch_mono (const NsrLauncher *launcher, Route route, NsrSpanJob *job, GError **error)
{
  static const NsrKernel kernels[][2] = {
      [ROUTE_TINY] = {NSR_KERNEL_tiny_S16, NSR_KERNEL_tiny_F32},
      [ROUTE_SHORT] = {NSR_KERNEL_short_S16, NSR_KERNEL_short_F32},
      [ROUTE_LONG] = {NSR_KERNEL_long_S16, NSR_KERNEL_long_F32},
      [ROUTE_SWEEP] = {NSR_KERNEL_sweep_S16, NSR_KERNEL_sweep_F32},
  };
  /* Slices that a block of ROUTE_LONG reads at once. */
  const guint round = NSR_THREADS * 2 * NSR_THREAD_ROWS *
                      NSR_VECTOR_SAMPLES (launcher->audio.encoding.size) / NSR_MAX_SLICE;
  guint slices = LONGEST_FRAMES / NSR_MAX_SLICE;

  if (route == ROUTE_LONG)
    slices = nsr_launcher_grow_tile (launcher, round, 8 * round, 2 * launcher->gpu->processors);
  else if (route == ROUTE_SWEEP)
    slices = NSR_THREADS * NSR_LANE_FRAMES / NSR_MAX_SLICE;
  job->tiling = nsr_tiling_new (launcher, slices);
  return nsr_launch_tiles (launcher, kernels[route][launcher->format == NSR_FORMAT_F32],
                           &job->tiling, FALSE, error);
}

/* Gives each clip one tile of `threads` threads, if it fits and that leaves `tiles` of them. */
static gboolean
tile_whole_clips (const NsrLauncher *launcher, guint threads, guint tiles, NsrTiling *tiling)
{
  if (launcher->audio.channels > threads)
    return FALSE;
  *tiling = nsr_tiling_new (launcher, nsr_launcher_size_search (launcher, threads, tiles));
  return tiling->tiles_per_clip == 1;
}

static gboolean
launch_stages (const NsrLauncher *launcher, NsrSpanJob *job, GError **error)
{
  const guint full_load = nsr_launcher_get_full_load (launcher);
  NsrKernel kernel = NSR_KERNEL_ends;

  /* A clip in one tile needs no kernel for its peak, which is worth a less full GPU. */
  if (tile_whole_clips (launcher, NSR_SMALL_THREADS, 2 * full_load, &job->tiling))
    kernel = NSR_KERNEL_small_spans;
  else if (job->limit == 0 &&
           tile_whole_clips (launcher, NSR_THREADS, launcher->gpu->processors, &job->tiling))
    kernel = NSR_KERNEL_spans;
  else
    job->tiling =
        nsr_tiling_new (launcher, nsr_launcher_size_search (launcher, NSR_THREADS, full_load));

  return (!stores_energies (launcher->slicing) ||
          nsr_launch_energies (launcher, kernel == NSR_KERNEL_ends ? job->limit : 0, job->tallies,
                               error)) &&
         (kernel != NSR_KERNEL_ends || job->limit > 0 ||
          nsr_launch_peaks (launcher, job->tallies, job->inverse_ratio, error)) &&
         nsr_launch_tiles (launcher, kernel, &job->tiling, kernel == NSR_KERNEL_ends, error);
}

static gboolean
queue_portion (Finder *self, const Plan *plan, NsrSpan *spans, NsrMemory spans_memory,
               gpointer stream, GError **error)
{
  guint8 *memory = self->scratch.memory.data;
  NsrSpanJob job = self->job;
  NsrLauncher launcher;

  if (!nsr_scratch_stage (&self->scratch, &plan->portion, stream, &launcher, error))
    return FALSE;
  launcher.slicing = plan->slicing;
  launcher.slicing.energies = (gpointer) (memory + plan->energies);
  job.tallies = (gpointer) memory;
  job.spans = spans_memory == NSR_MEMORY_GPU ? (gpointer) spans : memory + plan->spans;
  return (plan->route == ROUTE_STAGES ? launch_stages (&launcher, &job, error)
                                      : launch_mono (&launcher, plan->route, &job, error)) &&
         (spans_memory == NSR_MEMORY_GPU ||
          NSR_CALL (launcher.gpu->runtime, error, download, spans, job.spans,
                    plan->portion.clips.count * sizeof (NsrSpan), stream));
}

static gboolean
queue_batch (Finder *self, const NsrClips *clips, NsrSpan *spans, NsrMemory spans_memory,
             gpointer stream, GError **error)
{
  NsrClips rest = *clips;
  Plan plan = plan_portion (self, &rest);
  gboolean ok = nsr_scratch_claim (&self->scratch,
                                   MAX (plan.portion.size, get_scratch_size (&self->parent, &rest)),
                                   stream, error);

  while (ok && (ok = queue_portion (self, &plan, spans, spans_memory, stream, error)) &&
         rest.count > 0) {
    spans += plan.portion.clips.count;
    plan = plan_portion (self, &rest);
  }
  return nsr_scratch_release (&self->scratch, ok,
                              clips->memory == NSR_MEMORY_GPU && spans_memory == NSR_MEMORY_GPU,
                              stream, error);
}

static gboolean
find_spans (NsrSpanFinder *finder, const NsrClips *clips, NsrSpan *spans, NsrMemory spans_memory,
            gpointer stream, GError **error)
{
  Finder *self = (Finder *) finder;
  const NsrGpu *gpu = self->scratch.gpu;
  NsrVisit visit;
  gboolean ok;

  if (spans_memory == NSR_MEMORY_GPU && GPOINTER_TO_SIZE (spans) % sizeof (NsrU64))
    return NSR_REFUSE (error, "Spans in GPU memory must start at a multiple of 8 bytes");
  ok = nsr_gpu_enter (gpu, &visit, error) &&
       (clips->memory == NSR_MEMORY_HOST || !clips->data ||
        nsr_gpu_check_memory (gpu, clips->data, "clips", error)) &&
       (spans_memory == NSR_MEMORY_HOST || nsr_gpu_check_memory (gpu, spans, "spans", error)) &&
       queue_batch (self, clips, spans, spans_memory, stream, error);
  return nsr_gpu_leave (&visit, ok, error);
}

static void
free_finder (NsrSpanFinder *finder)
{
  nsr_scratch_clear (&((Finder *) finder)->scratch);
  g_free (finder);
}

NsrSpanFinder *
nsr_hip_span_finder_new (const NsrBatchSettings *settings, GError **error)
{
  Finder *self = g_new0 (Finder, 1);
  NsrSpanJob *job = &self->job;

  self->parent = (NsrSpanFinder){find_spans, get_scratch_size, free_finder};
  self->window = settings->window;
  job->ratio = nsr_power_from_db (settings->threshold_db);
  job->inverse_ratio = 1 / job->ratio;
  if (settings->reference_power > 0)
    job->limit = NSR_LIMIT (settings->reference_power * job->ratio * self->window, self->window);
  if (nsr_scratch_init (&self->scratch, settings->device, settings->format, settings->channels,
                        error))
    return &self->parent;
  free_finder (&self->parent);
  return NULL;
}
