/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/level/offset.h"

#include <stdlib.h>

#include "nsr/level/units.h"

/* Ratios of energy to a group's variance. Above the first, an offset is worth taking off. Above the
 * second, what the present one leaves is a step, and no error of the estimate. */
#define SIGNIFICANT 4
#define STEP 16
/* How far a group as quiet as any moves the mean toward its own. */
#define GAIN 0.25
#define VARIANCE_GROWTH 1.02
/* A constant counts as varying by this share of its square, so that its weight too can fade. */
#define LEAST_VARIANCE 1e-10
/* A group with more is taken to be digital silence in part. */
#define MOST_ZEROS 4
/* A larger value that never varies is a test signal, and meant as sound. */
#define LARGEST_CONSTANT 0.12

typedef struct {
  gdouble values[NSR_PROBES];
  gdouble mean, variance;
  gdouble left; /* the mean square without the present offset */
  guint zeros;
} Group;

static gint
compare_values (gconstpointer a, gconstpointer b)
{
  const gdouble left = *(const gdouble *) a, right = *(const gdouble *) b;

  return (left > right) - (left < right);
}

static void
measure (Group *group, gdouble offset)
{
  gdouble sum = 0, squares = 0;

  group->zeros = 0;
  for (guint i = 0; i < NSR_PROBES; i++) {
    const gdouble rest = group->values[i] - offset;

    sum += rest;
    squares += rest * rest;
    group->zeros += group->values[i] == 0;
  }
  group->mean = offset + sum / NSR_PROBES;
  group->variance = MAX (squares - sum * sum / NSR_PROBES, 0) / NSR_PROBES;
  group->left = (squares - group->zeros * offset * offset) / NSR_PROBES;
}

/* Whether the probes lie on one side of zero. Zeros may come first, as a codec's delay does; among
 * the others they mean pulses that rise from zero, which are sound. */
static gboolean
is_one_sided (const Group *group)
{
  for (guint i = 1; i < NSR_PROBES; i++)
    if (group->values[i - 1] != 0 && !(group->values[i - 1] * group->values[i] > 0))
      return FALSE;
  return TRUE;
}

static NsrOffset
estimate_afresh (NsrFormat format, Group *group)
{
  gdouble median;

  if (!is_one_sided (group) || group->mean * group->mean <= SIGNIFICANT * group->variance)
    return (NsrOffset){0};
  qsort (group->values, NSR_PROBES, sizeof *group->values, compare_values);
  median = group->values[NSR_PROBES / 2];
  if (fabs (median) > LARGEST_CONSTANT * nsr_full_scale_units (format) &&
      group->values[NSR_PROBES / 4] == group->values[NSR_PROBES * 3 / 4])
    return (NsrOffset){0};
  return (NsrOffset){.mean = median, .variance = group->variance};
}

static void
refine (NsrOffset *offset, const Group *group)
{
  if (group->variance <= offset->variance) {
    const gdouble gain = group->variance > 0 ? 1 - group->variance / offset->variance : 1;

    offset->mean += (group->mean - offset->mean) * MAX (gain, GAIN);
    offset->variance = group->variance;
  } else {
    offset->mean += (group->mean - offset->mean) * GAIN * offset->variance / group->variance;
    offset->variance =
        MAX (offset->variance * VARIANCE_GROWTH, offset->mean * offset->mean * LEAST_VARIANCE);
  }
  if (offset->mean * offset->mean < offset->variance)
    *offset = (NsrOffset){0};
}

static gdouble
nearest_value (NsrFormat format, gdouble value)
{
  const gboolean is_float =
      format == NSR_FORMAT_F16 || format == NSR_FORMAT_F32 || format == NSR_FORMAT_F64;
  guint8 sample[sizeof (gdouble)];

  nsr_store_units (format, sample, is_float ? value : value + copysign (0.5, value));
  return nsr_sample_units (format, sample);
}

static gboolean
follow_channel (NsrFormat format, Group *group, NsrOffset *offset)
{
  const gdouble before = offset->value;

  if (before == 0 && !is_one_sided (group))
    return FALSE;
  measure (group, before);
  if (group->zeros == NSR_PROBES || !isfinite (group->left))
    return FALSE;
  if (before == 0 || group->left > (group->zeros > MOST_ZEROS ? 2 : STEP) * group->variance)
    *offset = estimate_afresh (format, group);
  else if (group->zeros <= MOST_ZEROS)
    refine (offset, group);
  offset->value = nearest_value (format, offset->mean);
  return offset->value != before;
}

NSR_INLINE void
read_group (NsrFormat format, const guint8 *probes, guint channels, Group *group)
{
  for (gsize i = 0; i < NSR_PROBES; i++)
    group->values[i] = nsr_sample_units (format, probes + i * channels * nsr_sample_size (format));
}

gboolean
nsr_offsets_follow (NsrFormat format, guint channels, const guint8 *probes, NsrOffset *offsets)
{
  gboolean changed = FALSE;

  for (guint c = 0; c < channels; c++, probes += nsr_sample_size (format)) {
    Group group;

#define READ(name)                                                                                 \
  case NSR_FORMAT_##name:                                                                          \
    read_group (NSR_FORMAT_##name, probes, channels, &group);                                      \
    break;
    switch (format) {
      NSR_FOR_EACH_FORMAT (READ)
    }
    changed |= follow_channel (format, &group, offsets + c);
  }
  return changed;
}
