#include <hip/hip_runtime.h>
#include <roctracer/roctx.h>

__global__ void fill(int *p) { *p = 1; }

void launch(int *p) {
  roctxRangePushA("fill");
  fill<<<1, 64>>>(p);
  roctxRangePop();
}
