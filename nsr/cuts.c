/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/cuts.h"

#include "nsr/grade.h"

typedef struct {
  guint64 end; /* the cell after it */
  guint grade;
} Run;

#define RUN(cuts, index) (&g_array_index ((cuts)->runs, Run, index))

void
nsr_cuts_init (NsrCuts *cuts, guint cell)
{
  *cuts = (NsrCuts){.cell = cell, .runs = g_array_new (FALSE, FALSE, sizeof (Run))};
}

void
nsr_cuts_clear (NsrCuts *cuts)
{
  g_clear_pointer (&cuts->runs, g_array_unref);
}

void
nsr_cuts_add (NsrCuts *cuts, gdouble energy, guint64 count)
{
  const guint runs = cuts->runs->len;
  const Run run = {cuts->cells + count, nsr_grade (energy / cuts->cell)};

  cuts->cells = run.end;
  if (runs > cuts->first_run && RUN (cuts, runs - 1)->grade == run.grade)
    RUN (cuts, runs - 1)->end = run.end;
  else
    g_array_append_val (cuts->runs, run);
}

void
nsr_cuts_forget (NsrCuts *cuts, guint64 frame)
{
  while (cuts->first_run < cuts->runs->len &&
         RUN (cuts, cuts->first_run)->end * cuts->cell <= frame)
    cuts->first_run++;
  if (cuts->first_run > 64 && cuts->first_run > cuts->runs->len / 2) {
    g_array_remove_range (cuts->runs, 0, cuts->first_run);
    cuts->first_run = 0;
  }
}

guint64
nsr_cuts_place (NsrCuts *cuts, guint64 from, guint64 to)
{
  const guint64 end = to / cuts->cell;
  guint64 next = (from + cuts->cell - 1) / cuts->cell, cut = to;
  guint quietest = G_MAXUINT;

  nsr_cuts_forget (cuts, next * cuts->cell);
  for (guint i = cuts->first_run; next < end && i < cuts->runs->len; i++) {
    next = MIN (RUN (cuts, i)->end, end);
    if (RUN (cuts, i)->grade <= quietest) {
      quietest = RUN (cuts, i)->grade;
      cut = next * cuts->cell - cuts->cell / 2;
    }
  }
  return cut;
}
