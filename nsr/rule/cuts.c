/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/rule/cuts.h"

#include "nsr/grade.h"

typedef struct {
  guint64 end; /* the cell after it */
  guint grade;
} Plateau;

#define PLATEAU(cuts, index) NSR_QUEUE_AT (&(cuts)->plateaus, Plateau, index)

void
nsr_cuts_start (NsrCuts *cuts, guint cell)
{
  *cuts = (NsrCuts){.cell = cell, .plateaus = NSR_QUEUE_REUSING (cuts->plateaus, Plateau)};
}

void
nsr_cuts_clear (NsrCuts *cuts)
{
  nsr_queue_clear (&cuts->plateaus);
}

void
nsr_cuts_add (NsrCuts *cuts, gdouble energy, guint64 count)
{
  const gsize length = nsr_queue_length (&cuts->plateaus);
  const Plateau plateau = {cuts->cells + count, nsr_grade (energy / cuts->cell)};

  cuts->cells = plateau.end;
  if (length > 0 && PLATEAU (cuts, length - 1)->grade == plateau.grade)
    PLATEAU (cuts, length - 1)->end = plateau.end;
  else
    NSR_QUEUE_PUSH (&cuts->plateaus, Plateau, plateau);
}

void
nsr_cuts_forget (NsrCuts *cuts, guint64 frame)
{
  while (nsr_queue_length (&cuts->plateaus) > 0 && PLATEAU (cuts, 0)->end * cuts->cell <= frame)
    nsr_queue_drop (&cuts->plateaus, 1);
}

guint64
nsr_cuts_place (NsrCuts *cuts, guint64 from, guint64 to)
{
  const guint64 end = to / cuts->cell;
  guint64 next = (from + cuts->cell - 1) / cuts->cell, cut = to;
  guint quietest = G_MAXUINT;

  nsr_cuts_forget (cuts, next * cuts->cell);
  for (gsize i = 0; next < end && i < nsr_queue_length (&cuts->plateaus); i++) {
    next = MIN (PLATEAU (cuts, i)->end, end);
    if (PLATEAU (cuts, i)->grade <= quietest) {
      quietest = PLATEAU (cuts, i)->grade;
      cut = next * cuts->cell - cuts->cell / 2;
    }
  }
  return cut;
}
