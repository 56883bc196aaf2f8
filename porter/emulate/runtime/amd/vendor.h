// HIP's names, and what its runtime refuses. Read from the source of ROCm's clr.
#pragma once
#include <hip/hip_runtime_api.h>
#include <hip/hip_version.h>

#define API(name) hip##name
#define ATTRIBUTE(name) hipDeviceAttribute##name

namespace porter {

using PointerAttributes = hipPointerAttribute_t;
using DeviceProperties = hipDeviceProp_t;
using CachePreference = hipFuncCache_t;

constexpr bool kSuccessClearsLastError = HIP_VERSION_MAJOR < 7;
constexpr bool kSymbolCopyTakesDefault = false;
constexpr bool kManagedMemoryMayBeEmpty = false;
constexpr bool kDefaultStreamHasFlags = false;
constexpr hipError_t kDestroyedStream = hipErrorContextIsDestroyed;
constexpr unsigned kEventFlags = hipEventBlockingSync | hipEventDisableTiming |
                                 hipEventInterprocess | hipEventDisableSystemFence |
                                 hipEventReleaseToDevice | hipEventReleaseToSystem;
constexpr unsigned kOwnCopyKind = hipMemcpyDeviceToDeviceNoCU;
constexpr unsigned kStreamWaitFlags = 0;
constexpr int kGreatestStreamPriority = -1, kLeastStreamPriority = 1;

}  // namespace porter
