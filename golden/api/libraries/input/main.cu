#include <cublas_v2.h>
#include <cufft.h>
#include <curand_kernel.h>
#include <dlfcn.h>
#include <nvrtc.h>
#include <thrust/device_vector.h>

__device__ curandState states[64];

cublasOperation_t operation(int transposed) { return (cublasOperation_t)transposed; }

bool is_fast(cublasComputeType_t type) { return type == CUBLAS_COMPUTE_32F_FAST_TF32; }

bool has_plan(cufftHandle plan, int count) { return plan != -1 && count != -1; }

void* driver() { return dlopen("libcuda.so.1", RTLD_NOW); }
void* maths() { return dlopen("libm.so.6", RTLD_NOW); }

nvrtcResult compile(nvrtcProgram program) {
  const char* options[] = {"--use_fast_math", "-DWIDTH=4"};
  return nvrtcCompileProgram(program, 2, options);
}

int total(thrust::device_vector<int>& values) {
  thrust::sort(values.begin(), values.end());
  return values[0];
}
