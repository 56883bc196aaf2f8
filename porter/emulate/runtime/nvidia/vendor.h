// CUDA's names, and what its runtime takes.
#pragma once
#include <cuda_runtime_api.h>

#define API(name) cuda##name
#define ATTRIBUTE(name) cudaDevAttr##name

namespace porter {

using PointerAttributes = cudaPointerAttributes;
using DeviceProperties = cudaDeviceProp;
using CachePreference = cudaFuncCache;

constexpr bool kSuccessClearsLastError = false;
constexpr bool kSymbolCopyTakesDefault = true;
constexpr bool kManagedMemoryMayBeEmpty = true;
constexpr bool kDefaultStreamHasFlags = true;
constexpr cudaError_t kDestroyedStream = cudaErrorInvalidResourceHandle;
constexpr unsigned kEventFlags =
    cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess;
constexpr unsigned kOwnCopyKind = cudaMemcpyDefault;
constexpr unsigned kStreamWaitFlags = cudaEventWaitExternal;
constexpr unsigned kSharedWithoutOptIn = 48 << 10;
constexpr int kGreatestStreamPriority = -5, kLeastStreamPriority = 0;

}  // namespace porter
