#include <cublas_v2.h>

extern "C" int ticks(void);

__global__ void fill(int *p) { *p = 1; }

int main() {
  cublasHandle_t handle;
  cublasCreate(&handle);
  fill<<<1, 64>>>(nullptr);
  return ticks();
}
