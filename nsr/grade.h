/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Levels on a coarse logarithmic scale. Decisions that read the grid compare grades, so that the
 * order in which a backend adds does not change them. */
#pragma once

#include "nsr/limit.h"
#include "nsr/sample.h"

/* A grade is a double's exponent and the top of its fraction: 0.07 to 0.13 dB wide. */
#define NSR_GRADE_SHIFT 47
#define NSR_GRADE_DB (3.0103 / 32) /* on average */
/* Keeps the round values of test signals away from the edges between grades. */
#define NSR_GRADE_SKEW G_SQRT2

static inline guint
nsr_grade_bits (gdouble level)
{
  level *= NSR_GRADE_SKEW;
  return NSR_LOAD (guint64, &level) >> NSR_GRADE_SHIFT;
}

/* 0 for digital silence; highest for NaN and infinity. */
static inline guint
nsr_grade (gdouble level)
{
  level = level < INFINITY ? level : INFINITY;
  return nsr_grade_bits (MAX (level, NSR_MIN_LEVEL)) - nsr_grade_bits (NSR_MIN_LEVEL);
}

/* The level in the middle of a finite grade. */
static inline gdouble
nsr_grade_level (guint grade)
{
  guint64 bits = ((guint64) (grade + nsr_grade_bits (NSR_MIN_LEVEL)) * 2 + 1)
                 << (NSR_GRADE_SHIFT - 1);

  return NSR_LOAD (gdouble, &bits) / NSR_GRADE_SKEW;
}
