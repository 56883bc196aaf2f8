// Launches in many spellings. This is not one: scale<<<1, 1>>>(p).
#include <algorithm>
#include <vector>

namespace ops {
template <typename T, int Width>
__global__ void scale(T* p, T by) { p[threadIdx.x % Width] *= by; }
}
__global__ void idle() {}

#define LAUNCH(kernel, n, ...) \
  kernel<<<(n) >> 8, 256>>>(__VA_ARGS__)

std::vector<std::vector<std::vector<int>>> nested;
const char* usage = "idle<<<1, 1>>>()";

void run(float* p, int n, cudaStream_t stream, void (*pointer)()) {
  idle<<<1, 64>>>();
  idle << <1 << 2, 64 >> > ();
  if (n) (*pointer)<<<1, 64>>>();
  ops::scale<float, 16><<<dim3(std::min<int>(n, 8), 2),  // two rows
                          64, 0, stream>>>(
      p, float(sizeof(cudaEvent_t)));
  LAUNCH((ops::scale<float, 4>), n, p, 2.0f);
}
