#include <hip/hip_runtime.h>
#include "porter_support/runtime.h"

#define TRY(call) do { hipError_t e_ = (call); if (e_ != hipSuccess) return e_; } while (0)

__constant__ float weights[4];

template <typename T, int Rows>
__global__ void stage(T* out) { out[threadIdx.x] = T(Rows); }
__global__ void first(float* out) { *out = weights[0]; }
__global__ void last(float* out) { *out = weights[3]; }

void finished(void*) {}

hipError_t overloads(hipStream_t stream, float* host) {
  hipEvent_t timed, untimed;
  TRY(hipEventCreate(&timed));
  TRY(hipEventCreateWithFlags(&untimed, hipEventDisableTiming));
  float *pinned, *mapped;
  TRY(hipHostMalloc(&pinned, 64, hipHostAllocMapped));
  TRY(hipHostGetDevicePointer((void**)&mapped, pinned, 0));
  TRY(hipHostGetDevicePointer((void**)&mapped, pinned, 0));
  TRY(hipMemcpyToSymbolAsync(weights, host, sizeof(weights), 0, hipMemcpyHostToDevice));
  TRY(hipMemcpyFromSymbolAsync(host, weights, sizeof(float), 4, hipMemcpyDeviceToHost));
  return hipLaunchHostFunc(stream, finished, nullptr);
}

hipError_t kernels_as_arguments(void** arguments, bool early) {
  hipFuncAttributes attributes;
  TRY(hipFuncGetAttributes(&attributes, (const void*)stage<float, 8>));
  TRY(hipFuncSetAttribute((const void*)stage<float, 8>, hipFuncAttributePreferredSharedMemoryCarveout,
                           porter::carveoutMaxShared));
  TRY(hipFuncSetCacheConfig((const void*)(early ? first : last), hipFuncCachePreferL1));
  TRY(hipLaunchKernel((void*)first, 1, 64, arguments));
  return hipLaunchCooperativeKernel(last, 1, 64, arguments, 0, 0);
}

__global__ void follow(float* out, double step) {
#if defined(__HIP_DEVICE_COMPILE__) /* was __CUDA_ARCH__ >= 900 */
  porter::dependentLaunchPoint();
#endif
  *out += step;
}

hipError_t dependent_launch(float* out) {
  porter::LaunchAttribute overlap;
  overlap.id = porter::launchAttributeSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  porter::LaunchConfig config = {dim3(1), dim3(64), 0, nullptr, &overlap, 1};
  return porter::launchKernelEx(&config, follow, out, 2);
}

struct _hipGraphicsResource* shared_with_opengl;

hipError_t cuda_13_signatures(float* managed, hipGraph_t graph, hipGraphNode_t* nodes) {
  hipMemLocation host = {porter::memLocationTypeHost, 0};
  TRY(porter::memAdvise(managed, 64, hipMemAdviseSetPreferredLocation, host));
  TRY(porter::memPrefetchAsync(managed, 64, host, 0));
  TRY(hipGraphAddDependencies(graph, nodes, nodes + 1, 1));
  TRY(hipGraphAddMemcpyNodeToSymbol(nodes, graph, nullptr, 0, &weights, managed, 16, 0,
                                     hipMemcpyDefault));
  hipGraphExec_t executable;
  TRY(hipGraphInstantiateWithFlags(&executable, graph, 0));
  porter::GraphExecUpdateResultInfo update;
  return porter::graphExecUpdate(executable, graph, &update);
}
