#include <hip/hip_runtime.h>
#define HIPBLAS_V2 1
#define HIPBLAS_USE_HIP_HALF 1
#include <hipblas/hipblas.h>
#include <hipfft/hipfft.h>
#include <hiprand/hiprand_kernel.h>
#include <thrust/sort.h>
#include "porter_support/language.h"
#include <dlfcn.h>
#include <hip/hiprtc.h>
#include <thrust/device_vector.h>

__device__ porter::unconstructed<hiprandState[64]> states_room; static constexpr auto& states = states_room.value;

hipblasOperation_t operation(int transposed) { return (hipblasOperation_t)transposed; }

bool is_fast(hipblasComputeType_t type) { return type == HIPBLAS_COMPUTE_32F; }

bool has_plan(hipfftHandle plan, int count) { return plan != (hipfftHandle)-1 && count != -1; }

void* driver() { return dlopen("libcuda.so.1", RTLD_NOW); }
void* maths() { return dlopen("libm.so.6", RTLD_NOW); }

hiprtcResult compile(hiprtcProgram program) {
  const char* options[] = {"--use_fast_math", "-DWIDTH=4"};
  return hiprtcCompileProgram(program, 2, (const char**)options);
}

int total(thrust::device_vector<int>& values) {
  thrust::sort(values.begin(), values.end());
  return values[0];
}
