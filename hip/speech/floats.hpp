/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Arithmetic on floats. The quick forms are good to a few units in the last place. */
#pragma once

#include "hip/kernels/scalar.hpp"

namespace speech
{

struct alignas (16) Four {
  float at[4];
};

DEVICE Four
load_four (const float *address)
{
  return *(const Four *) address;
}

#if defined(__NVCC__)
#define QUICK(name, nvidia, amd, exact)                                                            \
  DEVICE float name (float x)                                                                      \
  {                                                                                                \
    asm(nvidia ".approx.ftz.f32 %0, %0;" : "+f"(x));                                               \
    return x;                                                                                      \
  }
#else
#ifdef __AMDGCN__
#define QUICK_RESULT(amd, exact) amd
#else
#define QUICK_RESULT(amd, exact) exact
#endif
#define QUICK(name, nvidia, amd, exact)                                                            \
  DEVICE float name (float x)                                                                      \
  {                                                                                                \
    return QUICK_RESULT (amd, exact);                                                              \
  }
#endif

QUICK (quick_sqrt, "sqrt", __builtin_amdgcn_sqrtf (x), __builtin_sqrtf (x))
QUICK (quick_reciprocal, "rcp", __builtin_amdgcn_rcpf (x), 1 / x)
QUICK (quick_exp2, "ex2", __builtin_exp2f (x), __builtin_exp2f (x))

DEVICE float
sigmoid (float x)
{
  return quick_reciprocal (1 + quick_exp2 (-1.44269504F * x));
}

DEVICE float
hyperbolic_tangent (float x)
{
  return 2 * sigmoid (2 * x) - 1;
}

DEVICE float
rectify (float x)
{
  return __builtin_fmaxf (x, 0);
}

} // namespace speech
