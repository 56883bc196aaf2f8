#include <cuda_runtime.h>

#define TRY(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) return e_; } while (0)

__constant__ float weights[4];

template <typename T, int Rows>
__global__ void stage(T* out) { out[threadIdx.x] = T(Rows); }
__global__ void first(float* out) { *out = weights[0]; }
__global__ void last(float* out) { *out = weights[3]; }

void CUDART_CB finished(void*) {}

cudaError_t overloads(cudaStream_t stream, float* host) {
  cudaEvent_t timed, untimed;
  TRY(cudaEventCreate(&timed));
  TRY(cudaEventCreate(&untimed, cudaEventDisableTiming));
  float *pinned, *mapped;
  TRY(cudaMallocHost(&pinned, 64, cudaHostAllocMapped));
  TRY(cudaHostGetDevicePointer(&mapped, pinned, 0));
  TRY(cudaHostGetDevicePointer((void**)&mapped, pinned, 0));
  TRY(cudaMemcpyToSymbolAsync(weights, host, sizeof(weights)));
  TRY(cudaMemcpyFromSymbolAsync(host, weights, sizeof(float), 4));
  return cudaLaunchHostFunc(stream, finished, nullptr);
}

cudaError_t kernels_as_arguments(void** arguments, bool early) {
  cudaFuncAttributes attributes;
  TRY(cudaFuncGetAttributes(&attributes, stage<float, 8>));
  TRY(cudaFuncSetAttribute(stage<float, 8>, cudaFuncAttributePreferredSharedMemoryCarveout,
                           cudaSharedmemCarveoutMaxShared));
  TRY(cudaFuncSetCacheConfig(early ? first : last, cudaFuncCachePreferL1));
  TRY(cudaLaunchKernel((void*)first, 1, 64, arguments));
  return cudaLaunchCooperativeKernel(last, 1, 64, arguments);
}

__global__ void follow(float* out, double step) {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
  *out += step;
}

cudaError_t dependent_launch(float* out) {
  cudaLaunchAttribute overlap;
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config = {dim3(1), dim3(64), 0, nullptr, &overlap, 1};
  return cudaLaunchKernelEx(&config, follow, out, 2);
}

struct cudaGraphicsResource* shared_with_opengl;

cudaError_t cuda_13_signatures(float* managed, cudaGraph_t graph, cudaGraphNode_t* nodes) {
  cudaMemLocation host = {cudaMemLocationTypeHost, 0};
  TRY(cudaMemAdvise(managed, 64, cudaMemAdviseSetPreferredLocation, host));
  TRY(cudaMemPrefetchAsync(managed, 64, host, 0));
  TRY(cudaGraphAddDependencies(graph, nodes, nodes + 1, nullptr, 1));
  TRY(cudaGraphAddMemcpyNodeToSymbol(nodes, graph, nullptr, 0, weights, managed, 16, 0,
                                     cudaMemcpyDefault));
  cudaGraphExec_t executable;
  TRY(cudaGraphInstantiate(&executable, graph));
  cudaGraphExecUpdateResultInfo update;
  return cudaGraphExecUpdate(executable, graph, &update);
}
