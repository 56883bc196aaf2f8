#include <hip/hip_runtime.h>
#define HIPBLAS_V2 1
#define HIPBLAS_USE_HIP_HALF 1
#include <hipblas/hipblas.h>

extern "C" int ticks(void);

__global__ void fill(int *p) { *p = 1; }

int main() {
  hipblasHandle_t handle;
  hipblasCreate(&handle);
  fill<<<1, 64>>>(nullptr);
  return ticks();
}
