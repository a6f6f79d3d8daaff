/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Compiles only if hip/runtime.h agrees with the real header: HIP's, or with -DCHECK_CUDA, CUDA's.
 */
#include <cstddef>
#include <type_traits>

#include "hip/runtime.h"

#ifdef CHECK_CUDA
#include <cuda.h>
#else
#define __HIP_PLATFORM_AMD__
#define __HIP_DISABLE_CPP_FUNCTIONS__
#include <hip/hip_runtime_api.h>
#include <hip/hip_version.h>
#endif

/* Integers, enumerations and pointers of one size are passed alike. What they point to must be. */
template <class Ours, class Theirs>
constexpr bool
passed_alike ()
{
  using Target = std::remove_cv_t<std::remove_pointer_t<Ours>>;
  if constexpr (std::is_pointer_v<Ours> && !std::is_void_v<Target>)
    return std::is_pointer_v<Theirs> && sizeof (Target) == sizeof (std::remove_pointer_t<Theirs>);
  else
    return std::is_scalar_v<Theirs> && !std::is_floating_point_v<Theirs> &&
           sizeof (Ours) == sizeof (Theirs);
}

template <class Function> struct Call;

template <class... Ours> struct Call<int (Ours...)> {
  template <class Status, class... Theirs> static constexpr bool matches (Status (*) (Theirs...))
  {
    return sizeof (Status) == sizeof (int) && (passed_alike<Ours, Theirs> () && ...);
  }
};

#define SAME(ours, theirs) static_assert ((size_t) (ours) == (size_t) (theirs))

#ifdef CHECK_CUDA

#define CHECK(field, hip_name, cuda_name, ...)                                                     \
  static_assert (Call<int (__VA_ARGS__)>::matches (cuda_name));
NSR_COMMON_CALLS (CHECK)
NSR_NVIDIA_CALLS (CHECK)
SAME (NSR_STATUS_NO_MEMORY, CUDA_ERROR_OUT_OF_MEMORY);
SAME (NSR_STREAM_NON_BLOCKING, CU_STREAM_NON_BLOCKING);
SAME (NSR_EVENT_NO_TIMING, CU_EVENT_DISABLE_TIMING);
SAME (NSR_PINNED_PORTABLE, CU_MEMHOSTALLOC_PORTABLE);
SAME (NSR_PINNED_MAPPED, CU_MEMHOSTALLOC_DEVICEMAP);
SAME (NSR_TYPE_PINNED, CU_MEMORYTYPE_HOST);
SAME (NSR_POINTER_TYPE, CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
SAME (NSR_POINTER_MANAGED, CU_POINTER_ATTRIBUTE_IS_MANAGED);
SAME (NSR_POINTER_DEVICE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL);
SAME (NSR_NVIDIA_PROCESSORS, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
SAME (NSR_NVIDIA_PTX_VERSION, CU_FUNC_ATTRIBUTE_PTX_VERSION);
SAME (NSR_NVIDIA_EARLY_START, CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION);
SAME (sizeof (NsrLaunchAttribute), sizeof (CUlaunchAttribute));
SAME (offsetof (NsrLaunchAttribute, value), offsetof (CUlaunchAttribute, value));
SAME (offsetof (NsrLaunchConfig, block), offsetof (CUlaunchConfig, blockDimX));
SAME (offsetof (NsrLaunchConfig, stream), offsetof (CUlaunchConfig, hStream));
SAME (offsetof (NsrLaunchConfig, attributes), offsetof (CUlaunchConfig, attrs));
SAME (offsetof (NsrLaunchConfig, n_attributes), offsetof (CUlaunchConfig, numAttrs));

#else

#define CHECK(field, hip_name, cuda_name, ...)                                                     \
  static_assert (Call<int (__VA_ARGS__)>::matches (hip_name));
NSR_COMMON_CALLS (CHECK)
NSR_AMD_CALLS (CHECK)
SAME (NSR_STATUS_NO_MEMORY, hipErrorOutOfMemory);
SAME (NSR_STREAM_NON_BLOCKING, hipStreamNonBlocking);
SAME (NSR_EVENT_NO_TIMING, hipEventDisableTiming);
SAME (NSR_PINNED_PORTABLE, hipHostMallocPortable);
SAME (NSR_PINNED_MAPPED, hipHostMallocMapped);
SAME (HIP_VERSION_MAJOR < 6 ? NSR_TYPE_PINNED_ROCM_5 : NSR_TYPE_PINNED, hipMemoryTypeHost);
SAME (NSR_RUNTIME_VERSION (HIP_VERSION_MAJOR, HIP_VERSION_MINOR), HIP_VERSION / 100000);
SAME (NSR_POINTER_TYPE, HIP_POINTER_ATTRIBUTE_MEMORY_TYPE);
SAME (NSR_POINTER_MANAGED, HIP_POINTER_ATTRIBUTE_IS_MANAGED);
SAME (NSR_POINTER_DEVICE, HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL);
SAME (NSR_AMD_PROCESSORS, hipDeviceAttributeMultiprocessorCount);
SAME (HIP_VERSION_MAJOR < 6 ? NSR_TARGET_OFFSET_5 : NSR_TARGET_OFFSET_6,
      offsetof (hipDeviceProp_t, gcnArchName));
static_assert (sizeof (hipDeviceProp_t) <= NSR_PROPERTIES_SIZE);

#endif
