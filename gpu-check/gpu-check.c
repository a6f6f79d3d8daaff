/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* nsr-gpu-check: says which GPUs libnsr can use, and checks each against the CPU. */
#include <locale.h>
#include <stdio.h>
#include <sys/utsname.h>

#include "gpu-check/trials.h"

enum {
  STATUS_AGREES,
  STATUS_FAULT,
  STATUS_USAGE,
  STATUS_NO_GPU,
};

#define REPEATS 5
/* --quick divides the clips of a trial by this, or the frames of a single clip. */
#define QUICK_DIVISOR 128

/* Between them they reach every kernel of the level detector that usual audio does. */
static const Trial trials[] = {
    {WORK_SPANS, THRESHOLD_BY_PEAK, NSR_FORMAT_F32, 1, .clips = 128, .frames = 256000},
    {WORK_SPANS, THRESHOLD_BY_PEAK, NSR_FORMAT_S16, 1, .clips = 128, .frames = 256000},
    {WORK_SPANS, THRESHOLD_FIXED, NSR_FORMAT_F32, 1, .clips = 128, .frames = 256000},
    {WORK_SPANS, THRESHOLD_BY_PEAK, NSR_FORMAT_F32, 1, .clips = 1, .frames = 100000},
    {WORK_SPANS, THRESHOLD_BY_PEAK, NSR_FORMAT_F32, 1, .clips = 1, .frames = 20000000},
    {WORK_SPANS, THRESHOLD_BY_PEAK, NSR_FORMAT_F32, 1, .clips = 2048, .frames = 16000},
    {WORK_SPANS, THRESHOLD_BY_PEAK, NSR_FORMAT_S16, 1, .clips = 8192, .frames = 4000},
    {WORK_SPANS, THRESHOLD_BY_PEAK, NSR_FORMAT_S8, 2, .clips = 4096, .frames = 4000},
    {WORK_SPANS, THRESHOLD_BY_PEAK, NSR_FORMAT_U8, 1, .clips = 512, .frames = 50000},
    {WORK_SPANS, THRESHOLD_BY_PEAK, NSR_FORMAT_S24, 2, 128, 50000, .uneven = TRUE},
    {WORK_SPANS, THRESHOLD_FIXED, NSR_FORMAT_S24_32, 6, .clips = 128, .frames = 20000},
    {WORK_SPANS, THRESHOLD_BY_PEAK, NSR_FORMAT_S32, 1, 128, 100000, .uneven = TRUE},
    {WORK_SPANS, THRESHOLD_BY_PEAK, NSR_FORMAT_F16, 2, 128, 50000, .layout = NSR_LAYOUT_PLANAR},
    {WORK_SPANS, THRESHOLD_BY_PEAK, NSR_FORMAT_F64, 1, .clips = 128, .frames = 50000},
    {WORK_REGIONS, THRESHOLD_FIXED, NSR_FORMAT_F32, 1, .clips = 128, .frames = 256000},
    {WORK_REGIONS, THRESHOLD_BY_PEAK, NSR_FORMAT_S16, 2, 128, 100000, .uneven = TRUE},
    {WORK_REGIONS, THRESHOLD_AUTOMATIC, NSR_FORMAT_F32, 1, .clips = 128, .frames = 256000},
    {WORK_STREAM, THRESHOLD_FIXED, NSR_FORMAT_F32, 2, .clips = 1, .frames = 16000000},
    {WORK_STREAM, THRESHOLD_AUTOMATIC, NSR_FORMAT_S16, 1, .clips = 1, .frames = 16000000},
};

static gchar *
describe_trial (const Trial *trial)
{
  static const gchar *const works[] = {"spans", "regions", "stream"};
  static const gchar *const thresholds[] = {"peak", "fixed", "automatic"};
  static const gchar *const formats[] = {"S8",  "U8",  "S16", "S24", "S24_32",
                                         "S32", "F16", "F32", "F64"};

  return g_strdup_printf ("%s, %zu x %zu %s %uch%s%s, %s", works[trial->work], trial->clips,
                          trial->frames, formats[trial->format], trial->channels,
                          trial->layout == NSR_LAYOUT_PLANAR ? " planar" : "",
                          trial->uneven ? " uneven" : "", thresholds[trial->threshold]);
}

