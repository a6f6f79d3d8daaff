/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/cpu/kernels.h"

extern const NsrKernels nsr_kernels_baseline, nsr_kernels_avx2, nsr_kernels_avx512;

const NsrKernels *
nsr_kernels_get (void)
{
#ifdef __x86_64__
  const gchar *widest = g_getenv ("NSR_CPU_KERNELS");
  /* Every processor with AVX2 and FMA has F16C, which older compilers cannot ask for. */
  gboolean avx2 = __builtin_cpu_supports ("avx2") && __builtin_cpu_supports ("fma") &&
                  g_strcmp0 (widest, nsr_kernels_baseline.name) != 0;

  if (avx2 && __builtin_cpu_supports ("avx512bw") && g_strcmp0 (widest, nsr_kernels_avx2.name) != 0)
    return &nsr_kernels_avx512;
  if (avx2)
    return &nsr_kernels_avx2;
#endif
  return &nsr_kernels_baseline;
}
