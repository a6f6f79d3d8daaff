/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Passes of one input through the element. */
#pragma once

#include "advice.h"
#include "harness.h"

typedef struct {
  Reader *reader;
  MediaReport *report;
  GstStructure *settings; /* the user's, until a caller or the peak's pass changes them */
  Findings findings;      /* of the latest pass */
  gboolean reported;
} InputScan;

typedef struct {
  const gchar *action; /* the element's */
  Listener listener;
  /* Unless NULL, this gets the blocks, with the listener's data, and has to push them. */
  Flow (*feed) (gpointer data, Harness *harness, const Block *block, GError **error);
} ScanPass;

/* Opens the reader, and plans one pass. Plan any further ones on the reader. */
InputScan *input_scan_open (const MediaInput *input, MediaReport *report, GError **error);
void input_scan_free (InputScan *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (InputScan, input_scan_free)

/* The first pass also gives the regions to the input's callback and to the report. With
 * reference=peak it is preceded by one that finds the peak, so that no audio is held. */
gboolean input_scan_run (InputScan *self, const ScanPass *pass, GError **error);

/* Notes the advice on the latest pass, if there is any. */
void input_scan_advise (InputScan *self);
