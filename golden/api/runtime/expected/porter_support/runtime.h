// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// Parts of CUDA's runtime and driver APIs that HIP spells differently, or lacks in ROCm 6.4.

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif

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
