/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Estimates each channel's DC offset from probes (probe.h). A group of probes sets the offsets of
 * the next group. */
#pragma once

#include "nsr/level/probe.h"
#include "nsr/nsr.h"

/* In the units of nsr_sample_units(). It starts as all zeros. */
typedef struct {
  gdouble value;    /* `mean` as a value of the format; 0 unless it is well above the noise */
  gdouble mean;     /* of the probes, with the most weight on quiet groups */
  gdouble variance; /* of the quietest recent group */
} NsrOffset;

/* Takes a group's probes, which are NSR_PROBES interleaved frames. TRUE if any `value` changed.
 * While a channel has no offset, two probes of opposite signs are enough to keep it so. */
gboolean nsr_offsets_follow (NsrFormat format, guint channels, const guint8 *probes,
                             NsrOffset *offsets);
