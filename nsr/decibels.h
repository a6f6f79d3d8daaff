/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <math.h>

#include "nsr/limit.h"

static inline double
nsr_power_from_db (double db)
{
  return pow (10, db / 10);
}

/* Never below NSR_MIN_DB. */
static inline double
nsr_db_from_level (double level)
{
  return 10 * log10 (fmax (level, NSR_MIN_LEVEL));
}

/* To the tenth that levels are reported in. */
static inline double
nsr_round_db (double db)
{
  return round (db * 10) / 10;
}
