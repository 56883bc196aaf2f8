#include <hip/hip_runtime.h>

#define TILE 64
constexpr int kStages = 3;

struct Cell { float4 position; char flag; };

__global__ void blur(float* image) {
  __shared__ float tile[TILE][TILE + 1];
  extern __shared__ Cell cells[];
  tile[threadIdx.y][threadIdx.x] = image[threadIdx.x] + cells[0].flag;
  __syncthreads();
  image[threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

void run(float* image, int chosen) {
  const size_t staging = kStages * 512 * sizeof(Cell);
  dim3 block(12, 8);
  blur<<<1, block, staging>>>(image);
  blur<<<1, dim3(16, 16), staging / kStages>>>(image);
  blur<<<1, chosen, chosen * sizeof(Cell)>>>(image);
}