/* The name of a trial is printed before it starts, so that a crash shows where it was. */
static gint
check_device (guint device, gboolean quick)
{
  g_autoptr (GError) error = NULL;
  gpointer keeps_open = nsr_pinned_alloc (device, 1, &error);
  gint status = STATUS_AGREES;

  if (!keeps_open) {
    g_print ("\n%s\n", error->message);
    return STATUS_NO_GPU;
  }
  g_print ("\nDevice %-43u %9s %9s  %s\n", device, "CPU GB/s", "GPU GB/s", "results");
  for (gsize i = 0; !error && i < G_N_ELEMENTS (trials); i++) {
    g_autofree gchar *name = NULL;
    Trial trial = trials[i];
    Outcome outcome = {0};

    *(trial.clips > 1 ? &trial.clips : &trial.frames) /= quick ? QUICK_DIVISOR : 1;
    name = describe_trial (&trial);
    g_print ("  %-48s ", name);
    if (trial_run (&trial, device, quick ? 1 : REPEATS, &outcome, &error))
      g_print ("%9.1f %9.1f  %s\n", outcome.cpu_speed, outcome.gpu_speed,
               outcome.agrees ? "same" : "DIFFERENT");
    else
      g_print ("FAILED: %s\n", error->message);
    status = outcome.agrees ? status : STATUS_FAULT;
  }
  nsr_pinned_free (device, keeps_open);
  return status;
}

/* A fault on any GPU counts, and a GPU that cannot be used only if none can. */
static gint
check_devices (guint first, guint end, gboolean quick)
{
  gint status = STATUS_NO_GPU;

  for (guint device = first; device < end; device++) {
    const gint own = check_device (device, quick);

    if (status != STATUS_FAULT && own != STATUS_NO_GPU)
      status = own;
  }
  return status;
}

int
main (int argc, char **argv)
{
  static const gchar *const verdicts[] = {
      [STATUS_AGREES] = "The GPU gives the same results as the CPU.",
      [STATUS_FAULT] =
          "The GPU does not work as it should. Please report this, with all of the above.",
      [STATUS_NO_GPU] = "No GPU can be used, for the reasons above. Everything works on the CPU.",
  };
  gboolean quick = FALSE;
  gint device = -1, status;
  const GOptionEntry entries[] = {
      {"device", 'd', 0, G_OPTION_ARG_INT, &device, "Check only this GPU", "N"},
      {"quick", 'q', 0, G_OPTION_ARG_NONE, &quick, "Use little audio; the speeds then mean nothing",
       NULL},
      {NULL},
  };
  g_autoptr (GOptionContext) context = g_option_context_new ("- checks GPUs against the CPU");
  g_autoptr (GError) error = NULL;
  g_autofree gchar *description = NULL;
  struct utsname system;
  guint devices;

  setlocale (LC_CTYPE, "");
  g_option_context_add_main_entries (context, entries, NULL);
  if (!g_option_context_parse (context, &argc, &argv, &error) || argc > 1 || device < -1) {
    g_printerr ("nsr-gpu-check: %s\n", error ? error->message : "usage: [--device=N] [--quick]");
    return STATUS_USAGE;
  }
  uname (&system);
  g_print ("nsr-gpu-check %s on %s %s %s\n\n", NSR_VERSION, system.sysname, system.release,
           system.machine);
  description = nsr_gpu_describe (&devices);
  g_print ("%s", description);
  status =
      device < 0 ? check_devices (0, devices, quick) : check_devices (device, device + 1U, quick);
  g_print ("\n%s\n", verdicts[status]);
  return status;
}
