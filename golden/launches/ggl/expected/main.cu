// Launches in many spellings. This is not one: scale<<<1, 1>>>(p).
#include <hip/hip_runtime.h>
#include <algorithm>
#include <vector>

namespace ops {
template <typename T, int Width>
__global__ void scale(T* p, T by) { p[threadIdx.x % Width] *= by; }
}
__global__ void idle() {}

#define LAUNCH(kernel, n, ...) \
  hipLaunchKernelGGL((kernel), (n) >> 8, 256, 0, 0, __VA_ARGS__)

std::vector<std::vector<std::vector<int>>> nested;
const char* usage = "idle<<<1, 1>>>()";

void run(float* p, int n, hipStream_t stream, void (*pointer)()) {
  hipLaunchKernelGGL(idle, 1, 64, 0, 0);
  hipLaunchKernelGGL(idle, 1 << 2, 64, 0, 0);
  if (n) hipLaunchKernelGGL((*pointer), 1, 64, 0, 0);
  hipLaunchKernelGGL((ops::scale<float, 16>), dim3(std::min<int>(n, 8), 2),  // two rows
                          64, 0, stream,
      p, float(sizeof(hipEvent_t)));
  LAUNCH((ops::scale<float, 4>), n, p, 2.0f);
}
