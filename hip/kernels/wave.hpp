/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The wave layer. Every lane of a wave must make each call. A group is `width` consecutive lanes,
 * where `width` is a power of two and at most the wave's size. Sums are taken in a fixed order. */
#pragma once

#include "hip/kernels/scalar.hpp"

DEVICE unsigned
wave_lane ()
{
  return threadIdx.x % WAVE_SIZE;
}

DEVICE bool
wave_any (bool predicate)
{
  return WAVE_BALLOT (predicate) != 0;
}

DEVICE unsigned
wave_count (bool predicate)
{
  return __popcll (WAVE_BALLOT (predicate));
}

template <class T, class Operation>
DEVICE T
group_reduce (T value, unsigned width, Operation operation)
{
  for (unsigned mask = 1; mask < width; mask *= 2)
    value = operation (value, WAVE_XOR (value, mask));
  return value;
}

/* The sum of `before` over the earlier lanes of the group, and of `after` over the later ones. */
DEVICE double
group_sum_around (double before, double after, unsigned width)
{
  double sum = 0;
  for (unsigned mask = 1; mask < width; mask *= 2) {
    const double other_before = WAVE_XOR (before, mask);
    const double other_after = WAVE_XOR (after, mask);
    sum += (threadIdx.x & mask) ? other_before : other_after;
    before += other_before;
    after += other_after;
  }
  return sum;
}

template <class T> struct Scan {
  T earlier; /* over the lanes or threads before this one */
  T total;
};

template <class T, class Operation>
DEVICE Scan<T>
wave_scan (T value, Operation operation)
{
  Scan<T> scan = {0, value};
  for (unsigned mask = 1; mask < WAVE_SIZE; mask *= 2) {
    const T other = WAVE_XOR (scan.total, mask);
    if (threadIdx.x & mask)
      scan.earlier = operation (scan.earlier, other);
    scan.total = operation (scan.total, other);
  }
  return scan;
}
