/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Arithmetic within one thread. */
#pragma once

#include "hip/kernels/platform.hpp"

template <class T>
DEVICE T
lesser (T a, T b)
{
  return b < a ? b : a;
}

template <class T>
DEVICE T
greater (T a, T b)
{
  return b > a ? b : a;
}

DEVICE unsigned
lowest_bit (unsigned bits)
{
  return __ffs (bits) - 1;
}

DEVICE unsigned
highest_bit (unsigned bits)
{
  return 31 - __clz (bits);
}

template <class To, class From>
DEVICE To
bit_cast (From from)
{
  static_assert (sizeof (To) == sizeof (From), "a cast keeps every bit");
  To to;
  __builtin_memcpy (&to, &from, sizeof to);
  return to;
}

DEVICE double
power_of_two (int exponent)
{
  return bit_cast<double> ((u64) (1023 + exponent) << 52);
}

DEVICE double
infinity ()
{
  return power_of_two (1024);
}

/* The greater of two energies, where NaN is greater than any number. */
DEVICE double
louder (double a, double b)
{
  return bit_cast<double> (greater (bit_cast<u64> (a), bit_cast<u64> (b)));
}

/* An energy cut to six digits: the upper half of its bits. NaN counts as infinity. */
using Grade = unsigned;
constexpr Grade INFINITE_GRADE = 0x7ff00000;

DEVICE Grade
grade_of (double energy)
{
  return lesser<Grade> (bit_cast<u64> (energy) >> 32, INFINITE_GRADE);
}

/* The least energy of a grade. */
DEVICE double
energy_of (Grade grade)
{
  return bit_cast<double> ((u64) grade << 32);
}

/* Whether one energy is below another, in whatever order either is summed. */
DEVICE bool
surely_below (Grade a, Grade b)
{
  return a + 1 < b;
}

/* Reads what other thread blocks may be raising meanwhile. */
DEVICE u64
load_current (const u64 *address)
{
  return *(const volatile u64 *) address;
}

/* Operations for reductions and scans. Zero is neutral for each. */
struct Plus {
  template <class T> __device__ T operator() (T a, T b) const
  {
    return a + b;
  }
};

struct Greater {
  template <class T> __device__ T operator() (T a, T b) const
  {
    return greater (a, b);
  }
};

struct Louder {
  __device__ double operator() (double a, double b) const
  {
    return louder (a, b);
  }
};
