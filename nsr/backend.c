/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/backend.h"

#include "nsr/error.h"

const NsrBackendTable *
nsr_backend_choose (NsrBackend backend, NsrMemory memory, GError **error)
{
  if (backend == NSR_BACKEND_CPU && memory == NSR_MEMORY_GPU) {
    (void) NSR_REFUSE (error, "The CPU backend cannot read clips in GPU memory");
    return NULL;
  }
  return backend == NSR_BACKEND_HIP || memory == NSR_MEMORY_GPU ? &nsr_hip_backend
                                                                : &nsr_cpu_backend;
}
