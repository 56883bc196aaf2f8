#include <nvtx3/nvToolsExt.h>

__global__ void fill(int *p) { *p = 1; }

void launch(int *p) {
  nvtxRangePushA("fill");
  fill<<<1, 64>>>(p);
  nvtxRangePop();
}
