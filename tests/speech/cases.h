/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the speech detector's tests share. */
#pragma once

#include "nsr/sample.h"
#include "tests/nsr/harness.h"
#include "tests/speech/naive.h"

/* Settings with which the regions are the covers. */
NsrSettings bare_speech_settings (NsrFormat format, guint channels, guint rate, const gchar *model);
/* Stretches of zeros, offsets and noise of any level, with channels in any phase. Each is up to
 * `scale` frames long. */
void fill_varied (Signal *signal, gsize scale, GRand *random);
/* Checks regions at 16 kHz, of which no two touch, where a probability is clear of the threshold.
 */
void assert_covers (const Range *regions, gsize count, const GArray *probabilities,
                    gdouble threshold);
