// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// Parts of CUDA's runtime and driver APIs that HIP spells differently, or lacks in ROCm 6.4.

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif
#include <utility>

#ifndef PORTER_RUNTIME_CARVEOUTDEFAULT
#define PORTER_RUNTIME_CARVEOUTDEFAULT
namespace porter {
// Percentages for hipFuncAttributePreferredSharedMemoryCarveout.
constexpr int carveoutDefault = -1, carveoutMaxL1 = 0, carveoutMaxShared = 100;
}  // namespace porter
#endif

#ifndef PORTER_RUNTIME_MEMLOCATIONTYPEHOST
#define PORTER_RUNTIME_MEMLOCATIONTYPEHOST
namespace porter {
#if HIP_VERSION >= 70100000
constexpr hipMemLocationType memLocationTypeHost = hipMemLocationTypeHost;
#else
// Prefetching and advice take every location that is not a device to be the host.
constexpr hipMemLocationType memLocationTypeHost = hipMemLocationTypeInvalid;
#endif
}  // namespace porter
#endif

#ifndef PORTER_RUNTIME_DEVICEOF
#define PORTER_RUNTIME_DEVICEOF
namespace porter {
inline int deviceOf(hipMemLocation location) {
  return location.type == hipMemLocationTypeDevice ? location.id : hipCpuDeviceId;
}
}  // namespace porter
#endif

#ifndef PORTER_RUNTIME_MEMPREFETCHASYNC
#define PORTER_RUNTIME_MEMPREFETCHASYNC
namespace porter {
// CUDA 13 names the destination with a location. Earlier releases, and HIP, use a device number.
inline hipError_t memPrefetchAsync(const void* data, size_t bytes, hipMemLocation location,
                                   unsigned flags, hipStream_t stream = nullptr) {
  return flags ? hipErrorInvalidValue : hipMemPrefetchAsync(data, bytes, deviceOf(location), stream);
}
inline hipError_t memPrefetchAsync(const void* data, size_t bytes, int device, hipStream_t stream) {
  return hipMemPrefetchAsync(data, bytes, device, stream);
}
}  // namespace porter
#endif

#ifndef PORTER_RUNTIME_MEMADVISE
#define PORTER_RUNTIME_MEMADVISE
namespace porter {
// CUDA 13 names the processor with a location. Earlier releases, and HIP, use a device number.
inline hipError_t memAdvise(const void* data, size_t bytes, hipMemoryAdvise advice,
                            hipMemLocation location) {
  return hipMemAdvise(data, bytes, advice, deviceOf(location));
}
inline hipError_t memAdvise(const void* data, size_t bytes, hipMemoryAdvise advice, int device) {
  return hipMemAdvise(data, bytes, advice, device);
}
}  // namespace porter
#endif

#ifndef PORTER_RUNTIME_GRAPHEXECUPDATERESULTINFO
#define PORTER_RUNTIME_GRAPHEXECUPDATERESULTINFO
namespace porter {
struct GraphExecUpdateResultInfo {
  hipGraphExecUpdateResult result;
  hipGraphNode_t errorNode;
  hipGraphNode_t errorFromNode;  // HIP does not report it, so it is always null.
};
}  // namespace porter
#endif

#ifndef PORTER_RUNTIME_GRAPHEXECUPDATE
#define PORTER_RUNTIME_GRAPHEXECUPDATE
namespace porter {
inline hipError_t graphExecUpdate(hipGraphExec_t executable, hipGraph_t graph,
                                  GraphExecUpdateResultInfo* info) {
  *info = {};
  return hipGraphExecUpdate(executable, graph, &info->errorNode, &info->result);
}
}  // namespace porter
#endif

#ifndef PORTER_RUNTIME_LAUNCHATTRIBUTESERIALIZATION
#define PORTER_RUNTIME_LAUNCHATTRIBUTESERIALIZATION
namespace porter {
// Lets a kernel start before the last one ends. AMD GPUs always wait, which is always right.
constexpr int launchAttributeSerialization = 6;
}  // namespace porter
#endif

#ifndef PORTER_RUNTIME_DEPENDENTLAUNCHPOINT
#define PORTER_RUNTIME_DEPENDENTLAUNCHPOINT
namespace porter {
// Kernels of a stream never overlap here, so there is nothing to signal or to wait for.
__device__ inline void dependentLaunchPoint() {}
}  // namespace porter
#endif

#ifndef PORTER_RUNTIME_LAUNCHATTRIBUTE
#define PORTER_RUNTIME_LAUNCHATTRIBUTE
namespace porter {
struct LaunchAttribute {
  int id;
  union {
    hipAccessPolicyWindow accessPolicyWindow;
    int cooperative;
    int priority;
    int programmaticStreamSerializationAllowed;
  } val;
};
}  // namespace porter
#endif

#ifndef PORTER_RUNTIME_LAUNCHCONFIG
#define PORTER_RUNTIME_LAUNCHCONFIG
namespace porter {
struct LaunchConfig {
  dim3 gridDim, blockDim;
  size_t dynamicSmemBytes;
  hipStream_t stream;
  LaunchAttribute* attrs;
  unsigned numAttrs;
};
}  // namespace porter
#endif

#ifndef PORTER_RUNTIME_LAUNCHKERNELEXC
#define PORTER_RUNTIME_LAUNCHKERNELEXC
namespace porter {
// Of these attributes, only a cooperative launch is more than a hint.
inline hipError_t launchKernelExC(const LaunchConfig* config, const void* kernel, void** arguments) {
  for (unsigned i = 0; i < config->numAttrs; ++i) {
    if (config->attrs[i].id == hipLaunchAttributeCooperative && config->attrs[i].val.cooperative) {
      return hipLaunchCooperativeKernel(kernel, config->gridDim, config->blockDim, arguments,
                                        unsigned(config->dynamicSmemBytes), config->stream);
    }
  }
  return hipLaunchKernel(kernel, config->gridDim, config->blockDim, arguments,
                         config->dynamicSmemBytes, config->stream);
}
}  // namespace porter
#endif

#ifndef PORTER_RUNTIME_LAUNCHKERNELEX
#define PORTER_RUNTIME_LAUNCHKERNELEX
namespace porter {
template <class... Parameters, class... Arguments>
hipError_t launchKernelEx(const LaunchConfig* config, void (*kernel)(Parameters...),
                          Arguments&&... arguments) {
  // The lambda converts each argument to its parameter's type.
  return [&](Parameters... values) {
    void* addresses[] = {(void*)&values..., nullptr};
    return launchKernelExC(config, (const void*)kernel, addresses);
  }(std::forward<Arguments>(arguments)...);
}
}  // namespace porter
#endif
